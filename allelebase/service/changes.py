"""Everything that writes history: imports, retractions and tags."""

from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from allelebase.errors import Conflict, NotFound, invalid, shortened
from allelebase.formats.options import ImportOptions
from allelebase.genetics.labels import name_key, name_objection, tidied
from allelebase.service.parameters import Name, Reason, Revision
from allelebase.service.session import Session, local_user
from allelebase.service.snapshot import Snapshot, near
from allelebase.signatures import Value, checked, converted
from allelebase.store import history
from allelebase.store.history import DatasetRecord

if TYPE_CHECKING:
    from allelebase.formats.source import Source


class ImportedPopulation(Value, frozen=True):
    name: str
    loci: int
    largest_total: int


class ImportReport(Value, frozen=True):
    """What was understood. After a dry run `revision` is null. `people` is given for genotypes."""

    name: str
    revision: int | None
    format: str
    hash: str
    loci: int
    people: int | None
    populations: list[ImportedPopulation]
    build: str | None
    approximate: bool
    replaces: str | None
    notes: list[str]


class Retraction(Value, frozen=True):
    name: str
    revision: int


class Tag(Value, frozen=True):
    name: str
    revision: int


class Changes(Session):
    def import_file(
        self,
        path: str | PathLike[str],
        *,
        panel: str | PathLike[str] | None = None,
        progress: Callable[[str, float], None] = lambda stage, done: None,
        **options: Any,
    ) -> ImportReport:
        """Import a file of any known layout, whole or not at all. The options are `ImportOptions`'."""
        from allelebase.formats.source import Source

        source = Source(Path(path), Path(path).name, progress)
        samples = None if panel is None else Source(Path(panel), Path(panel).name)
        return self.import_source(source, converted(options, ImportOptions), samples, local_user())

    def import_source(
        self, source: "Source", options: ImportOptions, panel: "Source | None", author: str
    ) -> ImportReport:
        from allelebase.formats.reading import read_file
        from allelebase.service.landing import land

        texts = {
            field: _plain(field, text) for field in ("source", "licence", "reason") if (text := getattr(options, field))
        }
        options = msgspec.structs.replace(options, **texts)
        corrected = _dataset(self._at(None), options.replaces).populations if options.replaces else ()
        with read_file(source, options, panel) as reading:
            if reading.intake.named_after_file and len(corrected) == len(reading.populations) == 1:
                reading.populations = [corrected[0].name]
                reading.intake.findings.note(f'As a correction, it takes the population "{corrected[0].name}".')
            with nullcontext() if options.dry_run else self._store.writing() as connection:
                before = self._at(None if connection is None else history.take_turn(connection, 1) - 1)
                replaced = _dataset(before, options.replaces) if options.replaces else None
                dataset = land(reading, before, replaced, connection, author)
        return ImportReport(
            dataset.name,
            None if options.dry_run else dataset.id,
            dataset.format,
            dataset.hash,
            dataset.loci,
            reading.intake.people,
            [ImportedPopulation(p.name, p.loci, p.largest_total) for p in dataset.populations],
            dataset.build,
            dataset.approximate,
            replaced.name if replaced else None,
            reading.intake.findings.notes,
        )

    @checked
    def retract(self, name: Name, reason: Reason, author: Name | None = None) -> Retraction:
        """Take a dataset out of later answers. Earlier revisions keep it."""
        reason = _plain("reason", reason)
        with self._store.writing() as connection:
            number = history.take_turn(connection, 1)
            dataset = _dataset(self._at(number - 1), name)
            history.add_revision(connection, number, author or local_user(), reason, dataset.id)
        return Retraction(dataset.name, number)

    @checked
    def tag(self, name: Name, revision: Revision | None = None) -> Tag:
        """Give a revision, by default the latest, a permanent name."""
        name = tidied(name)
        if name_objection(name) or not name[0].isalpha():
            raise invalid("name", "a tag begins with a letter, so that it is never taken for a number.")
        with self._store.writing() as connection:
            history.take_turn(connection)
            number = self._at(revision).revision
            if taken := history.find_revision(self._store, name_key(name)):
                raise Conflict(f'Tag "{name}" already names revision {taken[0]}, for good. Choose another name.')
            if not number:
                raise invalid("revision", "there is nothing to tag before the first import.")
            history.add_tag(connection, name_key(name), name, number)
        return Tag(name, number)


def _dataset(snapshot: Snapshot, name: str) -> DatasetRecord:
    found = {name_key(dataset.name): dataset for dataset in snapshot.datasets}.get(name_key(name))
    if found is None:
        gone = name_key(name) in (name_key(dataset.name) for dataset in snapshot.history.datasets)
        advice = " It was retracted or replaced." if gone else near(name, [d.name for d in snapshot.datasets])
        raise NotFound(f'No dataset "{shortened(name)}" is in use.{advice or " `allelebase log` lists them."}')
    return found


def _plain(field: str, text: str) -> str:
    if objection := name_objection(tidied(text), len(text)):
        raise invalid(field, f"it {objection}.")
    return tidied(text)

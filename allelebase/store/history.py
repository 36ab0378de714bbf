"""Revisions, datasets and tags."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, bindparam, func, insert, select, update

from allelebase.store.connection import Store
from allelebase.store.schema import datasets, head, populations, revisions, tags


@dataclass(frozen=True)
class RevisionRecord:
    number: int
    identity: str
    time: str
    author: str
    reason: str | None
    retracts: int | None


@dataclass(frozen=True)
class PopulationRecord:
    name: str
    loci: int
    largest_total: int


@dataclass(frozen=True)
class DatasetRecord:
    id: int
    name: str
    source: str | None
    licence: str | None
    format: str
    build: str | None
    approximate: bool
    loci: int
    variants: int
    hash: str
    counts_hash: str
    checksum: str
    populations: tuple[PopulationRecord, ...]


@dataclass(frozen=True)
class History:
    """Everything up to one revision."""

    revisions: list[RevisionRecord]
    datasets: list[DatasetRecord]

    def active(self) -> list[DatasetRecord]:
        retracted = {revision.retracts for revision in self.revisions}
        return [dataset for dataset in self.datasets if dataset.id not in retracted]


_REVISION = select(revisions.c.number, revisions.c.identity)
_LATEST = _REVISION.where(revisions.c.number == select(func.max(revisions.c.number)).correlate(None).scalar_subquery())
_NUMBERED = _REVISION.where(revisions.c.number == bindparam("number"))
_TAGGED = _REVISION.join(tags).where(tags.c.key == bindparam("key"))


def timestamp(later_by: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + later_by).strftime("%Y-%m-%dT%H:%M:%SZ")


def latest_revision(store: Store) -> tuple[int, str]:
    """Its number and identity. An empty database is at revision 0."""
    return next(iter(store.probe(_LATEST)), (0, ""))


def find_revision(store: Store, number_or_tag: int | str) -> tuple[int, str] | None:
    statement = _NUMBERED if isinstance(number_or_tag, int) else _TAGGED
    return next(iter(store.probe(statement, number_or_tag)), None)


def read_history(connection: Connection, revision: int) -> History:
    members = defaultdict(list)
    columns = populations.c
    for dataset, *values in connection.execute(
        select(columns.dataset, columns.name, columns.loci, columns.largest_total)
        .where(columns.dataset <= revision)
        .order_by(columns.dataset, columns.position)
    ):
        members[dataset].append(PopulationRecord(*values))
    steps = connection.execute(select(revisions).where(revisions.c.number <= revision).order_by("number"))
    added = connection.execute(select(datasets).where(datasets.c.id <= revision).order_by("id"))
    return History(
        [RevisionRecord(*row) for row in steps],
        [DatasetRecord(**row, populations=tuple(members[row["id"]])) for row in added.mappings()],
    )


def read_sample(store: Store, dataset: int, position: int) -> list[str]:
    wanted = (populations.c.dataset == dataset) & (populations.c.position == position)
    sample: str = store.read(select(populations.c.sample).where(wanted))[0][0]
    return sample.split("\n")


def read_tags(store: Store) -> list[tuple[str, int]]:
    return sorted((name, number) for name, number in store.read(select(tags.c.name, tags.c.revision)))


def take_turn(connection: Connection, advance: int = 0) -> int:
    """Wait for other writers, and give the latest revision's number after adding `advance` to it."""
    statement = update(head).values(revision=head.c.revision + advance).returning(head.c.revision)
    return int(connection.execute(statement).scalar_one())


def sealed(random: str, number: int, retracts: int | None) -> str:
    """A revision's identity ends in a hash of what it does, for `db check`."""
    return f"{random}-{hashlib.sha256(f'{random} {number} {retracts}'.encode()).hexdigest()[:16]}"


def facts(dataset: DatasetRecord, samples: Sequence[Sequence[str]]) -> object:
    return [dataset.build, dataset.approximate, dataset.loci, dataset.variants, dataset.populations, samples]


def add_revision(connection: Connection, number: int, author: str, reason: str | None, retracts: int | None) -> None:
    record = RevisionRecord(number, sealed(uuid.uuid4().hex, number, retracts), timestamp(), author, reason, retracts)
    connection.execute(insert(revisions), asdict(record))


def add_dataset(connection: Connection, dataset: DatasetRecord, samples: list[list[str]]) -> None:
    values = asdict(dataset)
    members = zip(values.pop("populations"), samples, strict=True)
    connection.execute(insert(datasets), values)
    connection.execute(
        insert(populations),
        [
            {**member, "dataset": dataset.id, "position": position, "sample": "\n".join(sample)}
            for position, (member, sample) in enumerate(members)
        ],
    )


def add_tag(connection: Connection, key: str, name: str, revision: int) -> None:
    connection.execute(insert(tags), {"key": key, "name": name, "revision": revision})

"""What the database holds, a page at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Generic, TypeVar

from msgspec import Meta

from allelebase.errors import invalid, shortened
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind, locus_name, name_key
from allelebase.genetics.markers import squashed
from allelebase.genetics.variants import region_keys
from allelebase.service.parameters import Locus, Name, PageSize, Population, Revision
from allelebase.service.session import Session
from allelebase.service.snapshot import Snapshot
from allelebase.signatures import Value, checked
from allelebase.store import history

T = TypeVar("T")
After = Annotated[str, Meta(max_length=1_000_000, description="The `next` of the page before.")]
Position = Annotated[int, Meta(ge=0, description="The `next` of the page before.")]


class Page(Value, Generic[T], frozen=True):
    """To go on, ask again at this revision with `after` set to `next`, which is null on the last page."""

    revision: int
    items: list[T]
    next: str | int | None


class PopulationSource(Value, frozen=True):
    dataset: str
    loci: int
    largest_total: int


class PopulationItem(Value, frozen=True):
    name: str
    sources: list[PopulationSource]
    approximate: bool


class LocusItem(Value, frozen=True):
    """`total` is the gene copies typed in the population asked about, or else null."""

    name: str
    kind: str
    alleles: list[str]
    populations: int
    total: int | None


class DatasetItem(Value, frozen=True):
    name: str
    revision: int
    time: str
    importer: str
    source: str | None
    licence: str | None
    format: str
    build: str | None
    approximate: bool
    hash: str
    loci: int
    populations: list[str]
    retracted_at: int | None


class RevisionItem(Value, frozen=True):
    revision: int
    time: str
    author: str
    action: str
    added: str | None
    retracted: str | None
    reason: str | None
    tags: list[str]


class Listings(Session):
    @checked
    def populations(
        self,
        search: Name | None = None,
        locus: Locus | None = None,
        revision: Revision | None = None,
        limit: PageSize = 100,
        after: After = "",
    ) -> Page[PopulationItem]:
        """Populations, by name. `locus` keeps those that are typed there."""
        snapshot, wanted, start = self._at(revision), name_key(search or ""), name_key(after)
        typed = [True] * len(snapshot.populations)
        if locus:
            table = snapshot.one_locus(locus)
            typed = table.totals[0].astype(bool).tolist()
        items = (
            PopulationItem(
                snapshot.populations[number],
                [
                    PopulationSource(dataset.name, dataset.populations[at].loci, dataset.populations[at].largest_total)
                    for dataset, at in snapshot.sources[number]
                ],
                snapshot.approximate[number],
            )
            for key, number in snapshot.population_numbers.items()
            if key > start and wanted in key and typed[number]
        )
        return _page(snapshot, items, limit, lambda item: item.name)

    @checked
    def loci(
        self,
        population: Population | None = None,
        search: Name | None = None,
        region: Annotated[Name, Meta(description="Variants in a region, such as chr1:55039000-55040000.")]
        | None = None,
        revision: Revision | None = None,
        limit: PageSize = 100,
        after: After = "",
    ) -> Page[LocusItem]:
        """Loci, by name, and then variants by position."""
        snapshot = self._at(revision)
        number = snapshot.population(population) if population else None
        start, before = key_after(after), None
        if region:
            if search or not (bounds := region_keys(region)):
                raise invalid("region", f'give it as chr1:1000-2000, and without a search; not "{shortened(region)}".')
            start, before = max(start, bounds[0]), bounds[1]
        tables: Iterable[CountTable] = (
            [_searched(snapshot, search, start, limit + 1)]
            if search
            else _in_order(snapshot, number, start, before, limit + 1)
        )
        items = (
            LocusItem(
                table.loci[at],
                Kind(table.kinds[at]).name,
                table.alleles_at(at),
                int((table.totals[at] > 0).sum()),
                None if number is None else int(table.totals[at, number]),
            )
            for table in tables
            for at in range(len(table.loci))
            if number is None or table.totals[at, number]
        )
        return _page(snapshot, items, limit, lambda item: item.name)

    @checked
    def datasets(
        self,
        retracted: Annotated[bool, Meta(description="Also those that were retracted or replaced.")] = False,
        revision: Revision | None = None,
        limit: PageSize = 100,
        after: Position = 0,
    ) -> Page[DatasetItem]:
        """Datasets, oldest first."""
        snapshot = self._at(revision)
        revisions = {record.number: record for record in snapshot.history.revisions}
        ended = {record.retracts: record.number for record in revisions.values()}
        items = (
            DatasetItem(
                d.name,
                d.id,
                revisions[d.id].time,
                revisions[d.id].author,
                d.source,
                d.licence,
                d.format,
                d.build,
                d.approximate,
                d.hash,
                d.loci,
                [population.name for population in d.populations],
                ended.get(d.id),
            )
            for d in (snapshot.history.datasets if retracted else snapshot.datasets)
            if d.id > after
        )
        return _page(snapshot, items, limit, lambda item: item.revision)

    @checked
    def revisions(
        self, revision: Revision | None = None, limit: PageSize = 100, after: Position = 0
    ) -> Page[RevisionItem]:
        """The history, oldest first."""
        snapshot = self._at(revision)
        names: dict[int | None, str] = {dataset.id: dataset.name for dataset in snapshot.history.datasets}
        tags = history.read_tags(self._store)
        items = (
            RevisionItem(
                r.number,
                r.time,
                r.author,
                "add" if not r.retracts else "replace" if r.number in names else "retract",
                names.get(r.number),
                names.get(r.retracts),
                r.reason,
                [name for name, number in tags if number == r.number],
            )
            for r in snapshot.history.revisions
            if r.number > after
        )
        return _page(snapshot, items, limit, lambda item: item.revision)


def key_after(after: str) -> str:
    if not after.isprintable():
        raise invalid("after", "give the `next` of the page before.")
    return locus_name(after).key


def _page(snapshot: Snapshot, items: Iterable[T], limit: int, cursor: Callable[[T], str | int]) -> Page[T]:
    found = list(itertools.islice(items, limit + 1))
    return Page(snapshot.revision, found[:limit], cursor(found[limit - 1]) if len(found) > limit else None)


def _in_order(
    snapshot: Snapshot, population: int | None, after: str, before: str | None, size: int
) -> Iterator[CountTable]:
    """With every population's counts, though only one population's datasets are walked."""
    for page in snapshot.pages(population, after, before, min(max(size, 20), snapshot.loci_at_once)):
        whole = len(snapshot.datasets_of(population)) == len(snapshot.datasets)
        yield (
            snapshot.unpack(page) if whole else snapshot.table(sorted({k for some in page.values() for k in some.keys}))
        )


def _searched(snapshot: Snapshot, text: str, after: str, most: int) -> CountTable:
    """Any part of a name, or an rs number or a region. At genome scale, only the start of a name."""
    wanted = squashed(text)
    keys = {key for key, name in snapshot.named_loci.items() if wanted and wanted in squashed(name)}
    (exact,) = snapshot.locus_keys([text], [None])
    keys |= {exact} if isinstance(exact, str) else {locus_name(name).key for name in exact.variants}
    prefix = name_key(text)
    site = region_keys(text if ":" in text or text.casefold().startswith("chr") else text.replace("-", ":", 1))
    for first, last in filter(None, [(prefix, prefix + "\U0010ffff"), site] if text.isprintable() else []):
        page = next(snapshot.pages(None, max(first, after), last, most), {})
        keys.update(key for some in page.values() for key in some.keys)
    return snapshot.table(sorted(key for key in keys if key > after)[: 10 * most])

"""Counts and frequencies out, at any revision."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from msgspec import Meta

from allelebase import __version__, limits
from allelebase.errors import NotFound, invalid
from allelebase.genetics.counts import CountTable
from allelebase.service.parameters import Population, PriorName, Revision
from allelebase.service.session import Session
from allelebase.service.smoothing import Smoother
from allelebase.service.snapshot import Snapshot
from allelebase.signatures import checked

if TYPE_CHECKING:
    from allelebase.formats.wide_exports import LocusShares

ExportFormat = Literal["counts", "parquet", "genotype-counts", "xlsx", "familias", "euroformix", "lrmix", "strmix"]

_CSV = ("csv", "text/csv; charset=utf-8")
_FILE_TYPES = {
    "parquet": ("parquet", "application/vnd.apache.parquet"),
    "xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "familias": ("txt", "text/plain; charset=utf-8"),
}
_SMOOTHED = ("familias", "euroformix", "lrmix")


class Export(NamedTuple):
    """`chunks` makes the file as it is read."""

    revision: int
    file_name: str
    media_type: str
    chunks: Iterable[bytes]


class Exporting(Session):
    @checked
    def export(
        self,
        format: ExportFormat = "counts",
        population: Population | None = None,
        revision: Revision | None = None,
        prior: Annotated[PriorName | Literal["none"], Meta(description="For the smoothed formats.")] | None = None,
    ) -> Export:
        """Write counts, or frequencies as another program wants them."""
        from allelebase.formats import exports, wide_exports

        smoother = self._smoother(revision)
        snapshot = smoother.snapshot
        number = snapshot.population(population) if population else None
        if prior and format not in _SMOOTHED:
            raise invalid("prior", f"the {format} format is never smoothed. Leave the prior out.")
        chunks: Iterable[bytes]
        if format in ("counts", "parquet"):
            chunks = (exports.counts_csv if format == "counts" else exports.counts_parquet)(_tables(snapshot, number))
        elif format == "genotype-counts":
            chunks = [exports.csv_bytes(_genotype_rows(snapshot, number))]
        elif format == "xlsx":
            numbers = range(len(snapshot.populations)) if number is None else [number]
            sheets = {snapshot.populations[at]: _shares(smoother, at, "none") for at in numbers}
            chunks = [wide_exports.supplement(sheets, _about(snapshot, number))]
        else:
            if number is None and len(snapshot.populations) != 1:
                raise invalid("population", f"this is required, since a {format} file holds one population.")
            shares = _shares(smoother, number or 0, (prior or "learned") if format in _SMOOTHED else "none")
            write = {"familias": wide_exports.familias, "strmix": wide_exports.strmix}.get(
                format, wide_exports.euroformix
            )
            chunks = [write(shares)]
        extension, media_type = _FILE_TYPES.get(format, _CSV)
        subject = "allelebase" if number is None else snapshot.populations[number]
        plain = "".join(char if char.isascii() and char.isalnum() else "_" for char in subject)
        return Export(snapshot.revision, f"{plain}-r{snapshot.revision}-{format}.{extension}", media_type, chunks)


def _tables(snapshot: Snapshot, population: int | None) -> Iterator[CountTable]:
    for table in map(snapshot.unpack, snapshot.pages(population)):
        yield table if population is None else table.of_populations([population])


def _genotype_rows(snapshot: Snapshot, population: int | None) -> list[list[object]]:
    rows: list[list[object]] = []
    for page in snapshot.pages(population):
        names = {key: name for some in reversed(page.values()) for key, name in zip(some.keys, some.names, strict=True)}
        for (key, number), genotypes in sorted(snapshot.genotypes(page).items()):
            if population in (None, number):
                rows += ([snapshot.populations[number], names[key], *pair, n] for pair, n in genotypes.items())
    if not rows:
        raise NotFound("There are no genotype counts here. They come from imports of genotypes.")
    return [["population", "locus", "allele1", "allele2", "people"], *rows]


def _shares(smoother: Smoother, population: int, prior: PriorName | Literal["none"]) -> list["LocusShares"]:
    """Other programs have no class for `other`, so the listed alleles are scaled to add to one."""
    from allelebase.formats.wide_exports import LocusShares

    snapshot = smoother.snapshot
    keys = snapshot.sample_keys(population)
    sizes = [dataset.populations[at].loci for dataset, at in snapshot.sources[population]]
    if max(len(keys), *sizes) > limits.WIDE_LOCI:
        name = snapshot.populations[population]
        raise invalid(
            "format", f'it holds up to {limits.WIDE_LOCI:,} loci, and "{name}" has more. Use counts or parquet.'
        )
    table = snapshot.kept_table(keys)
    weights = table.counts[:, population].astype(float)
    if prior != "none":
        weights += smoother.smoothed(table, population, prior, None).prior.alleles
    shares = weights / table.per_locus(weights)[table.locus_of]
    return [
        LocusShares(
            locus,
            int(table.totals[at, population]),
            {a: p for a, p in zip(table.alleles_at(at), shares[table.rows(at)].tolist(), strict=True) if p},
        )
        for at, locus in enumerate(table.loci)
    ]


def _about(snapshot: Snapshot, population: int | None) -> list[list[str]]:
    lines = [f"Raw frequencies from allelebase {__version__}, revision {snapshot.revision}. N is gene copies."]
    for dataset in snapshot.datasets_of(population):
        lines += ["", f"Dataset {dataset.name}, SHA-256 {dataset.hash}", dataset.source or "", dataset.licence or ""]
    return [[line] for line in lines]

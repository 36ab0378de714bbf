"""The database as it was at one revision. Nothing here can go stale."""

import difflib
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allelebase.errors import InvalidInput, NotFound, Unavailable, listed, shortened
from allelebase.genetics.counts import CountTable, sampled
from allelebase.genetics.labels import locus_name, name_key, tidied
from allelebase.genetics.packing import GenotypeCounts, PackedLoci, Part, unpacked, unpacked_genotypes
from allelebase.genetics.variants import parse_variant, rs_number
from allelebase.store import history, loci
from allelebase.store.connection import Store
from allelebase.store.history import DatasetRecord

_TABLE_CELLS = 1_000_000


class SeveralVariants(InvalidInput):
    """An rs number that names more than one variant."""

    def __init__(self, number: str, variants: list[str]) -> None:
        super().__init__(f"{number} names several variants: {listed(variants)}. Ask for one.", field="locus")
        self.variants = variants


class Source(NamedTuple):
    """A dataset that has counts for a population, in that one of its columns."""

    dataset: DatasetRecord
    position: int


class Snapshot:
    """Populations are numbered in the order of their keys, which is every table's order of columns."""

    def __init__(self, store: Store, revision: int, identity: str) -> None:
        self.store, self.revision, self._identity = store, revision, identity
        with store.connected() as connection:
            self.history = history.read_history(connection, revision)
        self.datasets = self.history.active()
        sources: dict[str, list[Source]] = {}
        for dataset in self.datasets:
            for position, population in enumerate(dataset.populations):
                sources.setdefault(name_key(population.name), []).append(Source(dataset, position))
        self.population_numbers = {key: number for number, key in enumerate(sorted(sources))}
        self.sources = [sources[key] for key in self.population_numbers]
        self.populations = [dataset.populations[position].name for (dataset, position), *_ in self.sources]
        self.build = next((dataset.build for dataset in self.datasets if dataset.variants), None)
        self.approximate = [any(source.dataset.approximate for source in some) for some in self.sources]
        self._columns = {
            dataset.id: [self.population_numbers[name_key(p.name)] for p in dataset.populations]
            for dataset in self.datasets
        }
        # Tables are dense, so the more populations there are, the fewer loci one may hold.
        self.loci_at_once = min(max(_TABLE_CELLS // (10 * len(self.populations) + 1), 200), 4_000)
        self.sample_keys = functools.lru_cache(maxsize=32)(self._sample_keys)
        self.kept_table = functools.lru_cache(maxsize=4)(self.table)

    def population(self, name: str) -> int:
        number = self.population_numbers.get(name_key(name))
        if number is None:
            suggestion = near(name, self.populations) or " `allelebase populations` lists them."
            raise NotFound(
                f'No population "{shortened(name)}" at revision {self.revision}.{suggestion}', field="population"
            )
        return number

    def datasets_of(self, population: int | None) -> list[DatasetRecord]:
        return self.datasets if population is None else [source.dataset for source in self.sources[population]]

    def table(self, keys: Sequence[str]) -> CountTable:
        """Those of the loci that exist. The keys must be sorted."""
        return self.unpack(loci.read_keys(self.store, self.datasets, keys))

    def pages(
        self, population: int | None, after: str = "", before: str | None = None, size: int = 0
    ) -> Iterator[dict[int, PackedLoci]]:
        """Loci of the datasets that have this population, or of all datasets."""
        for page in loci.scan(self.store, self.datasets_of(population), size or self.loci_at_once, after, before):
            self.require_unchanged()
            yield page
        self.require_unchanged()

    def require_unchanged(self) -> None:
        """A long read must not run on into a database that was restored meanwhile."""
        if self.revision and history.find_revision(self.store, self.revision) != (self.revision, self._identity):
            raise Unavailable("The database was replaced while it was being read. Ask again.")

    def unpack(self, page: dict[int, PackedLoci]) -> CountTable:
        return unpacked(self.parts(page), self.populations)

    def genotypes(self, page: dict[int, PackedLoci]) -> dict[tuple[str, int], GenotypeCounts]:
        return unpacked_genotypes(self.parts(page))

    def parts(self, page: dict[int, PackedLoci]) -> list[Part]:
        return [Part(packed, self._columns[dataset]) for dataset, packed in page.items()]

    def _sample_keys(self, population: int) -> tuple[str, ...]:
        """All of a population's loci or, of each kind that has thousands, a fixed sample."""
        samples = (history.read_sample(self.store, s.dataset.id, s.position) for s in self.sources[population])
        return tuple(sorted({key for sample in samples for key in sample}))

    def sample(self, population: int, kind: int) -> CountTable:
        """The loci of one kind that stand for a population."""
        table = self.kept_table(self.sample_keys(population))
        table = table.of_loci(table.kinds == kind)
        chosen = set(sampled(table.keys))
        return table.of_loci(table.is_among(chosen))

    def locus_keys(self, texts: Sequence[str], alleles: Sequence[str | None]) -> list[str | SeveralVariants]:
        """The key to look each locus up by. An allele picks among the variants of one rs number."""
        keys = {text: locus_name(text).key for text in set(texts)}
        numbers = {text: n for text, key in keys.items() if key.startswith("rs") and (n := rs_number(key)) is not None}
        if not numbers or not any(dataset.variants for dataset in self.datasets):
            return [keys[text] for text in texts]
        found = loci.keys_of_rs_numbers(self.store, self.datasets, sorted(set(numbers.values())))
        named = set(self.table(sorted({keys[text] for text in numbers})).keys)

        def key_of(text: str, allele: str | None) -> str | SeveralVariants:
            candidates = found.get(numbers.get(text, -1), [])
            if not candidates or keys[text] in named:
                return keys[text]
            if len(candidates) == 1:
                return candidates[0]
            names = self.table(candidates).loci
            having = [at for at, name in enumerate(names) if allele and name.endswith(f"-{tidied(allele).upper()}")]
            return locus_name(names[having[0]]).key if len(having) == 1 else SeveralVariants(text, names)

        return list(map(key_of, texts, alleles))

    def locus_key(self, text: str, allele: str | None = None) -> str:
        named = locus_name(text).key
        (key,) = self.locus_keys([text], [allele]) if named.startswith("rs") else [named]
        if not isinstance(key, str):
            raise key
        return key

    def one_locus(self, text: str) -> CountTable:
        table = self.table([self.locus_key(text)])
        if not table.loci:
            raise self.no_data(text)
        return table

    @functools.cached_property
    def named_loci(self) -> dict[str, str]:
        """Names by key, of all datasets but those of genome scale."""
        return loci.small_datasets_loci(self.store, self.datasets)

    def no_data(self, locus: str, population: int | None = None, key: str | None = None) -> NotFound:
        """With a key, the locus exists, but not in this population."""
        name = locus_name(locus).name
        if key and population is not None:
            message = f"{shortened(name)} was never typed in {self.populations[population]}."
            typed = self.table([key]).totals[0]
            others = [other for other, has in zip(self.populations, typed, strict=True) if has]
            return NotFound(message + (f" It is typed in {listed(others, 4)}." if others else ""), field="locus")
        advice = near(name, list(self.named_loci.values())[:20_000])
        if parse_variant(name) or rs_number(name):
            advice = " A variant that the data lack has no frequency: that is not a count of zero."
        return NotFound(f'No locus "{shortened(name)}" at revision {self.revision}.{advice}', field="locus")


def near(name: str, names: Sequence[str]) -> str:
    """Such as " Did you mean D21S11?", or nothing."""
    wanted, by_key = name_key(name[:200]), {other.casefold(): other for other in names}
    close = [key for key in by_key if wanted in key][:3] or difflib.get_close_matches(wanted, by_key, 3, 0.65)
    return f" Did you mean {' or '.join(by_key[key] for key in close)}?" if close and wanted else ""

"""The packed form in which a dataset's loci are hashed and stored, and the way back to a table."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from allelebase.genetics.counts import CountTable, run_starts
from allelebase.genetics.labels import Kind, allele_order

COUNT_TYPE = np.dtype("<u4")

GenotypeCounts = Counter[tuple[str, str]]
PackedGenotype = tuple[int, str, str, int]


class PackedLoci(NamedTuple):
    """Columns, with an entry for each locus of one dataset, in the order of their keys.

    `alleles` are joined by tabs. `counts` is an alleles × populations matrix of little-endian 32-bit
    numbers. `genotypes` is JSON, [[population, allele, allele, people], ...], or empty.
    """

    keys: Sequence[str]
    names: Sequence[str]
    kinds: Sequence[int]
    alleles: Sequence[str]
    counts: Sequence[bytes]
    genotypes: Sequence[str]

    def at(self, index: Sequence[int]) -> "PackedLoci":
        columns: list[Any] = [[column[at] for at in index] for column in self]
        return PackedLoci(*columns)


class Part(NamedTuple):
    """Loci of one dataset, and the table's column for each of the dataset's populations."""

    loci: PackedLoci
    columns: list[int]


def unpacked(parts: Sequence[Part], populations: Sequence[str]) -> CountTable:
    """Add the parts up. The earliest that has a locus gives its spelling."""
    if len(parts) == 1:
        ((loci, columns),) = parts
        alleles = "\t".join(loci.alleles).split("\t")
        counts = np.zeros((len(alleles), len(populations)), np.int64)
        counts[:, columns] = _matrix(parts[0])
        starts = run_starts(np.fromiter(map(len, loci.counts), np.int64) // (COUNT_TYPE.itemsize * len(columns)))
        return CountTable(
            populations,
            list(loci.keys),
            list(loci.names),
            np.frombuffer(bytes(loci.kinds), np.int8),
            starts,
            alleles,
            counts,
        )

    merged: dict[str, tuple[str, int, str]] = {}
    for loci, _ in parts:
        for key, name, kind, labels in zip(loci.keys, loci.names, loci.kinds, loci.alleles, strict=True):
            first = merged.setdefault(key, (name, kind, labels))
            if first[2] != labels or first[1] != kind:
                union = sorted({*first[2].split("\t"), *labels.split("\t")}, key=allele_order)
                merged[key] = (first[0], kind if kind == first[1] else Kind.label, "\t".join(union))
    keys = sorted(merged)
    listed = [merged[key][2].split("\t") for key in keys]
    starts = run_starts(np.fromiter(map(len, listed), np.int64))
    place = dict(zip(keys, zip(starts.tolist(), listed, strict=False), strict=True))
    counts = np.zeros((starts[-1], len(populations)), np.int64)
    for part in parts:
        rows: list[int] = []
        for key, labels in zip(part.loci.keys, part.loci.alleles, strict=True):
            start, union = place[key]
            if labels == merged[key][2]:
                rows += range(start, start + len(union))
            else:
                rows += map(dict(zip(union, itertools.count(start))).__getitem__, labels.split("\t"))
        counts[np.ix_(rows, part.columns)] += _matrix(part)
    kinds = np.array([merged[key][1] for key in keys], np.int64)
    alleles = list(itertools.chain.from_iterable(listed))
    return CountTable(populations, keys, [merged[key][0] for key in keys], kinds, starts, alleles, counts)


def _matrix(part: Part) -> np.ndarray:
    return np.frombuffer(b"".join(part.loci.counts), COUNT_TYPE).reshape(-1, len(part.columns))


def unpacked_genotypes(parts: Sequence[Part]) -> dict[tuple[str, int], GenotypeCounts]:
    """People of each genotype, by locus key and the table's column."""
    found: dict[tuple[str, int], GenotypeCounts] = {}
    for loci, columns in parts:
        for key, text in zip(loci.keys, loci.genotypes, strict=True):
            for population, first, second, people in msgspec.json.decode(text or "[]", type=list[PackedGenotype]):
                found.setdefault((key, columns[population]), Counter())[first, second] += people
    return found


class Hashes(NamedTuple):
    """SHA-256 of the counts with their populations' names, of the counts alone, and of all that is stored."""

    hash: str
    counts_hash: str
    checksum: str


class Digest:
    """Hashes a dataset as its loci go by. How they are cut into blocks makes no difference."""

    def __init__(self) -> None:
        self._columns = {name: hashlib.sha256() for name in PackedLoci._fields}
        self._rs_sum = 0

    def add(self, loci: PackedLoci) -> None:
        for name in ("keys", "names", "alleles", "genotypes"):
            self._columns[name].update("\n".join([*getattr(loci, name), ""]).encode())
        self._columns["kinds"].update(bytes(loci.kinds))
        self._columns["counts"].update(b"".join(loci.counts))

    def add_rs_numbers(self, numbers: Sequence[int], ranks: Sequence[int]) -> None:
        # A sum, because these are written in the order of their loci and read in the order of their numbers.
        self._rs_sum += sum(number * (rank + 1) for number, rank in zip(numbers, ranks, strict=True))

    def hashes(self, population_keys: Sequence[str], facts: object) -> Hashes:
        """`facts` is whatever else is stored of the dataset that answers depend on."""

        def of(*texts: str) -> str:
            return hashlib.sha256("\n".join(texts).encode()).hexdigest()

        digests = {name: column.hexdigest() for name, column in self._columns.items()}
        counts = of(digests["keys"], digests["alleles"], digests["counts"])
        named = of(counts, *population_keys)
        return Hashes(
            named, counts, of(named, *digests.values(), str(self._rs_sum), msgspec.json.encode(facts).decode())
        )

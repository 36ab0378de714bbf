"""Where every layout delivers its counts. Names are checked and matched here, once for all layouts."""

import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase import limits
from allelebase.arrays import Flags, Ints
from allelebase.errors import TooLarge, invalid, listed, shortened
from allelebase.formats.arrow import flags
from allelebase.formats.findings import MOST_LISTED, Findings
from allelebase.formats.locus_names import locus_names
from allelebase.formats.options import ImportOptions
from allelebase.formats.source import Source
from allelebase.formats.spool import Cells, Spool
from allelebase.formats.words import unguarded
from allelebase.genetics.labels import Kind, locus_name, name_key, name_objection, tidied
from allelebase.genetics.markers import inheritance, is_multicopy

_ROW_BITS = 40
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|mai|okt|dez"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d.*|\d\d?[-. ]+({_MONTHS}).*|({_MONTHS})[-. ]+\d\d|\d\d?\.\d\d?\.\d{{4}}", re.I)


class Place(NamedTuple):
    """A sheet, and its columns' headers. None stands for a layout in which a locus heads its column."""

    sheet: str | None
    population: str | None = None
    locus: str | None = None
    allele: str | None = None


class Count(NamedTuple):
    population: str
    locus: str
    allele: str
    copies: int
    row: int


class Intake:
    def __init__(self, source: Source, options: ImportOptions, panel: Source | None = None) -> None:
        self.source, self.options, self.panel = source, options, panel
        self.findings = Findings(source.name)
        self.spool = Spool()
        self.build: str | None = None
        self.approximate = False
        self.people: int | None = None
        self.named_after_file = False
        self.places: list[Place] = []
        self.populations: list[str] = []
        self.typed_populations: set[int] = set()
        self.alleles: dict[str, int] = {}
        self.genotypes: dict[str, list[tuple[int, str, str, int]]] = {}
        self.rs_batches: list[int] = []
        self._population_numbers: dict[str, int] = {}
        self._excluded_loci = {locus_name(name).key: name for name in options.exclude_locus}
        self._excluded_populations = {name_key(name): name for name in options.exclude_population}
        self._renames = _renames(options.rename)
        self._options_used: set[str] = set()
        self._lock = threading.Lock()

    def default_name(self) -> str:
        return self.options.name or stem(self.source.name)

    def unnamed_population(self) -> str:
        """The name for counts that the file gives no population."""
        if self.options.population:
            return self.options.population
        self.named_after_file = True
        self.findings.note("The file names no population, so it lends its own name. --population gives another.")
        return self.default_name()

    def wants_locus(self, name: str) -> bool:
        """False, with a note, for a locus that the user leaves out or that has no allele frequencies."""
        locus = locus_name(name)
        if locus.key in self._excluded_loci:
            self._options_used.add(locus.key)
            self.findings.note(f"{locus.name} is left out, as asked.")
        elif inheritance(locus.name) == "amelogenin":
            self.findings.note("Amelogenin is left out: it tells sex, and is not a frequency locus.")
        elif inheritance(locus.name) == "quality":
            self.findings.note("The kit's quality sensors are left out.")
        elif is_multicopy(locus.name):
            self.findings.note(f"{locus.name} is left out: its two copies on Y cannot be told apart.")
        else:
            return True
        return False

    def wants_population(self, name: str) -> bool:
        if (key := name_key(name)) in self._excluded_populations:
            self._options_used.add(key)
            self.findings.note(f'Population "{tidied(name)}" is left out, as asked.')
        return key not in self._excluded_populations

    def population_number(self, name: str) -> int:
        with self._lock:
            if (key := name_key(name)) in self._renames:
                self._options_used.add(key)
                name = self._renames[key]
            number = self._population_numbers.setdefault(name_key(name), len(self.populations))
            if number == len(self.populations):
                self.populations.append(tidied(name))
        if number >= limits.POPULATIONS:
            raise TooLarge(f"{self.source.name} has more than {limits.POPULATIONS:,} populations. Split it.")
        return number

    def unused_options(self) -> list[str]:
        """Names that the user gave and the file lacks, which are most likely mistyped."""
        named = self._excluded_loci | self._excluded_populations | {key: key for key in self._renames}
        return [name for key, name in named.items() if key not in self._options_used]

    def where(self, origin: int) -> tuple[Place, int]:
        return self.places[origin >> _ROW_BITS], origin & (2**_ROW_BITS - 1)

    def add_counts(self, place: Place, counts: Iterable[Count]) -> None:
        if columns := list(zip(*counts, strict=True)):
            populations, loci, alleles = (pa.array(texts, pa.string()).dictionary_encode() for texts in columns[:3])
            self.add(place, populations, loci, alleles, np.array(columns[3]), np.array(columns[4]))

    def add(
        self,
        place: Place,
        populations: pa.DictionaryArray,
        loci: pa.DictionaryArray,
        alleles: pa.DictionaryArray,
        counts: Ints,
        rows: Ints,
    ) -> None:
        """Take counts in long form. Several threads may call this at once."""
        population, locus, allele = (column.indices.to_numpy() for column in (populations, loci, alleles))
        keep = np.ones(len(counts), bool)

        def refuse(what: str, column: str | None, texts: pa.DictionaryArray, objections: dict[int, str]) -> None:
            if objections:
                bad = np.isin(texts.indices.to_numpy(), list(objections)) & keep
                for at in np.flatnonzero(bad)[: MOST_LISTED + 1].tolist():
                    text, objection = texts[at].as_py().strip(), objections[texts.indices[at].as_py()]
                    subject = f'{what} "{shortened(text)}"' if text else f"the {what}"
                    self.findings.problem(f"{subject} {objection}.", place.sheet, rows[at], column, text)
                keep[bad] = False

        named = locus_names(loci.dictionary)
        if (unwanted := self._unwanted(named.keys, named.names, named.kinds)).any():
            keep &= ~unwanted[locus]
        refuse("locus", place.locus, loci, named.objections)

        names = [tidied(unguarded(text.strip())) for text in populations.dictionary.to_pylist()]
        objections = {at: text for at, name in enumerate(names) if (text := name_objection(name))}
        wanted = [at not in objections and self.wants_population(name) for at, name in enumerate(names)]
        numbers = np.array([self.population_number(n) if w else 0 for n, w in zip(names, wanted, strict=True)])
        refuse("population", place.population, populations, objections)
        if not all(wanted):
            keep &= np.array(wanted)[population]

        labels = [tidied(unguarded(text.strip())) for text in alleles.dictionary.to_pylist()]
        refuse("allele", place.allele, alleles, {at: o for at, x in enumerate(labels) if (o := _objection(x))})

        for label in {"0", "NA", "N/A", "?", "OL"}.intersection(labels):
            self.findings.note(f'"{label}" is counted as an allele. If it means "no call", delete its rows.')

        with self._lock:
            label_numbers = np.array([self.alleles.setdefault(label, len(self.alleles)) for label in labels])
            if place not in self.places:
                self.places.append(place)
        if not keep.any():
            return
        origins = rows.astype(np.int64) | (self.places.index(place) << _ROW_BITS)
        cells = Cells(
            numbers.astype(np.int16)[population],
            label_numbers.astype(np.int32)[allele],
            counts.astype(np.uint32),
            origins,
        )
        if not keep.all():
            cells, locus = cells.at(keep), locus[keep]
        self.typed_populations.update(np.flatnonzero(np.bincount(cells.populations, cells.counts)).tolist())
        self.spool.add(named.keys, named.names, named.kinds, locus, cells)

    def add_genotypes(self, locus: str, genotypes: Sequence[tuple[str, str, str, int]]) -> None:
        """People of each population and pair of alleles. Their allele counts are delivered apart."""
        entries = self.genotypes.setdefault(locus_name(locus).key, [])
        for population, first, second, people in genotypes:
            if people and self.wants_population(population):
                entries.append((self.population_number(population), tidied(first), tidied(second), people))

    def add_rs_numbers(self, loci: list[str], numbers: list[int]) -> None:
        if numbers:
            keys = locus_names(pa.array(loci, pa.string())).keys
            self.rs_batches.append(self.spool.put(sorted(set(zip(numbers, keys.to_pylist(), strict=True)))))

    def _unwanted(self, keys: pa.StringArray, names: pa.StringArray, kinds: Ints) -> Flags:
        unwanted = np.zeros(len(keys), bool)
        suspects = kinds == Kind.repeat
        if self._excluded_loci:
            suspects |= flags(pc.is_in(keys, pa.array(self._excluded_loci)))
        unwanted[suspects] = [not self.wants_locus(name) for name in names.filter(suspects).to_pylist()]
        return unwanted


def stem(file_name: str) -> str:
    name = tidied(PurePath(re.sub(r"\.b?gz$", "", file_name, flags=re.I)).stem)
    return "".join(filter(str.isprintable, name))[: limits.NAME_LENGTH - 10] or "data"


def _objection(label: str) -> str | None:
    if _DATE.fullmatch(label[:100]):
        return "is a date, which a spreadsheet makes of an allele such as 9.3. Format the column as text and retype it"
    if label.casefold() in ("total", "sum"):
        return "is a sum, not an allele. Delete the row"
    return name_objection(label, limits.ALLELE_LENGTH * (1_000 if re.fullmatch("[ACGTN]+", label) else 1))


def _renames(pairs: Sequence[str]) -> dict[str, str]:
    # The last sign, since a sheet may well be called "Asian, n=97".
    parts = [[tidied(part) for part in pair.rsplit("=", 1)] for pair in pairs]
    if wrong := [pair for pair, part in zip(pairs, parts, strict=True) if len(part) < 2 or name_objection(part[1])]:
        raise invalid("rename", f"write OLD=NEW, not {listed(map(shortened, wrong))}.")
    return {name_key(old): new for old, new in parts}

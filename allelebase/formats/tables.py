"""Tables of counts or frequencies, however they were laid out, to counts."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from allelebase.arrays import Ints
from allelebase.errors import listed, shortened
from allelebase.formats.intake import Count, Intake, Place
from allelebase.formats.recovery import Frequencies, Precision, floor_of
from allelebase.formats.words import number, whole_number
from allelebase.genetics.labels import name_key, repeat_label
from allelebase.genetics.markers import inheritance
from allelebase.genetics.variants import parse_variant

# So many counts are not all even by chance.
_TELLING_COUNTS = 20
_ABSENT = {"", "-", "–", "—", ".", "na", "n/a", "nan"}


class Entry(NamedTuple):
    allele: str
    text: str
    row: int


@dataclass
class Column:
    """One locus in one population. `size` is the sample size that the file gives, as it is written."""

    population: str
    locus: str
    sheet: str | None
    header: str
    entries: list[Entry] = field(default_factory=list)
    size: str = ""
    size_means: str | None = None
    holds_frequencies: bool = False


def deliver(columns: list[Column], intake: Intake) -> None:
    by_population = defaultdict(list)
    for column in columns:
        if intake.wants_population(column.population) and intake.wants_locus(column.locus):
            by_population[column.sheet, name_key(column.population)].append(column)
    found = [(sheet, _Table(group, intake)) for (sheet, _), group in by_population.items()]
    # One file means one thing by "sample size", and the counts of a small table can all be even by chance.
    in_people = any(table.only_fits_doubled() for _, table in found)
    for sheet, table in found:
        intake.add_counts(Place(sheet), table.counts(others_in_people=in_people))


class _Table:
    """One population's columns, which share a precision and a meaning of "sample size"."""

    def __init__(self, columns: list[Column], intake: Intake) -> None:
        self._intake, self._findings, self._options = intake, intake.findings, intake.options
        self._population = columns[0].population
        self._columns = [column for column in columns if self._keep_numbers(column)]
        if empty := [column.locus for column in columns if not column.entries]:
            self._findings.note(f'Left out of "{self._population}", with nothing typed: {listed(empty)}.')
        self._usable = self._frequencies() if self._has_frequencies() else None
        self._sizes = [self._size(column) for column, _ in self._usable or []]

    def counts(self, *, others_in_people: bool) -> list[Count]:
        if self._usable is not None:
            return self._from_frequencies(self._usable, self._sizes_are_people(others_in_people))
        return [count for column in self._columns for count in self._as_counts(column)]

    def only_fits_doubled(self) -> bool:
        sized = self._sized()
        as_given = sum(locus.counts(size) is not None for _, locus, size in sized)
        doubled = sum(locus.counts(size * _copies_a_person(c.locus)) is not None for c, locus, size in sized)
        return doubled - as_given > as_given / 4 and 2 * doubled >= len(sized)

    def _sized(self) -> list[tuple[Column, Frequencies, int]]:
        return [(*pair, size) for pair, size in zip(self._usable or [], self._sizes, strict=True) if size]

    def _has_frequencies(self) -> bool:
        def fractional(column: Column) -> bool:
            values = list(map(_value, column.entries))
            whole_percentages = (
                not column.size and (self._given_total(column) or 0) > 102 and abs(sum(values) - 100) < 2
            )
            return column.holds_frequencies or whole_percentages or any(value % 1 for value in values)

        return 2 * sum(map(fractional, self._columns)) > sum(len(column.entries) > 1 for column in self._columns)

    def _keep_numbers(self, column: Column) -> bool:
        values = [entry.text for entry in column.entries if entry.text.casefold() not in _ABSENT]
        if (
            len(values) > 1
            and not any(char.isdigit() for text in values for char in text[:1])
            and not any(map(number, values))
        ):
            self._findings.note(f'Column "{column.header}" holds text, and is not read.')
            column.entries = []
        numbers = []
        for entry in column.entries:
            value = number(entry.text.removesuffix("%").strip())
            if value is not None and 0 < value < 1e15:
                numbers.append(entry)
            elif value != 0 and entry.text.casefold() not in _ABSENT:
                fault = "not a number" if value is None else "negative" if value < 0 else "too large"
                self._problem(column, f'"{shortened(entry.text)}" is {fault}.', entry)
        column.entries = numbers
        return bool(numbers)

    def _size(self, column: Column) -> int | None:
        try:
            return None if column.size.casefold() in _ABSENT else whole_number(column.size)
        except ValueError as error:
            self._problem(column, f'the sample size "{shortened(column.size)}" {error}.')
            return None

    def _as_counts(self, column: Column) -> list[Count]:
        counts = []
        for entry in column.entries:
            try:
                counts.append(Count(column.population, column.locus, entry.allele, whole_number(entry.text), entry.row))
            except ValueError as error:
                self._problem(column, f"count {entry.text} {error}.", entry)
        total, size = sum(count.copies for count in counts), self._size(column)
        if size is None:
            if 0 < len(words := [count.allele for count in counts if not repeat_label(count.allele)]) < len(counts) / 2:
                self._findings.note(f"Counted as alleles, though the others are numbers: {listed(words)}.")
            given = self._given_total(column)
            if given and total > given:
                self._problem(column, f"the counts of {column.locus} add to {total:,}, above the {given:,} given.")
        elif len(counts) == len(column.entries) and total not in (size, 2 * size):
            self._problem(
                column,
                f"the counts of {column.locus} add to {total:,}, but its sample size is {size:,}. "
                f"Correct them, or add --exclude-locus {column.locus!r}.",
            )
        return counts

    def _given_total(self, column: Column) -> int | None:
        people = self._options.people
        return people * _copies_a_person(column.locus) if people else self._options.alleles

    def _from_frequencies(self, usable: list[tuple[Column, Frequencies]], in_people: bool | None) -> list[Count]:
        sizes = self._sizes
        totals = [
            size * (_copies_a_person(column.locus) if in_people else 1) if size else self._given_total(column)
            for (column, _), size in zip(usable, sizes, strict=True)
        ]
        if not all(totals):
            self._ask_for_size([pair for pair, total in zip(usable, totals, strict=True) if not total])
            return []
        known = [total or 0 for total in totals]
        found = [locus.counts(total) for (_, locus), total in zip(usable, known, strict=True)]
        misfits = [at for at, counts in enumerate(found) if counts is None]
        mostly_fits = 2 * len(misfits) <= len(usable)
        for at in misfits:
            column, locus = usable[at]
            smaller = locus.smallest_total(known[at]) if mostly_fits and not sizes[at] else None
            if smaller and (counts := locus.counts(smaller)) is not None:
                found[at] = counts
                self._findings.note(f"Fewer were typed at {column.locus}: its total is {smaller:,}, not {known[at]:,}.")
            elif self._options.approximate and in_people is not None:
                found[at], self._intake.approximate = locus.nearest(known[at]), True
                self._findings.note("Exact counts could not be recovered; the dataset is marked approximate.")
            elif mostly_fits:
                self._problem(
                    column,
                    f"the frequencies of {column.locus} are not whole counts out of {known[at]:,}. "
                    f"{'They seem floored. ' if floor_of([usable[n][1] for n in misfits]) else ''}"
                    f"Correct them, or add --exclude-locus {column.locus!r} or --approximate.",
                )
        if not mostly_fits and any(counts is None for counts in found):
            self._refuse_table([usable[at] for at in misfits], known[misfits[0]], unsettled=in_people is None)
        elif self._options.people:
            self._check_not_doubled([c for at, c in enumerate(found) if c is not None and at not in misfits])
        return [
            Count(column.population, column.locus, entry.allele, copies, entry.row)
            for (column, _), counts in zip(usable, found, strict=True)
            if counts is not None
            for entry, copies in zip(column.entries, counts.tolist(), strict=True)
        ]

    def _frequencies(self) -> list[tuple[Column, Frequencies]]:
        sums = [sum(map(_value, column.entries)) for column in self._columns]
        scale = Decimal("0.01") if 90 < np.median(sums) < 110 else Decimal(1)
        for column in self._columns:
            self._drop_summary_rows(column, float(scale))
        values = [[_decimal(entry) * scale for entry in column.entries] for column in self._columns]
        overall, usable = Precision.of([value for some in values for value in some]), []
        for column, some in zip(self._columns, values, strict=True):
            # A column may be printed more coarsely than the rest, but 0.5 and 0.5 say nothing of that.
            own, floats = Precision.of(some), np.array(some, float)
            locus = Frequencies(floats, (own if own.decimals >= 4 and len(some) > 3 else overall).last_place(floats))
            if locus.adds_up():
                usable.append((column, locus))
            else:
                self._problem(
                    column,
                    f"the frequencies of {column.locus} add to {floats.sum():.4g}, not 1. "
                    f"Correct them, or add --exclude-locus {column.locus!r}.",
                )
        return usable

    def _drop_summary_rows(self, column: Column, scale: float) -> None:
        """Rows such as Hobs look like frequencies. They are no alleles if the rest add to one without them."""
        numbered = [entry for entry in column.entries if repeat_label(entry.allele)]
        whole, part = (abs(sum(map(_value, entries)) * scale - 1) for entries in (column.entries, numbered))
        if numbered and part < min(whole, 0.01):
            rows = listed(dict.fromkeys(entry.allele for entry in column.entries if entry not in numbered))
            self._findings.note(f"Rows that are not alleles are passed over: {rows}.")
            column.entries = numbered

    def _sizes_are_people(self, others_in_people: bool) -> bool | None:
        """As the file or the user says; else by arithmetic; None if that settles nothing."""
        if not (sized := self._sized()):
            return False
        options, stated = self._options, {size for _, _, size in sized}
        if (given := options.people or options.alleles) and not stated & {given, 2 * given, given / 2}:
            self._problem(
                sized[0][0], f"the file's sample size is {sized[0][2]:,}, not {given:,}. Leave the option out."
            )
        fitting = [counts for _, locus, size in sized if (counts := locus.counts(size)) is not None]
        if said := {column.size_means for column, _, _ in sized} - {None}:
            people = "people" in said
        elif given:
            people = given in stated if options.people else given not in stated
        elif any(locus.too_coarse(size) for _, locus, size in sized):
            return None
        elif self.only_fits_doubled():
            people = True
        elif 2 * len(fitting) >= len(sized):
            people = others_in_people and sum(map(len, fitting)) < _TELLING_COUNTS
        else:
            return None
        meaning = "people" if people else "alleles"
        self._findings.note(f"The file's sample sizes count {meaning}.")
        return people

    def _ask_for_size(self, unsized: list[tuple[Column, Frequencies]]) -> None:
        loci = [locus for _, locus in unsized]
        message = f'"{self._population}" has frequencies without a sample size. Give --people N or --alleles N.'
        total, misfits = _common_total(loci)
        if total and not floor_of(misfits):
            message += f" They fit {total:,} alleles, or a multiple: check that in the source."
        else:
            message += f" {_cause(misfits, None)} Add --approximate for the nearest counts."
        self._findings.problem(message, unsized[0][0].sheet)

    def _refuse_table(self, misfits: list[tuple[Column, Frequencies]], total: int, *, unsettled: bool) -> None:
        cause = _cause([locus for _, locus in misfits], total)
        way = "add --approximate for the nearest ones"
        if unsettled:
            way = f"say what the sample size means with --people {total} or --alleles {total}, and {way}"
        message = f'"{self._population}" does not give exact counts. {cause} Find the raw counts, or {way}.'
        self._findings.problem(message, misfits[0][0].sheet)

    def _check_not_doubled(self, found: list[Ints]) -> None:
        counts = [int(count) for some in found for count in some]
        if len(counts) >= _TELLING_COUNTS and math.gcd(*counts) % 2 == 0:
            people = self._options.people
            self._findings.problem(
                f"With {people} people every count is even, so {people} must be alleles. Give --alleles {people}."
            )

    def _problem(self, column: Column, message: str, entry: Entry | None = None) -> None:
        row, value = (entry.row, entry.text) if entry else (None, None)
        self._findings.problem(message, column.sheet, row, column.header, value)


def _common_total(loci: list[Frequencies]) -> tuple[int | None, list[Frequencies]]:
    """The total that most loci fit, if there is one, and the loci that fit none."""
    totals = [locus.smallest_total() for locus in loci[:50]]
    common = Counter(filter(None, totals)).most_common(1)
    if common and 2 * common[0][1] >= len(totals):
        return common[0][0], [locus for locus, total in zip(loci, totals, strict=False) if not total]
    return None, loci


def _cause(loci: list[Frequencies], total: int | None) -> str:
    other, misfits = _common_total(loci)
    if other and total and other != total and not floor_of(misfits):
        return f"The frequencies fit {other:,} alleles rather than {total:,}: check the sample size."
    loci = misfits or loci
    if total and any(locus.too_coarse(total) for locus in loci):
        return f"The frequencies are rounded too coarsely to tell counts out of {total:,}."
    if floor := floor_of(loci):
        return f"These may not be counts: rare alleles seem floored, at about {floor:g}, or the rest rescaled."
    return "The frequencies are rounded too coarsely, or were floored or rescaled, or the sample size is wrong."


def _copies_a_person(locus: str) -> int:
    return 1 if inheritance(locus) in ("Y", "mitochondrial") else 2


def _decimal(entry: Entry) -> Decimal:
    return Decimal(entry.text.removesuffix("%").strip().replace(",", "."))


def _value(entry: Entry) -> float:
    return float(_decimal(entry))


def complete_variants(columns: list[Column]) -> None:
    """A variant given as its ALT alone, with a total, has all the rest as REF."""
    for column in columns:
        variant = parse_variant(column.locus)
        if variant and len(column.entries) == 1 and column.entries[0].allele.upper() in (variant.alt, "ALT"):
            entry, whole = column.entries[0], 1 if column.holds_frequencies else number(column.size)
            if whole is not None and number(entry.text) is not None:
                column.entries.append(Entry("REF", str(Decimal(int(whole)) - _decimal(entry)), entry.row))

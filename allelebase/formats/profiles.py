"""People's genotypes, however they were laid out. They live in memory only, and are never stored."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from allelebase import limits
from allelebase.arrays import Flags, Ints
from allelebase.errors import InvalidInput, TooLarge, counted, listed, shortened
from allelebase.formats.arrow import indices
from allelebase.formats.findings import MOST_LISTED, Findings
from allelebase.formats.words import unguarded
from allelebase.genetics.labels import Kind, allele_label, locus_name, repeat_label, tidied

# A call is the number of an allele's label, or one of these.
BLANK, MISSING, OFF_LADDER, TOO_MANY = -1, -2, -3, -4

_CODES = {"": BLANK, "ol": OFF_LADDER, "off ladder": OFF_LADDER, "omr": OFF_LADDER} | dict.fromkeys(
    (
        "0",
        "00",
        "000",
        "0.0",
        "-1",
        "-9",
        "-99",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "?",
        "-",
        "--",
        ".",
        "nr",
        "nd",
        "missing",
        "no call",
        "nocall",
        "n/c",
        "inc",
        "inconclusive",
        "fail",
        "failed",
    ),
    MISSING,
)
_CONTROL = re.compile(
    r"(?<![a-z0-9])((allelic)?ladder|ntc|9947a|9948a|2800m|k562|blank|h2o|(pos|neg)(itive|ative)?[ _-]*(control|ctrl)|"
    r"(control|ctrl)[ _-]*(dna|007|9948|pos|neg)|dna[ _-]*(007|9948))(?![a-z])|"
    r"^((pos|neg)(itive|ative)?|control|ctrl)[ _-]*\d?$|^[pn]c$",
    re.I,
)


@dataclass
class Page:
    """One sheet's people. `calls` is people × loci × 2. No `populations` means that it names none."""

    sheet: str | None
    rows: Ints
    samples: list[str]
    populations: list[str] | None
    loci: list[str]
    calls: Ints
    sexes: list[str] | None = None
    one_column: Sequence[str] = ()
    blank_is_homozygote: bool = False


class Vocabulary:
    """Numbers the allele labels of a file."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def call(self, text: str) -> int:
        label = tidied(unguarded(text.strip()))
        code = _CODES.get(label.casefold())
        return self.numbers.setdefault(label, len(self.numbers)) if code is None else code

    def calls(self, column: pa.StringArray) -> Ints:
        encoded = column.dictionary_encode()
        return np.array(list(map(self.call, encoded.dictionary.to_pylist())), np.int32).take(indices(encoded))


@dataclass
class Profiles:
    """Every sheet's people together. `first` and `second` are people × loci."""

    pages: list[Page]
    page_of: Ints
    rows: Ints
    samples: list[str]
    loci: list[str]
    labels: list[str]
    first: Ints
    second: Ints

    def written(self) -> Flags:
        """People whose row has any call, even a missing one."""
        return np.asarray((self.first != BLANK).any(axis=1) | (self.second != BLANK).any(axis=1))

    def describe(self, person: int) -> str:
        sample, sheet = self.samples[person], self.pages[self.page_of[person]].sheet
        place = f'row {self.rows[person]} of "{sheet}"' if len(self.pages) > 1 else f"row {self.rows[person]}"
        return f'"{shortened(sample)}" ({place})' if sample else place

    def report(self, findings: Findings, people: Flags, locus: int, message: str) -> None:
        for person in np.flatnonzero(people)[: MOST_LISTED + 1].tolist():
            subject = f'sample "{shortened(self.samples[person])}"' if self.samples[person] else "this sample"
            sheet = self.pages[self.page_of[person]].sheet
            findings.problem(f"{subject} {message}", sheet, self.rows[person], self.loci[locus])


def check_size(people: int, loci: int) -> None:
    if 2 * people * loci > limits.GENOTYPE_CELLS:
        raise TooLarge(f"The file has more than {limits.GENOTYPE_CELLS:,} allele calls. Split it, or use VCF.")


def combined(pages: list[Page], vocabulary: Vocabulary) -> Profiles:
    """With each locus under its usual name, and its labels tidied as its kind asks."""
    names = {locus.key: locus for page in reversed(pages) for locus in map(locus_name, page.loci)}
    column = {key: at for at, key in enumerate(names)}
    for page in pages:
        if twice := [name for name, times in Counter(locus_name(name).name for name in page.loci).items() if times > 1]:
            raise InvalidInput(f"The file names the locus {listed(map(shortened, twice))} twice. Rename one.")
    sizes = [len(page.samples) for page in pages]
    check_size(sum(sizes), len(names))
    first, second = np.full((2, len(names), sum(sizes)), BLANK, np.int32).transpose(0, 2, 1)
    for page, end in zip(pages, np.cumsum(sizes), strict=True):
        for at, name in enumerate(page.loci):
            place = slice(end - len(page.samples), end), column[locus_name(name).key]
            first[place], second[place] = page.calls[:, at].T
        page.calls = page.calls[:0].copy()
    typed = list(vocabulary.numbers)
    for at, locus in enumerate(names.values()):
        used = np.flatnonzero(np.bincount(np.r_[first[:, at], second[:, at]] - TOO_MANY)[-TOO_MANY:]).tolist()
        numeric = all(repeat_label(typed[n]) or typed[n] == "F" for n in used) and len(used) > 0
        kind = locus.kind if locus.kind is not None else Kind.repeat if numeric else Kind.label
        # The codes are negative, so they find themselves at the end.
        tidy = np.r_[np.zeros(max(used, default=0) + 1, np.int32), TOO_MANY:0].astype(np.int32)
        # F, for "failed", marks a possible drop-out at an STR, and N an unknown base.
        no_call = "F" if kind == Kind.repeat else "N" if {typed[n].upper() for n in used} <= set("ACGTN") else None
        for n in used:
            label = allele_label(typed[n], kind)
            tidy[n] = MISSING if label.upper() == no_call else vocabulary.call(label)
        one, other = tidy[first[:, at]], tidy[second[:, at]]
        first[:, at], second[:, at] = np.maximum(one, other), np.minimum(one, other)
    return Profiles(
        pages,
        np.arange(len(pages)).repeat(sizes),
        np.concatenate([page.rows for page in pages]),
        [sample for page in pages for sample in page.samples],
        [locus.name for locus in names.values()],
        list(vocabulary.numbers),
        first,
        second,
    )


def controls(samples: Iterable[str]) -> Flags:
    """Ladders, blanks and the standard control DNAs, by their names."""
    return np.array([bool(_CONTROL.search(sample)) for sample in samples], bool)


def settle_single_alleles(profiles: Profiles, diploid: Flags, meaning: str | None, findings: Findings) -> None:
    """One allele beside an empty cell is a homozygote written once, or half a genotype."""
    single = (profiles.first >= 0) & (profiles.second == BLANK) & diploid
    if not single.any():
        return
    writes_twice = ((profiles.first >= 0) & (profiles.first == profiles.second) & diploid).any(axis=1)
    homozygous = np.full(len(single), meaning == "homozygote") if meaning else ~writes_twice
    if not meaning and writes_twice.any():
        by_convention = np.array([page.blank_is_homozygote for page in profiles.pages])[profiles.page_of]
        unclear = single & (homozygous & ~by_convention)[:, None]
        for locus in np.flatnonzero(unclear.any(axis=0)).tolist():
            advice = "Write it twice or add a 0, or say which with --single-allele homozygote or missing."
            profiles.report(
                findings, unclear[:, locus], locus, f"has one allele, but others write homozygotes twice. {advice}"
            )
    once = single & homozygous[:, None]
    profiles.second[once] = profiles.first[once]
    profiles.second[single & ~once] = MISSING
    if once.any():
        findings.note(f"{counted(int(once.sum()), 'homozygote')} written once had the allele counted twice.")

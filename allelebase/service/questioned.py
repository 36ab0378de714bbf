"""Profiles to be matched, checked against the database. Nothing is ever dropped in silence."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from allelebase import limits
from allelebase.arrays import Ints
from allelebase.errors import InvalidInput, NotFound, Problem, invalid, shortened
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import locus_name, tidied
from allelebase.genetics.markers import inheritance
from allelebase.genetics.posterior import OTHER
from allelebase.genetics.variants import site_of
from allelebase.service.estimates import doubt_about, find_allele
from allelebase.service.receipts import DROPOUT
from allelebase.service.snapshot import Snapshot
from allelebase.strict_json import parse_json

ABSENT = -1
_NO_ALLELES = {"ol", "0", "na", "n/a", "-", "nr", "omr", "off ladder", "n", ".", "no call"}


@dataclass(frozen=True)
class Questioned:
    """`calls[profile, locus]` is an index into `genotypes`, or ABSENT. A genotype is a locus and its alleles."""

    samples: Sequence[str | None]
    loci: list[str]
    genotypes: list[tuple[int, Sequence[str]]]
    calls: Ints
    notes: Sequence[str] = ()
    lists_empty_loci: bool = False


def from_profiles(samples: Sequence[str | None], profiles: Sequence[dict[str, list[str]]]) -> Questioned:
    numbers: defaultdict[tuple[str, ...], int] = defaultdict(itertools.count().__next__)
    written = ((locus, *alleles) for profile in profiles for locus, alleles in profile.items())
    called = np.fromiter(map(numbers.__getitem__, written), np.int32)
    loci = {locus: at for at, locus in enumerate(dict.fromkeys(genotype[0] for genotype in numbers))}
    if len(loci) > limits.PROFILE_LOCI or len(loci) * len(profiles) > limits.GENOTYPE_CELLS // 2:
        raise invalid("profiles", f"together they have {len(loci):,} loci, which is too many. Send fewer at once.")
    genotypes: list[tuple[int, Sequence[str]]] = [(loci[genotype[0]], genotype[1:]) for genotype in numbers]
    calls = np.full((len(profiles), len(loci)), ABSENT, np.int32)
    rows = np.arange(len(profiles)).repeat(list(map(len, profiles)))
    calls[rows, np.array([locus for locus, _ in genotypes], np.int64)[called]] = called
    return Questioned(samples, list(loci), genotypes, calls)


def json_profiles(path: Path) -> dict[str, Any] | None:
    """As arguments of `match`, from a file of one profile, of many, or of a whole request. None if it is not JSON."""
    with path.open("rb") as file:
        data = file.read(limits.JSON_BYTES + 1)
    if not data[:200].strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"[")):
        return None
    given = parse_json(data)
    if isinstance(given, dict) and given.keys() & {"profile", "profiles"}:
        return given
    many = isinstance(given, list) or any(isinstance(value, dict) for value in given.values())
    return {"profiles" if many else "profile": given}


def from_file(path: Path, name: str, single_allele: str | None) -> Questioned:
    """Any layout of genotypes that import reads. Half a genotype is taken as a possible drop-out."""
    from allelebase.formats import profiles as read
    from allelebase.formats.findings import Findings
    from allelebase.formats.recognition import PROFILE_LAYOUTS, read_profiles, recognise
    from allelebase.formats.source import Source

    findings = Findings(name)
    found = read_profiles(recognise(Source(path, name), PROFILE_LAYOUTS, findings), findings)
    used = found.written()
    if (control := read.controls(found.samples) & used).any() and not control[used].all():
        findings.note(f"Control samples are left out: {', '.join(np.array(found.samples)[control][:20])}.")
        used &= ~control
    found.first[~used] = found.second[~used] = read.BLANK
    autosomal = np.array([inheritance(locus) == "autosomal" for locus in found.loci])
    read.settle_single_alleles(found, autosomal, single_allele, findings)
    words = [*found.labels, DROPOUT]
    genotypes: list[tuple[int, Sequence[str]]] = []
    calls = np.empty((int(used.sum()), len(found.loci)), np.int32)
    for locus in range(len(found.loci)):
        first, second = found.first[:, locus], found.second[:, locus]
        if autosomal[locus]:
            found.report(
                findings, second == read.TOO_MANY, locus, "has three alleles. A single person's profile has two."
            )
            found.report(findings, second == read.OFF_LADDER, locus, "has an off-ladder allele. Give its designation.")
        first, second = first[used].astype(np.int64), second[used]
        pairs = np.where(first < 0, ABSENT, first * len(words) + np.where(second < 0, len(words) - 1, second))
        distinct, which = np.unique(np.r_[ABSENT, pairs], return_inverse=True)
        calls[:, locus] = np.where(pairs < 0, ABSENT, which[1:] - 1 + len(genotypes))
        genotypes += [(locus, (words[pair // len(words)], words[pair % len(words)])) for pair in distinct[1:].tolist()]
    findings.stop_if_any()
    samples = [found.samples[at] or f"row {found.rows[at]}" for at in np.flatnonzero(used).tolist()]
    return Questioned(samples, found.loci, genotypes, calls, findings.notes, lists_empty_loci=True)


@dataclass(frozen=True)
class Resolved:
    """`usable[g]` gives the table's locus and the tidied alleles of each genotype that is multiplied in."""

    table: CountTable
    usable: dict[int, tuple[int, list[str]]]
    left_out: dict[int, str]


def resolved(questioned: Questioned, snapshot: Snapshot, populations: list[int]) -> Resolved:
    keys = snapshot.locus_keys(questioned.loci, [None] * len(questioned.loci))
    whole = snapshot.table(sorted({key for key in keys if isinstance(key, str)}))
    names = dict(zip(whole.keys, whole.loci, strict=True))
    left_out = {
        at: "amelogenin tells sex, and is not multiplied in"
        if how == "amelogenin"
        else f"{how} markers are not multiplied in"
        for at, (text, key) in enumerate(zip(questioned.loci, keys, strict=True))
        if (how := inheritance(names.get(str(key), locus_name(text).name))) != "autosomal"
    }
    called = (questioned.calls != ABSENT).any(axis=0)
    wanted = {str(key) for at, key in enumerate(keys) if at not in left_out and called[at]}
    table = whole.of_loci(whole.is_among(wanted) & whole.totals[:, populations].all(axis=1))
    place = {key: at for at, key in enumerate(table.keys)}
    problems: list[Problem] = []

    def problem(locus: int, message: str, genotype: int | None = None) -> None:
        if len(problems) < 100:
            rows = np.flatnonzero(questioned.calls[:, locus] == genotype)[:1].tolist()
            sample = "".join(f'sample "{shortened(name)}" ' for row in rows if (name := questioned.samples[row]))
            problems.append(Problem(sample + message, f"profile.{shortened(questioned.loci[locus])}"))

    first_spelling: dict[str, list[int]] = {}
    for at, key in enumerate(keys):
        if at in left_out or not called[at]:
            continue
        if not isinstance(key, str):
            problem(at, key.message)
        elif key not in place and len(problems) < 100:
            problem(at, _no_data(snapshot, whole, questioned.loci[at], key, populations).message)
        else:
            for other in first_spelling.setdefault(site_of(key), []):
                if ((questioned.calls[:, at] != ABSENT) & (questioned.calls[:, other] != ABSENT)).any():
                    problem(at, f'this locus or site is given twice, also as "{shortened(questioned.loci[other])}".')
            first_spelling[site_of(key)].append(at)

    usable = {}
    for number, (at, alleles) in enumerate(questioned.genotypes):
        if at not in left_out and (locus := place.get(str(keys[at]))) is not None:
            try:
                usable[number] = (locus, _labels(table, locus, alleles, populations))
            except InvalidInput as error:
                problem(at, error.message.removeprefix("allele: "), number)
    if problems:
        raise InvalidInput(
            f"The profile cannot be used: {problems[0]}" if len(problems) == 1 else "The profile cannot be used.",
            problems,
        )
    return Resolved(table, usable, left_out)


def _no_data(snapshot: Snapshot, table: CountTable, text: str, key: str, populations: list[int]) -> NotFound:
    if key not in table.keys:
        return snapshot.no_data(text)
    untyped = next(number for number in populations if not table.totals[table.keys.index(key), number])
    return snapshot.no_data(text, untyped, key)


def _labels(table: CountTable, locus: int, alleles: Sequence[str], populations: list[int]) -> list[str]:
    """In the order given, but with any drop-out last."""
    known = [allele for allele in map(tidied, alleles) if allele != DROPOUT]
    if len(alleles) > 2:
        raise InvalidInput(f"has {len(alleles)} alleles. A single person's profile has two.")
    if len(alleles) < 2 or not known:
        raise InvalidInput(f'needs two alleles: a homozygote\'s twice, or one and "{DROPOUT}" for a possible drop-out.')
    labels = [find_allele(table, locus, allele)[1] for allele in known]
    for label in labels:
        if label.casefold() in _NO_ALLELES and label not in table.alleles_at(locus):
            raise InvalidInput(f'has "{label}", which is no allele. Write "{DROPOUT}" for a possible drop-out.')
        row = find_allele(table, locus, label)[0]
        for population in populations:
            if (row == OTHER or not table.counts[row, population]) and (
                doubt := doubt_about(table, locus, label, population)
            ):
                raise InvalidInput(f"cannot be matched. {doubt}")
    return labels + [DROPOUT] * (2 - len(labels))

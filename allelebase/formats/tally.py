"""From profiles to allele counts and genotype counts."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from allelebase.arrays import Flags, Ints
from allelebase.errors import counted, invalid, listed
from allelebase.formats.duplicates import check_alike_profiles, drop_repeated_samples
from allelebase.formats.intake import Count, Intake, Place
from allelebase.formats.profiles import BLANK, MISSING, OFF_LADDER, TOO_MANY, Profiles, controls, settle_single_alleles
from allelebase.formats.words import unguarded
from allelebase.genetics.labels import locus_name, name_key, tidied
from allelebase.genetics.markers import find_marker, inheritance

_FEW_PEOPLE = 5


def deliver(profiles: Profiles, intake: Intake) -> None:
    findings, options = intake.findings, intake.options
    if options.people or options.alleles:
        raise invalid("people", "this file holds genotypes, which need no sample size. Leave the option out.")
    kept = profiles.written()
    if (control := controls(profiles.samples)).any():
        samples = listed(dict.fromkeys(profiles.samples[at] for at in np.flatnonzero(control)))
        findings.note(f"Control samples are left out: {samples}.")
        kept &= ~control
    names, population = _populations(profiles, kept, intake)
    males, females = _sexes(profiles)
    wanted = np.array([intake.wants_locus(locus) for locus in profiles.loci])
    for calls in (profiles.first, profiles.second):
        calls[:, ~wanted] = calls[~kept] = BLANK

    one_column = {locus_name(name).name for page in profiles.pages for name in page.one_column}
    on_x = np.array([inheritance(name) == "X" for name in profiles.loci])
    haploid = np.array([name in one_column or inheritance(name) in ("Y", "mitochondrial") for name in profiles.loci])
    haploid &= ~on_x
    diploid = wanted & ~haploid & ~on_x
    settle_single_alleles(profiles, diploid, options.single_allele, findings)
    for locus in np.flatnonzero(wanted).tolist():
        if haploid[locus] or on_x[locus]:
            _settle_single_copies(profiles, locus, males if on_x[locus] else kept, females, intake)
        _drop_unusable(profiles, locus, intake)
        if not options.single_allele and any(profiles.samples[:1]):
            _check_coding(profiles, locus, bool(haploid[locus]), intake)
    if (wanted & haploid).any():
        findings.note(f"Haploid, with one gene copy a person: {listed(np.array(profiles.loci)[wanted & haploid])}.")
    drop_repeated_samples(profiles, population, kept, findings)
    check_alike_profiles(profiles, diploid, kept, options.duplicates, findings)
    typed = (profiles.first >= 0)[kept][:, diploid]
    if halves := int((typed & (profiles.second < 0)[kept][:, diploid]).sum()):
        findings.note(f"{counted(halves, 'half-missing genotype')} gave the one allele that was called.")
    if untyped := int((~typed).sum()):
        findings.note(f"{counted(untyped, 'missing genotype')} did not count towards the total at that locus.")
    if options.population and len(names) > 1:
        if name_key(options.population) in map(name_key, names):
            advice = "To take only that one use --exclude-population; to pool them all give a new name."
            raise invalid("population", f"the file has several populations: {listed(names)}. {advice}")
        findings.note(f'The file\'s populations ({listed(names)}) are pooled as "{options.population}".')
        names, population = [options.population], np.zeros_like(population)
    intake.people = int(kept.sum())
    if few := [
        name
        for name, size in zip(names, np.bincount(population[kept], minlength=len(names)), strict=True)
        if 0 < size < _FEW_PEOPLE
    ]:
        findings.note(f"Fewer than {_FEW_PEOPLE} people, whose alleles the counts give away: {listed(few)}.")
    _count(profiles, np.flatnonzero(kept), names, population, intake)


def _populations(profiles: Profiles, kept: Flags, intake: Intake) -> tuple[list[str], Ints]:
    """The names, and each person's. People of an excluded population are no longer kept."""
    texts: list[str] = []
    for page in profiles.pages:
        sheet = page.sheet if len(profiles.pages) > 1 else None
        texts += page.populations or [sheet or intake.unnamed_population()] * len(page.samples)
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    names: dict[str, tuple[int, str]] = {}
    spellings = [tidied(unguarded(text.strip())) for text in encoded.dictionary.to_pylist()]
    numbers = [names.setdefault(name_key(name), (len(names), name))[0] for name in spellings]
    population = np.array(numbers, np.int64)[encoded.indices.to_numpy()]
    kept &= np.array([intake.wants_population(name) for _, name in names.values()], bool)[population]
    used, population[kept] = np.unique(population[kept], return_inverse=True)
    population[~kept] = 0
    everyone = [name for _, name in names.values()]
    return [everyone[at] for at in used.tolist()], population


def _sexes(profiles: Profiles) -> tuple[Flags, Flags]:
    """From a column for it, or else from amelogenin."""
    stated = np.array([s.strip().casefold() for p in profiles.pages for s in p.sexes or [""] * len(p.samples)])
    males, females = np.isin(stated, ["m", "male", "xy"]), np.isin(stated, ["f", "female", "xx"])
    is_y = np.array([label.upper() == "Y" for label in profiles.labels] + [False] * -TOO_MANY)
    for locus, name in enumerate(profiles.loci):
        if inheritance(name) == "amelogenin":
            unknown = ~(males | females) & (profiles.first[:, locus] >= 0)
            has_y = is_y[profiles.first[:, locus]] | is_y[profiles.second[:, locus]]
            males, females = males | (unknown & has_y), females | (unknown & ~has_y)
    return males, females


def _settle_single_copies(profiles: Profiles, locus: int, single: Flags, females: Flags, intake: Intake) -> None:
    """People in `single` have one gene copy here, however it was written."""
    first, second, name = profiles.first[:, locus], profiles.second[:, locus], profiles.loci[locus]
    if inheritance(name) == "autosomal" and find_marker(name) and (first >= 0).any():
        message = "this marker needs two alleles a person. Give it two columns, or write both in the cell, as 12/13."
        intake.findings.problem(message, profiles.pages[0].sheet, None, name)
    one_allele = (first >= 0) & ((second == first) | (second == BLANK))
    second[single & (second >= 0) & (second != first)] = TOO_MANY
    second[single & one_allele] = MISSING
    if inheritance(name) == "X":
        second[one_allele & females & ~single] = first[one_allele & females & ~single]
        advice = f"Add a column Sex of M and F, or amelogenin, or add --exclude-locus {name!r}."
        profiles.report(intake.findings, one_allele & ~single & ~females, locus, f"may have one X or two. {advice}")
        intake.findings.note("At X markers a man gives one gene copy and a woman two.")


def _check_coding(profiles: Profiles, locus: int, haploid: bool, intake: Intake) -> None:
    """0 and - mean "missing" here. At a SNP or an indel they may be the other allele, or a dosage."""
    first, second, name = profiles.first[:, locus], profiles.second[:, locus], profiles.loci[locus]
    suspects = (second == MISSING) & (first < 0 if haploid else first >= 0)
    if inheritance(name) == "autosomal" and not find_marker(name) and suspects.any():
        labels = {profiles.labels[n] for n in np.unique(np.r_[first, second]).tolist() if n >= 0}
        if labels and (labels <= {"1", "2"} if haploid else len(labels) == 1):
            message = "0 or - may be an allele here, or no call. Recode the alleles, or add --single-allele missing."
            intake.findings.problem(message, profiles.pages[0].sheet, profiles.rows[suspects.argmax()], name)


def _drop_unusable(profiles: Profiles, locus: int, intake: Intake) -> None:
    first, second = profiles.first[:, locus], profiles.second[:, locus]
    too_many, off_ladder = second == TOO_MANY, (second == OFF_LADDER) | (first == OFF_LADDER)
    if not intake.options.skip_triallelic:
        advice = "Correct it, or add --skip-triallelic to leave such genotypes out."
        profiles.report(
            intake.findings, too_many, locus, f"has three alleles, or two where there is one copy. {advice}"
        )
    for which, what in ((too_many, "too many alleles"), (off_ladder, "an off-ladder (OL) allele")):
        if which.any():
            people = listed(map(profiles.describe, np.flatnonzero(which)[:5]))
            number = counted(int(which.sum()), "genotype")
            intake.findings.note(f"{number} with {what} left out of {profiles.loci[locus]}: {people}.")
            first[which] = second[which] = BLANK


def _count(profiles: Profiles, people: Ints, names: list[str], population: Ints, intake: Intake) -> None:
    words, labels = max(len(profiles.labels), 1), profiles.labels
    counts: defaultdict[int, list[Count]] = defaultdict(list)
    for locus, name in enumerate(profiles.loci):
        first, second, group = (
            profiles.first[people, locus],
            profiles.second[people, locus],
            population[people] * words,
        )
        calls = np.r_[first, second]
        called = np.flatnonzero(calls >= 0)
        cells, examples, copies = np.unique((np.tile(group, 2) + calls)[called], return_index=True, return_counts=True)
        owners = people[called[examples] % max(len(people), 1)]
        for cell, person, number in zip(cells.tolist(), owners.tolist(), copies.tolist(), strict=True):
            count = Count(names[cell // words], name, labels[cell % words], number, profiles.rows[person])
            counts[int(profiles.page_of[person])].append(count)
        pairs, numbers = np.unique(((group + first) * words + second)[second >= 0], return_counts=True)
        genotypes = zip(pairs.tolist(), numbers.tolist(), strict=True)
        intake.add_genotypes(
            name, [(names[p // words**2], labels[p // words % words], labels[p % words], n) for p, n in genotypes]
        )
    for page, some in counts.items():
        intake.add_counts(Place(profiles.pages[page].sheet), some)

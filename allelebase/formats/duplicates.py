"""Finding the same person twice among profiles, in time that grows in step with their number."""

import numpy as np
import pyarrow as pa

from allelebase.arrays import Flags, Floats, Ints
from allelebase.errors import counted, listed
from allelebase.formats.findings import MOST_LISTED, Findings
from allelebase.formats.profiles import Profiles
from allelebase.genetics.markers import find_marker

_UNLIKELY = 1e-4
_MOST_DIFFERENCES = 2
_NEIGHBOURS = 3


def drop_repeated_samples(profiles: Profiles, population: Ints, kept: Flags, findings: Findings) -> None:
    """A sample that is listed again counts once. Its name with another profile is a problem."""
    names = pa.array(profiles.samples, pa.string()).dictionary_encode()
    name = names.indices.to_numpy().astype(np.int64)
    if len(names.dictionary) == len(name):
        return
    named = np.array([bool(sample) for sample in profiles.samples])
    sheet_size = np.bincount(profiles.page_of)
    # A sheet of everyone yields to the sheets that say which population each belongs to.
    order = sheet_size[profiles.page_of].argsort(kind="stable")
    dropped = 0
    for across_sheets, group in ((False, name * (population.max() + 1) + population), (True, name)):
        people = order[(kept & named)[order]]
        _, firsts, which = np.unique(group[people], return_index=True, return_inverse=True)
        again, original = (
            people[people != people[firsts][which]],
            people[firsts][which][people != people[firsts][which]],
        )
        both = (profiles.first[again] >= 0) & (profiles.first[original] >= 0)
        differs = (profiles.first[again] != profiles.first[original]) | (
            profiles.second[again] != profiles.second[original]
        )
        clash = (both & differs).any(axis=1)
        if across_sheets:
            # Numbering may just start again in each population; a sheet of the same people mostly agrees.
            sheets = profiles.page_of[original] * len(sheet_size) + profiles.page_of[again]
            agreeing = np.bincount(sheets, ~clash & both.any(axis=1))[sheets]
            same_people = (2 * agreeing > np.bincount(sheets)[sheets]) & (
                profiles.page_of[again] != profiles.page_of[original]
            )
            again, original, clash = again[same_people], original[same_people], clash[same_people]
        for one, other in list(zip(again[clash], original[clash], strict=True))[: MOST_LISTED + 1]:
            message = f"{profiles.describe(one)} repeats the name of {profiles.describe(other)} with another profile."
            sheet = profiles.pages[profiles.page_of[one]].sheet
            findings.problem(f"{message} Rename or delete one.", sheet, profiles.rows[one])
        at, loci = np.nonzero((profiles.first[original] < 0) & (profiles.first[again] >= 0))
        for calls in (profiles.first, profiles.second):
            calls[original[at], loci] = calls[again[at], loci]
        kept[again] = False
        dropped += len(again)
    if dropped:
        findings.note(f"{counted(dropped, 'sample')} listed again, under the same name, counted once.")


def check_alike_profiles(
    profiles: Profiles, diploid: Flags, kept: Flags, policy: str | None, findings: Findings
) -> None:
    """Identical profiles, too unlikely to be two people's, stop an import. Nearly identical ones are noted."""
    people, loci = np.flatnonzero(kept), np.flatnonzero(diploid)
    if len(people) < 2 or len(loci) < 3:
        return
    genotypes = np.zeros((len(people), len(loci)), np.int32)
    log_chance = np.zeros(len(loci))
    for at, locus in enumerate(loci):
        first, second = profiles.first[people, locus].astype(np.int64), profiles.second[people, locus]
        pairs = pa.array(np.where(second >= 0, first * len(profiles.labels) + second, -1)).dictionary_encode()
        genotypes[:, at] = (pairs.indices.to_numpy() + 1) * (second >= 0)
        log_chance[at] = _log_match_chance(np.bincount(genotypes[:, at])[1:], profiles.loci[locus])

    one, other = _candidate_pairs(genotypes, log_chance)
    both = (genotypes[one] > 0) & (genotypes[other] > 0)
    same = both & (genotypes[one] == genotypes[other])
    differences = both.sum(axis=1) - same.sum(axis=1)
    by_chance = same @ log_chance + differences * np.log(len(loci)) + np.log(len(people) ** 2 / 2)
    alike = (by_chance < np.log(_UNLIKELY)) & (differences <= _MOST_DIFFERENCES)

    def pairs_of(which: Flags, most: int) -> list[tuple[int, int]]:
        return list(zip(people[one[which][:most]].tolist(), people[other[which][:most]].tolist(), strict=True))

    def summary(which: Flags) -> str:
        examples = listed(f"{profiles.describe(a)} and {profiles.describe(b)}" for a, b in pairs_of(which, 5))
        return f"{counted(int(which.sum()), 'pair')} ({examples})"

    if (near := alike & (differences > 0)).any():
        findings.note(
            f"Nearly identical profiles, which may be one person or close relatives, are kept: {summary(near)}."
        )
    identical = alike & (differences == 0)
    if policy is None:
        for a, b in pairs_of(identical, MOST_LISTED + 1):
            advice = "Add --duplicates drop to count such a person once, or --duplicates keep for twins and clones."
            message = f"{profiles.describe(b)} has the same profile as {profiles.describe(a)}. {advice}"
            findings.problem(message, profiles.pages[profiles.page_of[b]].sheet, profiles.rows[b])
    elif identical.any():
        if policy == "drop":
            typed = np.count_nonzero(genotypes[one], axis=1) >= np.count_nonzero(genotypes[other], axis=1)
            kept[people[np.where(typed, other, one)[identical]]] = False
        findings.note(f"Identical profiles are {'counted once' if policy == 'drop' else 'kept'}: {summary(identical)}.")


def _log_match_chance(people: Ints, locus: str) -> float:
    """That two people share a genotype, leaving out the pair in question. Forensic STRs start from 0.1."""
    matches, pairs = float((people * (people - 1)).sum() / 2), float(people.sum() * (people.sum() - 1) / 2)
    usual = 0.1 if find_marker(locus) else 0.6
    return float(np.log((max(matches - 1, 0) + 5 * usual) / (max(pairs - 1, 0) + 5)))


def _candidate_pairs(genotypes: Ints, log_chance: Floats) -> tuple[Ints, Ints]:
    """Pairs that agree wholly on some group of loci. With two differences, one of three groups must agree."""
    people, loci = genotypes.shape
    groups = int(np.clip(-log_chance.sum() / (np.log(people) + 2), _MOST_DIFFERENCES + 1, min(loci, 8)))
    multipliers = np.asarray(np.random.RandomState(0).randint(1, 2**63, loci, np.int64))
    hashes = np.zeros((groups, people), np.int64)
    for nth, locus in enumerate(log_chance.argsort()):
        hashes[nth % groups] += genotypes[:, locus] * multipliers[locus]
    found = []
    for group in range(groups):
        # Within equal hashes, those who agree on the next group too come together.
        order = np.asarray(np.lexsort((hashes.sum(axis=0), hashes[group - 1], hashes[group])))
        ordered = hashes[group][order]
        for gap in range(1, _NEIGHBOURS + 1):
            at = np.flatnonzero((ordered[gap:] == ordered[:-gap]) & (ordered[gap:] != 0))
            found.append(np.minimum(order[at], order[at + gap]) * people + np.maximum(order[at], order[at + gap]))
    return np.divmod(np.unique(np.concatenate(found)), people)

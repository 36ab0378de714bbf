"""What changed between two revisions."""

import heapq
import itertools
from typing import Annotated

import numpy as np
from msgspec import Meta

from allelebase.arrays import Flags, Floats
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import name_key
from allelebase.genetics.packing import Part, unpacked
from allelebase.genetics.posterior import OTHER, marginals
from allelebase.service.parameters import PageSize, PriorName, Revision
from allelebase.service.session import Session
from allelebase.service.smoothing import Smoother
from allelebase.signatures import Value, checked
from allelebase.store import loci


class CountChange(Value, frozen=True):
    """A count is null where the locus was not typed in the population."""

    population: str
    locus: str
    allele: str
    before: int | None
    after: int | None


class ProbabilityChange(Value, frozen=True):
    population: str
    locus: str
    allele: str
    before: float
    after: float
    ratio: float


class Difference(Value, frozen=True):
    """`counts` holds the first of the `changed` counts, and `probabilities` the largest ratios at their loci."""

    before: int
    after: int
    added: list[str]
    removed: list[str]
    changed: int
    complete: bool
    counts: list[CountChange]
    probabilities: list[ProbabilityChange]


class Comparing(Session):
    @checked
    def diff(
        self,
        before: Revision,
        after: Revision | None = None,
        prior: PriorName = "learned",
        limit: PageSize = 100,
        quick: Annotated[bool, Meta(description="Stop after a few thousand loci.")] = False,
    ) -> Difference:
        """Which counts changed between two revisions, and the largest changes in probability."""
        sides = self._smoother(before), self._smoother(after)
        old, new = (side.snapshot for side in sides)
        old_ids, new_ids = ({dataset.id for dataset in side.datasets} for side in (old, new))
        added, removed = (
            [d for d in new.datasets if d.id not in old_ids],
            [d for d in old.datasets if d.id not in new_ids],
        )
        names = {name_key(p.name): p.name for dataset in removed + added for p in dataset.populations}
        common = [dataset for dataset in new.datasets if dataset.id in old_ids]
        changed, counts, largest = 0, list[CountChange](), list[ProbabilityChange]()
        pages = loci.scan(self._store, added + removed, min(old.loci_at_once, new.loci_at_once))
        for page in itertools.islice(pages, 1 if quick else None):
            page |= loci.read_keys(self._store, common, sorted({key for some in page.values() for key in some.keys}))
            # One table with both revisions' columns side by side, so that their rows line up.
            shift = len(old.populations)
            parts = old.parts({d: some for d, some in page.items() if d in old_ids})
            parts += [
                Part(p.loci, [shift + c for c in p.columns])
                for p in new.parts({d: some for d, some in page.items() if d in new_ids})
            ]
            both = unpacked(parts, [*old.populations, *new.populations])
            padded, typed = (
                np.c_[both.counts, np.zeros(len(both.alleles), int)],
                np.c_[both.totals, np.zeros(len(both.loci))] > 0,
            )
            for key, name in sorted(names.items()):
                a, b = (old.population_numbers.get(key, -1), new.population_numbers.get(key, -1 - shift) + shift)
                rows = np.flatnonzero(padded[:, a] != padded[:, b])
                changed += len(rows)
                for row in rows[: limit - len(counts)].tolist():
                    locus = both.locus_of[row]
                    then, now = (int(padded[row, side]) if typed[locus, side] else None for side in (a, b))
                    counts.append(CountChange(name, both.loci[locus], both.alleles[row], then, now))
                moved = (np.bincount(both.locus_of[rows], minlength=len(both.loci)) > 0) & typed[:, a] & typed[:, b]
                if moved.any():
                    table = both.of_loci(moved)
                    first = _probabilities(sides[0], table.of_populations(range(shift)), a, prior)
                    second = _probabilities(
                        sides[1], table.of_populations(range(shift, len(table.populations))), b - shift, prior
                    )
                    largest += _largest(name, table, first, second, table.counts[:, [a, b]].sum(axis=1) > 0, limit)
            largest = heapq.nlargest(limit, largest, key=lambda change: max(change.ratio, 1 / change.ratio))
        for snapshot in (old, new):
            snapshot.require_unchanged()
        return Difference(
            old.revision,
            new.revision,
            [d.name for d in added],
            [d.name for d in removed],
            changed,
            next(pages, None) is None,
            counts,
            largest,
        )


def _probabilities(smoother: Smoother, table: CountTable, population: int, prior: PriorName) -> Floats:
    """For every row, though some alleles exist only at the other revision."""
    exists = table.rows_in_use()
    smoothed = smoother.smoothed(table.of_rows(exists), population, prior, None)
    rows = np.where(exists, exists.cumsum() - 1, OTHER)
    return marginals(smoothed.table, population, smoothed.prior, table.locus_of, rows).mean


def _largest(
    name: str, table: CountTable, before: Floats, after: Floats, seen: Flags, limit: int
) -> list[ProbabilityChange]:
    rows = np.flatnonzero(seen)
    rows = rows[(-np.abs(np.log(after / before))[rows]).argsort(kind="stable")[:limit]]
    return [
        ProbabilityChange(name, table.loci[table.locus_of[row]], table.alleles[row], then, now, now / then)
        for row, then, now in zip(rows.tolist(), before[rows].tolist(), after[rows].tolist(), strict=True)
    ]

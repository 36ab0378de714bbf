"""Counts from published frequencies: whole numbers that add up to the total and round to what was printed."""

import math
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from allelebase.arrays import Floats, Ints

_LARGEST_SEARCHED = 200_000


@dataclass(frozen=True)
class Precision:
    """A table is printed to so many decimals, or to so many significant digits; trailing zeros may be lost."""

    decimals: int
    digits: int

    @classmethod
    def of(cls, values: list[Decimal]) -> "Precision":
        shapes = [value.as_tuple() for value in values if value]
        decimals = max((-int(shape.exponent) for shape in shapes), default=0)
        # A spreadsheet's arithmetic, and single precision, leave noise in any digits beyond these.
        return cls(min(decimals, 12), min(max((len(shape.digits) for shape in shapes), default=1), 7))

    def last_place(self, values: Floats) -> Floats:
        magnitudes = np.floor(np.log10(np.maximum(values, 1e-30)))
        return np.asarray(10.0 ** np.maximum(-self.decimals, magnitudes + 1 - self.digits))


@dataclass(frozen=True)
class Frequencies:
    """One locus in one population. Each value is above zero, and printed to `last_place`."""

    values: Floats
    last_place: Floats

    def adds_up(self) -> bool:
        """Near enough to one that rounding, or a floor under the rare alleles, explains the rest."""
        smallest = self.values.min()
        floored = smallest * np.count_nonzero(self.values == smallest) if smallest < 0.05 else 0
        slack = min(self.last_place.sum() / 2, 0.05) + 0.01
        return bool(-slack <= self.values.sum() - 1 <= slack + min(floored, 0.25))

    def counts(self, total: int) -> Ints | None:
        """The one set of counts that fits a total, if there is just one."""
        # Authors nudge a last digit to make a column add to one; that is allowed where it cannot mislead.
        tolerance = np.clip(0.25 / total, self.last_place * 0.501, self.last_place * 1.001)
        low = np.maximum(np.ceil((self.values - tolerance) * total), 1)
        high = np.floor((self.values + tolerance) * total)
        if (low > high).any() or not low.sum() <= total <= high.sum():
            return None
        if np.count_nonzero(high - low) == 1:
            return np.array(np.where(high > low, low + total - low.sum(), low), np.int64)
        return next((ends.astype(np.int64) for ends in (low, high) if ends.sum() == total), None)

    def too_coarse(self, total: int) -> bool:
        return bool(self.last_place.max() * total > 1)

    def smallest_total(self, most: int = _LARGEST_SEARCHED) -> int | None:
        """The smallest total that fits, unless one would as well fit by chance."""
        totals = np.arange(1, min(most, _LARGEST_SEARCHED) + 1)
        for value, place in zip(self.values, self.last_place, strict=True):
            totals = totals[np.abs(value - np.maximum(np.round(value * totals), 1) / totals) <= place * 1.001]
        distinct = self.last_place[np.unique(self.values, return_index=True)[1][:-1]]
        for total in totals[:200].tolist():
            chance = total * math.prod(np.minimum(2 * distinct * total, 1))
            if self.counts(total) is not None:
                return int(total) if chance < 0.05 or len(self.values) == 1 else None
        return None

    def nearest(self, total: int) -> Ints:
        """By largest remainders. An allele that rounds to one copy keeps it."""
        exact = self.values / self.values.sum() * total
        counts: Ints = np.floor(exact).astype(np.int64)
        counts[(counts - exact).argsort(kind="stable")[: total - counts.sum()]] += 1
        for at in np.flatnonzero((counts == 0) & (exact >= 0.5)):
            if counts.max() > 1:
                counts[counts.argmax()] -= 1
                counts[at] = 1
        return counts


def floor_of(loci: list[Frequencies]) -> float | None:
    """A value that many rare alleles share, as they do once a minimum frequency has been applied."""
    smallest = Counter(float(f"{locus.values.min():.2g}") for locus in loci)
    if not smallest:
        return None
    floor, times = smallest.most_common(1)[0]
    shared = sum(int(np.count_nonzero(np.abs(locus.values / floor - 1) < 0.05)) for locus in loci)
    return floor if floor < 0.05 and shared >= 3 and 5 * times >= len(loci) else None

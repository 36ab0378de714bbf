"""Statistics of one locus, and the distance between populations."""

from typing import NamedTuple

import numpy as np

from allelebase.arrays import Floats, Ints
from allelebase.genetics.counts import CountTable
from allelebase.genetics.packing import GenotypeCounts


def gene_diversity(counts: Ints) -> float | None:
    """n/(n − 1)·(1 − Σp²) (Nei 1978). One gene copy has none."""
    n = int(counts.sum())
    return n / (n - 1) * (1 - float(((counts / n) ** 2).sum())) if n > 1 else None


def information_content(counts: Ints) -> float:
    """PIC = 1 − Σp² − (Σp²)² + Σp⁴ (Botstein et al. 1980)."""
    squares = (counts / counts.sum()) ** 2
    return float(1 - squares.sum() - squares.sum() ** 2 + (squares**2).sum())


class ForensicParameters(NamedTuple):
    people: int
    observed_heterozygosity: float
    match_probability: float
    power_of_discrimination: float
    power_of_exclusion: float
    typical_paternity_index: float | None


def forensic_parameters(genotypes: GenotypeCounts) -> ForensicParameters:
    """PM = Σ(genotype's share)², PD = 1 − PM, PE = H²(1 − 2H(1 − H)²), TPI = 1/(2(1 − H))."""
    people = genotypes.total()
    h = sum(number for (first, second), number in genotypes.items() if first != second) / people
    pm = sum(number**2 for number in genotypes.values()) / people**2
    return ForensicParameters(
        people, h, pm, 1 - pm, h**2 * (1 - 2 * h * (1 - h) ** 2), 1 / (2 * (1 - h)) if h < 1 else None
    )


def hudson_sums(table: CountTable, populations: Ints) -> Floats:
    """Σ(between − within), Σ between and the number of loci, for `populations` against every population.

    Fst is the first over the second: Hudson's estimator as a ratio of sums (Bhatia et al. 2013). Only
    loci with two or more gene copies on both sides count.
    """
    typed = (table.totals > 1).astype(float)
    n = np.maximum(table.totals, 2)
    p = table.counts * (typed / n)[table.locus_of]
    within = n / (n - 1) * (1 - table.per_locus(p * p)) * typed
    loci = typed[:, populations].T @ typed
    between = loci - p[:, populations].T @ p
    mean_within = (within[:, populations].T @ typed + typed[:, populations].T @ within) / 2
    return np.array([between - mean_within, between, loci])

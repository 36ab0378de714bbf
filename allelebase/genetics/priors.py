"""Pseudo-counts that depend on a population's own counts alone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from allelebase.arrays import Floats, Ints
from allelebase.bayes.multinomial import fixed_pseudocount
from allelebase.genetics.counts import CountTable
from allelebase.genetics.labels import Kind


class Pseudocounts(NamedTuple):
    """One for each row of a table, zero if that allele is not listed, and one for each locus's `other`.

    `shares[locus, population]` is that population's part in what was borrowed.
    """

    alleles: Floats
    other: Floats
    shares: Floats | None = None


def fixed(table: CountTable, own: Ints, rule: str) -> Pseudocounts:
    """The same for each of k classes: the alleles seen in this population, and `other`."""
    has_other = table.kinds != Kind.variant.value
    listed = (own > 0) | ~has_other[table.locus_of]
    each = fixed_pseudocount(rule, table.per_locus(listed * 1.0) + has_other)
    return Pseudocounts(each[table.locus_of] * listed, each * has_other)


def chosen(table: CountTable, own: Ints, each: float, other: float, rows: Mapping[int, float]) -> Pseudocounts:
    """A caller's own: `each` for the alleles seen in this population, unless `rows` says otherwise."""
    ones = fixed(table, own, "uniform")
    alleles = ones.alleles * each
    alleles[list(rows)] = np.fromiter(rows.values(), float)
    return Pseudocounts(alleles, ones.other * other)

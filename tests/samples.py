"""Small made-up data, and ways to see what a database holds."""

import csv
import io
from decimal import Decimal

import numpy as np
import pytest

HEADER = "population,locus,allele,count\n"
OSLO = HEADER + "Oslo,TH01,6,30\nOslo,TH01,9.3,50\nOslo,TH01,7,20\nOslo,FGA,21,60\nOslo,FGA,22,40\n"


def long_form(counts):
    """From {(population, locus, allele): count}."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows((*key, count) for key, count in counts.items())
    return HEADER + text.getvalue()


def held(database, **options):
    """{(population, locus, allele): count}, by way of an export."""
    text = b"".join(database.export(**options).chunks).decode()
    return {tuple(row[:3]): int(row[3]) for row in list(csv.reader(io.StringIO(text)))[1:]}


def digits(text):
    """Equal to as many digits as are written."""
    return pytest.approx(float(text), rel=0, abs=0.51 * 10.0 ** Decimal(text).as_tuple().exponent)


def related(populations, loci, copies=300, alleles=8, fst=0.02, seed=0):
    """Counts of populations that drifted from one ancestor."""
    random, counts = np.random.RandomState(seed), {}
    for locus in range(loci):
        ancestral = random.dirichlet(np.full(alleles, 0.7))
        for population in range(populations):
            drawn = random.multinomial(copies, random.dirichlet(ancestral * (1 - fst) / fst + 1e-3))
            counts |= {(f"P{population}", f"L{locus}", str(10 + a)): int(n) for a, n in enumerate(drawn) if n}
    return counts

import itertools
import math
from collections import Counter

import pytest

from allelebase.genetics.hardy_weinberg import exact_test, holm
from tests.samples import digits


def triangle(*rows):
    return Counter({(str(j), str(i)): n for i, row in enumerate(rows) for j, n in enumerate(row) if n})


def by_every_pairing(genotypes):
    def pairings(copies):
        if not copies:
            yield ()
        for at in range(1, len(copies)):
            for rest in pairings(copies[1:at] + copies[at + 1 :]):
                yield (tuple(sorted((copies[0], copies[at]))), *rest)

    ways = Counter(tuple(sorted(pairs)) for pairs in pairings(list(itertools.chain(*genotypes.elements()))))
    return sum(n for n in ways.values() if n <= ways[tuple(sorted(genotypes.elements()))]) / ways.total()


def test_two_alleles_are_exact():
    assert exact_test(triangle([37], [200, 85]), 1) == (digits("1.45958e-06"), 0, 0)
    assert exact_test(triangle([250], [500, 250]), 1).p_value == pytest.approx(1)


def test_published_three_alleles():
    found = exact_test(triangle([83], [49, 18], [74, 34, 21]), 100_000)
    assert abs(found.p_value - 0.098767) < 3 * found.standard_error < 0.003
    assert found == exact_test(triangle([83], [49, 18], [74, 34, 21]), 100_000)


@pytest.mark.parametrize("rows", [([2], [0, 1], [1, 0, 0], [0, 1, 1, 0]), ([1], [1, 1], [0, 1, 2])])
def test_against_every_pairing(rows):
    expected = by_every_pairing(triangle(*rows))
    assert abs(exact_test(triangle(*rows), 50_000).p_value - expected) < 4 * math.sqrt(expected / 50_000)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])

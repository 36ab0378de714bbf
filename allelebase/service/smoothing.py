"""A prior, as a caller names it, applied to a snapshot's counts."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from allelebase.errors import invalid, shortened
from allelebase.genetics import learned, priors
from allelebase.genetics.counts import CountTable, run_starts
from allelebase.genetics.labels import Kind, allele_label, allele_order, locus_name
from allelebase.genetics.lenders import MOST_WEIGHTED
from allelebase.genetics.priors import Pseudocounts
from allelebase.service.parameters import OwnPrior, Prior
from allelebase.service.snapshot import Snapshot

LenderNumbers = tuple[int, ...] | None


@dataclass(frozen=True)
class Smoothed:
    """Loci, each typed in one population, with that population's pseudo-counts."""

    table: CountTable
    population: int
    prior: Pseudocounts
    _lenders: list[dict[str, float] | None] = field(default_factory=list)

    def lenders(self) -> list[dict[str, float] | None]:
        """At each locus, the lenders' shares to four decimals, largest first."""
        shares, names = self.prior.shares, self.table.populations
        if shares is None:
            return [None] * len(self.table.loci)
        if not self._lenders:
            order = (-shares).argsort(axis=1, kind="stable")[:, :MOST_WEIGHTED].tolist()
            pairs = zip(order, (np.rint(shares * 1e4) / 1e4).tolist(), strict=True)
            self._lenders[:] = [{names[at]: row[at] for at in largest if row[at]} for largest, row in pairs]
        return [None if some is None else dict(some) for some in self._lenders]  # copies, since this is cached


class Smoother:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.fit = functools.lru_cache(maxsize=1024)(self._fit)
        # An entry holds every population's counts, so fewer are kept when there are many populations.
        entries = 1_000_000 // (len(snapshot.populations) + 200)
        self._locus_table = functools.lru_cache(maxsize=entries)(snapshot.table)
        self._kept_locus = functools.lru_cache(maxsize=entries)(self._locus)

    def lenders(self, prior: Prior, names: Sequence[str] | None) -> LenderNumbers:
        if names is None:
            return None
        if prior != "learned":
            raise invalid("lenders", "only the learned prior has lenders. Leave one of the two out.")
        return tuple(sorted(set(map(self.snapshot.population, names))))

    def locus(self, population: int, text: str, allele: str | None, prior: Prior, lenders: LenderNumbers) -> Smoothed:
        key = self.snapshot.locus_key(text, allele)
        found = (self._kept_locus if isinstance(prior, str) else self._locus)(population, key, prior, lenders)
        if not isinstance(found, Smoothed):
            raise self.snapshot.no_data(text, population, key if found else None)
        return found

    def _locus(self, population: int, key: str, prior: Prior, lenders: LenderNumbers) -> Smoothed | bool:
        """If the population has no data there, whether any other has."""
        table = self._locus_table((key,))
        if not table.loci or not table.totals[0, population]:
            return bool(table.loci)
        return self.smoothed(table, population, prior, lenders)

    def smoothed(self, table: CountTable, population: int, prior: Prior, lenders: LenderNumbers) -> Smoothed:
        if isinstance(prior, OwnPrior):
            return self._own(table, population, prior)
        if prior != "learned":
            return Smoothed(table, population, priors.fixed(table, table.counts[:, population], prior))
        kinds = set(table.kinds.tolist())
        if len(kinds) == 1:
            return Smoothed(table, population, learned.pseudocounts(table, self.fit(population, *kinds, lenders)))
        alleles, other, shares = (np.zeros(len(table.alleles)), np.zeros(len(table.loci)), np.zeros(table.totals.shape))
        for kind in kinds:
            at = table.kinds == kind
            part = learned.pseudocounts(table.of_loci(at), self.fit(population, kind, lenders))
            alleles[at[table.locus_of]], other[at], shares[at] = part
        return Smoothed(table, population, Pseudocounts(alleles, other, shares))

    def _fit(self, population: int, kind: int, lenders: LenderNumbers) -> learned.Fit:
        allowed = np.array(range(len(self.snapshot.populations)) if lenders is None else lenders, np.int64)
        return learned.fit(self.snapshot.sample(population, kind), population, allowed, Kind(kind))

    def _own(self, table: CountTable, population: int, prior: OwnPrior) -> Smoothed:
        """An allele that the caller names is listed, whether or not anybody has it."""
        named = {locus_name(locus).key: alleles for locus, alleles in (prior.alleles or {}).items()}
        if unknown := named.keys() - set(self.snapshot.table(sorted(named)).keys):
            raise invalid("prior.alleles", f'there is no locus "{shortened(min(unknown))}".')
        labels: list[str] = []
        old_rows: list[int] = []
        sizes, chosen = list[int](), dict[int, float]()
        for at, key in enumerate(table.keys):
            here = table.alleles_at(at)
            given = {allele_label(text, table.kinds[at]): value for text, value in named.get(key, {}).items()}
            if table.kinds[at] == Kind.variant and not given.keys() <= set(here):
                raise invalid("prior.alleles", f"the alleles of {table.loci[at]} are {' and '.join(here)}.")
            union = here if given.keys() <= set(here) else sorted({*here, *given}, key=allele_order)
            row = {label: len(labels) + nth for nth, label in enumerate(union)}
            old_rows += map(row.__getitem__, here)
            chosen |= {row[label]: value for label, value in given.items()}
            labels += union
            sizes.append(len(union))
        counts = np.zeros((len(labels), len(table.populations)), np.int64)
        counts[old_rows] = table.counts
        table = CountTable(table.populations, table.keys, table.loci, table.kinds, run_starts(sizes), labels, counts)
        other = prior.other or prior.pseudocount
        return Smoothed(
            table, population, priors.chosen(table, counts[:, population], prior.pseudocount, other, chosen)
        )

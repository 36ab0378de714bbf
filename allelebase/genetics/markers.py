"""The forensic markers: their spellings, chromosomes and the alleles that they can have."""

import csv
import functools
import re
from dataclasses import dataclass

from allelebase.resources import shipped_folder

SEPARATORS = " _-."


@dataclass(frozen=True)
class Marker:
    name: str
    chromosome: str
    lowest: float
    highest: float

    def allows(self, allele: str) -> bool:
        """Whether a tidied label is a repeat number in range, with at most four extra bases."""
        return bool(re.fullmatch(r"[<>]?\d+(\.[1-4])?", allele, re.A)) and (
            self.lowest <= float(allele.lstrip("<>")) <= self.highest
        )

    def objection(self, allele: str) -> str | None:
        """Why this label cannot be one of the marker's alleles, if it cannot."""
        if self.allows(allele):
            return None
        reason = f"{self.name} has repeat numbers from {self.lowest:g} to {self.highest:g}"
        meant = f"{allele[:-1]}.{allele[-1]}".removesuffix(".0")
        guesses = [f"Did you mean {meant}?"] * self.allows(meant) + ["A fragment size must be turned into repeats."] * (
            len(allele) == 3
        )
        if allele.isdecimal() and guesses:
            return " ".join([f"{reason}.", *guesses])
        return f"{reason}, such as {self.lowest + 5:g} or {self.lowest + 5:g}.2."


def squashed(name: str) -> str:
    return name.casefold().translate(_WITHOUT_SEPARATORS)


_WITHOUT_SEPARATORS = str.maketrans("", "", SEPARATORS)


@functools.cache
def by_spelling() -> dict[str, Marker]:
    markers = {}
    table = (shipped_folder("seed_data") / "markers.csv").read_text(encoding="utf-8")
    for row in csv.DictReader(table.splitlines()):
        marker = Marker(row["marker"], row["chromosome"], float(row["lowest"] or 0), float(row["highest"] or 0))
        for spelling in filter(None, (marker.name, *row["spellings"].split(";"))):
            markers[squashed(spelling)] = marker
    return markers


def find_marker(name: str) -> Marker | None:
    return by_spelling().get(squashed(name))


def inheritance(name: str) -> str:
    """ "autosomal", "X", "Y", "mitochondrial", "amelogenin" or "quality", as far as a locus's name tells."""
    marker, text = find_marker(name), name.casefold()
    if marker:
        return {"X": "X", "Y": "Y", "XY": "amelogenin", "QC": "quality"}.get(marker.chromosome, "autosomal")
    return next((how for how, pattern in _NOT_AUTOSOMAL.items() if pattern.match(text)), "autosomal")


_NOT_AUTOSOMAL = {
    "Y": re.compile(r"dy[sfz][ _-]?\d|(chr)?y[-:_ ]|chry\b|y.?gata|mh0?y|sry$|ycaii|nc_000024"),
    "X": re.compile(r"dxs[ _-]?\d|(chr)?x[-:_ ]|chrx\b|mh0?x|nc_000023"),
    "mitochondrial": re.compile(
        r"mt[ _-]?dna|(chr)?mt[-:_ .\d]|(chr)?m[:_ .]\d|mt$|hv[rs]?[ _-]?[123i]+$|mito|nc_012920"
    ),
}


def is_multicopy(name: str) -> bool:
    """Y markers that sit twice on the chromosome, so that a man's two alleles are no genotype."""
    return bool(re.fullmatch(r"(dys385|dyf387s1|dys464|dys459|ycaii)(a/?b)?", squashed(name)))

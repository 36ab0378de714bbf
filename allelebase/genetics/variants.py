"""Variant loci: one ALT against all else at a site, named like 1-55039894-G-C."""

import functools
import hashlib
import re
from typing import NamedTuple

from allelebase import limits

# No name may hold this control character, so variants' keys form a range of their own.
KEY_PREFIX = "\x7f"
POSITION_DIGITS = 10

_NAME = re.compile(r"(\S{1,100}?)[-:_ ](\d{1,10})[-:_ ]([ACGTN]+)[-:_ >/]([ACGTN]+)", re.I | re.A)
_REGION = re.compile(r"(\S{1,100}?)(?::(\d{1,10})(?:-(\d{1,10}))?)?", re.A)


class Variant(NamedTuple):
    chromosome: str
    position: int
    ref: str
    alt: str

    @property
    def name(self) -> str:
        return f"{self.chromosome}-{self.position}-{self.ref}-{self.alt}"

    @property
    def key(self) -> str:
        """Sorts by chromosome and position, so a region is a range of keys."""
        change = f"{self.ref}-{self.alt}"
        if len(change) > limits.NAME_LENGTH:
            change = hashlib.sha256(change.encode()).hexdigest()
        return f"{position_key(self.chromosome, self.position)}-{change}"


def site_of(key: str) -> str:
    """What the variants at one position have in common. Any other locus's key is its own site."""
    found = re.match(rf"{KEY_PREFIX}.*-\d{{{POSITION_DIGITS}}}-", key)
    return found[0] if found else key


def position_key(chromosome: str, position: int) -> str:
    return f"{KEY_PREFIX}{chromosome:0>2}-{position:0{POSITION_DIGITS}}"


@functools.lru_cache(maxsize=1024)
def chromosome_name(text: str) -> str:
    name = text.upper()
    name = name.removeprefix("CHR") or name
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return "MT" if name == "M" else name


def variant(chromosome: str, position: int, ref: str, alt: str) -> Variant:
    """With shared bases trimmed, so that a multi-allelic record and its split form give one name."""
    ref, alt = ref.upper(), alt.upper()
    if len(ref) == 1 or len(alt) == 1:
        return Variant(chromosome_name(chromosome), position, ref, alt)
    spare, tail, head = min(len(ref), len(alt)) - 1, 0, 0
    while tail < spare and ref[-1 - tail] == alt[-1 - tail]:
        tail += 1
    while head + tail < spare and ref[head] == alt[head]:
        head += 1
    return Variant(
        chromosome_name(chromosome), position + head, ref[head : len(ref) - tail], alt[head : len(alt) - tail]
    )


def parse_variant(name: str) -> Variant | None:
    found = _NAME.fullmatch(name)
    if not found or found[3].upper() == found[4].upper():
        return None
    return variant(found[1], int(found[2]), found[3], found[4])


def rs_number(name: str) -> int | None:
    found = re.fullmatch(r"rs(\d{1,18})", name.strip(), re.I | re.A)
    return int(found[1]) if found else None


def region_keys(region: str) -> tuple[str, str] | None:
    """The keys that a region such as chr1:1,000-2,000 lies between. Both of its ends are inside it."""
    found = _REGION.fullmatch(region.strip().replace(",", ""))
    if not found or ":" in found[1] or not found[1].isprintable():
        return None
    first, last = int(found[2] or 0), int(found[3] or found[2] or 10**POSITION_DIGITS - 1)
    chromosome = chromosome_name(found[1])
    return (position_key(chromosome, first), position_key(chromosome, last) + ".") if first <= last else None


def build_name(text: str) -> str:
    """One name for each human reference build. Any other build keeps the name that it was given."""
    for name, spellings in (
        ("GRCh38", "grch38|hg38|hs38|assembly38|b38"),
        ("GRCh37", "grch37|hg19|hs37|assembly19|b37|g1k_v37"),
        ("T2T-CHM13", "chm13|hs1"),
    ):
        if re.search(rf"(?<![a-z])({spellings})(?!\d)", text.casefold()):
            return name
    return text.strip()

"""How the names of populations, loci and alleles are matched and ordered."""

import functools
import re
import unicodedata
from enum import IntEnum
from typing import NamedTuple

from allelebase import limits
from allelebase.genetics.markers import find_marker
from allelebase.genetics.variants import parse_variant


class Kind(IntEnum):
    """The numbers are stored, and never change."""

    repeat = 0
    variant = 1
    label = 2


class LocusName(NamedTuple):
    """`kind` is None where only the alleles can tell."""

    key: str
    name: str
    kind: Kind | None


# Three digits at most: 0201 is an HLA allele, and its zero means something.
_REPEAT = re.compile(r"([<>]?) ?(\d{1,3})(?:[.,](\d+))?", re.A)

# East Asian keyboards type wide forms of ASCII, and pasted text brings invisible marks.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys([0xAD, 0x200B, 0xFEFF])


def tidied(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_FULL_WIDTH)
    return " ".join(name.split())


def name_key(name: str) -> str:
    return tidied(name).casefold()


def name_objection(name: str, longest: int = limits.NAME_LENGTH) -> str | None:
    if not name:
        return "is empty"
    if len(name) > longest:
        return f"is longer than {longest:,} characters"
    return None if name.isprintable() else "holds a control character"


def locus_name(text: str) -> LocusName:
    name = tidied(text)
    if variant := parse_variant(name):
        return LocusName(variant.key, variant.name, Kind.variant)
    if marker := find_marker(name):
        return LocusName(marker.name.casefold(), marker.name, Kind.repeat)
    key = name.casefold()
    return LocusName(key, name, Kind.label if key.startswith("hla") else None)


def repeat_label(text: str) -> str | None:
    """9.30 and 9,3 are 9.3; 10.0 and 010 are 10. None for a label that is no repeat number."""
    found = _REPEAT.fullmatch(text)
    if not found:
        return None
    decimals = found[3] or ""
    number = f"{int(found[2])}.{decimals}"
    if len(decimals) > 6:
        number = f"{float(number):.5f}"  # a spreadsheet's 17.100000000000001
    return found[1] + number.rstrip("0").rstrip(".")


def allele_label(text: str, kind: int) -> str:
    label = tidied(text)
    if kind == Kind.variant:
        return label.upper()
    return (repeat_label(label) or label) if kind == Kind.repeat else label


@functools.lru_cache(maxsize=65_536)
def allele_order(label: str) -> tuple[float, int, str]:
    """Numbers by value, with <6 before 6 and >27 after 27, and then all other labels."""
    number = repeat_label(label)
    if number is None:
        return float("inf"), 0, label
    return float(number.lstrip("<>")), {"<": -1, ">": 1}.get(number[0], 0), label

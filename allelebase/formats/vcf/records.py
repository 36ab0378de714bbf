"""The fixed columns of a block of VCF records."""

import functools
import re
from collections import Counter
from dataclasses import dataclass, field

from allelebase.errors import shortened
from allelebase.formats.findings import Findings
from allelebase.genetics.variants import POSITION_DIGITS, chromosome_name

_BASES = re.compile(rb"[ACGTNacgtn]+")
_RS_NUMBER = re.compile(rb"(?:^|[;,])rs(\d{1,18})(?=$|[;,])")


@dataclass
class Records:
    """The records that passed their filters, and the variants among their ALTs."""

    rows: list[int] = field(default_factory=list)
    fields: list[list[bytes]] = field(default_factory=list)
    alts: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    record_of: list[int] = field(default_factory=list)
    nth_alt: list[int] = field(default_factory=list)
    rs_numbers: list[tuple[int, int]] = field(default_factory=list)  # (variant, number)
    skipped: Counter[str] = field(default_factory=Counter)


def read_records(block: bytes, first_row: int, columns: int, findings: Findings) -> Records:
    """`columns` is 8, or 10 when there are samples, all of which stay in the last."""
    records = Records()
    lines = block.replace(b"\r\n", b"\n").split(b"\n") if b"\r" in block else block.split(b"\n")
    for row, line in enumerate(lines, first_row):
        fields = line.split(b"\t", 9)
        if len(fields) < columns:
            if line.strip():
                findings.problem("the record has too few columns. The file may be cut short.", None, row)
            continue
        chromosome, position, identifiers, ref, alts, _, filters = fields[:7]
        if filters not in (b"PASS", b".", b"pass", b""):
            records.skipped["filtered"] += 1
            continue
        site = _chromosome(chromosome)
        if not (site and position.isdigit() and len(position) <= POSITION_DIGITS and _BASES.fullmatch(ref)):
            shown = shortened(b" ".join([chromosome, position, ref]).decode(errors="replace"))
            findings.problem(f'"{shown}" is not a chromosome, a position and REF bases.', None, row)
            continue
        numbers = _RS_NUMBER.findall(identifiers) if identifiers != b"." else ()
        alleles = alts.split(b",")
        for nth, alt in enumerate(alleles):
            if not _BASES.fullmatch(alt) or alt.upper() == ref.upper():
                records.skipped["symbolic"] += 1
                continue
            records.rs_numbers += [(len(records.names), int(number)) for number in numbers]
            records.names.append(f"{site}-{int(position)}-{ref.decode()}-{alt.decode()}")
            records.record_of.append(len(records.rows))
            records.nth_alt.append(nth)
        records.rows.append(row)
        records.fields.append(fields)
        records.alts.append(len(alleles))
    return records


@functools.lru_cache(maxsize=1024)
def _chromosome(text: bytes) -> str:
    return chromosome_name(text.decode()) if re.fullmatch(rb"[!-~]{1,100}", text) else ""

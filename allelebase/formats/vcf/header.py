"""What a VCF's header says: its build, its samples, and the populations that its tags count."""

import re
from typing import IO, NamedTuple

from allelebase.errors import InvalidInput, TooLarge
from allelebase.formats.source import Source
from allelebase.genetics.variants import build_name

_LENGTH_OF_CHROMOSOME_1 = {"248956422": "GRCh38", "249250621": "GRCh37", "248387328": "T2T-CHM13"}
_HUMAN_BUILDS = set(_LENGTH_OF_CHROMOSOME_1.values())
_MOST_HEADER_BYTES = 128 * 2**20

# Totals, splits by sex or zygosity, subsets and maxima all count the same people again.
_NOT_POPULATIONS = {
    *("raw", "adj", "all", "total", "joint", "global", "exomes", "genomes", "orig"),
    *("xx", "xy", "male", "female", "males", "females", "hemi", "het", "hom"),
    *("non", "controls", "control", "cases", "unrel", "topmed", "ukb", "consanguineous"),
    *("grpmax", "popmax", "max"),
}


class Header(NamedTuple):
    lines: int
    build: str | None
    tags: list[str]
    samples: list[str]


def read_header(source: Source, stream: IO[bytes]) -> Header:
    lines: list[str] = []
    size = 0
    while not lines or not lines[-1].upper().startswith("#CHROM"):
        line = source.line(stream)
        size += len(line) + 100
        if size > _MOST_HEADER_BYTES:
            raise TooLarge(f"{source.name} has a header of more than {_MOST_HEADER_BYTES >> 20} MB.")
        lines.append(line.decode("utf-8-sig", "replace").rstrip())
        if not line or not (lines[-1].startswith("#") or not lines[-1]):
            raise InvalidInput(f"{source.name} is not a whole VCF: its header has no #CHROM line.")
    columns = lines[-1].split("\t")
    if len(columns) < 8:
        raise InvalidInput(f"{source.name}, row {len(lines)}: a VCF has eight or more columns, separated by tabs.")
    text = "\n".join(lines[:-1])
    # Tags that the header does not declare show in the first records.
    start = source.start.decode(errors="replace")
    tags = re.findall(r"^##INFO=<ID=([^,>]+)", text, re.M) + re.findall(
        r"[;\t]([\w.-]{2,100})=", start.partition("#CHROM")[2]
    )
    counting = [tag for tag in dict.fromkeys(tags) if re.search(r"^A[CN](_|$)|_A[CN]$", tag)]
    return Header(len(lines), _build(text), counting, columns[9:])


def _build(header: str) -> str | None:
    """The length of chromosome 1 is the surest sign, since a lifted-over file may keep its old reference."""
    first = re.search(r"^##contig=<ID=(?:chr)?1,.*?\blength=(\d+)", header, re.M)
    if first and first[1] in _LENGTH_OF_CHROMOSOME_1:
        return _LENGTH_OF_CHROMOSOME_1[first[1]]
    assemblies = re.findall(r'^##contig=.*?\bassembly="?([^,>"]{1,100})', header, re.M)[:1]
    references = re.findall(r"^##(?:reference|assembly)=(.{1,500})", header, re.M)
    known = [name for name in map(build_name, assemblies + references) if name in _HUMAN_BUILDS]
    return next(iter(known + [name for name in assemblies if name.isprintable()]), None)


def population_tags(tags: list[str]) -> dict[str, tuple[str, str]]:
    """Each population, with its AC and AN tags."""
    pairs = {}
    for tag in tags:
        if tag.startswith("AC_") and (total := f"AN{tag[2:]}") in tags:
            pairs[tag[3:]] = (tag, total)
        elif tag.endswith("_AC") and (total := f"{tag[:-2]}AN") in tags:
            pairs[tag[:-3]] = (tag, total)
    # A file of exomes and genomes together has its populations under "joint" alone.
    for prefix in ("", "joint_"):
        names = [name.removeprefix(prefix) for name in pairs if name.startswith(prefix)]
        whole = [
            name
            for name in names
            if _NOT_POPULATIONS.isdisjoint(name.lower().split("_"))
            and not any(name.startswith(f"{other}_") or name.endswith(f"_{other}") for other in names)
        ]
        if whole:
            return {name: pairs[prefix + name] for name in whole}
    return {}

"""Each ALT of a VCF becomes a variant locus, with its record's own total."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa

from allelebase.arrays import Ints
from allelebase.errors import InvalidInput, counted, invalid, listed
from allelebase.formats.intake import Intake, Place
from allelebase.formats.parallel import map_ahead
from allelebase.formats.source import Source
from allelebase.formats.vcf.calls import CallCounter
from allelebase.formats.vcf.header import Header, population_tags, read_header
from allelebase.formats.vcf.panel import assign
from allelebase.formats.vcf.records import Records, read_records
from allelebase.formats.vcf.sites import count_sites
from allelebase.genetics.variants import build_name

Counting = Callable[[Records], tuple[Ints, Ints]]

_SKIPPED = {
    "filtered": ("record", "did not pass the file's filters"),
    "symbolic": ("ALT", "named no bases, such as * or <DEL>"),
    "untyped": ("variant", "had no data in any population"),
}


def recognise(source: Source) -> bool:
    if source.start.startswith(b"BCF\2"):
        raise InvalidInput(f"{source.name} is BCF. Convert it first: bcftools view -Oz -o FILE.vcf.gz FILE.bcf")
    return source.start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"##fileformat=VCF", b"#CHROM\t"))


def read(intake: Intake) -> None:
    skipped: Counter[str] = Counter()
    with intake.source.opened() as stream:
        header = read_header(intake.source, stream)
        intake.build = _build(header, intake)
        populations, counting = _counting(header, intake)
        deliver = functools.partial(_deliver, intake, header, populations, counting)
        for some in map_ahead(deliver, _numbered_blocks(intake.source, stream, header.lines + 1)):
            skipped += some
            if intake.findings.full:
                break
    for reason, (noun, predicate) in _SKIPPED.items():
        if skipped[reason]:
            intake.findings.note(f"Skipped {counted(skipped[reason], noun)} that {predicate}.")


def _build(header: Header, intake: Intake) -> str:
    given = intake.options.build and build_name(intake.options.build)
    if given and header.build and given.casefold() != header.build.casefold():
        raise invalid("build", f"the file's header says {header.build}, not {given}. Leave the option out.")
    if not (build := header.build or given):
        raise invalid("build", "the header does not say which genome build this is. Give it, as --build GRCh38.")
    return build


def _counting(header: Header, intake: Intake) -> tuple[list[str], Counting]:
    if intake.panel and not header.samples:
        raise invalid("panel", "this VCF has no samples. Leave the panel out, and its AC and AN tags are read.")
    tags = population_tags(header.tags)
    # With samples, tags may be left over from a larger cohort; the calls are the data.
    if header.samples:
        populations, population_of = assign(header.samples, intake)
        intake.people = int((population_of >= 0).sum())
        return populations, CallCounter(population_of, intake.findings).count
    used = tags or {intake.unnamed_population(): ("AC", "AN")}
    counts, totals = zip(*used.values(), strict=True)
    if others := [tag for tag in header.tags if re.search("^AC|AC$", tag) and tag not in counts]:
        intake.findings.note(f"Totals, splits, subsets and maxima are not further populations: {listed(others, 6)}.")
    return list(used), functools.partial(count_sites, names=[*counts, *totals], findings=intake.findings)


def _numbered_blocks(source: Source, stream: IO[bytes], row: int) -> Iterator[tuple[int, bytes]]:
    """The records of one position stay together."""
    held = b""
    for block in source.blocks(stream):
        end = block.rfind(b"\n", 0, -1) + 1
        site = b"\t".join([*block[end : end + 200].split(b"\t")[:2], b""])
        while end and block.startswith(site, start := block.rfind(b"\n", 0, end - 1) + 1):
            end = start
        end = end or len(block)
        whole, held = b"".join([held, memoryview(block)[:end]]), block[end:]
        yield row, whole
        row += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
    yield row, held


def _deliver(
    intake: Intake, header: Header, populations: list[str], counting: Counting, numbered: tuple[int, bytes]
) -> Counter[str]:
    records = read_records(numbered[1], numbered[0], 10 if header.samples else 8, intake.findings)
    if not records.names:
        return records.skipped
    counts, totals = counting(records)
    variant, population = np.nonzero(totals)
    alt, typed = counts[variant, population], totals.sum(axis=1) > 0
    records.skipped["untyped"] += int((~typed).sum())
    intake.add(
        Place(None, allele="ALT"),
        pa.DictionaryArray.from_arrays(population.repeat(2), populations),
        pa.DictionaryArray.from_arrays(variant.repeat(2), records.names),
        pa.DictionaryArray.from_arrays(np.tile([0, 1], len(alt)), ["REF", "ALT"]),
        np.column_stack([totals[variant, population] - alt, alt]).ravel(),
        np.array(records.rows)[records.record_of][variant].repeat(2),
    )
    named = [(records.names[at], number) for at, number in records.rs_numbers if typed[at]]
    intake.add_rs_numbers([name for name, _ in named], [number for _, number in named])
    return records.skipped

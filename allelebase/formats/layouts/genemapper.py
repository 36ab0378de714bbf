"""A row for each sample and marker, as GeneMapper exports them."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase.arrays import Ints
from allelebase.errors import shortened
from allelebase.formats.arrow import flags, indices
from allelebase.formats.findings import MOST_LISTED, Findings
from allelebase.formats.layouts.genotypes import paired_calls
from allelebase.formats.layouts.long_header import Header, find_header, refuse_stray_cells
from allelebase.formats.profiles import BLANK, Page, Vocabulary, check_size
from allelebase.formats.sheets import Sheet, padded
from allelebase.formats.words import bare
from allelebase.genetics.labels import locus_name


def recognise(sheet: Sheet) -> Header | None:
    header = find_header(sheet, ["locus"])
    if header is None or header.roles.keys() & {"frequency", "count"} or len(_allele_columns(header)) < 2:
        return None
    # Without samples it is one profile, unless it is a list of SNPs whose A1 and A2 are the possible alleles.
    has_samples = "sample" in header.roles or any(bare(title).startswith("sample") for title in header.cells)
    return header if has_samples or "allele1" in map(bare, header.cells) else None


def _allele_columns(header: Header) -> list[int]:
    return [at for at, title in enumerate(header.cells) if re.fullmatch(r"(allele|a)\d+", bare(title))]


def read_page(sheet: Sheet, header: Header, vocabulary: Vocabulary, findings: Findings) -> Page:
    titles = list(map(bare, header.cells))
    named = [titles.index(title) for title in ("samplename", "samplefile") if title in titles]
    sample = (named[:1] + header.roles.get("sample", []) + named + [None])[0]
    locus, population = header.column("locus"), header.column("population")
    people: dict[str, int] = {}
    loci: dict[str, int] = {}
    parts = [np.zeros((0, 5), np.int64)]
    for batch in sheet.batches(header.row):
        columns = padded(batch.columns(), len(header.cells))
        rows = np.arange(batch.first_row, batch.first_row + len(columns[0]))
        check_size(batch.first_row, 1)
        refuse_stray_cells(columns[len(header.cells) :], rows, sheet, findings)
        calls = paired_calls([vocabulary.calls(columns[at]) for at in _allele_columns(header)])
        filled = (calls != BLANK).any(axis=1)
        if "sampletype" in titles:
            kinds = pc.ascii_lower(columns[titles.index("sampletype")])
            if (is_control := flags(pc.match_substring_regex(kinds, "control|ladder")) & filled).any():
                findings.note("Rows whose Sample Type is a control or a ladder are left out.")
                filled &= ~is_control
        group, name, marker = (
            pa.repeat("", len(rows)) if at is None else columns[at] for at in (population, sample, locus)
        )
        person = _numbered(pc.binary_join_element_wise(group, name, "\x1f").filter(filled), people, _person)
        which = _numbered(marker.filter(filled), loci, lambda text: locus_name(text).name)
        parts.append(np.column_stack([person, which, rows[filled], calls[filled]]))

    entries = np.concatenate(parts)
    person, which, rows = entries[:, :3].T
    check_size(len(people), len(loci))
    genotypes = np.full((len(people), len(loci), 2), BLANK, np.int32)
    genotypes[person[::-1], which[::-1]] = entries[::-1, 3:]
    groups, samples = ([key.partition("\x1f")[side] for key in people] for side in (0, 2))
    for at in np.flatnonzero((np.sort(genotypes[person, which]) != np.sort(entries[:, 3:])).any(axis=1))[
        : MOST_LISTED + 1
    ]:
        message = f'sample "{shortened(samples[person[at]])}" is repeated with other alleles. Rename or delete one.'
        findings.problem(message, sheet.name, rows[at], list(loci)[which[at]])
    repeated = np.count_nonzero((genotypes != BLANK).any(axis=2)) < len(entries)
    if "" in samples and (repeated or len(samples) > 1):
        message = "it does not say whose alleles these are. Give every row its sample, in a column Sample Name."
        findings.problem(message, sheet.name, rows[(person == samples.index("")).argmax()])
    elif repeated:
        findings.note("Rows that repeat a sample's alleles at a marker are counted once.")
    first_rows = np.zeros(len(people), np.int64)
    first_rows[person[::-1]] = rows[::-1]
    named_groups = None if population is None else groups
    return Page(sheet.name, first_rows, samples, named_groups, list(loci), genotypes, blank_is_homozygote=True)


def _person(text: str) -> str:
    return "\x1f".join(part.strip() for part in text.split("\x1f", 1))


def _numbered(column: pa.StringArray, numbers: dict[str, int], tidy: Callable[[str], str]) -> Ints:
    encoded = column.dictionary_encode()
    found = [numbers.setdefault(tidy(text), len(numbers)) for text in encoded.dictionary.to_pylist()]
    return np.array(found, np.int64).take(indices(encoded))

"""A row for each person, and one or two columns for each locus: STRAF, NIST and GenAlEx."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from allelebase.arrays import Ints
from allelebase.errors import listed
from allelebase.formats.arrow import indices
from allelebase.formats.findings import Findings
from allelebase.formats.layouts.long_header import refuse_stray_cells
from allelebase.formats.profiles import BLANK, MISSING, TOO_MANY, Page, Vocabulary, check_size
from allelebase.formats.sheets import Row, Sheet, cell, padded
from allelebase.formats.words import bare, number, role, roles, unguarded
from allelebase.genetics.labels import locus_name
from allelebase.genetics.markers import find_marker, inheritance

_SECOND_OF_PAIR = re.compile(r"(.+?)(?:(?:[ _.-]*allele|[ _.-]+a)[ _.-]*[123]|[ _.-]+[123abc]|\([123]\)|[ab])", re.I)
_ANNOTATION = re.compile(
    r"age|year|date|lat\w*|lon\w*|x|y|no|nr|row|plate|well|site|region|country|(comment|note|remark)s?"
)


class Header(NamedTuple):
    row: int
    width: int
    sample: int | None
    population: int | None
    sex: int | None
    loci: dict[str, list[int]]
    unread: list[str]


def recognise(sheet: Sheet) -> Header | None:
    top = sheet.top()
    for at, (row_number, row) in enumerate(top):
        # GenAlEx has a row of its numbers of loci, samples and populations, then a row of titles.
        genalex = at >= 2 and len(top[at - 2][1]) >= 3 and all(text.isdecimal() for text in top[at - 2][1][:3])
        found = {"sample": [0], "population": [1]} if genalex and not row[0].isdecimal() else roles(row)
        if found.keys() & {"allele", "count", "frequency"} or len(row) < 2:
            continue
        width = max((len(cells) for _, cells in top[at + 1 :]), default=0)
        sample, population, sex = (found.get(name, [None])[0] for name in ("sample", "population", "sex"))
        sample = next((n for n in found.get("sample", []) if bare(row[n]).startswith("sample")), sample)
        taken = {n for some in found.values() for n in some}
        if sample is None and 0 not in taken and not find_marker(_stem(row[0])) and row[0] != row[1] and row[1]:
            sample = 0
        whole = {
            n for _, cells in top[at + 1 :] for n, text in enumerate(cells) if "/" in text and text.upper() != "N/A"
        }
        loci, unread = _loci(row + [""] * (width > len(row)), taken | {sample}, whole)
        markers = [name for name in loci if find_marker(name)]
        paired = any(len(columns) > 1 for columns in loci.values())
        calls = (cell(cells, columns[0]) for _, cells in top[at + 1 : at + 4] for columns in loci.values())
        has_calls = any(text and not find_marker(text) and len(text.split()) <= 2 for text in calls)
        if has_calls and (found.keys() & {"sample", "population"} or (markers and paired)):
            return Header(
                row_number, max(len(row), *(c[-1] + 1 for c in loci.values())), sample, population, sex, loci, unread
            )
    return None


def _loci(header: Row, taken: set[int | None], whole: set[int]) -> tuple[dict[str, list[int]], list[str]]:
    """Each locus's columns: its name twice, or with an empty header after it, or with suffixes like _1 and _2."""
    by_name: dict[str, list[int]] = {}
    stems = [locus_name(_stem(text)).key for text in header]
    shared = {key for key, times in zip(*np.unique(stems, return_counts=True), strict=True) if 2 <= times <= 3}
    # ADH-1 and ADH-2 are two loci when each has two columns of its own, or whole genotypes in its cells.
    doubled = {
        text
        for at, text in enumerate(header)
        if at in whole or cell(header, at + 1) == text or header[at + 1 : at + 2] == [""]
    }
    names: dict[str, str] = {}
    for at, text in enumerate(header):
        if at in taken:
            continue
        if text:
            name = _stem(text) if stems[at] in shared and text not in doubled else text
            by_name.setdefault(names.setdefault(locus_name(name).key, unguarded(name)), []).append(at)
        elif at and header[at - 1] and at - 1 not in taken:
            columns = next(some for some in reversed(by_name.values()) if at - 1 in some)
            columns += [at] * (len(columns) == 1)
    paired = 2 * sum(len(columns) > 1 for columns in by_name.values()) >= len(by_name)

    def is_locus(name: str, columns: list[int]) -> bool:
        if find_marker(name) or inheritance(name) != "autosomal":
            return True
        return number(name) is None and not _ANNOTATION.fullmatch(bare(name)) and (len(columns) > 1 or not paired)

    loci = {name: columns for name, columns in by_name.items() if is_locus(name, columns)}
    return loci, [name for name in by_name if name not in loci]


def _stem(header: str) -> str:
    found = None if find_marker(header) or role(header) else _SECOND_OF_PAIR.fullmatch(header[:300])
    return found[1] if found else header


def read_page(sheet: Sheet, header: Header, vocabulary: Vocabulary, findings: Findings) -> Page:
    if header.unread:
        findings.note(f"Columns that are not read as loci: {listed(header.unread)}.")
    texts: dict[int | None, list[str]] = {header.sample: [], header.population: [], header.sex: []}
    rows, calls, two_in_a_cell = ([np.zeros(0, np.int64)], [np.zeros((0, len(header.loci), 2), np.int32)], set())
    for batch in sheet.batches(header.row):
        columns = padded(batch.columns(), header.width)
        rows.append(np.arange(batch.first_row, batch.first_row + len(columns[0])))
        check_size(int(batch.first_row) + len(columns[0]), len(header.loci))
        refuse_stray_cells(columns[header.width :], rows[-1], sheet, findings)
        for at, values in texts.items():
            values += [""] * len(columns[0]) if at is None else map(str.strip, columns[at].to_pylist())
        calls.append(np.empty((len(columns[0]), len(header.loci), 2), np.int32))
        for at, (name, own) in enumerate(header.loci.items()):
            if len(own) == 1:
                calls[-1][:, at] = _split_cells(columns[own[0]], vocabulary, name)
                if (calls[-1][:, at, 1] >= 0).any():
                    two_in_a_cell.add(name)
            else:
                calls[-1][:, at] = paired_calls([vocabulary.calls(columns[n]) for n in own])
    return Page(
        sheet.name,
        np.concatenate(rows),
        texts[header.sample],
        None if header.population is None else texts[header.population],
        list(header.loci),
        np.concatenate(calls),
        None if header.sex is None else texts[header.sex],
        one_column=[name for name, own in header.loci.items() if len(own) == 1 and name not in two_in_a_cell],
    )


def paired_calls(alleles: list[Ints]) -> Ints:
    """Two calls for each person from any number of columns. A third allele spoils the genotype."""
    calls = np.column_stack([*alleles, *[np.full_like(alleles[0], BLANK)] * (2 - len(alleles))])
    if len(alleles) > 2:
        filled = (calls >= 0) | (calls < MISSING)
        calls = np.take_along_axis(calls, (~filled).argsort(axis=1, kind="stable"), axis=1)
        calls[filled.sum(axis=1) > 2, 1] = TOO_MANY
    return calls[:, :2]


def _split_cells(column: pa.StringArray, vocabulary: Vocabulary, locus: str) -> Ints:
    """A genotype in one cell: 12/13, 12,13 or 12 13."""
    encoded, pairs = column.dictionary_encode(), []
    for text in encoded.dictionary.to_pylist():
        if find_marker(locus) or "/" in text:
            text = re.sub(r"(?<=\d),(?=[1-4](?![\d.]))", ".", text)  # 9,3 is an allele, since 3 hardly is
        if not locus.casefold().startswith("mh"):  # a microhaplotype's one allele is itself A|C
            text = re.sub(r"^([ACGTN])[|:]?([ACGTN])$|^(\d{3})(\d{3})$|^(\d+)\|(\d+)$", r"\1\3\5/\2\4\6", text.strip())
        whole = text.strip().casefold() in ("n/a", "#n/a", "off ladder")
        parts = [text] if whole else re.split(r"\s*[/,;]\s*|\s+|(?<=\d)-(?=\d)", text.strip())
        codes = [*map(vocabulary.call, parts), BLANK]
        pairs.append((codes[0], codes[1] if len(parts) <= 2 else TOO_MANY))
    return np.array(pairs, np.int32).reshape(-1, 2).take(indices(encoded), axis=0)

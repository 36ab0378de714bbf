"""Counts from the AC and AN tags of a sites file."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase import limits
from allelebase.arrays import Flags, Ints
from allelebase.formats.arrow import flags
from allelebase.formats.findings import Findings
from allelebase.formats.vcf.records import Records
from allelebase.genetics.counts import run_starts

_UNKNOWN, _MALFORMED = -1, -2


def count_sites(records: Records, names: list[str], findings: Findings) -> tuple[Ints, Ints]:
    """ALT counts and totals, each variants × populations. `names` are the AC tags and then the AN tags."""
    entries = pc.split_pattern(pa.array([fields[7].rstrip() for fields in records.fields], pa.binary()), ";")
    texts, owners = entries.flatten(), pc.list_parent_indices(entries).to_numpy()
    near = flags(pc.is_in(pc.binary_slice(texts, 0, 2), pa.array({name.encode()[:2] for name in names})))
    pairs = pc.split_pattern(pc.binary_join_element_wise(texts.filter(near), pa.scalar(b""), pa.scalar(b"=")), "=")
    tag = pc.index_in(pc.list_element(pairs, 0), pa.array(names, pa.binary())).fill_null(-1).to_numpy()
    lists = pc.split_pattern(pc.list_element(pairs, 1).filter(tag >= 0), ",")
    owners, tag = owners[near][tag >= 0], tag[tag >= 0]

    encoded = lists.flatten().dictionary_encode()
    values = np.array([*map(_number, encoded.dictionary.to_pylist()), _UNKNOWN])[np.r_[encoded.indices.to_numpy(), -1]]
    lengths = pc.list_value_length(lists).to_numpy()
    starts, width = run_starts(lengths)[:-1], len(names) // 2
    siblings, nth_sibling = _split_sites(records)
    still_joined = (tag < width) & (lengths > 1) & (lengths == siblings[owners])
    if still_joined.any():
        findings.note("Some split records kept their whole site's AC list; each takes its own entry, in order.")
    starts = starts + still_joined * nth_sibling[owners]
    expected = np.where(still_joined, lengths, np.where(tag < width, np.array(records.alts)[owners], 1))

    def refuse(wrong: Flags, record: Ints, column: Ints, message: str) -> None:
        for at in np.flatnonzero(wrong)[:20]:
            findings.problem(f"{names[column[at]]} {message}", None, records.rows[record[at]], "INFO")

    unknown = (lengths == 1) & (values[starts] == _UNKNOWN)
    refuse((lengths != expected) & ~unknown, owners, tag, "has the wrong number of values for this record's ALTs.")
    malformed = np.bincount(np.arange(len(tag)).repeat(lengths), values[:-1] == _MALFORMED, len(tag)) > 0
    refuse(malformed, owners, tag, f"is not a whole number from 0 to {limits.COUNT:,}.")
    usable = (lengths == expected) & ~malformed
    start = np.full((len(records.rows), 2 * width), -1)
    start[owners[usable], tag[usable]] = starts[usable]
    start = start[records.record_of]
    counts = values[np.where(start[:, :width] < 0, -1, start[:, :width] + np.array(records.nth_alt)[:, None])]
    totals = np.maximum(values[start[:, width:]], 0) * (counts >= 0)
    variant, population = np.nonzero((counts > totals) & (values[start[:, width:]] >= 0))
    refuse(variant >= 0, np.array(records.record_of)[variant], population, "is above its AN.")
    return np.clip(counts, 0, totals), totals


def _split_sites(records: Records) -> Ints:
    """For each record, how many in a row have one ALT, its position and its INFO, and which of them it is."""
    sites = (
        (fields[0], fields[1], fields[7], alts == 1 or row)
        for fields, alts, row in zip(records.fields, records.alts, records.rows, strict=True)
    )
    sizes = [len(list(group)) for _, group in itertools.groupby(sites)]
    return np.array([(size, nth) for size in sizes for nth in range(size)]).T


def _number(text: bytes) -> int:
    if text == b".":
        return _UNKNOWN
    return int(text) if text.isdigit() and len(text) < 12 and int(text) <= limits.COUNT else _MALFORMED

"""Counts from the genotype calls of a VCF."""

import re
from collections import Counter

import numpy as np

from allelebase.arrays import Flags, Ints
from allelebase.errors import shortened
from allelebase.formats.findings import Findings
from allelebase.formats.vcf.records import Records

_TAB, _COLON = b"\t:"
_MOST_SUMMED = 60_000
_CALLS_IN_CACHE = 100_000


class CallCounter:
    """Nearly every call is like 0|1. With the byte after it, that is one 32-bit word, and words add up."""

    def __init__(self, population_of: Ints, findings: Findings) -> None:
        self._population_of, self._findings = population_of, findings
        self._populations = int(population_of.max()) + 1
        self._order = population_of.argsort(kind="stable")[np.count_nonzero(population_of < 0) :]
        ordered = population_of[self._order]
        # Each half of a word sums in 16 bits, so a very large population is summed in parts.
        self._parts = np.union1d(np.flatnonzero(np.diff(ordered, prepend=-1)), np.arange(0, len(ordered), _MOST_SUMMED))
        self._first_parts = np.flatnonzero(np.diff(ordered[self._parts], prepend=-1))

    def count(self, records: Records) -> tuple[Ints, Ints]:
        """ALT counts and totals, each variants × populations. Missing calls add to neither."""
        samples, most = len(self._population_of), len(records.rows)
        alt, totals = np.zeros((2, most, self._populations), np.int64)
        done = np.zeros(most, bool)
        has_calls = np.array([fields[8][:3] in (b"GT", b"GT:") for fields in records.fields])
        biallelic = has_calls & (np.array(records.alts) == 1)
        even = np.array([len(fields[9]) == 4 * samples - 1 for fields in records.fields])
        for chosen, as_words in ((biallelic & even, _fixed_words), (biallelic & ~even, _gathered_words)):
            indices, at_once = np.flatnonzero(chosen), max(_CALLS_IN_CACHE // samples, 1)
            for some in (indices[start : start + at_once] for start in range(0, len(indices), at_once)):
                if (words := as_words([records.fields[at][9] for at in some.tolist()], samples)) is not None:
                    alt[some], totals[some] = self._sums(words)
                    done[some] = _all_simple(words)

        record_of = np.array(records.record_of)
        counts = alt[record_of]
        for record in np.flatnonzero(has_calls & ~done).tolist():
            copies = self._one_by_one(records, record)
            totals[record] = copies.sum(axis=0)
            for variant in range(*record_of.searchsorted([record, record + 1])):
                counts[variant] = copies[records.nth_alt[variant] + 1]
        return counts, totals[record_of]

    def _sums(self, words: Ints) -> list[Ints]:
        """In ASCII, bit 0 is set in "1" alone, and bit 4 in both digits but not in "."."""
        words = words.take(self._order, axis=1)
        sums = (np.add.reduceat(bits & 0x10001, self._parts, axis=1, dtype=np.uint32) for bits in (words, words >> 4))
        return [np.add.reduceat((part & 0xFFFF) + (part >> 16), self._first_parts, axis=1) for part in sums]

    def _one_by_one(self, records: Records, record: int) -> Ints:
        """Gene copies of each allele in each population, for any ploidy and any number of ALTs."""
        tail, row = records.fields[record][9], records.rows[record]
        calls = (re.sub(rb":[^\t]*", b"", tail) if b":" in tail else tail).rstrip().split(b"\t")
        copies = np.zeros((records.alts[record] + 1, self._populations + 1), np.int64)
        if len(calls) != len(self._population_of):
            self._findings.problem(
                f"there are {len(calls):,} calls for {len(self._population_of):,} samples.", None, row
            )
            return copies[:, :-1]
        for (population, call), times in Counter(zip(self._population_of.tolist(), calls, strict=True)).items():
            for allele in re.split(rb"[/|]", call.lstrip(b"/|")):
                if allele.isdigit() and len(allele) < 9 and int(allele) < len(copies):
                    copies[int(allele), population] += times
                elif allele != b".":
                    text = call.decode(errors="replace")
                    self._findings.problem(
                        f'"{shortened(text)}" is not a call of this record\'s alleles.', None, row, "GT", text
                    )
        return copies[:, :-1]


def _fixed_words(tails: list[bytes], samples: int) -> Ints:
    return np.frombuffer(b"\t".join([*tails, b""]), "<u4").reshape(len(tails), samples)


def _gathered_words(tails: list[bytes], samples: int) -> Ints | None:
    """The first four bytes of each sample's column, where those are of differing lengths."""
    text = b"\t".join([*tails, b"\0\0\0"])
    padded = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(padded == _TAB)
    line_ends = np.cumsum([len(tail) + 1 for tail in tails]) - 1
    if not np.array_equal(ends[samples - 1 :: samples], line_ends):
        return None
    words: Ints = np.ndarray(len(text) - 3, "<u4", padded, strides=(1,))[np.r_[0, ends[:-1] + 1]]
    parts = words.view(np.uint8).reshape(-1, 4)
    haploid = (parts[:, 1] == _TAB) | (parts[:, 1] == _COLON)
    parts[haploid, 1:] = list(b"/.\t")
    parts[parts[:, 3] == _COLON, 3] = _TAB
    return words.reshape(len(tails), samples)


def _all_simple(words: Ints) -> Flags:
    """Whether each record's calls all have the form of 0|1, 1/1 or ./. and then a tab."""
    text = words.view(np.uint8)
    allele = (((text | 1) == ord("1")) | (text == ord("."))).view("<u4") & 0x10001
    mark = ((text == ord("|")) | (text == ord("/"))).view("<u4") & 0x100
    return np.asarray(((allele | mark | (words & 0xFF000000)) == (_TAB << 24 | 0x10101)).all(axis=1))

"""From sorted cells to packed loci, with the checks that need a whole locus in view."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase import limits
from allelebase.arrays import Flags, Ints
from allelebase.errors import TooLarge, shortened
from allelebase.formats.findings import MOST_LISTED
from allelebase.formats.intake import Intake
from allelebase.formats.locus_names import UNDECIDED
from allelebase.formats.spool import Cells, Piece, sort_order
from allelebase.genetics.counts import run_starts
from allelebase.genetics.labels import Kind, allele_label, allele_order, repeat_label
from allelebase.genetics.markers import find_marker
from allelebase.genetics.packing import COUNT_TYPE, PackedLoci
from allelebase.genetics.variants import parse_variant

_BLOCK_CELLS = 4_000_000


class Block(NamedTuple):
    loci: PackedLoci
    kinds: Ints
    totals: Ints  # loci × populations


class Round:
    """All cells of a range of loci. `columns` gives each population number its place in the dataset."""

    def __init__(self, intake: Intake, pieces: list[Piece], columns: Ints, labels: list[str]) -> None:
        self._intake, self._columns, self._labels = intake, columns, labels
        self._width = len(intake.typed_populations)
        spellings = pa.concat_arrays([piece.keys for piece in pieces]).dictionary_encode()
        order = pc.sort_indices(spellings.dictionary).to_numpy()
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order))
        locus = rank[spellings.indices.to_numpy()]
        first = np.empty(len(order), np.int64)
        first[locus[::-1]] = np.arange(len(locus))[::-1]
        self._keys = spellings.dictionary.take(order)
        self._names = pa.concat_arrays([piece.names for piece in pieces]).take(first)
        self._kinds = np.concatenate([piece.kinds for piece in pieces])[first]
        self._locus = locus.repeat(np.concatenate([piece.sizes for piece in pieces]))
        self._cells = Cells(*map(np.concatenate, zip(*(piece.cells for piece in pieces), strict=True)))

    def blocks(self) -> Iterator[Block]:
        """None if the file has problems."""
        is_marker = self._kinds == Kind.repeat
        vocabulary, label = self._ranked_labels()
        is_variant = self._kinds == Kind.variant
        if is_variant.any():
            label = self._ref_or_alt(is_variant, label)
        if is_marker.any():
            self._check_markers(is_marker, vocabulary, label)
        cells, words = self._cells, max(len(vocabulary), 2)
        pair = self._locus * words + label
        position = pair * len(self._columns) + cells.populations
        order = sort_order(position)
        self._check_repeats(position[order], order)
        if self._intake.findings.problems:
            return

        order = order[cells.counts[order] > 0]
        if not len(order):
            return
        pair = pair[order]
        is_new = np.r_[True, pair[1:] != pair[:-1]]
        pair_locus, pair_label = np.divmod(pair[is_new], words)
        distinct = np.bincount(pair_locus, minlength=len(self._keys))
        sizes = np.where(is_variant & (distinct > 0), 2, distinct)
        starts = run_starts(sizes)
        nth = np.arange(len(pair_locus)) - run_starts(distinct)[pair_locus]
        pair_row = starts[pair_locus] + np.where(is_variant[pair_locus], pair_label, nth)
        row_label = np.zeros(starts[-1], np.int64)
        row_label[pair_row] = np.minimum(pair_label, len(vocabulary) - 1)
        alleles = pc.binary_join(pa.LargeListArray.from_arrays(starts, pa.array(vocabulary).take(row_label)), "\t")
        if is_variant.any():
            alleles = pc.replace_with_mask(alleles, is_variant, pc.binary_join_element_wise(*self._bases, "\t"))
        if sizes.max() * self._width > limits.LOCUS_CELLS:
            raise TooLarge(f"A locus has more than {limits.LOCUS_CELLS:,} alleles × populations. Split the file.")

        rows = pair_row[is_new.cumsum() - 1]
        columns, counts = self._columns[cells.populations[order]], cells.counts[order]
        typed = np.flatnonzero(sizes)
        for loci in np.split(typed, np.flatnonzero(np.diff(starts[typed] * self._width // _BLOCK_CELLS)) + 1):
            bounds = np.r_[starts[loci], starts[loci[-1] + 1]]
            inside = slice(*rows.searchsorted(bounds[[0, -1]]))
            matrix = np.zeros((bounds[-1] - bounds[0], self._width), COUNT_TYPE)
            matrix[rows[inside] - bounds[0], columns[inside]] = counts[inside]
            yield self._packed(loci, alleles, bounds - bounds[0], matrix)

    def _packed(self, loci: Ints, alleles: pa.StringArray, starts: Ints, matrix: Ints) -> Block:
        buffers = [None, pa.py_buffer(starts * matrix.strides[0]), pa.py_buffer(matrix)]
        blobs = pa.Array.from_buffers(pa.large_binary(), len(loci), buffers)
        keys, names, labels, counts = (
            column.to_numpy(zero_copy_only=False).tolist()
            for column in (self._keys.take(loci), self._names.take(loci), alleles.take(loci), blobs)
        )
        kinds = self._kinds[loci]
        genotypes = list(map(self._genotypes, keys, kinds)) if self._intake.genotypes else [""] * len(keys)
        packed = PackedLoci(keys, names, kinds.tolist(), labels, counts, genotypes)
        return Block(packed, kinds, np.add.reduceat(matrix, starts[:-1], axis=0, dtype=np.int64))

    def _genotypes(self, key: str, kind: int) -> str:
        people: Counter[tuple[int, str, str]] = Counter()
        for population, *pair, number in self._intake.genotypes.get(key, ()):
            first, second = sorted((allele_label(str(text), kind) for text in pair), key=allele_order)
            people[int(self._columns[population]), first, second] += number
        return msgspec.json.encode(sorted((*which, n) for which, n in people.items())).decode() if people else ""

    def _ranked_labels(self) -> tuple[list[str], Ints]:
        """Settle which loci are repeats, and give each cell its tidied label's place in natural order."""
        alleles = self._cells.alleles
        used = np.flatnonzero(np.bincount(alleles))
        typed = [self._labels[number] for number in used.tolist()]
        as_repeats = [repeat_label(text) for text in typed]
        vocabulary = sorted({*typed, *filter(None, as_repeats)}, key=allele_order)
        place = {text: at for at, text in enumerate(vocabulary)}
        ranks, is_text = np.zeros((2, used[-1] + 1), np.int64), np.zeros(used[-1] + 1, bool)
        ranks[0, used] = [place[text] for text in typed]
        ranks[1, used] = [place[number or text] for text, number in zip(typed, as_repeats, strict=True)]
        is_text[used] = [number is None for number in as_repeats]
        if (undecided := self._kinds == UNDECIDED).any():
            has_text = np.zeros(len(self._kinds), bool)
            has_text[self._locus[is_text[alleles] & (self._cells.counts > 0)]] = True
            self._kinds[undecided] = np.where(has_text, Kind.label, Kind.repeat)[undecided]
        if np.array_equal(*ranks):
            return vocabulary, ranks[0][alleles]
        return vocabulary, np.where((self._kinds == Kind.repeat)[self._locus], ranks[1][alleles], ranks[0][alleles])

    def _ref_or_alt(self, is_variant: Flags, label: Ints) -> Ints:
        """At a variant locus the labels are 0 for REF and 1 for ALT, written as bases or as those words."""
        parts = pc.split_pattern(self._names.filter(is_variant), "-", max_splits=2, reverse=True)
        self._bases = pc.list_element(parts, 1), pc.list_element(parts, 2)
        used = np.flatnonzero(np.bincount(self._cells.alleles))
        upper = pa.array(["REF", "ALT", *(self._labels[n].upper() for n in used.tolist())]).dictionary_encode()
        spelling = np.zeros(used[-1] + 1, np.int32)
        spelling[used] = upper.indices.to_numpy()[2:]
        expected = np.full((2, len(is_variant)), -1, np.int32)
        for side, bases in zip(expected, self._bases, strict=True):
            side[is_variant] = pc.index_in(bases, upper.dictionary).fill_null(-1).to_numpy()
        given, at_variant = spelling[self._cells.alleles], is_variant[self._locus]
        is_ref, is_alt = ((given == side) | (given == expected[side][self._locus]) for side in (0, 1))
        for at in np.flatnonzero(at_variant & ~(is_ref | is_alt))[: MOST_LISTED + 1]:
            variant = parse_variant(self._name(at))
            bases = f"{shortened(variant.ref)} and {shortened(variant.alt)}" if variant else ""
            self._problem(at, f"is neither REF nor ALT of {shortened(self._name(at))}, whose alleles are {bases}.")
        if not (is_ref & at_variant).any():
            advice = "has no REF beside it, so the total is unknown. Add rows for REF, or a column for the total."
            self._problem(int(at_variant.argmax()), advice)
        return np.where(at_variant, is_alt, label)

    def _check_markers(self, is_marker: Flags, vocabulary: list[str], label: Ints) -> None:
        cells = np.flatnonzero(is_marker[self._locus] & (self._cells.counts > 0))
        for at in cells[np.unique(self._locus[cells] * len(vocabulary) + label[cells], return_index=True)[1]]:
            marker = find_marker(self._name(at))
            if marker and (objection := marker.objection(vocabulary[label[at]])):
                self._problem(at, f"is impossible: {objection} Correct it, or add --exclude-locus {marker.name!r}.")

    def _check_repeats(self, positions: Ints, order: Ints) -> None:
        for at in np.flatnonzero(positions[1:] == positions[:-1])[: MOST_LISTED + 1]:
            first, again = sorted(order[at : at + 2], key=self._cells.origins.__getitem__)
            place, row = self._intake.where(int(self._cells.origins[first]))
            earlier = f'row {row} of sheet "{place.sheet}"' if place.sheet else f"row {row}"
            population = self._intake.populations[self._cells.populations[again]]
            subject = f'of {shortened(self._name(again))} in "{population}"'
            self._problem(again, f"{subject} is repeated: {earlier} already gives its count. Keep one of the two.")

    def _name(self, cell: int) -> str:
        return str(self._names[int(self._locus[cell])].as_py())

    def _problem(self, cell: int, predicate: str) -> None:
        place, row = self._intake.where(int(self._cells.origins[cell]))
        allele = self._labels[self._cells.alleles[cell]]
        column = place.allele or self._name(cell)
        self._intake.findings.problem(f"allele {shortened(allele)} {predicate}", place.sheet, row, column, allele)

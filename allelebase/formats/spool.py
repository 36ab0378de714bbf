"""Sorting any number of counts by locus in bounded memory: sorted pieces go to disk, and are merged."""

import bisect
import itertools
import pickle
import tempfile
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase.arrays import Ints
from allelebase.errors import Unavailable
from allelebase.genetics.counts import run_starts

PIECE_CELLS = 32_768
ROUND_CELLS = 400_000
_KEPT_IN_MEMORY = 64 * 2**20


class Cells(NamedTuple):
    """Counts in long form. Each has the number of its population and its allele, and its place in the file."""

    populations: Ints
    alleles: Ints
    counts: Ints
    origins: Ints

    def at(self, index: Any) -> "Cells":
        return Cells(*(column[index] for column in self))


class Piece(NamedTuple):
    """Loci in the order of their keys, each with `sizes` of the cells."""

    keys: pa.StringArray
    names: pa.StringArray
    kinds: Ints
    sizes: Ints
    cells: Cells

    def split(self, key: str) -> tuple["Piece", "Piece"]:
        """The loci before a key, and the rest."""
        loci = bisect.bisect_left(self.keys, key, key=lambda scalar: scalar.as_py())
        cells = int(self.sizes[:loci].sum())
        before, after = (
            Piece(self.keys[a], self.names[a], self.kinds[a], self.sizes[a], self.cells.at(b))
            for a, b in ((slice(loci), slice(cells)), (slice(loci, None), slice(cells, None)))
        )
        return before, after


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._pieces: list[tuple[str, int, int]] = []

    def close(self) -> None:
        self._file.close()

    def put(self, value: object) -> int:
        data = pickle.dumps(value, protocol=5)
        try:
            with self._lock:
                offset = self._file.seek(0, 2)
                self._file.write(data)
                self._file.flush()
        except OSError as error:
            raise Unavailable(f"Cannot write to the temporary folder: {error.strerror}. Nothing changed.") from error
        return offset

    def get(self, offset: int) -> Any:
        with self._lock:
            self._file.seek(offset)
            return pickle.load(self._file)

    def add(self, keys: pa.StringArray, names: pa.StringArray, kinds: Ints, locus: Ints, cells: Cells) -> None:
        """`locus` is each cell's index into the first three."""
        sizes = np.bincount(locus, minlength=len(keys)).astype(np.int32)
        order = pc.sort_indices(keys).to_numpy()
        order = order[sizes[order] > 0]
        rank = np.zeros(len(keys), np.int64)
        rank[order] = np.arange(len(order))
        cells = cells.at(sort_order(rank[locus]))
        starts = run_starts(sizes[order])
        cuts = np.unique(np.r_[starts.searchsorted(np.arange(0, starts[-1], PIECE_CELLS)), len(order)])
        for first, last in itertools.pairwise(cuts):
            loci, some = order[first:last], cells.at(slice(starts[first], starts[last]))
            piece = Piece(keys.take(loci), names.take(loci), kinds[loci], sizes[loci], some)
            self._pieces.append((piece.keys[0].as_py(), int(some.origins[0]), self.put(piece)))

    def rounds(self) -> Iterator[tuple[list[Piece], float]]:
        """Groups of pieces that together hold all cells of a range of loci, and the share done so far."""
        waiting, held, loaded = sorted(self._pieces), [], 0
        for done, (_, _, offset) in enumerate(waiting, 1):
            held.append(self.get(offset))
            loaded += len(held[-1].cells.counts)
            if done == len(waiting):
                yield held, 1.0
            elif loaded >= ROUND_CELLS:
                halves = [piece.split(waiting[done][0]) for piece in held]
                held, loaded = [after for _, after in halves if len(after.keys)], 0
                if ready := [before for before, _ in halves if len(before.keys)]:
                    yield ready, done / len(waiting)


def sort_order(values: Ints) -> Ints:
    """A stable argsort. Sorting each value with its index in the low bits is several times quicker."""
    bits = len(values).bit_length()
    if not len(values) or int(values.max()).bit_length() + bits > 63:
        return values.argsort(kind="stable")
    tagged = (values.astype(np.int64, copy=False) << bits) | np.arange(len(values))
    tagged.sort()
    return tagged & ((1 << bits) - 1)

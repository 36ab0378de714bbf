"""From Arrow's arrays to NumPy's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase.arrays import Flags, Ints


def flags(array: pa.BooleanArray) -> Flags:
    return np.array(array.to_numpy(zero_copy_only=False))


def filled(column: pa.StringArray) -> Flags:
    return flags(pc.not_equal(pc.utf8_trim_whitespace(column), ""))


def indices(array: pa.DictionaryArray) -> Ints:
    return np.asarray(array.indices.to_numpy())

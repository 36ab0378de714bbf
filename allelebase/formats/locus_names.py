"""`genetics.labels.locus_name` for millions of names: plain ones in bulk, and the rest one by one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from allelebase import limits
from allelebase.arrays import Ints
from allelebase.formats.arrow import flags
from allelebase.formats.words import unguarded
from allelebase.genetics import markers, variants
from allelebase.genetics.labels import Kind, locus_name, name_objection

UNDECIDED = -1
_LONGEST_VARIANT = 1_000_000

_TIDY_VARIANT = r"^([1-9][0-9]?|X|Y|MT)-[1-9][0-9]{0,9}-([ACGTN]-[ACGTN]{1,100}|[ACGTN]{2,100}-[ACGTN])$"
_NO_CHANGE = r"-(A-A|C-C|G-G|T-T|N-N)$"
_PLAIN = rf"^[a-z0-9][!-~]{{0,{limits.NAME_LENGTH - 1}}}$"
_SPECIAL = r"^hla|[0-9][-:_][acgtn]+[-:_>/][acgtn]+$"


class LocusNames(NamedTuple):
    keys: pa.StringArray
    names: pa.StringArray
    kinds: Ints
    objections: dict[int, str]


def locus_names(texts: pa.StringArray) -> LocusNames:
    is_variant = flags(pc.match_substring_regex(texts, _TIDY_VARIANT))
    keys, plain = texts, np.zeros(len(texts), bool)
    if not is_variant.all():
        keys = squashed = pc.ascii_lower(texts)
        for separator in markers.SEPARATORS:
            squashed = pc.replace_substring(squashed, separator, "")
        plain = flags(pc.match_substring_regex(keys, _PLAIN)) & ~flags(pc.match_substring_regex(keys, _SPECIAL))
        plain &= ~flags(pc.is_in(squashed, pa.array(markers.by_spelling())))
    if is_variant.any():
        is_variant &= ~flags(pc.match_substring_regex(texts, _NO_CHANGE))
        keys = pc.replace_with_mask(keys, is_variant, _variant_keys(texts.filter(is_variant)))
    kinds = np.where(is_variant, Kind.variant, UNDECIDED).astype(np.int8)

    rest, objections = ~(plain | is_variant), {}
    if rest.any():
        found = [locus_name(unguarded(text.strip())) for text in texts.filter(rest).to_pylist()]
        for at, locus in zip(np.flatnonzero(rest).tolist(), found, strict=True):
            longest = _LONGEST_VARIANT if locus.kind == Kind.variant else limits.NAME_LENGTH
            if objection := name_objection(locus.name, longest):
                objections[at] = objection
        keys = pc.replace_with_mask(keys, rest, pa.array([locus.key for locus in found]))
        texts = pc.replace_with_mask(texts, rest, pa.array([locus.name for locus in found]))
        kinds[rest] = [UNDECIDED if locus.kind is None else locus.kind for locus in found]
    return LocusNames(keys, texts, kinds, objections)


def _variant_keys(names: pa.StringArray) -> pa.StringArray:
    parts = pc.split_pattern(names, "-", max_splits=2)
    chromosome = pc.ascii_lpad(pc.ascii_lpad(pc.list_element(parts, 0), 2, "0"), 3, variants.KEY_PREFIX)
    position = pc.ascii_lpad(pc.list_element(parts, 1), variants.POSITION_DIGITS, "0")
    return pc.binary_join_element_wise(chromosome, position, pc.list_element(parts, 2), "-")

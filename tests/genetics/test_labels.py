import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from allelebase.formats.locus_names import UNDECIDED, locus_names
from allelebase.genetics.labels import allele_order, locus_name, repeat_label
from allelebase.genetics.markers import inheritance


@pytest.mark.parametrize(
    ("typed", "label"),
    [("9.30", "9.3"), ("9,3", "9.3"), ("10.0", "10"), ("010", "10"), ("100", "100"), (">27", ">27"), ("0201", None)],
)
def test_repeat_labels(typed, label):
    assert repeat_label(typed) == label


def test_a_spreadsheets_noise_is_dropped():
    assert [repeat_label(text) for text in ("17.100000000000001", "9.2999999999999")] == ["17.1", "9.3"]


def test_natural_order():
    assert sorted(["10", "A", ">27", "9.3", "27", "<6", "6"], key=allele_order) == [
        "<6",
        "6",
        "9.3",
        "10",
        "27",
        ">27",
        "A",
    ]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((spelling, "Penta D") for spelling in ("Penta_D", "PENTAD", " penta  d ")),
        ("THO1", "TH01"),
        *((spelling, "1-55039894-G-C") for spelling in ("chr1:55039894:G:C", "1_55039894_g_c", "1:55039894 G>C")),
        ("chrM-100-CAA-CA", "MT-100-CA-C"),
        ("2-100-TGA-TCA", "2-101-G-C"),
    ],
)
def test_spellings(typed, name):
    assert locus_name(typed).name == name


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("DYS712", "Y"),
        ("Yindel", "Y"),
        ("X-5-A-G", "X"),
        ("HPRTB", "X"),
        ("mtDNA", "mitochondrial"),
        ("MTHFR", "autosomal"),
    ],
)
def test_inheritance(name, how):
    assert inheritance(name) == how


VARIANTS = st.from_regex(r"(chr)?(0?[1-9]|22|X|M|MT|2l)[-:_][0-9]{1,4}[-:][ACgT]{1,3}[-:>][ACgT]{1,3}", fullmatch=True)
TIDY = st.from_regex(r"(1|22|X)-[1-9][0-9]{0,9}-[AC]{1,2}-[AC]{1,2}", fullmatch=True)
OTHERS = st.text("thoHLA01 _-.éß", min_size=1, max_size=6) | st.sampled_from(["TH-01", "vwa", "HLA-A", "rs12", "Amel"])


@given(st.lists(VARIANTS | TIDY | OTHERS, min_size=1, max_size=30))
def test_names_in_bulk_equal_names_one_by_one(texts):
    found = locus_names(pa.array(texts))
    kinds = [None if kind == UNDECIDED else kind for kind in found.kinds.tolist()]
    assert list(zip(found.keys.to_pylist(), found.names.to_pylist(), kinds, strict=True)) == list(
        map(locus_name, texts)
    )

"""Files that would be easy to misread without a word. Rows are separated by " / "."""

import pytest

from allelebase.errors import InvalidInput
from tests.formats.test_vcf import vcf
from tests.samples import held

LONG = "Sample Name,Marker,Allele 1,Allele 2"


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (
            "Allele,TH01,Allele,TPOX / 6,7,8,11 / 9,13,11,9",
            {},
            "lab TH01 6=7, lab TH01 9=13, lab TPOX 8=11, lab TPOX 11=9",
        ),
        ("Table 1 (n = 10 individuals) / Allele,TH01* / 6,0.400 / 8,0.600", {}, "lab TH01 6=8, lab TH01 8=12"),
        ("Allele,TH01 / 6,0.400 / 8,0.600 / N,10", {"people": 10}, "lab TH01 6=8, lab TH01 8=12"),
        ("Allele,TH01 (2n=20) / 6,0.400 / 8,0.600", {}, "lab TH01 6=8, lab TH01 8=12"),
        ("Locus,Allele,A,B / x,N,10,10 / ,1,0.350,0.200 / ,2,0.650,0.800", {}, "A x 1=7, A x 2=13, B x 1=4, B x 2=16"),
        ("Oslo / Allele,TH01 / 6,7 /  / Bergen / Allele,TH01 / 6,9", {}, "Oslo TH01 6=7, Bergen TH01 6=9"),
        ("Allele,TH01 / 6,7 / Table 1, continued / Allele,TH01 / 7,9", {}, "lab TH01 6=7, lab TH01 7=9"),
        ("Allele,x,Notes / 120,7,new / 124,3,old / Na,2 / Ne,2", {}, "lab x 120=7, lab x 124=3"),
        ("Marker,Allele,A / x,1,7 / Total,1,7", {}, "A x 1=7"),
        (
            "Sample,Pop,rs1,s / a,A,AG,120124 / b,A,A|A,000000 / c,A,NN,0",
            {},
            "A rs1 A=3, A rs1 G=1, A s 120=1, A s 124=1",
        ),
        ("Sample,Pop,s-1,s-2 / a,A,3/4,5/5", {}, "A s-1 3=1, A s-1 4=1, A s-2 5=2"),
        ("Sample,Pop,DYS389-1,DYS389-2 / a,A,13,29", {}, "A DYS389I 13=1, A DYS389II 29=1"),
        ("Sample,Pop,Sex,DXS10135 / a,A,F,20 / b,A,M,21", {}, "A DXS10135 20=2, A DXS10135 21=1"),
        (f"{LONG} / Bladder 1,x,6,7 / PC,x,8,9 / Pos_1,x,8,9 / b,x,No Call, / b,QS1,Q,", {}, "lab x 6=1, lab x 7=1"),
        (f"{LONG},Sample Type / a,TH01,6,7,Sample / QC1,TH01,8,9,Positive Control", {}, "lab TH01 6=1, lab TH01 7=1"),
        ("Title / x / Pop Oslo / a , 0102", {}, "lab 1 x 1=1, lab 1 x 2=1"),
    ],
)
def test_read_as_meant(scratch, write, rows, options, expected):
    scratch.import_file(write(rows.replace(" / ", "\n")), **options)
    assert {f"{' '.join(key)}={count}" for key, count in held(scratch).items()} == set(expected.split(", "))


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        ("Sample,Pop,rs1 / a,A,0/1 / b,A,1/1 / c,A,0/0", {}, "may be an allele"),
        ("Sample,Pop,indel / a,A,-/AT / b,A,AT/AT", {}, "may be an allele"),
        ("Sample,Pop,rs1 / a,A,0 / b,A,1 / c,A,2", {}, "may be an allele"),
        ("CHR SNP A1 A2 MAF NCHROBS / 1 rs1 A G 0.25 100", {}, "not a layout"),
        (f"{LONG} / a,TH01,6,7 / ,TPOX,8,11", {}, "whose alleles"),
        ("Title / x / x / Pop / a , 0102 0304", {}, "names the locus x twice"),
        ("Allele,TH01 / 6,35 / 8,65", {"people": 200}, "too coarsely"),
    ],
)
def test_refused_where_ambiguous(scratch, write, rows, options, words):
    with pytest.raises(InvalidInput, match=words):
        scratch.import_file(write(rows.replace(" / ", "\n")), **options)


def test_vcf_tags_in_other_forms(scratch, write):
    report = scratch.import_file(write(vcf("1 5 . A G . . EUR_AC=1;EUR_AN=8;AC_Han-N=2;AN_Han-N=6;AC=3;AN=14")))
    assert [(p.name, p.largest_total) for p in report.populations] == [("EUR", 8), ("Han-N", 6)]

import gzip
import re
from collections import Counter

import numpy as np
import pytest

from allelebase.errors import Conflict, InvalidInput, NotFound
from allelebase.formats import source
from allelebase.genetics.posterior import filtering_allele_frequency
from allelebase.service.snapshot import SeveralVariants
from tests.samples import digits, held

TAGS = ["", "_afr", "_nfe", "_afr_XX", "_XY", "_raw", "_grpmax", "_joint_afr", "_nfe_swe", "_non_ukb", "_Adj"]


def vcf(*records, samples=(), contig="##contig=<ID=chr1,length=248956422>\n"):
    tags = "".join(f"##INFO=<ID={kind}{tag},Number=A,Type=Integer>\n" for tag in TAGS for kind in ("AC", "AN"))
    columns = "\t".join(
        ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", *["FORMAT"] * bool(samples), *samples]
    )
    return f"##fileformat=VCFv4.2\n{contig}{tags}{columns}\n" + "".join(r.replace(" ", "\t") + "\n" for r in records)


SITES = vcf(
    "chr1 100 rs1 G C . PASS AC=9;AN=50000;AC_afr=8;AN_afr=41464;AC_afr_XX=7;AN_afr_XX=9;AC_nfe=0;AN_nfe=0",
    "chr1 200 rs2;rs22 CAA CA,TAA,* . . DB;AC_afr=1,2,3;AN_afr=100;AC_nfe=.;AN_nfe=50",
    "chr1 300 rs3 A T . LowQual AC_afr=1;AN_afr=100",
    "chr1 1000 . A T . PASS AC_afr=0;AN_afr=.;AC_nfe=0;AN_nfe=60",
    "chr10 150 . A T . PASS AC_afr=0;AN_afr=10",
)


def test_a_sites_file(database, write):
    report = database.import_file(write(gzip.compress(SITES.encode())))
    assert ([p.name for p in report.populations], report.loci, report.build) == (["afr", "nfe"], 5, "GRCh38")
    assert "Skipped 1 record that did not pass the file's filters." in report.notes
    found = database.probability("afr", "rs1", prior="jeffreys")
    assert (found.locus, found.allele, found.count, found.total) == ("1-100-G-C", "C", 8, 41464)
    assert (found.probability, found.classical.faf95) == (
        pytest.approx(8.5 / 41465),
        pytest.approx(9.562e-05, abs=1.5e-6),
    )
    assert database.probability("nfe", "chr1:1000:A:T").status == "unseen"
    assert database.frequencies("afr", "1-200-C-T").other is None
    assert database.probability("afr", "RS22", "T").count == 2
    with pytest.raises(SeveralVariants) as several:
        database.probability("afr", "rs2")
    assert several.value.variants == ["1-200-C-T", "1-200-CA-C"]
    for population, locus in (
        ("nfe", "rs1"),
        ("nfe", "1-200-C-T"),
        ("afr", "1-1000-A-T"),
        ("afr", "rs3"),
        ("afr", "1-7-A-T"),
    ):
        with pytest.raises(NotFound):
            database.probability(population, locus)


def test_regions_are_paged_by_position(database, write):
    database.import_file(write(SITES))
    first = database.loci(region="chr1:100-1,000", limit=2)
    rest = database.loci(region="1:100-1000", after=first.next)
    assert [item.name for item in first.items + rest.items] == ["1-100-G-C", "1-200-C-T", "1-200-CA-C", "1-1000-A-T"]
    assert [[item.name for item in database.loci(search=text).items] for text in ("rs1", "chr10", "1:101-199")] == [
        ["1-100-G-C"],
        ["10-150-A-T"],
        [],
    ]


def test_filtering_allele_frequencies_of_gnomad():
    found = filtering_allele_frequency(np.array([10, 257, 1, 0]), np.array([238, 8904, 50, 50]))
    assert found.tolist() == [digits("0.0227958"), pytest.approx(0.025967, abs=1.5e-6), 0, 0]


@pytest.mark.parametrize("block", [30, 10**6])
def test_joined_and_split_records_give_the_same_counts(scratch, write, monkeypatch, block):
    monkeypatch.setattr(source, "BLOCK", block + 100)
    forms = [
        ["1 5 . CAA CA,TAA . . AC_afr=1,2;AN_afr=9"],
        ["1 5 . C T . . AC_afr=2;AN_afr=9", "1 5 . CA C . . AC_afr=1;AN_afr=9"],
        ["1 5 . CAA CA . . AC_afr=1,2;AN_afr=9", "1 5 . CAA TAA . . AC_afr=1,2;AN_afr=9"],
    ]
    before = [f"1 {n} . A G . . AC_afr=1;AN_afr=9" for n in (1, 2, 3)]
    assert len({scratch.import_file(write(vcf(*before, *form)), dry_run=True).hash for form in forms}) == 1


def test_builds_are_never_mixed(scratch, write):
    bare = write(vcf("1 5 . A G . . AC_afr=1;AN_afr=9", contig=""))
    with pytest.raises(InvalidInput, match="--build"):
        scratch.import_file(bare)
    scratch.import_file(bare, build="hg19")
    with pytest.raises(Conflict, match="GRCh37 and this file on GRCh38"):
        scratch.import_file(write(SITES))
    with pytest.raises(InvalidInput, match="header says GRCh38"):
        scratch.import_file(write(SITES), build="GRCh37")


@pytest.mark.parametrize("seed", range(4))
def test_calls_against_counting_one_by_one(scratch, write, seed):
    random, samples = np.random.RandomState(seed), [f"S{n}" for n in range(12)]
    population = dict(zip(samples[1:], random.choice(["A", "B", "C"], 11), strict=True))
    kinds = [["0|0", "0|1", "1/1", "./.", "./1"], ["0", "1", ".", "0/1"], ["0/0/1", "0|1"], ["0/2", "1|2", "0/0", "2"]]
    records, expected = [], Counter()
    for position in range(1, 41):
        calls = random.choice(kinds[kind := random.randint(4)], 12)
        more = random.choice(["", ":9", ":12,0:30"])
        records.append(
            f"1 {position} . A {'G,T' if kind == 3 else 'G'} . . . GT{':DP' * bool(more)} "
            + " ".join(c + more for c in calls)
        )
        for sample, call in zip(samples[1:], calls[1:], strict=True):
            for allele in re.findall(r"\d", call):
                for nth, alt in enumerate("GT" if kind == 3 else "G", 1):
                    expected[population[sample], f"1-{position}-A-{alt}", alt if int(allele) == nth else "A"] += 1
    panel = write(
        "sample\tpop\tgroup\tgender\t\n"
        + "".join(f"{s}\tx\t{p}\tmale\n" for s, p in {**population, "absent": "D"}.items()),
        "panel",
    )
    report = scratch.import_file(
        write(vcf(*records, samples=samples).replace("\n", "\r\n" if seed else "\n")), panel=panel, panel_column="group"
    )
    assert +Counter(held(scratch)) == expected
    assert "1 sample of the VCF left out" in report.notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (vcf("1 5 . A G . . AC_afr=10;AN_afr=9"), "AC_afr is above its AN"),
        (vcf("1 5 . A G,T . . AC_afr=1;AN_afr=9"), "wrong number of values"),
        (vcf("1 5 . A G . . AC_afr=-1;AN_afr=9"), "not a whole number"),
        (vcf("1 5 . A G . . AC_afr=1;AN_afr=9", "1 5 . A G . . AC_afr=2;AN_afr=9"), "is repeated"),
        (vcf("1 5 . A G . . AC_afr=1;AN_afr=90")[:-26], "cut short"),
        (vcf("1 5 . A G . . . GT 0|1 0|2", samples=["a", "b"]), "not a call"),
        (vcf("1 5 . A G . . . GT 0|1", samples=["a", "b"]), "1 calls for 2 samples"),
        (
            vcf("1 5 . A G . . . GT:DP 0|1:1", "1 6 . A G . . . GT:DP 0|1:1 0|0:1 1|1:1", samples=["a", "b"]),
            "1 calls for 2",
        ),
    ],
    ids=lambda value: value[-25:],
)
def test_faulty_records(scratch, write, text, words):
    with pytest.raises(InvalidInput, match=words):
        scratch.import_file(write(text))

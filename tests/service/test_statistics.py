import pytest

from tests.samples import OSLO, digits

GENOTYPES = "population,locus,allele1,allele2,people\n"


def test_strafs_example(scratch, write):
    rows = [
        "10,10,2",
        "10,11,7",
        "10,13,1",
        "11,11,2",
        "11,12,11",
        "11,13,1",
        "12,12,2",
        "12,13,1",
        "12,14,1",
        "9,12,1",
    ]
    scratch.import_file(write(GENOTYPES + "".join(f"A,CSF1PO,{row}\n" for row in rows)))
    (s,) = scratch.statistics("A").loci
    found = [
        s.gene_diversity,
        s.pic,
        s.match_probability,
        s.observed_heterozygosity,
        s.power_of_exclusion,
        s.typical_paternity_index,
    ]
    assert found == [
        *map(digits, ["0.7126436782", "0.6464152861", "0.2223543401", "0.7931034483", "0.5863034294", "2.4166666667"])
    ]


def test_a_statistic_without_a_value_has_a_reason(database, write):
    database.import_file(
        write(GENOTYPES + "Oslo,all-het,1,2,9\nOslo,fixed,1,1,9\nOslo,usual,1,1,4\nOslo,usual,2,2,4\n")
    )
    database.import_file(write(OSLO))
    found = {s.locus: s for s in database.statistics("Oslo").loci}
    assert (found["all-het"].typical_paternity_index, found["fixed"].hardy_weinberg, found["FGA"].people) == (None,) * 3
    assert found["all-het"].reasons == {"typical_paternity_index": "everyone is heterozygous"}
    assert found["fixed"].reasons == {"hardy_weinberg": "there is only one allele"}
    assert found["FGA"].gene_diversity == pytest.approx(100 / 99 * 0.48)
    test = found["usual"].hardy_weinberg
    assert test.corrected_p_value == pytest.approx(2 * test.p_value)


def test_nist_works_out_of_the_box(reference):
    found = reference.statistics("NIST African American", 200).loci
    assert len(found) == 29
    # As NIST's own table of statistics has it.
    assert found[0].observed_heterozygosity == digits("0.78947")
    assert all(s.hardy_weinberg.permutations == 200 for s in found)


def test_hudsons_fst_of_scikit_allel(scratch, write):
    table = "ind,pop,a,b,c,d,e\n1,A,1/1,1/2,1/1,1/2,1/1\n2,A,1/1,1/2,1/1,2/3,2/2\n"
    table += "3,B,2/2,1/2,1/1,2/2,1/2\n4,B,2/2,1/2,1/1,3/3,\n"
    scratch.import_file(write(table))
    scratch.import_file(write(OSLO))
    assert [(p.populations, p.fst, p.loci) for p in scratch.fst().pairs] == [
        (("A", "B"), digits("0.1428571"), 5),
        (("A", "Oslo"), None, 0),
        (("B", "Oslo"), None, 0),
    ]
    assert scratch.fst("B").pairs[0].fst == digits("0.1428571")

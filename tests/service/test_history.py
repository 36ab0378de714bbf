import pytest

from allelebase.errors import Conflict, InvalidInput, NotFound
from allelebase.store import loci
from tests.samples import HEADER, OSLO, held, long_form, related


def test_the_same_counts_are_refused_in_any_order_or_spelling(database, write):
    database.import_file(write(OSLO), name="oslo-2025")
    again = HEADER + "".join(reversed(OSLO.splitlines(True)[1:])).replace("Oslo,TH01", " oslo,THO1") + "OSLO,FGA,25,0\n"
    with pytest.raises(Conflict, match='already here, as dataset "oslo-2025"'):
        database.import_file(write(again, "other.csv"), add=True)
    assert database.revision == 1


def test_a_file_without_a_population_is_not_taken_twice_under_two_file_names(scratch, write):
    scratch.import_file(write("locus,allele,count\nTH01,6,3\n", "a.csv"))
    with pytest.raises(Conflict, match="already here"):
        scratch.import_file(write("locus,allele,count\nTH01,6,3\n", "a (copy).csv"))


def test_the_same_people_inside_a_larger_file_are_refused(database, write):
    database.import_file(write(long_form({key: n for key, n in related(2, 6).items() if key[0] == "P0"})))
    with pytest.raises(Conflict, match="the same people"):
        database.import_file(write(long_form(related(2, 6))), add=True)


def test_more_counts_need_add_or_replaces(database, write):
    database.import_file(write(OSLO), name="oslo-2025")
    more = write(HEADER + "Oslo,TH01,6,1\nOslo,TH01,8,1\n")
    with pytest.raises(Conflict, match=r"1 of these loci, from dataset oslo-2025. Use --add .* --replaces oslo-2025"):
        database.import_file(more)
    database.import_file(more, add=True)
    database.import_file(write(HEADER + "Oslo,vWA,17,4\n"))
    assert [database.probability("Oslo", "TH01", "6", revision=r).count for r in (1, 2)] == [30, 31]
    assert [dataset.name for dataset in database.datasets().items] == ["oslo-2025", "lab", "lab-2"]


def test_replace_retract_and_tag(database, write):
    database.import_file(write(OSLO), name="oslo")
    first = held(database)
    database.tag("Case 17")
    database.import_file(write(HEADER + "Oslo,TH01,6,1\n"), name="oslo", replaces="OSLO", reason="a typo")
    assert held(database) == {("Oslo", "TH01", "6"): 1}
    database.retract("oslo", "swapped plates")
    assert (held(database), held(database, revision="case 17"), held(database, revision=0)) == ({}, first, {})
    assert [(r.revision, r.action, r.reason, r.tags) for r in database.revisions().items] == [
        (1, "add", None, ["Case 17"]),
        (2, "replace", "a typo", []),
        (3, "retract", "swapped plates", []),
    ]
    assert [dataset.retracted_at for dataset in database.datasets(retracted=True).items] == [2, 3]
    for call, error in (
        (lambda: database.retract("oslo", "again"), NotFound),
        (lambda: database.tag("case 17"), Conflict),
        (lambda: database.tag("17"), InvalidInput),
        (lambda: database.populations(revision=4), NotFound),
        (lambda: database.populations(revision="1x"), InvalidInput),
    ):
        with pytest.raises(error):
            call()
    assert database.import_file(write(OSLO)).revision == 4


def test_a_dry_run_stores_nothing(database, write):
    assert database.import_file(write(OSLO), dry_run=True).revision is None
    assert database.revision == 0


def test_one_allele_is_never_split_by_its_spelling(database, write):
    database.import_file(write(HEADER + "A,x,010,1\nA,x,long,1\n"))
    with pytest.raises(Conflict, match='"010" and "10" would be two alleles'):
        database.import_file(write(HEADER + "B,x,010,1\n"))


@pytest.mark.parametrize("small", [0, 20, 1000])
def test_pages_go_through_every_locus_once(database, write, monkeypatch, small):
    monkeypatch.setattr(loci, "SMALL_DATASET", small)
    names = [f"{prefix}{n}" for prefix in ("a", "B", "_", "é") for n in range(20)]
    for population, some in (("A", names[::2]), ("B", names[::3]), ("C", names[1::7])):
        database.import_file(write(long_form({(population, name, "x"): 1 for name in some})))
    found, after = [], ""
    while after is not None:
        page = database.loci(limit=21, after=after)
        found, after = found + page.items, page.next
    expected = sorted({*names[::2], *names[::3], *names[1::7]}, key=str.casefold)
    assert [item.name for item in found] == expected
    assert sum(item.populations for item in found) == len(names[::2] + names[::3] + names[1::7])
    assert [item.name for item in database.loci("C").items] == sorted(names[1::7], key=str.casefold)
    assert [item.name for item in database.loci(search="b1").items] == [name for name in expected if "B1" in name]


def test_a_populations_own_export_is_not_added_back(database, write):
    for seed in (1, 2):
        database.import_file(write(long_form(related(1, 6, seed=seed))), add=True)
    with pytest.raises(Conflict, match="the same people"):
        database.import_file(write(long_form(held(database))), add=True)

from contextlib import closing
from pathlib import Path

import pytest

import allelebase
from allelebase.errors import Conflict, Unavailable
from allelebase.service import administration
from allelebase.store.connection import Store
from allelebase.store.location import locate
from tests.samples import OSLO, held

VCF = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n1\t5\trs7\tA\tG\t.\t.\tAC=1;AN=10\n"


@pytest.fixture
def filled(database, write):
    database.import_file(write(OSLO), name="oslo")
    database.import_file(write(VCF), name="cohort", build="hg38")
    database.import_file(write("ind,pop,TH01,TH01\n1,Bergen,6,7\n"), name="bergen")
    database.tag("whole")
    database.retract("oslo", "wrong")
    return database


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("UPDATE loci SET counts = substr(counts, 5) WHERE key = 'fga'", '"oslo"'),
        ("UPDATE loci SET alleles = '21\t23' WHERE key = 'fga'", '"oslo"'),
        ("DELETE FROM loci WHERE key = 'fga'", '"oslo"'),
        ("UPDATE populations SET name = 'Olso' WHERE dataset = 1", '"oslo"'),
        ("UPDATE rs_numbers SET number = 8", '"cohort"'),
        ("UPDATE loci SET genotypes = '' WHERE dataset = 3", '"bergen"'),
        ("DELETE FROM revisions WHERE number = 4", "Revisions 1 to 4"),
        ("UPDATE revisions SET retracts = 2 WHERE number = 4", "Revision 4 was altered"),
        ("UPDATE populations SET sample = 'th01' WHERE dataset = 1", '"oslo"'),
    ],
)
def test_check_names_what_is_damaged(filled, place, new_place, statement, named):
    assert administration.check(place).damage == []
    with closing(Store(locate(place))) as store, store.writing() as connection:
        connection.exec_driver_sql(statement)
    (damage,) = administration.check(place).damage
    assert named in damage
    with pytest.raises(Unavailable, match="failed its check"):
        administration.copy(place, target := new_place())
    assert administration.schema_version(target) == "base" if "://" in target else not Path(target).exists()


def test_a_copy_has_the_whole_history_in_either_direction(filled, place, new_place, tmp_path, postgres, write):
    secret = filled.create_token("robot")
    other = tmp_path / "other.db" if "://" in place else postgres.new_database()
    back = new_place()
    assert administration.copy(place, other) == administration.copy(other, back) == 4
    for location in (other, back):
        with allelebase.open(location) as copy:
            assert (copy.revisions(), copy.datasets(retracted=True)) == (
                filled.revisions(),
                filled.datasets(retracted=True),
            )
            assert held(copy, revision="whole") == held(filled, revision="whole")
            assert copy.probability("cohort", "rs7") == filled.probability("cohort", "rs7")
            assert copy.token_for(secret).name == "robot"
            assert copy.import_file(write(OSLO)).revision == 5
    with pytest.raises(Conflict, match="already holds"):
        administration.copy(place, other)


def test_an_export_does_not_run_on_into_a_restored_database(scratch, write, tmp_path):
    administration.copy(scratch.location, backup := tmp_path / "backup.db")
    scratch.import_file(write(OSLO))
    chunks = iter(scratch.export().chunks)
    next(chunks)
    scratch.close()
    backup.replace(scratch.location)
    with pytest.raises(Unavailable, match="replaced"):
        list(chunks)

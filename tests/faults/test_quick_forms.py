import sys

import pytest

from tests.faults import inputs, storage

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits and /proc")


def test_killed_imports(new_place, tmp_path):
    assert storage.killed_imports(new_place(), tmp_path, 4)


@linux_only
def test_a_sqlite_file_that_cannot_grow(tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))

    assert "Nothing changed" in storage.full_disk(str(tmp_path / "a.db"), tmp_path, limit)


def test_a_crowd(new_place, tmp_path):
    assert storage.crowd(new_place(), tmp_path, writers=4, readers=2, imports=5)


def test_lookups_during_an_import(new_place, tmp_path):
    assert storage.lookups_during_import(new_place(), tmp_path, 20_000)


def test_restored_under_a_server(new_place, tmp_path, request):
    place = new_place()
    assert storage.restored_under_a_server(
        place, tmp_path, request.getfixturevalue("postgres") if "://" in place else None
    )


@pytest.mark.usefixtures("postgres")
def test_restart_and_replica(tmp_path):
    assert storage.restart_and_replica(tmp_path)


def test_mutated_files(tmp_path):
    assert inputs.mutated_files(str(tmp_path / "a.db"), tmp_path, 300)


def test_generated_requests(new_place, tmp_path):
    assert inputs.generated_requests(new_place(), tmp_path, 4, "examples,fuzzing")

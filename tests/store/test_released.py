"""A database of each release, with the answers that it gave. Never rewrite these files: add the next beside them."""

import gzip
import json
from pathlib import Path

import pytest

from allelebase.service import administration

RELEASES = sorted((Path(__file__).parent / "released").glob("*.db.gz"))


def has(found, recorded):
    """Later releases may add fields, and another machine's last digits may differ."""
    if isinstance(recorded, dict):
        return all(key in found and has(found[key], value) for key, value in recorded.items() if key != "software")
    if isinstance(recorded, list):
        return len(found) == len(recorded) and all(map(has, found, recorded))
    return found == (pytest.approx(recorded, rel=1e-5) if isinstance(recorded, float) else recorded)


def test_there_is_one():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole_and_gives_its_answers(release, write, new_place, connect):
    old = write(gzip.decompress(release.read_bytes()), "old.db")
    administration.upgrade(old, None)
    administration.copy(old, place := new_place())
    client = connect(place)
    for case in json.loads(release.with_name(release.name.replace("db.gz", "json")).read_text("utf-8")):
        response = client.post(case["path"], json=case["body"]) if case["body"] else client.get(case["path"])
        assert has(response.json or response.text, case["answer"]), case["path"]

import io

import pytest

from allelebase import limits
from allelebase.api.access import Policy
from allelebase.api.routes import ROUTES
from tests.samples import HEADER, OSLO, digits

LOOKUP = "/api/v1/probability?population=Oslo&locus=TH01&allele=6"


@pytest.fixture
def client(database, place, connect, write):
    database.import_file(write(OSLO), name="oslo")
    return connect(place)


@pytest.fixture
def bearer(database):
    return {"Authorization": f"Bearer {database.create_token('robot')}"}


def test_the_shape_of_an_answer(reference, connect):
    path = "/api/v1/probability?population=NIST Caucasian&locus=TH01&allele=9.3&prior=uniform"
    found = connect(reference.location).get(path).json
    assert 0.344875 < found["classical"].pop("upper_bound") < 0.380819
    assert found == {
        "population": "NIST Caucasian",
        "locus": "TH01",
        "allele": "9.3",
        "revision": 3,
        "status": "observed",
        "count": 249,
        "total": 722,
        "probability": digits("0.341997"),
        "interval": {"level": 0.95, "lower": digits("0.308053"), "upper": digits("0.376760")},
        "posterior": {"alpha": 250, "beta": 481},
        "prior": {"name": "uniform", "pseudocount": 1, "strength": 9},
        "classical": {"frequency": digits("0.344875"), "lower": digits("0.310206"), "upper": digits("0.380819")},
    }


def test_reads(client):
    assert client.get("/health").json["revision"] == 1
    locus = client.get("/api/v1/frequencies?population=Oslo&locus=TH01&prior=perks").json
    assert ([e["allele"] for e in locus["alleles"]], locus["other"]["probability"]) == (["6", "7", "9.3"], 0.25 / 101)
    queries = [{"population": "Oslo", "locus": name, "allele": "6"} for name in ("TH01", "vWA")]
    results = client.post(
        "/api/v1/probabilities?revision=1", json={"queries": queries, "prior": {"pseudocount": 2}}
    ).json["results"]
    assert [(r["status"], r["probability"]) for r in results] == [("observed", 32 / 108), ("no_data", None)]
    first = client.get("/api/v1/loci?limit=1").json
    assert [page["items"][0]["name"] for page in (first, client.get(first["next"]).json)] == ["FGA", "TH01"]
    assert sorted(client.get("/api/v1/export").text.splitlines()) == sorted(OSLO.splitlines())
    receipt = client.post("/api/v1/match", json={"population": "Oslo", "profile": {"TH01": ["6", "7"]}}).json
    assert client.post("/api/v1/replay", json={"receipt": receipt}).json["agrees"]
    assert (
        client.post("/api/v1/bayes/beta-binomial", json={"successes": 3, "trials": 3}).json["posterior"]["mean"] == 0.8
    )


@pytest.mark.parametrize(
    "more",
    [
        "revision=1x",
        "revision=",
        "level=1",
        "level=nan",
        "prior=best",
        "priro=perks",
        "allele=7",
        "threshold=null",
        "self=1",
    ],
)
def test_a_faulty_parameter_is_never_ignored(client, more):
    response = client.get(f"{LOOKUP}&{more}")
    assert (response.status_code, response.mimetype) == (422, "application/problem+json")
    assert response.json["field"] == more.partition("=")[0]


@pytest.mark.parametrize(
    "body",
    [
        '{"successes": NaN, "trials": 1}',
        '{"successes": 1, "trials": 1, "trials": 2}',
        "[" * 100_000,
        "[]",
        "",
        '{"\\ud800": 1}',
        '{"successes": 1, "trials": 1, "level": 1e999}',
    ],
    ids=lambda body: body[:20],
)
def test_faulty_json(reference, connect, body):
    assert connect(reference.location).post("/api/v1/bayes/beta-binomial", data=body).status_code == 422


def test_limits(client, bearer, monkeypatch):
    query = {"population": "Oslo", "locus": "TH01", "allele": "6"}
    assert client.post("/api/v1/probabilities", json={"queries": [query] * (limits.BATCH + 1)}).status_code == 422
    monkeypatch.setattr(limits, "JSON_BYTES", 10)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    assert client.post("/api/v1/probabilities", json={"queries": []}).status_code == 413
    assert client.post("/api/v1/datasets", data=OSLO, headers=bearer).status_code == 413


def test_odd_text_is_not_found_and_no_failure(client):
    for path in (
        "probability?population=Oslo&locus=a%00b&allele=1",
        "frequencies?population=%00&locus=TH01",
        "loci?revision=a%20b",
    ):
        assert client.get(f"/api/v1/{path}").status_code == 404
    assert client.get("/api/v1/loci?search=%00").json["items"] == []


def test_import_and_retract(client, bearer):
    form = "application/x-www-form-urlencoded"  # what curl --data-binary says
    made = client.post("/api/v1/datasets?name=A/G 1", data=HEADER + "B,x,1,2\n", content_type=form, headers=bearer)
    assert (made.status_code, made.json["name"], made.json["revision"]) == (201, "A/G 1", 2)
    parts = {"file": (io.BytesIO(b"Allele,TH01\n6,0.25\n7,0.75\n"), "dir/tromso.csv"), "people": "2"}
    assert client.post("/api/v1/datasets", data=parts, headers=bearer).json["populations"][0]["name"] == "tromso"
    assert client.post("/api/v1/datasets", data=OSLO, headers=bearer).status_code == 409
    refused = client.post("/api/v1/datasets", data=HEADER + "B,y,1,-2\n", headers=bearer).json
    assert [(e["row"], e["column"], e["value"]) for e in refused["errors"]] == [(2, "count", "-2")]
    assert client.delete("/api/v1/datasets/A%2FG 1", headers=bearer).status_code == 422
    assert client.delete("/api/v1/datasets/A%2FG 1?reason=wrong", headers=bearer).json["revision"] == 4
    assert client.get("/api/v1/revisions").json["items"][-1]["author"] == "robot"


@pytest.mark.parametrize("route", [route for route in ROUTES if route.writes], ids=lambda route: route.path)
def test_every_write_needs_a_live_write_token(client, database, route):
    revoked, reader, expired = (
        database.create_token(*how) for how in (["old"], ["reader", "read"], ["past", "write", -1])
    )
    database.revoke_token("old")
    client.set_cookie("allelebase", database.create_token("browser"))
    path = "/api/v1" + route.path.replace("<path:name>", "oslo?reason=x")
    for secret, status in ((None, 401), ("guess", 401), (revoked, 401), (expired, 401), (reader, 403)):
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        assert client.open(path, method=route.method, json={"name": "t"}, headers=headers).status_code == status
    assert database.revision == 1


def test_who_may_read(client, place, connect, bearer):
    assert client.get(LOOKUP, headers={"Host": "evil.example"}).status_code == 403
    assert client.get(LOOKUP, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
    for closed in (connect(place, None), connect(place, Policy(loopback=True, trusted_hosts=("lab.example",)))):
        assert [closed.get(path).status_code for path in (LOOKUP, "/api/v1/export", "/", "/health")] == [
            401,
            401,
            303,
            200,
        ]
        assert closed.get(LOOKUP, headers=bearer).status_code == 200
    assert connect(place, Policy(public=True)).get(LOOKUP, headers={"Host": "lab.example"}).status_code == 200

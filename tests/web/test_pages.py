import html
import io
import re

import pytest

from allelebase.api.access import Policy
from allelebase.errors import InvalidInput
from allelebase.web.typed_profile import typed_profile
from tests.samples import OSLO


def test_every_link_leads_somewhere(reference, connect):
    client, waiting, visited = connect(reference.location), ["/"], {}
    while waiting:
        path = waiting.pop(0)
        view = path.partition("?")[0]
        visited.setdefault(view, set()).add(path)
        with client.get(path) as response:
            assert response.status_code == 200, path
            links = re.findall(r'(?:href|src)="(/[^"#]*)', response.text) if response.mimetype == "text/html" else []
        for link in map(html.unescape, links):
            seen = visited.setdefault(link.partition("?")[0], set())
            if link not in seen and len(seen) < 9 and "test=" not in link:
                seen.add(link)
                waiting.append(link)
    assert {"/locus", "/allele", "/population", "/diff", "/retract", "/bayes/discrete", "/api/v1/export"} <= set(
        visited
    )


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/locus?locus=D21S1", "locus"),
        ("/locus?locus=TH01&revision=1x", "revision"),
        ("/allele?population=Nowhere&locus=TH01&allele=6", "population"),
        ("/bayes?successes=7&trials=5", "successes"),
        ("/bayes/discrete?hypotheses=a+1", "hypotheses"),
    ],
)
def test_an_error_stands_beside_its_field_and_keeps_what_was_typed(reference, connect, path, field):
    text = connect(reference.location).get(path).text
    assert f'name="{field}" aria-invalid="true"' in text
    assert re.search(rf"{field}=([^&+]*)", path)[1] in text.partition('aria-invalid="true"')[2][:120]


def test_writing_needs_a_sign_in_and_this_site(scratch, connect):
    client = connect(scratch.location, Policy(loopback=True, sign_in_secret="once"))

    def post(**headers):
        form = {"file": (io.BytesIO(OSLO.encode()), "oslo.csv"), "confirm": "true"}
        return client.post("/import", data=form, headers=headers).status_code

    assert post() == client.post("/retract", data={"name": "a", "reason": "b"}).status_code == 401
    assert client.get("/sign-in?link=guess").status_code == 422
    assert client.get("/sign-in?link=once&next=//evil.example").location == "/import"
    assert (
        "has been used"
        in connect(scratch.location, Policy(loopback=True, sign_in_secret="once")).get("/sign-in?link=once").text
    )
    assert post(Origin="http://evil.example") == post(**{"Sec-Fetch-Site": "same-site"}) == 403
    assert scratch.revision == 0
    assert (post(Origin="http://localhost"), scratch.revision) == (200, 1)
    client.post("/sign-out")
    assert scratch.tokens()[0].revoked
    client.post("/sign-in", data={"token": scratch.create_token("reader", "read")})
    assert post() == 403


def test_profiles_as_people_type_them():
    text = "TH01 6 9.3\n\nPenta D: 9, 13\nvWA\t17\t17\nFGA,22,?\nTPOX 8/11\nD21S11 29,30\nSE33: 27,2 28,2"
    assert typed_profile(text) == {
        "TH01": ["6", "9.3"],
        "Penta D": ["9", "13"],
        "vWA": ["17", "17"],
        "FGA": ["22", "?"],
        "TPOX": ["8", "11"],
        "D21S11": ["29", "30"],
        "SE33": ["27,2", "28,2"],
    }
    for ambiguous in ("TH01 9,3", "TH01,9,3", "TH01 6 7\nTH01 6 8"):
        with pytest.raises(InvalidInput):
            typed_profile(ambiguous)

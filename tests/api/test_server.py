"""Against `allelebase serve` itself."""

import http.client
import socket
import subprocess
from contextlib import closing

import pytest

import allelebase
from allelebase.service import administration
from tests.processes import COMMAND, serving, wait_until
from tests.samples import OSLO, long_form, related

LOOKUP = "/api/v1/probability?population=NIST+Asian&locus=TH01&allele=9.3"


def test_it_answers_as_flask_does_logs_no_secret_and_stops_cleanly(reference_copy, connect):
    client = connect(reference_copy)
    with allelebase.open(reference_copy) as database:
        secret = database.create_token("robot")
    with serving(reference_copy) as server:
        for path in (LOOKUP, LOOKUP + "&level=2", LOOKUP.replace("TH01", "nowhere")):
            assert server.request(path) == (client.get(path).status_code, client.get(path).json)
        assert server.request(LOOKUP, headers={"Host": "evil.example"})[0] == 403
        profile = {"population": "NIST Asian", "profile": {"D21S11": ["31.2", "33.2"]}}
        assert server.request("/api/v1/match", profile, headers={"Authorization": f"Bearer {secret}"})[0] == 200
        assert server.request("/api/v1/bayes/beta-binomial", iter([b'{"successes": 1,', b'"trials": 2}']))[0] == 200
        second = subprocess.run([*COMMAND, "serve", "--port", str(server.port)], capture_output=True, text=True)
        assert "Cannot listen" in second.stderr
        server.process.terminate()
        assert server.process.wait(30) == 0
        log = server.log.read_text()
    assert "POST /api/v1/match 200" in log
    assert not any(text in log for text in (secret, "D21S11", "Asian", "Traceback"))


@pytest.mark.parametrize("framing", ["length", "chunked", "multipart"])
def test_a_truncated_upload_lands_nothing(scratch, framing):
    body = OSLO.encode()
    headers = {
        "length": f"Content-Length: {len(body) + 50}\r\n\r\n",
        "chunked": f"Transfer-Encoding: chunked\r\n\r\n{len(body):x}\r\n",
        "multipart": "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 5000\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n',
    }[framing]
    start = (
        f"POST /api/v1/datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {scratch.create_token('t')}\r\n"
    )
    with serving(scratch.location) as server:
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall((start + headers).encode() + body + b"\r\n")
            server.request("/health")
        wait_until(lambda: "POST /api/v1/datasets 4" in server.log.read_text(), 20)
    assert scratch.revision == 0


def test_an_export_that_breaks_off_is_never_taken_for_whole(scratch, write):
    scratch.import_file(write(long_form(related(1, 9000, alleles=2))))
    with scratch._store.writing() as connection:
        connection.exec_driver_sql("UPDATE loci SET counts = 'damaged' WHERE key = 'l8999'")
    assert administration.check(scratch.location).damage
    with serving(scratch.location) as server:
        assert server.request("/api/v1/export")[0] == 503
        assert server.fetch("/api/v1/export?revision=0") == b"population,locus,allele,count\n"
        for _ in range(20):  # more than it has threads
            with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)) as connection:
                connection.request("GET", "/libraries/plotly.js")
                connection.getresponse().read(10)
        assert server.request("/health")[0] == 200
        server.process.terminate()
        assert server.process.wait(30) == 0

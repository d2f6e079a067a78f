"""`selvedge-edge join`, against a scripted control plane."""

import json
import subprocess

import pytest

from selvedge.bundled import edge_binary
from tests.support.web import serving

TOKEN = "slv_a-token"
ADMISSION = {
    "name": "ams-1",
    "certificate": "a\ncertificate\n",
    "workers_authority": "an authority\n",
    "public_addresses": ["198.51.100.7", "2001:db8::7"],
    "group_addresses": ["198.51.100.1"],
}


@pytest.fixture
def join(tmp_path):
    def run(*options, given=TOKEN):
        command = [edge_binary(), "join", "--dir", tmp_path / "etc", "--no-start", *options]
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        assert TOKEN not in done.stdout + done.stderr
        return done.returncode, done.stderr

    return run


def admitting(**changed):
    return 200, {}, json.dumps({"success": True, "result": ADMISSION | changed}).encode()


def test_the_token_goes_only_to_a_verified_server_and_the_key_nowhere(join, tls_server, tmp_path):
    (context, roots), bodies = tls_server("localhost"), []
    (tmp_path / "token").write_text(f"\ufeff {TOKEN}\r\n")
    with serving(lambda request: bodies.append(json.loads(request.body)) or admitting(), tls=context) as port:
        assert "is not trusted" in join(f"https://localhost:{port}")[1]
        assert "mismatch" in join(f"https://127.0.0.1:{port}", "--roots", roots)[1]
        assert bodies == []
        key = (tmp_path / "etc/edge.key").read_text()
        url = f"https://localhost:{port}/operator/edges"
        assert join(url, "--roots", roots, "--token-file", tmp_path / "token", given="") == (0, "")

    assert bodies[0] | {"request": ""} == {
        "token": TOKEN,
        "request": "",
        "control_address": "0.0.0.0:8020",
        "public_addresses": [],
    }
    files = {path.name: path for path in (tmp_path / "etc").iterdir()}
    assert {name: path.stat().st_mode & 0o777 for name, path in files.items()} == dict.fromkeys(
        ("ca.pem", "edge.pem", "edge.key", "edge.env"), 0o600
    )
    assert (files["edge.key"].read_text(), files["edge.pem"].read_text()) == (key, ADMISSION["certificate"])
    # It has none of the public addresses, as behind NAT.
    assert files["edge.env"].read_text().splitlines()[1:] == [
        'EDGE_SETTINGS="--name ams-1 --dns 127.0.0.1:53 --http 127.0.0.1:80 --https 127.0.0.1:443 '
        '--control 0.0.0.0:8020"'
    ]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((403, {}, rb'{"success": false, "errors": [{"message": "No\u001b[2J."}]}'), "refused. No?[2J."),
        ((200, {}, b"<html>"), "not as Selvedge's API does"),
        ((200, {}, b" " * 100_000), "no whole answer"),
        (admitting(name='a" --user "root'), "lacks a name"),
    ],
    ids=["refusal", "another server", "endless", "odd name"],
)
def test_a_bad_answer_is_explained_and_leaves_no_settings(join, tmp_path, answer, said):
    with serving(lambda _: answer) as port:
        status, complaint = join(f"http://127.0.0.1:{port}")
    assert (status, said in complaint) == (1, True), complaint
    assert [path.name for path in (tmp_path / "etc").iterdir()] == ["edge.key"]


def test_a_wrong_command_line_is_refused_before_anything_is_made(join, tmp_path):
    # A folder that cannot be made, so that nothing is sent even if a check should fail.
    (tmp_path / "etc").touch()
    for options, said in [
        (["http://dash.invalid"], "must begin with https://"),
        (["dash.invalid"], "the dashboard's"),
        (["https://dash.invalid:0"], "optional port"),
        (["https://dash.invalid", "--token", 'a"b'], "no token"),
        (["https://dash.invalid", "--public", "ams-1"], "needs an IP address"),
        (["https://dash.invalid", "--reach", 'a":1'], "HOST:PORT"),
        (["https://dash.invalid", "--ports", "53,80"], "three ports"),
    ]:
        status, complaint = join(*options)
        assert (status, said in complaint) == (2, True), complaint

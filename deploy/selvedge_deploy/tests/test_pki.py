import ssl
import stat
from contextlib import suppress

import pytest

from selvedge_deploy.cli import main
from selvedge_deploy.pki import Authority, Identity


def context(identity, protocol):
    tls = ssl.SSLContext(protocol)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.verify_flags |= ssl.VERIFY_X509_STRICT
    tls.load_verify_locations(identity.ca)
    tls.load_cert_chain(identity.certificate, identity.key)
    return tls


def shake_hands(client, server, name):
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    caller = context(client, ssl.PROTOCOL_TLS_CLIENT).wrap_bio(down, up, server_hostname=name)
    callee = context(server, ssl.PROTOCOL_TLS_SERVER).wrap_bio(up, down, server_side=True)
    for side in (caller, callee) * 3:
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return callee.getpeercert()["subject"]


@pytest.fixture
def fleet(tmp_path):
    return Authority(tmp_path / "fleet")


def test_workers_reach_an_edge_whose_certificate_was_issued_on_another_day(fleet, tmp_path):
    edge = Authority(fleet.folder).issue_edge("edge-1", tmp_path / "edge")
    assert shake_hands(fleet.issue_workers(), edge, "edge-1") == ((("commonName", "workers"),),)
    assert sorted(path.name for path in edge.key.parent.iterdir()) == ["ca.pem", "edge-1.key", "edge-1.pem"]
    assert stat.S_IMODE(edge.key.stat().st_mode) == 0o600


def test_one_edge_cannot_call_another(fleet):
    with pytest.raises(ssl.SSLCertVerificationError, match="purpose"):
        shake_hands(fleet.issue_edge("edge-2"), fleet.issue_edge("edge-1"), "edge-1")


def test_one_edge_cannot_pass_for_another(fleet):
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        shake_hands(fleet.issue_workers(), fleet.issue_edge("edge-2"), "edge-1")


def certify(fleet, out, *holder):
    main(["certify", "--authority", str(fleet.folder), "--out", str(out), *holder])


def test_certify_prints_files_that_work_together(fleet, tmp_path, capsys):
    certify(fleet, tmp_path / "workers", "--workers")
    certify(fleet, tmp_path / "edge", "--edge", "ams-1")
    paths = capsys.readouterr().out.splitlines()
    assert shake_hands(Identity(*paths[:3]), Identity(*paths[3:]), "ams-1")


@pytest.mark.parametrize("name", ["ca", "../edge", "Édge"])
def test_certify_refuses_a_name_that_is_no_edges(fleet, name):
    with pytest.raises(SystemExit, match="lower-case host name"):
        certify(fleet, fleet.folder, "--edge", name)

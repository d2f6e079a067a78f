"""No long-term secret is within a server's reach, after it has used every one of them."""

import hmac
import os
import signal
import ssl
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.pki import read_key
from tests.edge.challenged_site import ChallengedSite
from tests.edge.challenges import CHALLENGE_SEED
from tests.edge.harness import Edge, framed
from tests.edge.http_peers import HOST, Origin
from tests.edge.key_search import found_in, memory_of, secrets_of
from tests.edge.scopes import wire, zone
from tests.edge.signed_scopes import SignedZone
from tests.edge.tls_origins import PUBLIC_CA, PULL_CA, VISITORS_CA
from tests.edge.tls_scopes import SEALING_KEY, TICKET_SEED, certificate, new_key, zone_tls
from tests.support.waiting import wait_for


def use_every_key(site):
    """Returns the secrets by name."""
    pull = PULL_CA.issue("pull.test", client=True)
    site.change(certificate(site.zone.id, pull) | zone_tls(mode=pb.ZoneTls.FULL, origin_pull_certificate=pull.id))
    site.origin.show(PUBLIC_CA.issue(HOST), clients=PULL_CA)
    assert site.fetch().socket.getpeercert(binary_form=True) == pull.der
    for leaf, ciphers in zip(site.leaves, ("ECDHE+aECDSA", "ECDHE+aRSA"), strict=True):
        context = ssl.create_default_context(cadata=VISITORS_CA.pem)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
        connection = site.visit(context=context).socket
        assert connection.getpeercert(binary_form=True) == leaf.der
        assert connection.session.has_ticket

    challenge = bytes([pb.DNS_CHALLENGE]) + wire("_acme-challenge.signed.test")
    signed = SignedZone(zone("signed.test", entries={challenge: pb.DnsChallenge(values=["x"]).SerializeToString()}))
    site.edge.push(signed.scope)
    assert len(site.edge.values("_acme-challenge.signed.test", "TXT", want_dnssec=True)) == 2

    own = read_key(site.edge.identity.key)
    encoded = own.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    return {
        "ECDSA key": secrets_of(site.leaves[0].key),
        "RSA key": secrets_of(site.leaves[1].key),
        "pull key": secrets_of(pull.key),
        "zone's key": secrets_of(signed.key.private),
        "edge's key": secrets_of(own),
        "wrapper": [hmac.digest(encoded, b"selvedge keyring", "sha256")],
        "sealing key": [SEALING_KEY.secret],
        "ticket seed": [TICKET_SEED],
    }


def test_no_secret_is_in_a_servers_memory_or_the_supervisors_or_the_stores_files(secure_site):
    edge, secrets = secure_site.edge, use_every_key(secure_site)
    server = memory_of(edge.children()["server-0"])
    files = b"".join(path.read_bytes() for path in edge.store.iterdir() if path.is_file())
    for place in (server, files):
        assert b"Visitors" in place, "the search does not even see the certificates"
        assert found_in(place, secrets) == set()
    # A server that is started later inherits this.
    assert found_in(memory_of(edge.pid), secrets) == set()
    assert found_in(edge.log.encode(), secrets) == set()


def test_no_secret_of_the_challenges_is_in_a_servers_memory(tmp_path):
    with Edge(tmp_path, has_https=False) as edge, closing(Origin()) as origin:
        site = ChallengedSite(edge, origin.listen())
        assert site.status(site.earn(site.start_earning())) == 200
        server = memory_of(edge.children()["server-0"])
    key = new_key("rsa")
    assert key.public_key().public_numbers().n.to_bytes(256) in server, "the search does not even see the public key"
    assert found_in(server, {"seed": [CHALLENGE_SEED], "token key": secrets_of(key)}) == set()


def test_search_finds_the_secrets_in_files_and_messages_that_hold_them(secure_site):
    edge, secrets = secure_site.edge, use_every_key(secure_site)
    assert found_in(edge.identity.key.read_bytes(), secrets) == {"edge's key"}
    assert found_in(secure_site.leaves[1].save(edge.folder).read_bytes(), secrets) == {"RSA key"}
    assert found_in(framed(keyring=pb.Keyring(keys=[SEALING_KEY])), secrets) == {"sealing key"}
    assert found_in(TICKET_SEED.hex().encode(), secrets) == {"ticket seed"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can read these processes")
def test_search_finds_the_secrets_in_the_processes_that_hold_them(secure_site):
    children, secrets = secure_site.edge.children(), use_every_key(secure_site)
    opened = {"ECDSA key", "RSA key", "pull key", "zone's key", "wrapper"}
    assert found_in(memory_of(children["keyholder-0"]), secrets) >= opened
    assert found_in(memory_of(children["control"]), secrets) >= {"edge's key", "wrapper"}


def test_server_has_no_file_open_but_the_store_and_the_log(edge):
    earlier = edge.children()["server-0"]
    os.kill(earlier, signal.SIGKILL)
    server = wait_for(lambda: (pid := edge.children().get("server-0")) != earlier and pid)
    wait_for(lambda: "NoNewPrivs:\t1" in Path(f"/proc/{server}/status").read_text())
    targets = {path.readlink() for path in Path(f"/proc/{server}/fd").iterdir()}
    assert {target.name for target in targets if target.is_file()} == {"data.mdb", "edge.log"}


def sandboxed_server(edge):
    assert edge.ask("nowhere.test")
    return edge.children()["server-0"]


def test_server_can_write_to_no_file_that_control_maps(tmp_path):
    with Edge(tmp_path) as edge:
        mappings = Path(f"/proc/{sandboxed_server(edge)}/maps").read_text().splitlines()
    assert [line.split()[1] for line in mappings if str(edge.store) in line] == ["r--s"]


def test_server_keeps_nothing_that_the_edge_was_started_with(tmp_path):
    password = "meant for another program"
    (tmp_path / "secret").write_text(password)
    shell = ["sh", "-c", 'export PASSWORD="$(cat "$0")"; exec "$@" <"$0" 7<"$0"', tmp_path / "secret"]
    with Edge(tmp_path, prefix=shell) as edge:
        for pid, has_them in [(edge.pid, True), (sandboxed_server(edge), False)]:
            assert (password.encode() in memory_of(pid)) == has_them
            assert any(path.readlink().name == "secret" for path in Path(f"/proc/{pid}/fd").iterdir()) == has_them

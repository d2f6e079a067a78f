"""Private keys and the keys that protect them, in the whole stack."""

import base64
import json
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import redis
from cryptography.fernet import InvalidToken
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key

from selvedge.changes.encryption import cipher_of
from selvedge.tls.files import private_pem
from selvedge.tls.keys import new_key
from selvedge_deploy.demo import HOST
from selvedge_deploy.postgres import find_postgres_program
from tests.support.certificates import authority, leaf
from tests.support.leaks import essence, found_in
from tests.support.stack import SELVEDGE, outside_environment
from tests.support.waiting import PATIENCE_SECONDS, wait_for


def wrapping_key(stack):
    file = Path(stack.environment["SELVEDGE_WRAPPING_KEY_FILE"])
    return json.loads(file.read_text())["present"] if file.exists() else stack.environment["SELVEDGE_SECRET_KEY"]


def opened_by(stack, key):
    """The database's secrets that it decrypts, by their ids."""
    opened = {}
    for secret_id, ciphertext in stack.sql("SELECT id, ciphertext FROM changes_secret"):
        with suppress(InvalidToken):
            opened[secret_id] = cipher_of(key).decrypt(ciphertext)
    return opened


def every_key(stack):
    """The certificates' and authorities' keys, the sealing keys and the ticket seeds."""
    opened = opened_by(stack, wrapping_key(stack))
    symmetric = stack.sql("SELECT secret_id FROM tls_sealingkey UNION SELECT secret_id FROM tls_ticketseed")
    keys = {secret_id: bytes.fromhex(opened[secret_id].decode()) for (secret_id,) in symmetric}
    for secret_id, text in opened.items():
        if b"PRIVATE KEY" in text:
            keys[secret_id] = essence(load_pem_private_key(text, None, unsafe_skip_rsa_key_validation=True))
    return keys


def secure_site(stack):
    zone = stack.add_zone()
    stack.add_record(zone, "www", "127.0.0.1", proxied=True, settings={"origin_port": stack.port_base + 1})
    stack.wait_until_secure(f"www.{zone['name']}")
    return zone, f"www.{zone['name']}"


@contextmanager
def all_that_redis_is_told(stack):
    url, told = stack.environment["SELVEDGE_REDIS_URL"], bytearray()
    with socket.socket(socket.AF_UNIX) as monitor, redis.Redis.from_url(url) as client:
        monitor.settimeout(PATIENCE_SECONDS)
        monitor.connect(url.removeprefix("unix://"))
        monitor.sendall(b"MONITOR\r\n")
        assert monitor.recv(5) == b"+OK\r\n"
        yield told, client
        client.echo("that was all")
        while b"that was all" not in told:
            told += monitor.recv(1 << 20)


@pytest.mark.parametrize("is_rsa", [False, True], ids=["ecdsa", "rsa"])
def test_the_search_finds_a_key_in_each_encoding(is_rsa):
    key = new_key(is_rsa=is_rsa)
    forms = [
        key.private_bytes(encoding, form, NoEncryption())
        for encoding in (Encoding.PEM, Encoding.DER)
        for form in (PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL)
    ]
    for form in forms:
        escaped = b"".join(b"\\x%02x" % byte for byte in form)
        for written in (form, form.hex().encode(), base64.b64encode(form), base64.urlsafe_b64encode(form), escaped):
            assert found_in(b"abc" + written + b"de", {"it": essence(key), "another": essence(new_key())}) == {"it"}
    assert found_in(base64.b64encode(json.dumps([forms[0].decode()]).encode()), {"it": essence(key)}) == {"it"}


def test_an_edge_is_started_with_none_of_the_control_planes_settings(stack):
    environment = Path(f"/proc/{stack.pids['edge-1']}/environ").read_bytes()
    assert b"PATH=" in environment
    assert b"SELVEDGE_" not in environment


def test_no_key_is_in_a_dump_in_redis_in_a_log_or_in_a_store(stack):
    planted = new_key()
    with all_that_redis_is_told(stack) as (told, client):
        zone, host = secure_site(stack)
        uploaded = leaf(host, issuer=authority("A private CA"))
        stack.call("POST", f"/zones/{zone['id']}/custom_certificates", uploaded.upload(bundle_method="force"))
        client.echo(private_pem(planted))
    stack.sql("CREATE TABLE planted AS SELECT %s::bytea AS key", private_pem(planted))
    try:
        dump = subprocess.check_output([find_postgres_program("pg_dump"), stack.environment["SELVEDGE_DATABASE_URL"]])
    finally:
        stack.sql("DROP TABLE planted")

    keys = {**every_key(stack), "planted": essence(planted)}
    assert essence(uploaded.key) in keys.values()
    identities = {stack.data_dir / "fleet" / f"{edge.name}.key" for edge in stack.edges}
    keys |= {path: essence(load_pem_private_key(path.read_bytes(), None)) for path in identities}
    assert found_in(dump, {**keys, "wrapping": wrapping_key(stack).encode()}) == {"planted"}
    assert found_in(bytes(told), keys) == {"planted"}

    files = [path for path in stack.data_dir.rglob("*") if not path.is_relative_to(stack.data_dir / "postgres")]
    assert stack.data_dir / "edges" / "edge-1" / "data.mdb" in files
    leaks = {path: found for path in files if path.is_file() and (found := found_in(path.read_bytes(), keys))}
    assert leaks == {path: {path} for path in identities}  # an edge's own key is what opens all its others


def session_from(edge, host, context):
    with edge.connect(host, context) as connection:
        connection.sendall(f"HEAD / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"  # in TLS 1.3 the ticket follows the handshake
        return connection.session


def resumptions(stack, host, context, session):
    def resumes(edge):
        with edge.connect(host, context, session) as connection:
            return connection.session_reused

    return set(map(resumes, stack.edges))


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda version: version.name)
def test_a_session_resumes_on_every_edge_until_its_seed_is_erased(stack, version):
    context = ssl.create_default_context(cafile=stack.info["ca"])
    context.maximum_version = version
    stack.wait_until_secure(HOST)
    session = session_from(stack.edges[0], HOST, context)
    assert resumptions(stack, HOST, context, session) == {True}

    stack.sql("DELETE FROM tls_ticketseed")  # the sweep makes new ones
    wait_for(lambda: resumptions(stack, HOST, context, session) == {False}, "the new seeds to arrive")
    assert resumptions(stack, HOST, context, session_from(stack.edges[-1], HOST, context)) == {True}


@contextmanager
def visitors(stack, hosts):
    """Each request has a full handshake. The first that fails fails the test."""
    context, has_ended = ssl.create_default_context(cafile=stack.info["ca"]), threading.Event()

    def visit(edge):
        rounds = 0
        while not has_ended.wait(0.02):
            assert [edge.fetch_securely(host, "/site.js", context)[0] for host in hosts] == [200] * len(hosts)
            rounds += 1
        return rounds

    with ThreadPoolExecutor(len(stack.edges)) as pool:
        visits = [pool.submit(visit, edge) for edge in stack.edges]
        try:
            yield
        finally:
            has_ended.set()
        assert all(visit.result() for visit in visits)


def test_keys_rotate_under_traffic_even_if_the_first_attempt_is_killed(stack):
    _, host = secure_site(stack)
    context = ssl.create_default_context(cafile=stack.info["ca"])
    session = session_from(stack.edges[0], host, context)
    old_key, old_sealing_keys = wrapping_key(stack), stack.sql("SELECT id FROM tls_sealingkey")
    assert opened_by(stack, old_key)

    with visitors(stack, [HOST, host]):
        command = [SELVEDGE, "manage", "--data-dir", stack.data_dir, "rotate_keys"]
        with subprocess.Popen(command, env=outside_environment(), stdout=subprocess.PIPE, text=True) as first:
            next(line for line in first.stdout if "left to seal" in line)
            first.kill()
        _, newer_host = secure_site(stack)
        assert "The new key is in" in stack.manage("rotate_keys")
        stack.wait_until_whole()

    assert opened_by(stack, old_key) == {}
    for (key_id,) in old_sealing_keys:
        assert stack.sql("SELECT key FROM fleet_entry WHERE position(%s IN value) > 0", key_id.bytes) == []
    assert resumptions(stack, host, context, session) == {True}
    with stack.frozen("push"):
        stack.crash("edge-1")
        wait_for(lambda: stack.edges[0].certificate(newer_host), "the edge to serve from its own store")
    stack.wait_until_whole()

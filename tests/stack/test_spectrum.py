"""PostgreSQL's own client reaches a database through every edge, and TLS ends with the zone's certificate."""

import shutil
import socket
import ssl
import subprocess

import pytest

from selvedge_deploy.postgres import DATABASE, ROLE, Postgres, find_postgres_program
from selvedge_deploy.sockets import make_socket_folder
from tests.edge.harness import LOOPBACK, free_port
from tests.edge.spectrum_scopes import carries
from tests.support.waiting import PATIENCE_SECONDS

ROWS = 100_000


class ListeningPostgres(Postgres):
    def __init__(self, folder, sockets):
        super().__init__(folder / "postgres", sockets, folder / "postgres.log", durable=False)
        self.port = free_port()
        self.url = self.url.replace(":5432/", f":{self.port}/")

    def _child(self, program, cluster, options):
        listening = [f"--listen_addresses={LOOPBACK}", f"--port={self.port}"] if program == "postgres" else []
        return super()._child(program, cluster, [*options, *listening])


@pytest.fixture
def database(tmp_path):
    sockets = make_socket_folder()
    server = ListeningPostgres(tmp_path, sockets)
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(sockets)
        shutil.rmtree(tmp_path / "postgres")


def test_a_service_is_live_on_every_edge_with_its_receipt(stack, database):
    zone = stack.add_zone()
    apps, host = f"/zones/{zone['id']}/spectrum/apps", f"db.{zone['name']}"
    addresses = [edge["spectrum"]["address"] for edge in stack.info["edges"]]
    port = stack.info["edges"][0]["spectrum"]["ports"][0]

    def save(method, path, origin_port, **fields):
        body = {"protocol": f"tcp/{port}", "dns": {"name": host}, "origin_direct": [f"tcp://{LOOPBACK}:{origin_port}"]}
        saved = stack.call(method, path, body | fields)
        assert (saved.headers["Selvedge-Live"], saved.json()["messages"]) == ("3/3", [])
        return f"{apps}/{saved.json()['result']['id']}"

    def psql(address, query):
        place = f"host={address} port={port} user={ROLE} dbname={DATABASE} sslmode=disable gssencmode=disable"
        return subprocess.run([find_postgres_program("psql"), "-XAtc", query, place], capture_output=True, text=True)

    path = save("POST", apps, database.port, ip_firewall=True)
    assert stack.answers(host) == [{LOOPBACK}] * 3
    for address in addresses:
        assert psql(address, f"SELECT generate_series(1, {ROWS})").stdout.split() == [str(n + 1) for n in range(ROWS)]

    ban = {"mode": "block", "configuration": {"target": "ip_range", "value": "127.0.0.0/24"}}
    stack.call("POST", f"/zones/{zone['id']}/firewall/access_rules/rules", ban)
    assert [psql(address, "SELECT").returncode for address in addresses] == [2] * 3

    with socket.create_server((LOOPBACK, 0)) as origin:
        origin.settimeout(PATIENCE_SECONDS)
        save("PUT", path, origin.getsockname()[1], tls="flexible")
        stack.wait_until_secure(host)
        context = ssl.create_default_context(cafile=stack.info["ca"])
        for address in addresses:
            plain = socket.create_connection((address, port), PATIENCE_SECONDS)
            with context.wrap_socket(plain, server_hostname=host) as client, origin.accept()[0] as link:
                assert carries(client, link)
    stack.call("DELETE", f"/zones/{zone['id']}")

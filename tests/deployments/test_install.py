"""`selvedge install` on a machine with a real systemd, and with Pebble as its certificate authority."""

import re
import shutil
import socket
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dns.message
import dns.query
import httpx
import pyotp
import pytest

from selvedge import bundled
from tests.deployments.machine import Machine
from tests.support.conformance import IS_THOROUGH
from tests.support.pebble import Internet, Pebble
from tests.support.stack import SELVEDGE, descendants
from tests.support.waiting import PATIENCE_SECONDS, wait_for

pytestmark = [
    pytest.mark.skipif(not IS_THOROUGH, reason="boots two machines"),
    pytest.mark.namespaces,
    pytest.mark.timeout(900),
]

DOMAIN, PREVIEWS, DASHBOARD = "platform.test", "previews.test", "dash.platform.test"
ADDRESS, NEXT_ADDRESS, VISITOR = "198.18.0.1", "198.18.0.3", "198.18.0.2"
OPERATOR = "ops@example.test"
BLOCK_ALL = {"expression": "true", "action": "block"}


@contextmanager
def machine_at(address, folder):
    """This thread is in its network meanwhile. Port 53 of 127.0.0.53 is taken, as by systemd-resolved."""
    folder.mkdir()
    with Machine(folder) as machine, machine.network.entered(), ExitStack() as stack:
        machine.network.ip(*(f"address add {each}/32 dev lo scope global" for each in (address, VISITOR)))
        stack.enter_context(socket.create_server(("127.0.0.53", 53)))
        stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.53", 53))
        machine.run("chmod", "o+x", *{*SELVEDGE.parents, *SELVEDGE.with_name("python").resolve().parents})
        shutil.copy(bundled.edge_binary(), machine.path(bundled.CHECKOUT / "build/edge/selvedge-edge"))
        yield machine


def configure(machine, settings):
    machine.path("/etc/selvedge").mkdir(exist_ok=True)
    machine.path("/etc/selvedge/settings.env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))


class Browser:
    def __init__(self, url, **transport):
        self._client = httpx.Client(transport=httpx.HTTPTransport(**transport), timeout=PATIENCE_SECONDS)
        self._url = url
        self.cookies = self._client.cookies

    def send(self, method, path, body=None, *, host=DASHBOARD):
        is_secure = self._url.startswith("https")
        csrf = self.cookies.get("__Host-csrftoken" if is_secure else "csrftoken", "")
        named = {"Host": host, "Origin": f"https://{host}"} if is_secure else {"Origin": self._url}
        headers = {**named, "X-CSRFToken": csrf, "X-Forwarded-For": "198.51.100.66", "Prefer": "wait=20"}
        options = {"json": body, "headers": headers, "extensions": {"sni_hostname": host}}
        return self._client.request(method, self._url + path, **options)

    def call(self, method, path, body=None):
        response = self.send(method, f"/client/v4{path}", body)
        assert response.is_success, response.text
        return response.json()["result"]

    def sign_in(self, password, recovery_code=None):
        self.call("GET", "/session")
        self.call("POST", "/session", {"email": OPERATOR, "password": password})
        if recovery_code:
            self.call("POST", "/session/second_factor", {"method": "recovery_code", "code": recovery_code})
        return self

    def reaches(self, host=DASHBOARD):
        with suppress(httpx.ConnectError):
            return self.send("GET", "/", host=host)


def addresses_of(name, edge):
    return {str(each) for found in dns.query.tcp(dns.message.make_query(name, "A"), edge, 10).answer for each in found}


def megabytes_of(machine):
    rollups = (Path(f"/proc/{pid}/smaps_rollup") for pid in (machine.pid, *descendants(machine.pid)))
    total = 0
    for rollup in rollups:
        with suppress(FileNotFoundError, ProcessLookupError):
            total += sum(map(int, re.findall(r"^Pss: +(\d+)", rollup.read_text(), re.MULTILINE)))
    return total >> 10


def test_one_command_installs_upgrades_and_moves_to_an_empty_machine(tmp_path):
    with machine_at(ADDRESS, tmp_path / "first") as machine, Internet() as internet:
        internet.edge_address, internet.edge_port, internet.delegated = ADDRESS, 53, set()
        with Pebble(tmp_path, internet, 80, (14000, 15000)) as pebble:
            shutil.copy(pebble.settings["SELVEDGE_ACME_CA_FILE"], machine.path("/etc/pebble.pem"))
            own = {"SELVEDGE_ACME_CA_FILE": "/etc/pebble.pem", "SELVEDGE_RESOLVER": internet.address}
            configure(machine, pebble.settings | own)
            install = (SELVEDGE, "install", f"--domain={DOMAIN}", f"--address={ADDRESS}", f"--email={OPERATOR}")
            with socket.create_server(("0.0.0.0", 443)):
                assert f"{ADDRESS}:443 is in use" in machine.attempt(*install).stderr
            assert "of its own" in machine.attempt(*install, f"--preview-domain=previews.{DOMAIN}").stderr

            printed = machine.run(*install, f"--preview-domain={PREVIEWS}")
            print(printed)
            assert f"ns1.{DOMAIN}. A {ADDRESS}" in printed
            password = re.search(r"Password +(\w+)", printed)[1]
            assert addresses_of(DASHBOARD, ADDRESS) == addresses_of(f"any.{PREVIEWS}", ADDRESS) == {ADDRESS}

            # Before any delegation, and so without a certificate.
            by_loopback = Browser("http://127.0.0.1:8000").sign_in(password)
            seed = by_loopback.call("POST", "/user/totp/seed")
            proof = {"token": seed["token"], "code": pyotp.parse_uri(seed["uri"]).now()}
            codes = by_loopback.call("POST", "/user/totp", proof)["recovery_codes"]
            assert by_loopback.call("GET", "/operator/organizations") == []

            internet.delegated = {DOMAIN, PREVIEWS}
            edge_before = machine.run("systemctl", "show", "--property=MainPID", "selvedge-edge")
            assert "Password" not in machine.run("selvedge", "install")
            assert machine.run("systemctl", "show", "--property=MainPID", "selvedge-edge") != edge_before
            assert "cannot change" in machine.attempt("selvedge", "install", "--domain=other.test").stderr
            trust = pebble.client_context()
            visitor = Browser(f"https://{ADDRESS}", verify=trust, local_address=VISITOR)
            assert "<html" in wait_for(visitor.reaches, "the dashboard's certificate").text
            preview = wait_for(lambda: Browser(f"https://{ADDRESS}", verify=trust).reaches(f"a.{PREVIEWS}"), "theirs")
            assert (preview.status_code, "preview" in preview.text) == (404, True)
            moved = httpx.get(f"http://{ADDRESS}/", headers={"Host": DASHBOARD}, trust_env=False)
            assert moved.headers["Location"] == f"https://{DASHBOARD}/"

            visitor.sign_in(password, codes.pop())
            assert all(name.startswith("__Host-") for name in visitor.cookies)
            visitor.call(
                "PUT", "/operator/rulesets/phases/http_request_firewall_custom/entrypoint", {"rules": [BLOCK_ALL]}
            )
            assert visitor.call("GET", "/operator/audit_log")[0]["actor_ip"] == VISITOR

            machine.run("selvedge", "manage", "rotate_keys")
            assert "holds the keys" in machine.run("selvedge", "backup", "/root/backup")
            shutil.copy(machine.path("/root/backup"), tmp_path / "backup")
            assert machine.run("systemctl", "list-units", "--state=failed", "--no-legend", "selvedge*") == ""
            megabytes = megabytes_of(machine)
            print(f"The machine's processes take {megabytes} MiB.")
            assert megabytes < 1280

            # The manual's way to join before there is a certificate.
            flags = f"--public {VISITOR} --reach {VISITOR}:8020 --dir /root/joined --no-start"
            joining = f"selvedge manage invite_edge ams-1 | selvedge-edge join http://127.0.0.1:8000 {flags}"
            assert "This is now ams-1" in machine.run("sh", "-c", joining)

    with machine_at(NEXT_ADDRESS, tmp_path / "second") as machine:
        shutil.copy(tmp_path / "backup", machine.path("/root/backup"))
        machine.run(SELVEDGE, "install", "--restore=/root/backup", f"--address={NEXT_ADDRESS}")
        assert addresses_of(DASHBOARD, NEXT_ADDRESS) == addresses_of(f"a.{PREVIEWS}", NEXT_ADDRESS) == {NEXT_ADDRESS}
        assert "SELVEDGE_ACME_EAB_KEY" in machine.path("/etc/selvedge/settings.env").read_text()
        Browser(f"https://{NEXT_ADDRESS}", verify=trust).sign_in(password, codes[0]).call("GET", "/operator/edges")

        machine.run("selvedge", "restore", "/root/backup", "--replace")
        visitor = Browser(f"https://{NEXT_ADDRESS}", verify=trust)
        wait_for(lambda: visitor.reaches().is_success, "the API")
        visitor.sign_in(password, codes[0])
        wait_for(lambda: visitor.call("GET", "/operator/edges")[0]["connected"], "the push worker")

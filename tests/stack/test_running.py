"""What a running `selvedge up` shows to the rest of the machine."""

import ipaddress
import stat
import subprocess
from pathlib import Path

import httpx
from cryptography import x509

from tests.support.stack import descendants, refusal


def test_a_folder_in_use_is_refused_and_its_stack_left_alone(stack):
    assert f"in use by another stack (process {stack.process.pid})" in refusal(stack.command())
    assert stack.info["edges"]


def test_stack_json_is_private_and_describes_the_stack(stack):
    assert stat.S_IMODE((stack.data_dir / "stack.json").stat().st_mode) == 0o600
    base, info = stack.port_base, stack.info
    assert (info["dashboard"], info["api"]) == (f"http://localhost:{base}", f"http://127.0.0.1:{base}/client/v4")
    assert info["edges"][1] == {
        "name": "edge-2",
        "pid": stack.pids["edge-2"],
        "dns": f"127.0.0.1:{base + 54}",
        "http": f"127.0.0.1:{base + 81}",
        "https": f"127.0.0.1:{base + 444}",
        "spectrum": {"address": "127.0.0.2", "ports": list(range(base + 260, base + 270))},
    }
    authority = x509.load_pem_x509_certificate(Path(info["ca"]).read_bytes())
    assert authority.extensions.get_extension_for_class(x509.BasicConstraints).value.ca


def test_the_stack_listens_on_loopback_only_and_reserves_its_ports(stack):
    family = {f"pid={pid}," for pid in descendants(stack.process.pid)}
    # A UDP socket with a port of the kernel's choosing is a query on its way to the resolver.
    queries = f"sport >= :{Path('/proc/sys/net/ipv4/ip_local_port_range').read_text().split()[0]}"
    listing = "".join(
        subprocess.run(["ss", "-Hlnp", *selection], capture_output=True, text=True, check=True).stdout
        for selection in (["--tcp"], ["--udp", f"not {queries}"])
    )
    own_lines = [line.split() for line in listing.splitlines() if any(pid in line for pid in family)]
    listeners = [local.rsplit(":", 1) for _, _, _, local, *_ in own_lines]

    assert all(ipaddress.ip_address(host.strip("[]")).is_loopback for host, _ in listeners)
    reserved = set(stack.environment["SELVEDGE_RESERVED_PORTS"].split(","))
    assert {port for _, port in listeners} - reserved == {str(stack.port_base + 1)}  # the demo's origin


def test_the_demos_teammates_sign_in_and_have_their_roles(stack):
    assert len({teammate["password"] for teammate in stack.info["teammates"]}) == 4
    for teammate in stack.info["teammates"]:
        with httpx.Client(base_url=stack.info["api"], trust_env=False, timeout=60) as browser:
            csrf = {"X-CSRFToken": browser.get("/session").cookies["csrftoken"]}
            browser.post("/session", json=teammate, headers=csrf).raise_for_status()
            user = browser.get("/user").json()["result"]
        assert (user["is_operator"], user["organizations"][0]["roles"]) == (False, [teammate["role"]])

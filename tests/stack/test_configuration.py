"""`selvedge apply` and `selvedge import cloudflare`, judged by what the edges then serve."""

import shutil

import pytest

from selvedge_deploy.cli import main
from tests.support.conformance import thorough
from tests.support.stack import Stack
from tests.support.waiting import wait_for

FILE = """
records:
  - {name: mail, type: A, content: 192.0.2.7}
  - {name: www, type: A, content: 127.0.0.1, proxied: yes, settings: {origin_port: 9}}
settings: {ssl: strict}
rules:
  http_request_firewall_custom:
    - {expression: http.request.uri.path eq "/staff", action: block}
"""


def flags(stack):
    return [f"--api={stack.info['api']}", f"--token={stack.info['token']}", f"--account={stack.account}"]


@pytest.fixture
def zone(stack, tmp_path, capsys):
    """With the file applied."""
    zone = stack.add_zone()
    (tmp_path / "zone.yaml").write_text(FILE)
    main(["apply", str(tmp_path / "zone.yaml"), "--yes", f"--zone={zone['name']}", *flags(stack)])
    yield zone | {"change": capsys.readouterr().out.partition("Applied as change ")[2][:32]}
    stack.api("DELETE", f"/zones/{zone['id']}")


def require_served(stack, name):
    stack.wait_until_served(f"mail.{name}", "192.0.2.7")
    wait_for(lambda: all(edge.fetch(f"www.{name}", "/staff")[0] == 403 for edge in stack.edges))


def test_a_file_goes_live_as_one_change_that_can_be_undone(stack, zone):
    require_served(stack, zone["name"])
    stack.api("POST", f"/accounts/{stack.account}/changes/{zone['change']}/undo")
    stack.wait_until_served(f"mail.{zone['name']}")
    assert stack.api("GET", f"/zones/{zone['id']}/settings/ssl")["value"] == "flexible"


@thorough
def test_a_zone_is_imported_from_one_stack_into_another(stack, zone, tmp_path, capsys):
    with Stack(tmp_path / "other", stack.resolver) as other:
        other.start("--edges", "1", "--no-demo")
        source = [f"--from={stack.info['api']}", f"--from-token={stack.info['token']}"]
        main(["import", "cloudflare", zone["name"], *source, *flags(other)])
        assert "records: 2, rules: 1." in capsys.readouterr().out
        require_served(other, zone["name"])
        exports = [(main(["export", zone["name"], *flags(each)]), capsys.readouterr().out) for each in (stack, other)]
        assert exports[0] == exports[1]
    shutil.rmtree(other.data_dir / "postgres")

"""`selvedge export`, `diff`, `apply` and `import cloudflare`, against the API in this process."""

import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
import yaml

from selvedge.approvals.tests.support import Team
from selvedge.balancing.tests.support import add_monitor, add_pool
from selvedge.changes.models import Change
from selvedge.marketplace.tests import installing
from selvedge.rules.tests.rulesets import CUSTOM, add_list, entrypoint, rule
from selvedge.spectrum.tests.support import give_ports
from selvedge_deploy.cli import main
from tests.support.api import policy

SAMPLE = Path(__file__).with_name("zone_file.yaml")


def secret_of(caller):
    return caller.client.defaults["HTTP_AUTHORIZATION"].removeprefix("Bearer ")


@pytest.fixture
def selvedge(api_url, owner, capsys, tmp_path, monkeypatch):
    """Gives the exit status, or the message that stands for one, and what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SELVEDGE_API", api_url)
    monkeypatch.setenv("SELVEDGE_TOKEN", secret_of(owner))
    monkeypatch.setenv("CLOUDFLARE_BASE_URL", api_url)

    def run(*arguments):
        try:
            status = main(arguments) or 0
        except SystemExit as leaving:
            status = leaving.code
        return status, capsys.readouterr().out

    return run


def exported(selvedge, *flags):
    status, text = selvedge("export", "shop.test", *flags)
    assert status == 0
    return yaml.safe_load(text)


def save(document):
    Path("zone.yaml").write_text(yaml.safe_dump(document, sort_keys=False))


def test_a_zone_goes_from_a_file_to_the_api_to_another_organization_and_back(selvedge, owner, stranger):
    zone = owner.add_zone("shop.test")
    blank = exported(selvedge)
    add_pool(owner, name="main", monitor=add_monitor(owner, path="/up")["id"])
    owner.call("POST", f"{add_list(owner, 'office')}/items", [{"ip": "192.0.2.0/24"}])
    give_ports(owner)
    app = installing.publish(owner, {"dns": [{"type": "TXT", "name": "app", "content": "mine"}]})
    shutil.copy(SAMPLE, "zone.yaml")
    with Path("zone.yaml").open("a") as file:
        file.write(f"apps: [{{app_id: {app['id']}}}]\n")

    earlier = Change.objects.count()
    status, shown = selvedge("apply", "zone.yaml", "--yes")
    assert (status, Change.objects.count()) == (0, earlier + 1)
    assert '\n  ~ ssl: "flexible" -> "strict"\n' in shown
    assert "\n  + @ MX 10 mail.example.test\n" in shown
    assert selvedge("apply", "zone.yaml", "--yes") == (0, "shop.test is as the file says.\n")
    assert selvedge("export", "shop.test", "-o", "zone.yaml") == (0, "")
    assert selvedge("diff", "zone.yaml") == (0, "shop.test is as the file says.\n")
    whole = yaml.safe_load(Path("zone.yaml").read_text(encoding="utf-8"))
    assert [each["name"] for each in whole["records"]] == ["@", "@", "_sip._tcp", "no", "v6", "v6", "www"]
    assert whole["rules"][CUSTOM][1]["action_parameters"] == {"id": "Staff"}

    theirs = f"--token={secret_of(stranger)}"
    status, report = selvedge("import", "cloudflare", theirs, f"--from-token={secret_of(owner)}")
    left = [line.split(":")[0].strip() for line in report.partition("Not brought:\n")[2].splitlines()]
    assert (status, left) == (3, ["dnssec", "spectrum", "Its installed apps"]), report
    copy = exported(selvedge, theirs)
    assert copy["records"].pop(3)["name"] == "app"
    assert copy == whole | {"dnssec": blank["dnssec"], "spectrum": [], "apps": []}
    assert stranger.get(f"{stranger.account}/rules/lists")[0]["num_items"] == 1
    assert stranger.get(f"{stranger.account}/load_balancers/monitors")[0]["path"] == "/up"
    assert "add --replace" in selvedge("import", "cloudflare", theirs, f"--from-token={secret_of(owner)}")[1]

    ids = [each["id"] for each in owner.get(entrypoint(zone))["rules"]]
    whole["rules"][CUSTOM][0]["expression"] += " and ssl"
    whole["records"][-1] |= {"content": "192.0.2.9"}
    del whole["records"][3]
    save({"zone": "shop.test", "records": whole["records"], "rules": {CUSTOM: whole["rules"][CUSTOM]}})
    assert selvedge("diff", "zone.yaml") == (
        3,
        "records\n  - no TXT 1.10\n"
        '  ~ www A 192.0.2.1\n      content: "192.0.2.1" -> "192.0.2.9"\n'
        f"rules: {CUSTOM}\n  ~ Let the office in\n"
        '      expression: "ip.src in $office" -> "ip.src in $office and ssl"\n'
        "\n0 to add, 2 to change, 1 to delete.\n",
    )
    assert selvedge("apply", "zone.yaml", "-y")[0] == 0
    assert [each["id"] for each in owner.get(entrypoint(zone))["rules"]] == ids
    save(blank)
    assert selvedge("apply", "zone.yaml", "-y")[0] == 0
    assert exported(selvedge) == blank


def test_apply_changes_nothing_that_was_refused_unseen_or_not_its_own(selvedge, owner, monkeypatch):
    zone = owner.add_zone("shop.test")
    good = "zone: shop.test\nrecords:\n  - {name: a, type: A, content: 192.0.2.1}\n"
    for more, words in (
        ("  - name: b\n    type: A\n    content: 192.0.2.256\n", "line 6: '192.0.2.256' is not"),
        ("  - {name: a, type: CNAME, content: b.test}\n", "line 4: "),
        ("settings:\n  brotli: on\n  sssl: full\n", "line 6: There is no setting 'sssl' here. Did you mean ssl?"),
        (f"rules:\n  {CUSTOM}:\n    - action: block\n      expression: ssl and\n", "line 7: expression"),
        ("", "add --yes"),
    ):
        Path("zone.yaml").write_text(good + more)
        assert words in selvedge("apply", "zone.yaml")[0]

    def agree_after_a_colleagues_edit():
        owner.call("PATCH", f"{zone}/settings/security_level", {"value": "under_attack"})
        return "y\n"

    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True, readline=agree_after_a_colleagues_edit))
    assert "was changed meanwhile" in selvedge("apply", "zone.yaml")[0]
    assert owner.get(f"{zone}/dns_records") == []

    Path("zone.yaml").write_text("zone: shop.test\nsettings: {security_level: off}\n")
    assert selvedge("diff", "zone.yaml")[0] == 0  # which would have ended Under Attack mode
    dns = owner.token(policy(["DNS Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    narrow = exported(selvedge, f"--token={secret_of(dns)}")
    assert not {"rules", "rulesets", "page_rules"} & narrow.keys()
    save(narrow | yaml.safe_load(good))
    assert selvedge("apply", "zone.yaml", "-y", f"--token={secret_of(dns)}")[0] == 0


def row(number, **fields):
    return {"id": f"{number:032x}", **fields}


# By path. What Selvedge lacks is written from the types of Cloudflare's SDK.
FOREIGN = {
    "/zones": [row(1, name="shop.test", account=row(2), type="full")],
    "/settings": [
        {"id": name, "value": value, "editable": True}
        for name, value in {"ssl": "full", "min_tls_version": "1.0", "rocket_loader": "on", "mirage": "off"}.items()
    ],
    "/dns_records": [row(3, name="shop.test", type="A", content="192.0.2.1", ttl=1, settings={"ipv4_only": False})],
    "/dns_records?page=2": [
        row(4, name="a.shop.test", type="A", content="192.0.2.1", private_routing=True),
        row(5, name="b.shop.test", type="CAA", content='0 issue "ca.test"', data={"flags": 0}, ttl=300),
    ],
    "/rulesets": [row(6, name="default", kind="zone", phase="http_request_origin")],
    "/rulesets/phases/http_request_origin/entrypoint": row(6, rules=[row(7, **rule("ssl", "route"))]),
    entrypoint(""): row(8, rules=[row(9, **rule("cf.nothing eq 1", description="Bots\x1b[2J")), row(10, **rule())]),
    "/pagerules": [
        row(11, targets=[{"constraint": {"operator": "matches", "value": "shop.test/*"}}], actions=[{"id": "mirage"}])
    ],
    "/workers/routes": [row(12, pattern="shop.test/*")],
}


class ForeignApi(BaseHTTPRequestHandler):
    """Answers only GET, and limits the rate of the first."""

    def do_GET(self):
        path, _, query = self.path.removeprefix("/client/v4").removeprefix(f"/zones/{1:032x}").partition("?")
        result = FOREIGN.get(f"{path}?page=2" if "&page=2" in query else path)
        status, self.server.is_rested = 429 if not self.server.is_rested else 200 if result else 404, True
        info = {"total_pages": 2 if f"{path}?page=2" in FOREIGN else 1}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        envelope = {"success": status == 200, "result": result, "result_info": info, "errors": [{"message": "No."}]}
        self.wfile.write(json.dumps(envelope).encode())

    def log_message(self, *_):
        pass


def test_an_import_brings_what_it_can_and_names_the_rest(selvedge, owner):
    with HTTPServer(("127.0.0.1", 0), ForeignApi) as server:
        server.is_rested = False
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            source = f"--from=http://127.0.0.1:{server.server_port}"
            status, report = selvedge("import", "cloudflare", source, "--from-token=any")
        finally:
            server.shutdown()
    copied, _, left = report.partition("  Not brought:\n")
    assert (status, copied.splitlines()[1]) == (3, "  Copied settings: 1, records: 2, rules: 1."), report
    beginnings = [
        "rules: http_request_origin: Selvedge does not have this phase",
        "settings: min_tls_version: 1.0 is not offered",
        "settings: Selvedge does not have rocket_loader.",
        "records: a A 192.0.2.1: private_routing",
        rf"rules: {CUSTOM}: Bots\x1b[2J: expression",
        "page_rules: shop.test/*: actions.0.id: mirage is not offered",
        "Its Workers routes",
    ]
    assert [line.strip()[: len(words)] for line, words in zip(left.splitlines(), beginnings, strict=True)] == beginnings
    here = exported(selvedge)
    assert (here["settings"]["ssl"], here["rules"][CUSTOM]) == ("full", [{"expression": "ssl", "action": "block"}])
    assert here["records"][1] == {"name": "b", "type": "CAA", "content": '0 issue "ca.test"', "ttl": 300}


def test_under_the_two_person_rule_apply_says_that_its_change_waits(selvedge, owner, stranger):
    team = Team(owner, stranger)
    team.protect(team.zone)
    save({"zone": "shop.test", "records": [{"name": "a", "type": "A", "content": "192.0.2.1"}]})
    status, shown = selvedge("apply", "zone.yaml", "-y")
    assert (status, owner.get(team.records)) == (3, [])
    [proposal] = owner.get(f"{owner.account}/proposals")
    assert proposal["id"] in shown.partition("It is not live yet.")[2]

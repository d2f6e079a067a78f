import pytest

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from selvedge.marketplace.installs import plans, widgets
from selvedge.marketplace.installs.pages import BadPattern, check_pattern
from selvedge.marketplace.installs.withdrawal import clear_zone, zones_to_clear
from selvedge.marketplace.models import Install
from selvedge.marketplace.tests.installing import install, plan, publish, text, widget, withdraw

EVERYTHING = {
    **widget(),
    "dns": [{"type": "TXT", "name": "@", "content": "token={{options.text}}"}],
    "headers": [{"name": "X-Text", "operation": "set", "value": "{{options.text}}"}],
}


def summaries(owner, zone):
    changes = owner.get(f"{owner.account}/changes", **{"zone.id": zone.removeprefix("/zones/")})
    return [change["summary"] for change in reversed(changes)][1:]


def test_each_step_of_an_installs_life_is_one_change_in_plain_words(owner):
    zone, app = owner.add_zone("shop.test"), publish(owner, EVERYTHING, {"text": text("Hi")}, name="Bar")
    path = install(owner, zone, app)
    newer = publish(owner, widget(), {"text": text()}, name="Bar", version="1.1.0")
    shown = owner.get(path)
    assert (shown["version"], shown["options"], shown["upgrade"]["version"]) == ("1.0.0", {"text": "Hi"}, "1.1.0")
    assert [effect["kind"] for effect in shown["effects"]] == ["script", "dns", "header"]

    owner.call("PATCH", path, {"options": {"text": "Ho"}, "pages": ["/blog"]})
    owner.call("PATCH", path, {"options": {"text": "Ho"}})
    paused = owner.call("PATCH", path, {"enabled": False})
    assert [effect["state"] for effect in paused["effects"]] == ["paused", "active", "paused"]
    owner.refusal("PATCH", path, {"enabled": True}, headers={"If-Match": '"older"'}, status=412)
    upgraded = owner.call("PATCH", path, {"version_id": newer["version_id"]})
    assert (upgraded["options"], upgraded["pages"], upgraded["upgrade"]) == ({"text": "Ho"}, ["/blog"], None)
    assert owner.get(f"{zone}/dns_records") == []
    owner.call("DELETE", path)
    assert summaries(owner, zone) == [
        "Installed the app Bar 1.0.0",
        "Changed the app Bar",
        "Paused the app Bar",
        "Upgraded the app Bar from 1.0.0 to 1.1.0",
        "Removed the app Bar",
    ]


def test_the_plan_of_an_upgrade_shows_what_differs_and_saves_nothing(owner):
    def manifest(*paths, **more):
        return {"resources": {"head": [{"type": "script", "src": path} for path in paths]}, **more}

    zone = owner.add_zone("shop.test")
    options = {"text": text(), "size": text(), "old": text()}
    files = {"same.js": "1", "a.js": "1", "b.js": "1"}
    path = install(owner, zone, publish(owner, manifest(*files), options, files, name="Bar"))
    owner.call("PATCH", path, {"options": {"text": "kept", "size": "huge"}})
    options = {"text": text(title="Reworded"), "size": text("s", enum=["s", "l"]), "new": text("n")}
    files, rules = {"same.js": "1", "a.js": "2", "c.js": "1"}, [{"expression": "ssl", "action": "block"}]
    newer = publish(owner, manifest(*files, firewall=rules), options, files, name="Bar", version="2.0.0")
    before = Change.objects.count()

    shown = plan(owner, zone, path, version_id=newer["version_id"])
    assert shown["options"] == {"text": "kept", "size": "s", "new": "n"}
    assert shown["upgrade"] == {
        "from_version": "1.0.0",
        "to_version": "2.0.0",
        "files": {"added": ["c.js"], "changed": ["a.js", "install.json"], "removed": ["b.js"]},
        "options": {"added": ["new"], "changed": ["size"], "removed": ["old"]},
        "reset_options": ["size"],
    }
    assert [[effect["summary"] for effect in shown[part]] for part in ("added", "changed", "removed")] == [
        ["c.js", "Firewall rule"],
        ["a.js"],
        ["b.js"],
    ]
    assert {each["name"] for each in shown["permissions"]} == {"Apps Write", "Zone WAF Write"}
    assert (Change.objects.count(), owner.get(path)["version"]) == (before, "1.0.0")


def test_what_cannot_be_installed_is_refused_with_its_cause(owner, stranger, monkeypatch):
    def refusal(app, **body):
        error = owner.refusal("POST", f"{zone}/apps", {"app_id": app["id"], **body})
        return f"{error.get('source', {}).get('pointer')} {error['message']}"

    zone, app = owner.add_zone("shop.test"), publish(owner, widget(), {"text": text()})
    assert refusal(publish(stranger, widget())) == "/app_id app_id: This account can install no such app."
    assert "no such version" in refusal(app, version_id=publish(owner, widget())["version_id"])
    assert "A draft can only be previewed" in refusal(publish(owner, widget(), draft=True))
    assert refusal(app, options={"txet": ""}).startswith("/options/txet ")
    assert refusal(app, pages=["/ok", "*.html"]).startswith("/pages/1 pages.1: There is nothing for * to repeat.")

    install(owner, zone, app, options={"text": "x" * 4000}, enabled=False)
    size = sum(len(file.content) for file in widgets.bundle_of(Install.objects.all(), Install().id).files.values())
    monkeypatch.setattr(widgets, "MAX_BUNDLE_BYTES", size + 2000)
    assert "MiB of scripts" in refusal(app, options={"text": "x" * 4000})
    install(owner, zone, app)
    monkeypatch.setattr(plans, "MAX_INSTALLS", 2)
    assert "at most 2 apps" in refusal(app)


@pytest.mark.parametrize(
    "pattern",
    [r"^([^/]+\.)?shop\.test/blog(/.*)?$", r"^[^/]+/(?!admin)(?:en|de)/\d{4}/[\w-]+?$", "a{,2}]", r"[]a[^]\x41(ab)+"],
)
def test_a_pattern_that_browsers_read_alike_is_taken(pattern):
    assert check_pattern(pattern) is None


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        *((each, "hang a browser") for each in ("(a+)+$", "(a|a)*b", "(a?){30}")),
        *((each, "too long") for each in (".*a.*b.*c.*d.*e", "a?" * 40, "(a|a)" * 40)),
        *((each, "every browser") for each in ("(?i)a", "(?P<x>a)", "(?<=a)b")),
        *((each, "nothing for") for each in ("a++", "^*", "{2}", "(?=a)*")),
        *((each, "not offered") for each in (r"(a)\1", r"\Aa", r"\p{L}")),
        *((each, "never closed") for each in ("(a", "[a", r"[a\]")),
        ("a)", "closes no group"),
        ("[z-a]", "backwards"),
        ("a{3,2}", "in order"),
        ("a\\", "backslash"),
        ("a\nb", "no address has"),
    ],
)
def test_a_pattern_that_could_fail_or_hang_a_browser_is_refused(pattern, cause):
    with pytest.raises(BadPattern, match=cause):
        check_pattern(pattern)


def test_a_withdrawn_version_leaves_every_zone_says_why_and_cannot_come_back(owner):
    zones = [owner.add_zone(name) for name in ("shop.test", "blog.test")]
    safe = publish(owner, widget(), {"text": text()}, name="Bar")
    bad = publish(owner, EVERYTHING, {"text": text("Hi")}, name="Bar", version="2.0.0")
    paths = [install(owner, zone, bad) for zone in zones]
    withdraw(bad)

    for zone_id in zones_to_clear(10) * 2:
        clear_zone(zone_id)
    assert zones_to_clear(10) == []
    for zone, path in zip(zones, paths, strict=True):
        shown = owner.get(path)
        assert (shown["withdrawn"]["reason"], shown["effects"]) == ("It steals passwords.", [])
        assert owner.get(f"{zone}/dns_records") == []
        assert summaries(owner, zone)[1:] == ["The operator withdrew the app Bar 2.0.0: It steals passwords."]
    with pytest.raises(Invalid, match=r"has withdrawn Bar 2\.0\.0"):
        undo(Change.objects.latest("created_on"), actor=SYSTEM)
    again = {"app_id": bad["id"], "version_id": bad["version_id"]}
    for refused in (("PATCH", paths[0], {"enabled": True}), ("POST", f"{zones[0]}/apps", again)):
        assert "has withdrawn" in owner.refusal(*refused)["message"]

    assert owner.get(paths[0])["upgrade"]["version_id"] == safe["version_id"]
    assert owner.call("PATCH", paths[0], {"version_id": safe["version_id"]})["withdrawn"] is None
    owner.call("DELETE", paths[1])


def test_a_zone_that_moves_keeps_a_private_app_but_gets_no_more_of_it(owner, stranger):
    zone, app = owner.add_zone("shop.test"), publish(owner, EVERYTHING, {"text": text("Hi")}, name="Bar")
    path, newer = install(owner, zone, app), publish(owner, widget(), name="Bar", version="2.0.0")
    offer = owner.call("POST", f"{zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}")

    edited = stranger.call("PATCH", path, {"version_id": app["version_id"], "options": {"text": "Ho"}})
    assert (edited["upgrade"], edited["effects"][-1]["detail"]) == (None, "set X-Text: Ho")
    assert "no such version" in stranger.refusal("PATCH", path, {"version_id": newer["version_id"]})["message"]
    assert "no such app" in stranger.refusal("POST", f"{zone}/apps", {"app_id": app["id"]})["message"]
    owner.refusal("GET", path, status=404)


def test_a_zone_and_an_organization_go_with_their_installs(owner):
    app = publish(owner, EVERYTHING, {"text": text("Hi")})
    zones = [owner.add_zone(name) for name in ("shop.test", "blog.test")]
    for zone in zones:
        install(owner, zone, app)
    owner.call("DELETE", zones[0])
    assert Install.objects.count() == 1
    owner.call("DELETE", owner.account)
    assert not Install.objects.exists()

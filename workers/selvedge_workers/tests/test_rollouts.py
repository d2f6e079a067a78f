"""Rollouts from the API to the published entries, with edges that say what the test tells them to, by its clock."""

from collections import Counter
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change, OutboxItem
from selvedge.changes.scopes import CANDIDATE, PLATFORM
from selvedge.contract import edge_pb2
from selvedge.contract.switches_pb2 import Switches
from selvedge.firewall.managed import OWASP, Catalogue, managed_key, managed_set
from selvedge.fleet.actions import create_group, refresh_platform, remove_edge, set_edge, set_group_of
from selvedge.fleet.models import Edge, Entry, Holding, Publication
from selvedge.fleet.receipts import Version, receipts
from selvedge.mail.models import OutgoingMail
from selvedge.operators.tests.conftest import operator
from selvedge.packets.lowering import PACKET_RULES_KEY
from selvedge.rollouts.actions.candidates import offer_release
from selvedge.rollouts.actions.stages import advance_rollouts
from selvedge.rollouts.models import Rollout
from selvedge.vitals.models import EdgeVitals, Sample
from selvedge_workers import publishing

__all__ = ["operator"]

PLAN, ROLLOUTS, SWITCHES = "/operator/rollout_plan", "/operator/rollouts", "/operator/off_switches"
SIGNATURES = "/operator/packets/signatures"
NAMES = ["a", "b", "c", "d"]


class Fleet:
    def __init__(self, operator, monkeypatch):
        self.operator, self.now = operator, timezone.now()
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.edges = {name: set_edge(name, "127.0.0.1:1", [], actor=SYSTEM) for name in NAMES}
        Edge.objects.update(is_filled=True, link_is_up=True, lease_ends_on=self.now + timedelta(days=9))
        self._totals = {name: Counter() for name in NAMES}
        operator.call("PATCH", PLAN, {"canaries": ["a"], "percentages": [10, 50], "soak_seconds": 20})
        self.run(10)

    def run(self, seconds, *, silent=(), requests=100, **more):
        """Steps of ten seconds. `more` has further counts for some edges, by name."""
        for _ in range(seconds // 10):
            self.now += timedelta(seconds=10)
            for name, edge in self.edges.items():
                if name not in silent:
                    self._totals[name].update(requests=requests, **more.get(name, {}))
                    Sample.objects.create(edge=edge, taken_on=self.now, **self._totals[name])
            advance_rollouts()
            self.publish(silent)

    def publish(self, silent=()):
        """The test's transaction has begun, so it cannot have the snapshot that publishing asks for."""
        for scope_id in set(OutboxItem.objects.values_list("scope_id", flat=True)) & {PLATFORM.id, CANDIDATE.id}:
            work = publishing._Work(*sql.run(publishing._TAKE_WORK, scope_id, False, 0, bytes(32))[0])
            publishing._compile_and_store(work, quick=False)
            for name, edge in self.edges.items():
                if name not in silent:
                    Holding.objects.update_or_create(scope_id=scope_id, edge=edge, defaults={"version": work.version})

    def entries(self, scope):
        self.publish()
        return dict(Entry.objects.filter(scope_id=scope.id, value__isnull=False).values_list("key", "value"))

    def trying(self, key=PACKET_RULES_KEY):
        """The edges that are sent a candidate with this key."""
        audience = Publication.objects.get(scope_id=CANDIDATE.id).audience if key in self.entries(CANDIDATE) else []
        return [name for name, edge in self.edges.items() if edge.id in audience]

    def add_signature(self, name="NTP"):
        """Returns its path and its change's version."""
        self.now += timedelta(seconds=1)
        added = self.operator.send("POST", SIGNATURES, {"name": name, "action": "drop", "source_ports": "123"})
        change = Change.objects.get(id=added["Selvedge-Change"])
        return f"{SIGNATURES}/{added.json()['result']['id']}", Version(PLATFORM.id, change.version)

    def states(self, version):
        self.publish()
        return [edge.state for edge in receipts([version])[version].edges]

    @property
    def newest(self):
        return self.operator.get(ROLLOUTS)[0]

    def decide(self, verb):
        self.now += timedelta(seconds=1)
        return self.operator.call("POST", f"{ROLLOUTS}/{self.newest['id']}/{verb}")


@pytest.fixture
def fleet(operator, monkeypatch):
    return Fleet(operator, monkeypatch)


def manage(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_a_candidate_goes_stage_by_stage_while_other_changes_pass_it(fleet):
    europe = create_group("europe", [], actor=SYSTEM)
    set_group_of(fleet.edges["d"], europe, actor=SYSTEM)
    Edge.objects.filter(name="b").update(newest_entry_kind=edge_pb2.PRIVACY)
    _, version = fleet.add_signature()
    assert fleet.states(version) == ["waiting"] * 4

    fleet.run(20)
    refresh_platform()
    fleet.operator.call("POST", "/operator/packets/block_list", [{"ip": "192.0.2.1"}])
    kinds = {key[0] for key in fleet.entries(PLATFORM)}
    assert (edge_pb2.LISTED_RANGE in kinds, edge_pb2.PACKET_RULES in kinds) == (True, False)
    assert (fleet.trying(), fleet.states(version)) == (["a"], ["serving", "waiting", "waiting", "waiting"])

    fleet.run(20)
    assert fleet.trying() == ["a", "c"], "the older edge is passed over"
    tried = fleet.entries(CANDIDATE)[PACKET_RULES_KEY]
    fleet.run(30)
    assert (fleet.entries(PLATFORM)[PACKET_RULES_KEY], fleet.entries(CANDIDATE)) == (tried, {})
    assert (fleet.newest["status"], fleet.states(version)) == ("promoted", ["serving"] * 4)
    assert [stage["findings"][0]["total"] for stage in fleet.newest["stages"]] == [200, 400]
    platform, candidate = (Publication.objects.get(scope_id=scope.id) for scope in (PLATFORM, CANDIDATE))
    assert (candidate.requires, candidate.requires_version) == (PLATFORM.id, platform.version)


def refuse(fleet):
    Holding.objects.filter(scope_id=CANDIDATE.id).update(version=0, refused_version=1, refusal="it is too large")
    fleet.run(10)


def restart(fleet):
    figures = ("cores", "load", "connections", "memory_bytes")
    rates = (f"{name}_per_second" for name in ("requests", "own_errors", "dns_replies"))
    report = {"taken_on": fleet.now, "started_on": fleet.now + timedelta(seconds=1), "counts": {}, "totals": {}}
    EdgeVitals.objects.create(edge=fleet.edges["a"], **report, **dict.fromkeys([*figures, *rates], 0))
    fleet.run(10)


def revoke(fleet):
    remove_edge(fleet.edges.pop("a"), actor=SYSTEM)
    fleet.run(40)


def idle(fleet):
    fleet.operator.call("PATCH", PLAN, {"patience_seconds": 10})
    fleet.run(40, requests=1)


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda fleet: fleet.run(20, a={"own_errors": 9}), "9 of 100 requests failed on the edge (9.0%), where 0.0%"),
        (lambda fleet: fleet.run(20, a={"threats": 90}), "90 of 100 requests were blocked or challenged"),
        (lambda fleet: fleet.run(10, a={"crashes": 1}), "a crashed."),
        (lambda fleet: fleet.run(40, silent=["a"]), "Nothing has been heard from a."),
        (revoke, "Nothing has been heard from a."),
        (refuse, "a refused it: it is too large"),
        (restart, "a stopped and started again."),
        (idle, "It could not be judged in time. Its edges have served 3 of 200 requests."),
    ],
)
def test_trouble_on_a_canary_reverts_the_candidate_and_says_why(fleet, trouble, reason):
    _, version = fleet.add_signature()
    fleet.run(10)
    trouble(fleet)

    assert (fleet.newest["status"], fleet.newest["reason"][: len(reason)]) == ("reverted", reason)
    assert (PACKET_RULES_KEY in fleet.entries(PLATFORM), fleet.entries(CANDIDATE)) == (False, {})
    receipt = receipts([version])[version]
    assert (receipt.status, reason in receipt.edges[-1].reason) == ("refused", True)
    assert OutgoingMail.objects.filter(recipient=fleet.operator.user.email, subject__startswith="Reverted").count() == 1


def test_what_was_reverted_stays_off_the_fleet_until_the_operator_says(fleet):
    _, version = fleet.add_signature()
    fleet.run(10)
    fleet.run(20, a={"threats": 100})
    assert "Promote it or take the edit back" in fleet.operator.refusal("PATCH", PLAN, {"canaries": []})["message"]
    assert "has ended" in fleet.operator.refusal("POST", f"{ROLLOUTS}/{fleet.newest['id']}/revert")["message"]
    first = fleet.newest["id"]

    fleet.decide("retry")
    fleet.run(10, a={"threats": 100})
    assert fleet.newest["status"] == "queued"
    fleet.run(30, a={"threats": 100})
    assert [each["status"] for each in fleet.operator.get(ROLLOUTS)] == ["reverted"] * 2, "its own harm is no excuse"
    assert "since been another" in fleet.operator.refusal("POST", f"{ROLLOUTS}/{first}/promote")["message"]

    assert manage("rollouts", "list").startswith("packet_rules reverted 100 of 100")
    manage("rollouts", "promote", "packet_rules")
    assert (PACKET_RULES_KEY in fleet.entries(PLATFORM), fleet.states(version)) == (True, ["serving"] * 4)
    manage("rollouts", "canaries")
    _, version = fleet.add_signature("Unstaged")
    assert (fleet.states(version), fleet.operator.get(ROLLOUTS, candidate="true")) == (["serving"] * 4, [])


def test_a_mended_candidate_is_judged_by_the_time_before_the_harmful_one(fleet):
    usual = {"a": {"threats": 40}}
    fleet.run(100, **usual)
    fleet.add_signature()
    fleet.run(10, **usual)
    fleet.run(20, a={"threats": 100})
    assert fleet.newest["status"] == "reverted"
    fleet.add_signature("Mended")
    fleet.run(10, a={"threats": 100, "crashes": 1})
    fleet.run(40, **usual)
    assert fleet.trying() == ["a", "b"]


def test_a_newer_edit_starts_again_at_the_canaries_and_taking_all_back_ends_it(fleet):
    first, version = fleet.add_signature()
    fleet.run(40)
    assert fleet.trying() == ["a", "b"]
    second, _ = fleet.add_signature("Another")
    assert fleet.trying() == []
    fleet.run(20)
    assert (fleet.trying(), fleet.states(version)[:2]) == (["a"], ["serving", "waiting"])
    for path in (first, second):
        fleet.operator.call("DELETE", path)
    assert {(each["status"], each["candidate"]) for each in fleet.operator.get(ROLLOUTS)} == {("superseded", False)}
    assert (fleet.trying(), fleet.states(version)) == ([], ["serving"] * 4)


def test_a_managed_set_stays_as_it_is_for_everyone_until_its_release_is_promoted(fleet):
    def offer(release):
        fleet.now += timedelta(seconds=1)
        offer_release(OWASP, release, release.encode(), Catalogue(folded=[len(release)]), fingerprint=release)

    key = managed_key(OWASP)
    offer("3.3")
    offer("4.28")
    fleet.add_signature()
    fleet.run(10)
    assert (fleet.entries(PLATFORM)[key], managed_set(OWASP).release) == (b"3.3", "3.3")
    assert (fleet.trying(key), fleet.newest["status"]) == (["a"], "queued")
    fleet.decide("promote")
    assert (PACKET_RULES_KEY in fleet.entries(PLATFORM), fleet.trying(key)) == (True, ["a"])

    manage("rollouts", "revert", "owasp")
    offer("4.28")
    assert [each["status"] for each in fleet.operator.get(ROLLOUTS, candidate="true")] == ["reverted"]
    manage("rollouts", "canaries")
    with pytest.raises(CommandError, match="does not stage"):
        manage("rollouts", "retry", "owasp")
    manage("rollouts", "promote", "owasp")
    promoted = managed_set(OWASP)
    assert (fleet.entries(PLATFORM)[key], promoted.release, promoted.catalogue.folded) == (b"4.28", "4.28", [4])


def test_the_command_for_the_operators_rules_says_when_they_are_held_back(fleet):
    def warning(*arguments):
        call_command("operator_rules", *arguments, stdout=StringIO(), stderr=(said := StringIO()))
        return said.getvalue()

    assert "their rollout is queued" in warning("add", 'http.host eq "shop.test"')
    fleet.decide("promote")
    assert warning("list") == ""


def test_without_a_canary_in_service_nothing_goes_out(fleet):
    assert "no edge called z" in fleet.operator.refusal("PATCH", PLAN, {"canaries": ["z"]})["message"]
    fleet.operator.call("PATCH", PLAN, {"patience_seconds": 15})
    Edge.objects.filter(name="a").update(is_drained=True)
    fleet.add_signature()
    Rollout.objects.update(created_on=fleet.now)
    for status in ("queued", "reverted"):
        fleet.run(10)
        assert (fleet.newest["status"], fleet.newest["reason"][:9]) == (status, "No canary")


def test_off_switches_follow_a_groups_members_and_exposure_needs_a_word(fleet):
    def off():
        entries = fleet.entries(PLATFORM).items()
        return {key[1:]: list(Switches.FromString(value).off) for key, value in entries if key[0] == edge_pb2.SWITCHES}

    europe = create_group("europe", [], actor=SYSTEM)
    set_group_of(fleet.edges["b"], europe, actor=SYSTEM)
    Edge.objects.filter(name="c").update(newest_entry_kind=edge_pb2.PRIVACY)
    assert "fails open" in fleet.operator.refusal("POST", SWITCHES, {"module": "managed_rules"})["message"]
    everywhere = fleet.operator.call("POST", SWITCHES, {"module": "managed_rules", "accept_exposure": True})
    manage("modules", "off", "cache", "--group", "europe")
    assert off() == {b"": [Switches.MANAGED_RULES], b"b": [Switches.CACHE]}
    assert [each["ignored_by"] for each in fleet.operator.get(SWITCHES)] in ([["c"], []], [[], ["c"]])
    newest = Version(PLATFORM.id, Publication.objects.get(scope_id=PLATFORM.id).version)
    assert fleet.states(newest) == ["serving", "serving", "refused", "serving"]
    assert "cache off: europe" in manage("modules", "list")

    set_group_of(fleet.edges["d"], europe, actor=SYSTEM)
    remove_edge(fleet.edges.pop("b"), actor=SYSTEM)
    fleet.operator.call("DELETE", f"{SWITCHES}/{everywhere['id']}")
    assert off() == {b"d": [Switches.CACHE]}
    with pytest.raises(CommandError, match="no off switch for the whole fleet"):
        manage("modules", "on", "cache")
    manage("modules", "on", "cache", "--group", "europe")
    assert off() == {}

from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.approvals.actions.proposals import close_expired_proposals
from selvedge.approvals.models import Proposal
from selvedge.approvals.tests.support import CANNOT_WAIT, address, id_of
from selvedge.changes.gates import CannotWait
from selvedge.changes.models import Secret
from selvedge.zones.actions.lifecycle import set_paused
from selvedge.zones.models import Zone
from tests.support.certificates import client_order, leaf


def listed(team, proposal):
    return team.owner.get(f"{team.account}/changes/{id_of(proposal)}")


def test_a_change_waits_until_another_member_has_seen_its_diff_and_used_their_key(team):
    proposal = team.ask("POST", team.records, address())
    assert team.ask("POST", team.records, address()) == proposal
    assert team.names() == []
    newest = team.owner.get(f"{team.account}/changes", **{"zone.id": id_of(team.zone)})[0]
    assert (newest["id"], newest["status"]) == (id_of(proposal), "awaiting_approval")
    (edit,) = team.second.get(f"{proposal}/edits")
    assert {"name": "content", "before": None, "after": "192.0.2.1"} in edit["differences"]

    response = team.second.try_approving(proposal)
    assert [record["id"] for record in team.owner.get(team.records)] == [edit["id"]]
    applied = team.owner.get(f"{team.account}/changes/{response['Selvedge-Change']}")
    assert applied["actor"]["email"] == "owner@example.test"
    assert applied["summary"] == "Added the A record www.shop.test (approved by colleague@example.test)"
    assert (listed(team, proposal)["approval"], listed(team, proposal)["status"]) == ("applied", applied["status"])
    assert "does not await" in team.second.refusal("POST", f"{proposal}/challenge")["message"]

    team.agree("POST", f"{team.account}/changes/{applied['id']}/undo")
    assert team.names() == []


def test_an_approval_needs_a_fresh_answer_for_that_change_from_the_approvers_own_key(team):
    proposal, other = (team.ask("POST", team.records, address(name)) for name in ("www", "harmless"))
    approve = f"{proposal}/approve"
    assert "another member" in team.first.refusal("POST", f"{proposal}/challenge", status=403)["message"]
    assert "browser" in team.colleague.refusal("POST", approve, team.second.signed_for(proposal), status=403)["message"]
    for_other = team.second.signed_for(other)
    for_proof = {"credential": team.second.signed(team.second.key, "proof")["credential"]}
    by_author = {"credential": team.first.key.sign(team.second.call("POST", f"{proposal}/challenge")["options"])}
    for answer in (for_other, for_proof, by_author, {"credential": {}}):
        assert team.second.refusal("POST", approve, answer)["code"] == 9131
    assert team.names() == []


def test_an_approval_overwrites_nothing_and_needs_both_to_have_the_right_today(team):
    team.agree("POST", team.records, address())
    record = f"{team.records}/{team.owner.get(team.records)[0]['id']}"
    overtaken = team.ask("PATCH", record, {"content": "192.0.2.2"})
    team.agree("PATCH", record, {"content": "192.0.2.3"})
    assert "A later change touched" in team.second.try_approving(overtaken).json()["errors"][0]["message"]
    assert team.owner.get(overtaken)["approvals"] == []

    theirs, ours = team.ask("DELETE", record, by=team.colleague), team.ask("DELETE", record)
    team.owner.call("PUT", team.colleagues_membership, {"roles": [team.owner.role("Administrator Read Only")]})
    assert "does not hold the permission DNS Write" in team.first.try_approving(theirs).json()["errors"][0]["message"]
    assert "could not make" in team.second.refusal("POST", f"{ours}/challenge", status=403)["message"]
    team.owner.call("PUT", team.colleagues_membership, {"roles": [team.owner.role("SSL/TLS")]})
    team.second.refusal("GET", f"{ours}/edits", status=404)
    assert id_of(ours) not in [change["id"] for change in team.second.get(f"{team.account}/changes")]
    assert team.owner.get(record)["content"] == "192.0.2.3"


def test_what_is_rejected_withdrawn_or_expires_leaves_no_key_behind(team):
    secrets = Secret.objects.count()
    rejected, withdrawn, expired = (
        team.ask("POST", f"{team.zone}/custom_certificates", leaf("shop.test").upload()) for _ in range(3)
    )
    assert Secret.objects.count() == secrets + 3
    team.second.refusal("DELETE", withdrawn, status=403)
    assert team.second.call("POST", f"{rejected}/reject", {"reason": "Not ours"})["reason"] == "Not ours"
    team.first.call("DELETE", withdrawn)
    answer = team.second.signed_for(expired)
    Proposal.objects.filter(id=id_of(expired)).update(expires_on=timezone.now() - timedelta(seconds=1))
    assert "has expired" in team.second.refusal("POST", f"{expired}/approve", answer)["message"]
    close_expired_proposals()
    ends = [
        (found["status"], found["approval"])
        for found in (listed(team, each) for each in (rejected, withdrawn, expired))
    ]
    assert ends == [("refused", "rejected"), ("refused", "withdrawn"), ("refused", "expired")]
    assert Secret.objects.count() == secrets
    assert team.owner.get(f"{team.account}/proposals", status="awaiting_approval") == []


def test_a_signed_certificate_is_shown_to_nobody_before_its_approval(team):
    response = team.owner.send("POST", f"{team.zone}/client_certificates", client_order("shop.test"))
    proposal = team.proposal(response)
    assert b"BEGIN CERTIFICATE-" not in response.content + team.owner.send("GET", f"{proposal}/edits").content
    team.second.approve(proposal)
    assert "BEGIN CERTIFICATE-" in team.owner.get(f"{team.zone}/client_certificates")[0]["certificate"]


def test_a_dry_run_is_not_held_and_a_write_outside_a_request_is_refused(team):
    batch = {"writes": [{"method": "POST", "path": "/dns_records", "body": address()}]}
    team.owner.call("POST", f"{team.zone}/batch", batch, query_params={"dry_run": "true"})
    with pytest.raises(CannotWait):
        set_paused(Zone.objects.get(), True, actor=team.owner.actor)
    assert not Zone.objects.get().paused
    assert not Proposal.objects.exists()


def test_an_author_cannot_bury_the_approvers(team, monkeypatch):
    monkeypatch.setattr("selvedge.approvals.actions.proposals.MAX_OPEN_PER_AUTHOR", 1)
    team.ask("POST", team.records, address())
    assert team.owner.refusal("POST", team.records, address("more"), status=403)["code"] == CANNOT_WAIT
    team.ask("POST", team.records, address("more"), by=team.colleague)

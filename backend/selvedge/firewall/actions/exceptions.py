from uuid import UUID

from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.firewall.events.exceptions import Proposal
from selvedge.rules.actions.rulesets import add_rule, create_ruleset, edit_rule, find_entrypoint
from selvedge.rules.models.rulesets import RulesetKind
from selvedge.zones.models import Zone


def make_exception(zone: Zone, proposal: Proposal, *, actor: Actor) -> UUID:
    """Returns the id of the rule that it added or changed. The proposal must have been made under the zone's lock."""
    with changing(zone, actor=actor):
        if proposal.replaces:
            edit_rule(zone, proposal.replaces, proposal.draft, None, actor=actor)
            return proposal.replaces.id
        entrypoint = find_entrypoint(zone.scope, proposal.phase)
        entrypoint = entrypoint or create_ruleset(zone, RulesetKind.ZONE.value, proposal.phase, {}, [], actor=actor)
        return add_rule(zone, entrypoint, proposal.draft, proposal.position, actor=actor)

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always
from selvedge.rules.actions.replaying import writers_of_rules
from selvedge.rules.actions.rulesets import follow_move
from selvedge.rules.actions.settling import settle
from selvedge.rules.models.rulesets import Rule, Ruleset, RulesetKind
from selvedge.rules.naming import describe_rule, describe_ruleset
from selvedge.zones.actions.transfers import follow_moves

# Neither has `touches`, since a rule's row does not say its phase. Settling touches the phase's topic.
register(
    Kind(
        "ruleset",
        Ruleset,
        nouns=("ruleset", "rulesets"),
        describe=lambda row: describe_ruleset(row["name"], row["phase"], is_custom=row["kind"] == RulesetKind.CUSTOM),
        permission=Permission.FIREWALL_READ,
        organizations_permission=Permission.ORGANIZATION_FIREWALL_READ,
        owner_columns=("owner_id",),
        unrecorded=("version", "last_updated"),
        settle=settle,
        writers=writers_of_rules,
        undo=always,
    )
)
register(
    Kind(
        "rule",
        Rule,
        nouns=("rule", "rules"),
        describe=lambda row: describe_rule(row["description"], row["expression"]),
        permission=Permission.FIREWALL_READ,
        organizations_permission=Permission.ORGANIZATION_FIREWALL_READ,
        owner_columns=("owner_id",),
        unrecorded=("lowered",),
        settle=settle,
        writers=writers_of_rules,
        undo=always,
        refers_to=("ruleset",),
    )
)
follow_moves(follow_move)

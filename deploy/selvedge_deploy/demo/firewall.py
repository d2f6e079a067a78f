"""The demo zone's rules. `selvedge.firewall.demo_traffic` has requests for each."""

from selvedge.changes.actors import SYSTEM
from selvedge.firewall.managed import managed_sets
from selvedge.firewall.phases.names import CUSTOM, MANAGED, RATE_LIMITS
from selvedge.rules.actions.rulesets import create_ruleset
from selvedge.rules.drafts import RuleDraft
from selvedge.rules.models.rulesets import EXECUTE, Ruleset, RulesetKind
from selvedge.zones.models import Zone
from selvedge_deploy.demo import ZONE

CUSTOM_RULES = [
    RuleDraft(
        'http.request.uri.path wildcard "/wp-*" or http.request.uri.path eq "/xmlrpc.php"',
        "block",
        description="This is not a WordPress site",
    ),
    RuleDraft('starts_with(http.request.uri.path, "/staff")', "managed_challenge", description="Staff pages"),
    RuleDraft('lower(http.user_agent) contains "bot"', "log", description="Watch crawlers"),
]
SIGN_IN_LIMIT = RuleDraft(
    'http.request.uri.path eq "/sign-in"',
    "block",
    ratelimit={"characteristics": ["ip.src"], "period": 10, "requests_per_period": 5, "mitigation_timeout": 10},
    description="Slow down password guessing",
)


def create() -> None:
    """After the managed rules have been compiled. A phase that somebody has begun is left alone."""
    managed = [
        RuleDraft("true", EXECUTE, {"id": each.id.hex}, description=each.name)
        for each in managed_sets()
        if each.version
    ]
    for zone in Zone.objects.filter(name=ZONE, is_served=True):
        for phase, drafts in ((CUSTOM, CUSTOM_RULES), (RATE_LIMITS, [SIGN_IN_LIMIT]), (MANAGED, managed)):
            if not Ruleset.objects.filter(owner_id=zone.id, phase=phase).exists():
                create_ruleset(zone, RulesetKind.ZONE.value, phase, {}, drafts, actor=SYSTEM)

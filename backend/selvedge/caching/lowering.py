"""From a zone's cache settings and rules to its CachePolicy entry."""

from selvedge.caching.rules import PHASE
from selvedge.caching.settings import BROWSER_TTL, LEVEL, LEVELS
from selvedge.changes.scopes import ScopeRef
from selvedge.contract import edge_pb2, trial_pb2
from selvedge.contract.cache_pb2 import CachePolicy
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.trials import run_trial
from selvedge.zones.models import Zone
from selvedge.zones.settings import DEVELOPMENT_MODE, read_settings, seconds_until

CACHE_POLICY_KEY = bytes([edge_pb2.CACHE_POLICY])


def _lower_rules(zone: ScopeRef, *, with_idle: bool) -> CachePolicy:
    policy = CachePolicy()
    for rule in Rule.objects.filter(owner_id=zone.id, ruleset__phase=PHASE):
        if rule.enabled or with_idle:
            policy.rules.add().MergeFromString(bytes(rule.lowered))
    return policy


def lower_cache_policy(zone: Zone) -> CachePolicy:
    """Empty if the zone needs no entry."""
    values = read_settings(zone, beside=LEVEL)
    policy = _lower_rules(zone.scope, with_idle=False)
    policy.level = LEVELS[values[LEVEL]]
    policy.least_browser_ttl = values[BROWSER_TTL]
    if seconds_until(end := values[DEVELOPMENT_MODE]):
        policy.development_mode_until = end
    return policy


def load_rules(zone: ScopeRef) -> trial_pb2.Refusal | None:
    """With those that are off, so that switching one on cannot fail."""
    entry = trial_pb2.TrialEntry(key=CACHE_POLICY_KEY, value=_lower_rules(zone, with_idle=True).SerializeToString())
    report = run_trial(trial_pb2.Trial(entries=[entry]), organization_id=zone.organization_id)
    return report.refusal if report.HasField("refusal") else None

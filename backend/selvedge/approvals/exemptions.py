"""Which tokens may be exempt, and whether one still is."""

import hashlib
import json

from selvedge.accounts.actors import Principal, actor_for_token
from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import GROUPS, GROUPS_BY_ID, Permission
from selvedge.accounts.record_limits import ANY
from selvedge.api.errors import Invalid
from selvedge.approvals.models import Exemption
from selvedge.changes.actors import Actor
from selvedge.changes.scopes import ScopeRef


def digest_of(token: ApiToken, actor: Principal | None = None) -> str:
    """Of its secret and of all that limits it. `actor` has those as they were when the request was admitted."""
    actor = actor or actor_for_token(token)
    policies = [{**policy, "id": None} for policy in actor.policies or ()]
    limits = (policies, actor.record_limits, token.allowed_ranges, token.denied_ranges, token.expires_on)
    return hashlib.sha256(json.dumps([actor.credential_id, *limits], sort_keys=True, default=str).encode()).hexdigest()


def is_exempt(actor: Actor, scope: ScopeRef) -> bool:
    if not (isinstance(actor, Principal) and actor.token_id and scope.organization_id):
        return False
    exemption = Exemption.objects.filter(organization_id=scope.organization_id, token_id=actor.token_id).first()
    token = exemption and ApiToken.objects.filter(id=actor.token_id).first()
    return bool(exemption and token and exemption.token_digest == digest_of(token, actor))


def narrow_reach(token: ApiToken) -> str:
    """All that the token can change, in words. Refuses one that is not narrow."""
    allowing = (policy for policy in token.policies if policy["effect"] == "allow")
    held = {GROUPS_BY_ID[group["id"]].permission for policy in allowing for group in policy["permission_groups"]}
    if held <= GROUPS[Permission.CACHE_PURGE].grants:
        return "purges of the cache"
    is_unlimited = any(limit["name"] == ANY and ANY in limit["types"] for limit in token.record_limits)
    if token.record_limits and not is_unlimited:
        return "; ".join(
            f"{'all' if ANY in limit['types'] else ', '.join(limit['types'])} records at {limit['name']}"
            for limit in token.record_limits
        )
    raise Invalid(
        f"The token {token.name} is not narrow. It must be limited to some DNS records, or have only Cache Purge.",
        pointer="/exempt_tokens",
    )

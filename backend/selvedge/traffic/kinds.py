from collections.abc import Callable
from typing import Any

from selvedge.accounts.permissions import Permission
from selvedge.api.schema import SerializerClass
from selvedge.changes.kinds import Kind, register
from selvedge.changes.scopes import ScopeKind
from selvedge.changes.undoing import always, needing
from selvedge.rules.phases import Phase, register_phase
from selvedge.traffic import serializers, topics
from selvedge.traffic.lowering import BULK_REDIRECTS, REQUEST_RULES, TRAFFIC
from selvedge.traffic.models import PageRule
from selvedge.traffic.page_rules.actions import settle
from selvedge.traffic.phases import names
from selvedge.traffic.phases.headers import lower_request_headers, lower_response_headers
from selvedge.traffic.phases.parts import REWRITE
from selvedge.traffic.phases.redirects import lower_bulk_redirect, lower_redirect
from selvedge.traffic.phases.rewrites import lower_rewrite

_TRANSFORMS = {"read": Permission.TRANSFORMS_READ, "write": Permission.TRANSFORMS_WRITE}


def _offer(name: str, noun: str, shape: SerializerClass, lower: Callable[..., Any], **options: Any) -> None:
    entry = next(each for each in (TRAFFIC, REQUEST_RULES, BULK_REDIRECTS) if name in each.sections)
    options = {"scopes": (ScopeKind.ZONE,), "has_custom_rulesets": False, **options}
    register_phase(Phase(name, noun, entry.topic, {"action_parameters": shape}, lower, entry.load, **options))


_offer(
    names.REDIRECTS,
    "redirect",
    serializers.RedirectParametersSerializer,
    lower_redirect,
    read=Permission.REDIRECTS_READ,
    write=Permission.REDIRECTS_WRITE,
)
_offer(
    names.BULK_REDIRECTS,
    "bulk redirect rule",
    serializers.BulkRedirectParametersSerializer,
    lower_bulk_redirect,
    scopes=(ScopeKind.ORGANIZATION,),
    organizations_read=Permission.BULK_REDIRECTS_READ,
    organizations_write=Permission.BULK_REDIRECTS_WRITE,
)
_offer(names.REWRITES, "URL rewrite", serializers.RewriteParametersSerializer, lower_rewrite, **_TRANSFORMS)
_offer(
    names.REQUEST_HEADERS,
    "request header rule",
    serializers.HeaderParametersSerializer,
    lower_request_headers,
    **_TRANSFORMS,
)
_offer(
    names.RESPONSE_HEADERS,
    "response header rule",
    serializers.HeaderParametersSerializer,
    lower_response_headers,
    # The last edit of a header stands, and that must be the zone's own.
    leading_actions=(REWRITE,),
    **_TRANSFORMS,
)

register(
    Kind(
        "page_rule",
        PageRule,
        nouns=("page rule", "page rules"),
        describe=lambda rule: f"the page rule for {rule['pattern'][:255]}",
        permission=Permission.PAGE_RULES_READ,
        touches=lambda before, after: [topics.TRAFFIC],
        owner_columns=("zone_id",),
        unrecorded=("lowered",),
        settle=settle,
        writers=needing(Permission.PAGE_RULES_WRITE),
        undo=always,
    )
)

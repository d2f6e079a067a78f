"""The phase of cache rules: from one as it was written to the edge's form of it."""

from collections.abc import Iterable, Mapping
from typing import Any

from selvedge.caching.serializers.rules import CacheParametersSerializer
from selvedge.changes.scopes import ScopeRef
from selvedge.contract.cache_pb2 import CacheKey, CacheRule, CacheTtl, HeaderWord, StatusTtl
from selvedge.rules.expressions import Expressions, fault
from selvedge.rules.models.rulesets import Rule
from selvedge.traffic.phases.parts import read_parameters, refuse_body

PHASE = "http_request_cache_settings"
ACTION = "set_cache_settings"

Written = Mapping[str, Any]


def lower_cache_rule(rule: Rule, scope: ScopeRef, expressions: Expressions) -> CacheRule:
    if not (written := read_parameters(rule, ACTION, CacheParametersSerializer)):
        raise fault("action_parameters", "Say what the rule sets, such as `cache`.")
    condition = expressions.condition(rule.expression, "expression")
    refuse_body(expressions)
    key = written.get("cache_key", {})
    disables_stale = written.get("serve_stale", {}).get("disable_stale_while_updating")
    return CacheRule(
        id=rule.id.bytes,
        expression=condition,
        cache=_switch(written.get("cache")),
        edge_ttl=_ttl(written.get("edge_ttl")),
        browser_ttl=_ttl(written.get("browser_ttl")),
        stale_while_updating=_switch(None if disables_stale is None else not disables_stale),
        deception_armor=_switch(key.get("cache_deception_armor")),
        sorts_query=_switch(key.get("ignore_query_strings_order")),
        by_device_type=_switch(key.get("cache_by_device_type")),
        key=_key(key["custom_key"]) if "custom_key" in key else None,
    )


def _switch(value: bool | None) -> CacheRule.Switch:
    return {None: CacheRule.UNCHANGED, True: CacheRule.ON, False: CacheRule.OFF}[value]


def _ttl(written: Written | None) -> CacheTtl | None:
    if written is None:
        return None
    by_status = map(_status_ttl, written.get("status_code_ttl", ()))
    return CacheTtl(mode=written["mode"].upper(), seconds=written.get("default", 0), by_status=by_status)


def _status_ttl(written: Written) -> StatusTtl:
    span = written.get("status_code_range") or dict.fromkeys(("from", "to"), written["status_code"])
    return StatusTtl(first=span.get("from", 100), last=span.get("to", 999), seconds=written["value"])


def _names(names: Iterable[str]) -> list[bytes]:
    """Sorted, since a key that is written differently finds none of what is cached."""
    return sorted({name.encode() for name in names})


def _key(written: Written) -> CacheKey:
    header, cookie, user = (written.get(part, {}) for part in ("header", "cookie", "user"))
    origin = [] if header.get("exclude_origin", True) else ["origin"]
    key = CacheKey(
        header_values=_names(map(str.lower, header.get("include", []) + origin)),
        header_presences=_names(map(str.lower, header.get("check_presence", ()))),
        header_words=[
            HeaderWord(name=name.lower().encode(), word=word)
            for name, words in sorted(header.get("contains", {}).items())
            for word in _names(words)
        ],
        cookie_values=_names(cookie.get("include", ())),
        cookie_presences=_names(cookie.get("check_presence", ())),
        by_device_type=user.get("device_type"),
        by_country=user.get("geo"),
        by_language=user.get("lang"),
    )
    for verb, chosen in written.get("query_string", {}).items():
        # To include all is to exclude none, and the other way round.
        lists_kept = (verb == "include") != bool(chosen.get("all"))
        key.query = CacheKey.ONLY_LISTED if lists_kept else CacheKey.ALL_BUT_LISTED
        key.parameters.extend(_names(chosen.get("list", ())))
    return key

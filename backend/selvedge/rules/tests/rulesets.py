"""Rules in the API's words."""

CUSTOM, RATE_LIMITS, MANAGED = "http_request_firewall_custom", "http_ratelimit", "http_request_firewall_managed"


def entrypoint(owner_path, phase=CUSTOM):
    return f"{owner_path}/rulesets/phases/{phase}/entrypoint"


def rule(expression="ssl", action="block", parameters=None, **fields):
    return {"expression": expression, "action": action, "action_parameters": parameters, **fields}


def put_rules(member, owner_path, *rules, phase=CUSTOM):
    """Returns the ruleset, with its `path`."""
    ruleset = member.call("PUT", entrypoint(owner_path, phase), {"rules": rules})
    return {**ruleset, "path": f"{owner_path}/rulesets/{ruleset['id']}"}


def refusal_of(member, owner_path, *rules, phase=CUSTOM):
    """The error's pointer and message."""
    error = member.refusal("PUT", entrypoint(owner_path, phase), {"rules": rules})
    return error.get("source", {}).get("pointer"), error["message"]


def custom_ruleset(member, owner_path, *rules, phase=CUSTOM):
    """Its id."""
    body = {"kind": "custom", "phase": phase, "name": "Shared", "rules": rules}
    return member.call("POST", f"{owner_path}/rulesets", body)["id"]


def add_list(member, name, kind="ip"):
    """Its path."""
    lists = f"{member.account}/rules/lists"
    return f"{lists}/{member.call('POST', lists, {'name': name, 'kind': kind})['id']}"

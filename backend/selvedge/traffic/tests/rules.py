"""Traffic rules in the API's words."""

from selvedge.rules.tests.rulesets import rule


def redirect(target="https://example.test/", expression="true", **options):
    target_url = target if isinstance(target, dict) else {"value": target}
    return rule(expression, "redirect", {"from_value": {"target_url": target_url, **options}})


def rewrite(headers, expression="true"):
    """A header's string is set."""
    edits = {
        name: {"operation": "set", "value": edit} if isinstance(edit, str) else edit for name, edit in headers.items()
    }
    return rule(expression, "rewrite", {"headers": edits})


def new_url(expression="true", **parts):
    """A part's string is its value."""
    uri = {name: {"value": part} if isinstance(part, str) else part for name, part in parts.items()}
    return rule(expression, "rewrite", {"uri": uri})


def by_list(name, expression=None, key="http.request.full_uri"):
    return rule(expression or f"{key} in ${name}", "redirect", {"from_list": {"name": name, "key": key}})


def item(source, target="https://example.test/", **options):
    return {"redirect": {"source_url": source, "target_url": target, **options}}


def page_rule(pattern, url="https://example.test/", status_code=302, **fields):
    return {
        "targets": [{"target": "url", "constraint": {"operator": "matches", "value": pattern}}],
        "actions": [{"id": "forwarding_url", "value": {"url": url, "status_code": status_code}}],
        "status": "active",
        **fields,
    }


def computed(expression, **more):
    return {"expression": expression, **more}

"""From a page rule's pattern and URL to a redirect in the Rules language."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from selvedge.contract import traffic_pb2
from selvedge.rules.expressions import fault
from selvedge.rules.language import compile_expression, compile_value
from selvedge.rules.spelling import normal_escapes, normal_path
from selvedge.traffic.models import PageRule
from selvedge.zones.names import to_ascii

PATTERN_PLACE, URL_PLACE = "targets.0.constraint.value", "actions.0.value.url"
# The most that `wildcard_replace` remembers.
MAX_STARS = 8
# So that both, with their escapes, fit one expression.
MAX_PATTERN, MAX_URL = 1000, 1500
_PARTS = re.compile(r"(?:([^/?]*)://)?([^/?]*)([^?]*)(.*)", re.DOTALL)
_DOLLAR = re.compile(r"\\\$|\$([0-9])?")


class Pattern(NamedTuple):
    # Each may have stars. This one is empty if none was given.
    scheme: str
    host: str
    # Empty if a star at the end of the host stands for it too.
    uri: str

    @property
    def whole(self) -> str:
        return f"{self.scheme}://{self.host}{self.uri}" if self.scheme else self.host + self.uri

    @property
    def schemes(self) -> list[str]:
        return [each for each in ("http", "https") if fnmatchcase(each, self.scheme or "*")]

    @property
    def condition(self) -> str:
        """Part by part, or the star of `*.example.com/*` could reach into the query of a request to example.com."""
        parts = [f"http.host wildcard {_quoted(self.host)}"]
        if self.uri:
            parts.append(f"http.request.uri wildcard {_quoted(self.uri)}")
        if len(self.schemes) == 1:
            parts.append("ssl" if self.schemes == ["https"] else "not ssl")
        return " and ".join(parts)


def lower_page_rule(rule: PageRule, zone_name: str) -> traffic_pb2.TrafficRule:
    try:
        pattern = _read_pattern(rule.pattern, zone_name)
    except ValueError as error:
        raise fault(PATTERN_PLACE, str(error)) from None
    return traffic_pb2.TrafficRule(
        id=rule.id.bytes,
        expression=compile_expression(pattern.condition).message,
        redirect=traffic_pb2.Redirect(target=_lower_target(rule.url, pattern), status=rule.status_code),
    )


def _read_pattern(text: str, zone_name: str) -> Pattern:
    if "#" in text:
        raise ValueError("Browsers do not send what follows a #.")
    if "**" in text or text.count("*") > MAX_STARS:
        raise ValueError(f"A pattern has at most {MAX_STARS} stars, and no two in a row.")
    found = _PARTS.fullmatch(text)
    assert found
    host = "*".join(map(to_ascii, found[2].split("*")))
    if not re.fullmatch(rf"([a-z0-9_.*-]*[.*])?{re.escape(zone_name)}\*?", host):
        raise ValueError(f"Begin with a host in {zone_name} without a port, as in www.{zone_name}/old/*.")
    is_open = host.endswith("*") and not found[3] and not found[4]
    uri = "" if is_open else normal_path(found[3] or "/") + normal_escapes(found[4])
    pattern = Pattern((found[1] or "").lower(), host, uri)
    if not re.fullmatch("[a-z*]*", pattern.scheme) or not pattern.schemes:
        raise ValueError("The scheme is http or https. Leave it out for both.")
    if len(pattern.whole) > MAX_PATTERN:
        raise ValueError(f"A pattern has at most {MAX_PATTERN:,} bytes, with its escapes.")
    return pattern


def _lower_target(url: str, pattern: Pattern) -> traffic_pb2.TrafficText:
    numbers = [int(number) for number in _DOLLAR.findall(url) if number]
    if not numbers:
        return traffic_pb2.TrafficText(literal=url.replace("\\$", "$").encode())
    if stray := [number for number in numbers if not 1 <= number <= pattern.whole.count("*")]:
        raise fault(URL_PLACE, f"The pattern has no star for ${stray[0]}. Write a dollar sign as \\$.")
    replacement = _DOLLAR.sub(lambda found: f"${{{found[1]}}}" if found[1] else "$$", url)
    subject = "http.request.full_uri" if pattern.scheme else "concat(http.host, http.request.uri)"
    source = f"wildcard_replace({subject}, {_quoted(pattern.whole)}, {_quoted(replacement)})"
    return traffic_pb2.TrafficText(expression=compile_value(source).message)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

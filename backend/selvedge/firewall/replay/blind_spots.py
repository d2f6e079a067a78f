"""What the rules look at and the sample does not hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from selvedge.contract import firewall_pb2
from selvedge.contract.events_pb2 import Visit
from selvedge.contract.rules_pb2 import Expression, Node
from selvedge.firewall.replay.configuration import expressions_of

_TARGET = b"?"
# Where a sample's `masked` would say that the field is not as it was sent.
_MASKED_IN = {
    "http.cookie": b"cookie",
    "http.request.cookies": b"cookie",
    "http.referer": b"referer",
    **{
        f"{raw}http.request.{name}": _TARGET
        for raw in ("", "raw.")
        for name in ("full_uri", "uri", "uri.query", "uri.args", "uri.args.values")
    },
}
_FORWARDING = (b"x-forwarded-", b"forwarded", b"x-real-ip", b"true-client-ip", b"cf-", b"cdn-loop")


class Gap(StrEnum):
    SIZE = "size"
    ADDRESS = "address"
    BODY = "body"
    CREDENTIALS = "credentials"
    TLS = "tls"
    CONNECTION = "connection"
    THREAT_SCORE = "threat_score"
    RESPONSE = "response"
    RATE = "rate"


_MESSAGES = {
    Gap.BODY: "Bodies are not kept, so these requests were replayed without theirs.",
    Gap.CREDENTIALS: "Cookie values and other credentials are not kept. Rules saw the word MASKED in their place.",
    Gap.TLS: "The version of TLS, the cipher and the client's certificate are not kept, so rules saw none.",
    Gap.CONNECTION: "Forwarding headers are not kept, and every port was taken to be 80 or 443.",
    Gap.THREAT_SCORE: "Threat scores were worked out from the sample alone, so real ones may be higher.",
    Gap.RESPONSE: "Responses are not kept, so a rate limit that counts by the response counted nothing.",
    Gap.RATE: "Rate limits counted only the sampled requests, and those of all edges together. Real counts are higher "
    "when traffic is heavy, and lower when a visitor spreads over edges.",
}


@dataclass(frozen=True)
class Need:
    gap: Gap
    # For credentials: a header, or the target. None is anywhere.
    place: bytes | None = None

    def is_unmet_by(self, visit: Visit) -> bool:
        if self.gap is Gap.BODY:
            return visit.lacks_body
        if self.gap is Gap.CREDENTIALS:
            return self.place in visit.masked if self.place else bool(visit.masked)
        return visit.is_secure if self.gap is Gap.TLS else True


@dataclass(frozen=True)
class Caveat:
    kind: Gap
    message: str
    # How many of the replayed requests it concerns, and the positions of the draft's rules that it concerns.
    requests: int
    rules: Sequence[int] = ()


def caveats_for(
    rules: Iterable[firewall_pb2.Rule],
    positions: Mapping[bytes, int],
    visits: Sequence[Visit],
    *,
    heeds_threat_score: bool,
) -> Iterator[Caveat]:
    """`positions` are those of the draft's rules. The others count too, since they decide what reaches those."""
    needed_by: dict[Need, set[bytes]] = {Need(Gap.THREAT_SCORE): set()} if heeds_threat_score else {}
    for rule in rules:
        for need in _needs_of_rule(rule):
            needed_by.setdefault(need, set()).add(rule.id)
    # A rule can name any number of headers, but only those that were masked can matter.
    masked = {None, *(place for visit in visits for place in visit.masked)}
    for gap in Gap:
        needs = [need for need in needed_by if need.gap is gap and (gap is not Gap.CREDENTIALS or need.place in masked)]
        unmet = [need for need in needs if any(map(need.is_unmet_by, visits))]
        if requests := sum(any(need.is_unmet_by(visit) for need in unmet) for visit in visits):
            concerned = {positions[rule_id] for need in unmet for rule_id in needed_by[need] & positions.keys()}
            yield Caveat(gap, _MESSAGES[gap], requests, sorted(concerned))


def _needs_of_rule(rule: firewall_pb2.Rule) -> Iterator[Need]:
    if rule.action == firewall_pb2.EXECUTE:
        yield from (Need(Gap.BODY), Need(Gap.CREDENTIALS))
    if rule.HasField("rate_limit"):
        yield Need(Gap.RATE)
    if rule.rate_limit.score_header:
        yield Need(Gap.RESPONSE)
    for expression in expressions_of(rule):
        yield from _needs_of_expression(expression)


def _needs_of_expression(expression: Expression) -> Iterator[Need]:
    keys = {node.operands[0]: node.text for node in expression.nodes if node.kind == Node.KEY}
    for position, node in enumerate(expression.nodes):
        if node.kind == Node.FIELD and (need := _need_of_field(node.text.decode(), keys.get(position))):
            yield need


def _need_of_field(name: str, key: bytes | None) -> Need | None:
    header = key if name == "http.request.headers" else None
    if name in ("http.x_forwarded_for", "cf.edge.server_port") or (header and header.startswith(_FORWARDING)):
        return Need(Gap.CONNECTION)
    if name.startswith("cf.tls_"):
        return Need(Gap.TLS)
    if name.startswith("http.request.body.") and name != "http.request.body.mime":
        return Need(Gap.BODY)
    if name.startswith("http.response."):
        return Need(Gap.RESPONSE)
    if name == "cf.threat_score":
        return Need(Gap.THREAT_SCORE)
    if name == "http.request.headers.values" or header:
        return Need(Gap.CREDENTIALS, header)
    return Need(Gap.CREDENTIALS, _MASKED_IN[name]) if name in _MASKED_IN else None

"""Mail, and the services of SRV records, that would be sent to the edges, which take only HTTP and HTTPS."""

import re
from collections.abc import Iterator

from selvedge.dns.aliases import follow_name
from selvedge.dns.reading import ZoneRecords
from selvedge.moving.readiness.findings import Finding, Outcome, Report
from selvedge.outbound.resolver import resolve

MAX_RECORDS = 100
USUAL_LABELS = ("mail", "smtp", "imap", "pop", "pop3")
# The content of an SRV record is its weight, its port and its target.
ON_A_WEB_PORT = r" (80|443) \S+$"
_SPF_BY_ADDRESS = re.compile(r"v=spf1\b.* \+?a(?=[ /]|$)", re.IGNORECASE)


class MailCheck:
    id = "mail"

    def __init__(self, records: ZoneRecords) -> None:
        self._zone, self._records = records.zone, records
        self._findings = list(self._in_our_records())
        # A partial zone's MX records are at the other host.
        self._proxied = set(self._zone.records.filter(proxied=True).values_list("name", flat=True))

    async def run(self) -> Report:
        findings = self._findings
        if self._zone.is_partial:
            targets = [_target(record.to_text()) for record in (await resolve(self._zone.name, "MX")).records]
            findings += (_lost(target, "MX", self._zone.name) for target in targets if target in self._proxied)
        return Report.of(findings, good="No mail host is proxied.", bad="Mail or another service may be lost.")

    def _in_our_records(self) -> Iterator[Finding]:
        rows = self._zone.records.order_by("name")
        pointers = rows.filter(type="MX") | rows.filter(type="SRV").exclude(content__regex=ON_A_WEB_PORT)
        named = set()
        for name, rtype, content in pointers.order_by("type", "name").values_list("name", "type", "content")[
            :MAX_RECORDS
        ]:
            named.add(target := _target(content))
            if self._is_proxied(target):
                yield _lost(target, rtype, name)
        for host in (f"{label}.{self._zone.name}" for label in USUAL_LABELS):
            if host not in named and self._records.at(host) and self._is_proxied(host):
                problem = "It is proxied, so mail programs cannot connect to it."
                yield Finding(Outcome.WARNING, host, problem, "Turn its proxy off, unless it serves only webmail.")
        policies = rows.filter(type="TXT", plain_text__istartswith="v=spf1")
        for name, text in policies.values_list("name", "plain_text")[:MAX_RECORDS]:
            if _SPF_BY_ADDRESS.match(text) and self._is_proxied(name):
                problem = "Its SPF record lets this name's addresses send mail, and those will be the edges'."
                remedy = "If the origin sends mail, replace the SPF record's “a” with “ip4:” and its address."
                yield Finding(Outcome.WARNING, name, problem, remedy)

    def _is_proxied(self, name: str) -> bool:
        return bool(name and follow_name(self._records, name).proxied)


def _target(content: str) -> str:
    return content.split()[-1].lower().removesuffix(".")


def _lost(host: str, rtype: str, owner: str) -> Finding:
    problem = f"The {rtype} record of {owner} names it, but it is proxied, and the edges take only HTTP and HTTPS."
    remedy = f"Turn its proxy off, or point the {rtype} record at another name that is not proxied."
    return Finding(Outcome.FAILED, host, problem, remedy)

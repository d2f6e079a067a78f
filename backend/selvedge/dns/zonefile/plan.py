"""Fits a file's records into a zone: which are new, and what their owner should know."""

from collections.abc import Iterable, Iterator

from selvedge.api.progress import counted
from selvedge.dns import advice, limits, names
from selvedge.dns.advice import Advice
from selvedge.dns.faults import Clash
from selvedge.dns.nodes import Nodes
from selvedge.dns.values.types import ADDRESSES, PROXIABLE
from selvedge.dns.zonefile.notes import LineFault, Warnings
from selvedge.dns.zonefile.reader import FileRecord


def fit(records: list[FileRecord], nodes: Nodes, warnings: Warnings, *, proxied: bool) -> list[FileRecord]:
    """Returns the records to add, and adds them to `nodes`, which must hold the whole zone. Raises LineFault."""
    if proxied:
        _proxy_web_hosts(records, nodes)
    added: list[FileRecord] = []
    for record in counted(sorted(records, key=_turn), "Checking the records"):
        name, value = record.draft.name, record.draft.value
        node = nodes[name]
        if node and node.holds(value):
            if not record.was_alias:  # which come in pairs, for A and AAAA
                warnings.add(record.line, "Skipped: {name} already has this {type} record.", name=name, type=value.type)
            continue
        try:
            node.admit(value, record.draft.proxied)
        except Clash as clash:
            preface = "This alias would have to become a CNAME. " if record.was_alias else ""
            raise LineFault(record.line, preface + clash.message) from None
        if record.was_alias:
            warnings.add(record.line, "This alias became a CNAME to {target}.", target=value.target)
        added.append(record)
    added.sort(key=lambda record: record.line)
    _advise(added, nodes, warnings)
    return added


def _turn(record: FileRecord) -> int:
    """Glue at a delegation needs its NS record to be there. An alias comes last, so that it is the one blamed."""
    value = record.draft.value
    if value.type == "NS" and value.target == record.draft.name:
        return -1
    return int(record.was_alias)


def _proxy_web_hosts(records: list[FileRecord], nodes: Nodes) -> None:
    """Leaves out what the proxy would break: service names such as DKIM's, mail and name servers, and glue."""
    drafts = [record.draft for record in records]
    cuts = {draft.name for draft in drafts if draft.value.type == "NS"} | _cuts(nodes)
    servers = {draft.value.target for draft in drafts if draft.value.type in ("MX", "NS")} - {nodes.zone}
    for record in records:
        name, value = record.draft.name, record.draft.value
        if record.states_proxying or value.type not in PROXIABLE or name in servers:
            continue
        if name.startswith("_") or "._" in name or (cuts and not cuts.isdisjoint(_at_and_above(name, nodes.zone))):
            continue
        if value.type in ADDRESSES or names.is_host_name(value.target):
            record.draft.proxied, record.draft.ttl = True, limits.AUTOMATIC_TTL


def _advise(added: list[FileRecord], nodes: Nodes, warnings: Warnings) -> None:
    ttls: dict[tuple[str, str], int] = {}
    for record in added:
        draft = record.draft
        name, rtype = draft.name, draft.value.type
        if ttls.setdefault((name, rtype), draft.ttl) != draft.ttl and not (
            rtype in PROXIABLE and nodes[name].is_proxied
        ):
            message = "The {type} records at {name} differ in TTL. The lowest is served for all."
            warnings.add(record.line, message, type=rtype, name=name)
        for template, values in (*advice.about(draft, nodes), *_about_service_name(name, nodes)):
            warnings.add(record.line, template, **values)


def _about_service_name(name: str, nodes: Nodes) -> Iterator[Advice]:
    """A file's hosts are meant to differ from its wildcards. But `_acme-challenge.shop` is not meant to hide `shop`."""
    if name.startswith("_") and (found := advice.wildcard_over(name, nodes)):
        wildcard, branch = found
        if not branch.startswith("_"):
            yield advice.wildcard_stops(wildcard, branch, name)


def _cuts(nodes: Nodes) -> set[str]:
    return {name for name, node in nodes.items() if node.has("NS")}


def _at_and_above(name: str, zone: str) -> Iterable[str]:
    return (name, *names.ancestors(name, zone))

"""The firewall's entries as the workers would send them, written briefly."""

import ipaddress
import os
import subprocess
from uuid import NAMESPACE_DNS, uuid5

from selvedge.contract import edge_pb2, events_pb2, managed_pb2, rules_pb2, trial_pb2
from selvedge.contract import firewall_pb2 as pb
from selvedge.rules.language import NamedList, compile_expression, compile_value
from selvedge_deploy.programs import edge_binary
from tests.edge.http_peers import HOST

FIREWALL_KEY = bytes([edge_pb2.FIREWALL])
RULESET_ID = b"a ruleset's id.."


def on(path):
    return f'starts_with(http.request.uri.path, "{path}")'


def expression(text, **options):
    """Any list that it names is one of addresses."""
    return compile_expression(text, find_list=lambda name: NamedList(_list_id(name), "ip"), **options).message


def rule(text, action=pb.BLOCK, **fields):
    fields = {"id": os.urandom(16), "ruleset_id": RULESET_ID} | fields
    return pb.Rule(expression=expression(text), action=action, **fields)


def answering(text, content, status=403, content_type="text/plain"):
    return rule(text, response=pb.BlockResponse(status=status, content_type=content_type, content=content))


def skip(text, **skipped):
    return rule(text, pb.SKIP, skip=pb.Skip(**skipped))


def group(text, *rules):
    """Unpack it among other rules."""
    return rule(text, pb.GROUP, group_size=len(rules)), *rules


def execute(set_id, text="true", **overrides):
    return rule(text, pb.EXECUTE, execute=pb.Execute(set_id=set_id, **overrides))


def rate_limit(text, limit, *, by=("ip.src",), period=3600, counting=None, action=pb.BLOCK, **fields):
    counted = pb.RateLimit(
        characteristics=[compile_value(each).message for each in by],
        period_seconds=period,
        limit=limit,
        counting_expression=expression(counting, with_response=True) if counting else None,
        **{"counter_id": os.urandom(16)} | fields,
    )
    return rule(text, action, rate_limit=counted)


def firewall(*custom_rules, limits=(), managed=(), has_access_rules=False, trusted_proxies=(), **settings):
    """Only a zone may have settings."""
    if trusted_proxies:
        settings["trusted_proxies"] = [_member(ipaddress.ip_network(text)) for text in trusted_proxies]
    message = pb.Firewall(
        custom_rules=custom_rules,
        rate_limits=limits,
        managed_rules=managed,
        has_access_rules=has_access_rules,
        settings=settings or None,
    )
    return {FIREWALL_KEY: message.SerializeToString()}


def access_rule(target, action=pb.BLOCK):
    """`target` is a network, an AS number or a country. The scope's firewall must say that it has access rules."""
    if isinstance(target, int):
        key = b"\3" + target.to_bytes(4)
    elif target.isalpha():
        key = b"\4" + target.encode()
    else:
        network = ipaddress.ip_network(target)
        key = (b"\1" if network.version == 4 else b"\2") + network.network_address.packed[: network.prefixlen // 8]
    return {bytes([edge_pb2.ACCESS_RULE]) + key: pb.AccessRule(id=os.urandom(16), action=action).SerializeToString()}


def address_list(name, *networks):
    """For an organization's scope. The networks are IPv4, and do not overlap."""
    members = map(_member, sorted(map(ipaddress.ip_network, networks)))
    ranges = b"".join(member.text + member.last_address for member in members)
    message = rules_pb2.List(kind=rules_pb2.List.ADDRESSES, narrow_ranges=ranges)
    return {bytes([edge_pb2.LIST]) + _list_id(name).bytes: message.SerializeToString()}


def managed_set(set_id, packed):
    """For the platform's scope."""
    return {bytes([edge_pb2.MANAGED_SET]) + set_id: packed}


def forbidding(words, collections=("ARGS",)):
    """A packed ManagedSet with a rule that blocks each word. A rule's id is its word, filled up with dots."""
    targets = [managed_pb2.Selector(collection=collection) for collection in collections]
    rules = [
        managed_pb2.ManagedRule(
            id=id_of(word),
            level=1,
            action=pb.BLOCK,
            conditions=[managed_pb2.Condition(targets=targets, comparison="CONTAINS", argument=word.encode())],
        )
        for word in words
    ]
    return managed_pb2.ManagedSet(rules=rules).SerializeToString()


def id_of(word):
    return word.encode().ljust(16, b".")


def visit(target="/", *headers, client="198.51.100.7", host=HOST, method="GET", **fields):
    return events_pb2.Visit(
        client_address=ipaddress.ip_address(client).packed,
        method=method.encode(),
        host=host.encode(),
        target=target.encode(),
        headers=[events_pb2.Header(name=name.encode(), value=value.encode()) for name, value in headers],
        **fields,
    )


def trial(zone=None, *visits, organization=None, platform=None, wants_steps=False):
    """The report of `selvedge-edge try` on those scopes' entries."""
    scopes = {"ZONE": zone, "ORGANIZATION": organization, "PLATFORM": platform}
    entries = [
        trial_pb2.TrialEntry(scope=scope, key=key, value=value)
        for scope, held in scopes.items()
        for key, value in (held or {}).items()
    ]
    packed = trial_pb2.Trial(entries=entries, visits=visits, wants_steps=wants_steps).SerializeToString()
    finished = subprocess.run([edge_binary(), "try"], input=packed, capture_output=True, timeout=60)
    assert finished.returncode == 0, finished.stderr.decode()
    return trial_pb2.TrialReport.FromString(finished.stdout)


def _list_id(name):
    return uuid5(NAMESPACE_DNS, name)


def _member(network):
    return rules_pb2.Member(text=network.network_address.packed, last_address=network.broadcast_address.packed)

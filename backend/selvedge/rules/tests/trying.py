"""Expressions and requests, put before the edge's binary."""

from ipaddress import ip_address
from uuid import UUID

from selvedge.contract import edge_pb2, firewall_pb2
from selvedge.contract.events_pb2 import Header, Verdict, Visit
from selvedge.contract.trial_pb2 import Trial, TrialEntry
from selvedge.rules.trials import run_trial


def visit(path="/", headers=(), *, method="GET", host="www.example.test", client="127.0.0.1", **more):
    pairs = headers.items() if isinstance(headers, dict) else headers
    return Visit(
        method=method.encode(),
        host=host.encode(),
        target=path.encode(),
        version="HTTP/1.1",
        client_address=ip_address(client).packed,
        headers=[Header(name=name.encode(), value=value.encode()) for name, value in pairs],
        **{"microseconds": 1_800_000_000_250_000, **more},
    )


def report_on(firewall, visits=()):
    entry = TrialEntry(key=bytes([edge_pb2.FIREWALL]), value=firewall.SerializeToString())
    return run_trial(Trial(entries=[entry], visits=visits, wants_steps=True))


def rule(number, **parts):
    return firewall_pb2.Rule(id=UUID(int=number + 1).bytes, ruleset_id=bytes(16), action=firewall_pb2.LOG, **parts)


def matches(compiled, visits):
    """For each visit, whether each of the compiled expressions is true of it."""
    rules = [rule(number, expression=one.message) for number, one in enumerate(compiled)]
    report = report_on(firewall_pb2.Firewall(custom_rules=rules), visits)
    assert not report.HasField("refusal"), compiled[UUID(bytes=report.refusal.rule_id).int - 1].text + str(report)
    return [[step.matched for step in one.steps if step.source == Verdict.CUSTOM_RULE] for one in report.outcomes]

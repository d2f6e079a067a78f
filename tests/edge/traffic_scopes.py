"""The entries of traffic rules as the workers would send them, written briefly."""

import os
from uuid import UUID

from selvedge.contract import edge_pb2
from selvedge.contract import traffic_pb2 as pb
from selvedge.rules.language import NamedList, compile_expression, compile_value
from selvedge.rules.redirect_items import read_redirect
from selvedge.rules.redirect_table import redirect_list_message
from tests.edge.firewall_scopes import expression

TRAFFIC_KEY = bytes([edge_pb2.TRAFFIC])
REQUEST_RULES_KEY = bytes([edge_pb2.REQUEST_RULES])
BULK_REDIRECTS_KEY = bytes([edge_pb2.BULK_REDIRECTS])


def computed(source):
    return pb.TrafficText(expression=compile_value(source, with_response=True).message)


def redirect(when, target, status=301, **options):
    action = pb.Redirect(target=_text(target), status=status, **options)
    return pb.TrafficRule(id=os.urandom(16), expression=expression(when, with_response=True), redirect=action)


def edit(operation, name, value=None):
    return pb.HeaderEdit(operation=operation, name=name.encode(), value=_text(value))


def rewrite(when, *edits):
    return pb.TrafficRule(id=os.urandom(16), expression=expression(when, with_response=True), header_edits=edits)


def traffic(*rules):
    message = pb.Traffic(
        redirects=[rule for rule in rules if not rule.header_edits],
        response_headers=[rule for rule in rules if rule.header_edits],
    )
    return {TRAFFIC_KEY: message.SerializeToString()}


def new_url(when, path=None, query=None):
    action = pb.Rewrite(path=_text(path), query=_text(query or None), drops_query=query == "")
    return pb.TrafficRule(id=os.urandom(16), expression=expression(when), rewrite=action)


def request_rules(*rules):
    message = pb.Traffic(
        rewrites=[rule for rule in rules if not rule.header_edits],
        request_headers=[rule for rule in rules if rule.header_edits],
    )
    return {REQUEST_RULES_KEY: message.SerializeToString()}


def by_list(name, when="http.request.full_uri in ${}", key="http.request.full_uri"):
    found = NamedList(_list_id(name), "redirect")
    condition = compile_expression(when.format(name), find_list=lambda _: found).message
    action = pb.BulkRedirect(list_id=found.id.bytes, key=computed(key))
    return pb.TrafficRule(id=os.urandom(16), expression=condition, bulk_redirect=action)


def bulk_redirects(*rules):
    """This and the next are for an organization's scope."""
    return {BULK_REDIRECTS_KEY: pb.Traffic(bulk_redirects=rules).SerializeToString()}


def redirect_list(name, *items):
    message = redirect_list_message(map(read_redirect, items))
    return {bytes([edge_pb2.REDIRECT_LIST]) + _list_id(name).bytes: message.SerializeToString()}


def listed(source, target, **options):
    return {"source_url": source, "target_url": target, **options}


def _list_id(name):
    return UUID(bytes=name.encode().ljust(16))


def _text(value):
    return pb.TrafficText(literal=value.encode()) if isinstance(value, str) else value

"""The start of a body waits for the rules that read it, and the rest streams."""

import gzip
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from selvedge.contract import firewall_pb2 as pb
from selvedge.contract.events_pb2 import Verdict
from tests.edge import http2_peers
from tests.edge.challenges import challenge_keys
from tests.edge.firewall_scopes import (
    answering,
    execute,
    firewall,
    forbidding,
    id_of,
    managed_set,
    on,
    rate_limit,
    rule,
)
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, chunk, complete
from tests.support.conformance import IS_THOROUGH
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

PREFIX = 128 * 1024
BODY = "http.request.body"
FORBIDDEN = f'{BODY}.raw contains "forbidden"'
FORM = "Content-Type: application/x-www-form-urlencoded"
WORDS = id_of("words")


def begin_held_upload(site, length):
    """Leave to continue, while the origin has no caller, shows that the rules are waiting."""
    visitor = site.visit().post(f"Content-Length: {length}", "Expect: 100-continue")
    assert visitor.read_head().status == 100
    return visitor


def test_rules_see_the_prefix_to_its_last_byte_and_the_origin_gets_all(site):
    site.set(rule(FORBIDDEN))
    noise = random.Random(1).randbytes(PREFIX)
    assert site.status(body=noise[:-9] + b"forbidden" + b"and more") == 403
    bodies = [b"a", noise[:-1], noise, noise + b"a", noise + b"ab", noise[:-8] + b"forbidden" + noise * 8]
    assert [site.status(body=body) for body in bodies] == [200] * len(bodies)
    assert [request.body for request in site.origin.requests] == bodies


def test_a_rule_can_refuse_what_it_has_not_seen_whole(site):
    site.set(rule(f"{BODY}.truncated"))
    assert [site.status(body=bytes(size)) for size in (0, PREFIX, PREFIX + 1)] == [200, 200, 403]


@pytest.mark.parametrize(("size", "status"), [(0, 200), (PREFIX, 200), (PREFIX + 1, 403)])
def test_a_body_without_a_length_is_measured_as_it_comes(one_site, size, status):
    one_site.set(rule(f"{BODY}.truncated and {BODY}.size gt {PREFIX}"))
    chunks = chunk(bytes(size)) if size else b""
    assert one_site.visit().post(CHUNKED, body=chunks + LAST_CHUNK).read_message().status == status
    visitor = one_site.visit_over_http2()
    visitor.upload(stream := visitor.post(), bytes(size), ends=False)
    if status == 200:
        visitor.h2.end_stream(stream)
        visitor.flush()
    assert visitor.read_response(stream).status == status
    assert [request.body for request in one_site.origin.requests] == ([bytes(size)] * 2 if status == 200 else [])


def test_a_word_is_seen_across_chunks_and_frames_and_the_connection_goes_on(one_site):
    one_site.set(rule(FORBIDDEN))
    plain, secure = one_site.visit(), one_site.visit_over_http2()
    for word, status in ((b"forbidden", 403), (b"permitted", 200)):
        letters = [bytes([letter]) for letter in word]
        assert plain.post(CHUNKED, body=b"".join(map(chunk, letters)) + LAST_CHUNK).read_message().status == status
        stream = secure.post()
        for letter in letters:
            secure.upload(stream, letter, ends=False)
            secure.synchronize()
        secure.upload(stream, b".")
        assert secure.read_response(stream).status == status
    assert [request.body for request in one_site.origin.requests] == [b"permitted", b"permitted."]


def test_a_body_is_held_only_for_a_rule_that_gets_as_far_as_reading_it(one_site):
    origin = one_site.use_manual_origin()
    one_site.platform.change(managed_set(WORDS, forbidding(["foo"], ["REQUEST_HEADERS"])))
    one_site.set(
        rule(f"{on('/checked')} and {FORBIDDEN}"),
        rule(f"{BODY}.size gt 1000"),
        rule(f'any({BODY}.form["a"][*] eq "forbidden")'),
        managed=[execute(WORDS)],
    )
    visitor, link = one_site.visit().post("Content-Length: 9", body=b"forb"), origin.take_request()
    assert link.read(4) == b"forb"
    visitor.send(b"idden")
    assert link.read(5) == b"idden"


def test_an_upload_that_is_blocked_by_its_head_is_not_asked_for(one_site):
    one_site.set(rule(on("/")), rule(FORBIDDEN))
    assert one_site.visit().post("Content-Length: 9", "Expect: 100-continue").read_message().status == 403
    visitor = one_site.visit_over_http2()
    assert visitor.read_response(visitor.post(("Expect", "100-continue"))).status == 403


def test_leave_to_continue_is_given_once_and_before_the_origin_hears_anything(one_site):
    origin = one_site.use_manual_origin()
    one_site.set(rule(FORBIDDEN))
    plain, secure = begin_held_upload(one_site, 2), one_site.visit_over_http2()
    stream = secure.post(("Expect", "100-continue"))
    assert (secure.read_head(stream).status, origin.has_caller()) == (100, False)
    plain.send(b"h1")
    first = origin.accept()
    secure.upload(stream, b"h2")
    second = origin.accept()
    assert (complete(plain, first).body, http2_peers.complete(secure, stream, second).body) == (b"h1", b"h2")


def test_after_the_prefix_a_slow_origin_holds_the_visitor_back(one_site):
    origin = one_site.use_manual_origin()
    one_site.set(rule(FORBIDDEN))
    visitor = one_site.visit().post(f"Content-Length: {1 << 30}")
    sent = visitor.send_until_blocked()
    assert origin.take_request().read(sent) == bytes(sent)

    secure = one_site.visit_over_http2()
    stream = secure.post()
    secure.upload(stream, bytes(PREFIX + 1), ends=False)
    link = origin.accept()
    sent = PREFIX + 1 + secure.fill_window(stream)
    with ThreadPoolExecutor() as pool:
        request = pool.submit(link.read_message)
        secure.upload(stream, b"end")
        assert request.result().body == bytes(sent) + b"end"


def test_a_request_keeps_the_rules_that_it_began_with(one_site):
    one_site.set(logging := rule("true", pb.LOG), answering(FORBIDDEN, b"old"), limits=[rate_limit("true", 9)])
    stopped, passed = (begin_held_upload(one_site, 9) for _ in range(2))
    one_site.set(answering("true", b"new"))
    assert {one_site.fetch().body for _ in range(16)} == {b"new"}
    stopped.send(b"forbidden")
    passed.send(b"permitted")
    assert stopped.read_message().body == b"old"
    response = passed.read_message()
    assert (response.status, [verdict.rule_id for verdict in one_site.verdicts(response)]) == (200, [logging.id])


def test_an_upload_that_breaks_off_never_reaches_the_origin(one_site):
    origin = one_site.use_manual_origin()
    one_site.set(rule(FORBIDDEN))
    reset, ended = (begin_held_upload(one_site, 9) for _ in range(2))
    reset.send(b"forb")
    reset.reset()
    ended.send(b"forb")
    ended.socket.shutdown(socket.SHUT_WR)
    assert ended.read_message().status == 400
    assert one_site.visit().post(CHUNKED, body=chunk(b"forb") + b"no chunk\r\n").read_message().status == 400
    visitor = one_site.visit_over_http2()
    visitor.upload(stream := visitor.post(), b"forb", ends=False)
    visitor.cancel(stream)
    visitor.synchronize()
    assert not origin.has_caller()


def test_an_upload_that_stalls_is_timed_out(start_site):
    site = start_site("--http-timeout=visitor=0.2")
    origin = site.use_manual_origin()
    site.set(rule(FORBIDDEN))
    assert site.visit().post("Content-Length: 9", body=b"forb").read_message().status == 408
    visitor = site.visit_over_http2()
    assert (visitor.read_response(visitor.post()).status, origin.has_caller()) == (408, False)


def test_held_bodies_are_bounded_and_a_zone_pushes_out_only_its_own_oldest(start_site):
    site = start_site("--http-limit=held-mib=1")
    neighbour = site.neighbour()
    site.platform.change(firewall(rule(FORBIDDEN)))
    patient = begin_held_upload(neighbour, 9)
    patient.send(b"perm")
    visitor = site.visit_over_http2()
    streams = [visitor.post() for _ in range(12)]
    for stream in streams:
        visitor.upload(stream, bytes(PREFIX - 1), ends=False)
        visitor.synchronize()
    assert [visitor.read_response(stream).status for stream in streams[:-3]] == [503] * 9
    for stream in streams[-3:]:
        visitor.upload(stream, b".")
        assert visitor.read_response(stream).status == 200
    patient.send(b"itted")
    assert patient.read_message().status == 200
    assert [len(request.body) for request in site.origin.requests] == [PREFIX] * 3


def test_a_compressed_body_is_judged_and_passed_on_as_it_came(site):
    body = gzip.compress(b"forbidden" * 100_000, mtime=0)
    site.set(rule(FORBIDDEN), rule(f'{on("/plain")} and len(http.request.headers["content-encoding"]) gt 0'))
    assert [site.status(path, "Content-Encoding: gzip", body=body) for path in ("/", "/plain")] == [200, 403]
    assert [(request["Content-Encoding"], request.body) for request in site.origin.requests] == [("gzip", body)]


def test_managed_rules_wait_for_the_body(site):
    site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    site.set(managed=[execute(WORDS)])
    assert [site.status("/", FORM, body=body) for body in (b"a=f%6fo", b"a=bar", b"a=foo&b=" + bytes(PREFIX))] == [
        403,
        200,
        403,
    ]


def test_a_body_with_two_types_is_refused_where_there_is_a_firewall(site):
    types = ("Content-Type: image/png", FORM)
    assert site.status("/", *types, body=b"a=foo") == 200
    site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    site.set(managed=[execute(WORDS)])
    response = site.fetch("/", *types, body=b"a=foo")
    assert (response.status, b"more than one Content-Type" in response.body) == (400, True)
    assert site.status("/", *types) == 200


def costly(action=pb.BLOCK):
    """Rules that never match, and whose work on a whole prefix is several budgets."""
    return [rule(f'len(concat(upper({BODY}.raw), "{number}")) eq 0', action) for number in range(300)]


@pytest.mark.parametrize(("action", "status"), [(pb.ACTION_UNSPECIFIED, 403), (pb.CHALLENGE, 403), (pb.LOG, 200)])
def test_a_request_that_uses_up_its_budget_gets_the_zones_verdict(one_site, action, status):
    one_site.platform.change(challenge_keys())
    one_site.set(*costly(pb.LOG), exhausted_action=action)
    assert one_site.status(body=b"small") == 200
    response = one_site.fetch(body=b"x" * PREFIX)
    verdicts = [(verdict.source, verdict.action) for verdict in one_site.verdicts(response)]
    assert (response.status, verdicts) == (status, [(Verdict.WORK_BUDGET, action or pb.BLOCK)])


def test_a_budget_that_is_only_logged_switches_off_no_later_step(one_site):
    one_site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    one_site.change_organization(firewall(managed=[execute(WORDS)]))
    one_site.set(*costly(), limits=[rate_limit("true", 2)], exhausted_action=pb.LOG)
    assert [one_site.status(path, body=b"x" * PREFIX) for path in ("/?a=foo", "/", "/")] == [403, 200, 429]


def test_applying_overrides_on_first_use_comes_out_of_the_budget(one_site):
    one_site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    overrides = [{"category": "any", "override": {"action": pb.LOG}}] * 100
    one_site.set(managed=[execute(WORDS, categories=overrides) for _ in range(50)])
    assert [verdict.source for verdict in one_site.verdicts(one_site.fetch())] == [Verdict.WORK_BUDGET]
    wait_for(lambda: one_site.status() == 200)


def test_no_zones_setting_opens_a_way_past_the_operators_rules(one_site):
    one_site.platform.change(firewall(*costly()))
    one_site.set(exhausted_action=pb.LOG)
    assert [one_site.status(body=body) for body in (b"small", b"x" * PREFIX)] == [200, 403]


def test_no_zones_setting_opens_a_way_past_its_organizations_rules(one_site):
    one_site.change_organization(firewall(*costly()))
    one_site.set(exhausted_action=pb.LOG)
    assert [one_site.status(body=body) for body in (b"small", b"x" * PREFIX)] == [200, 403]


@pytest.mark.skipif(not IS_THOROUGH, reason="needs a quarter of a core to itself")
def test_an_organization_over_its_share_of_the_server_loses_only_its_costly_requests(start_site):
    site = start_site()
    neighbour = site.neighbour()
    site.platform.change(firewall(rule(FORBIDDEN)))
    for each in (site, neighbour):
        each.set(*costly(), exhausted_action=pb.LOG)
    wait_for(lambda: neighbour.status() == 200 and site.status(body=b"x" * PREFIX) == 503, pause=0)
    assert [site.status(body=b"small"), site.status(body=b"forbidden")] == [200, 403]
    assert neighbour.status(body=b"x" * PREFIX) == 200
    wait_for(lambda: site.status(body=b"x" * PREFIX) == 200)

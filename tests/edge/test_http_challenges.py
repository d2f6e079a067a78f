"""The challenge page, clearances and Privacy Pass, from outside."""

import json
import os
import re
import signal
import time
from collections import Counter
from contextlib import closing

import pytest

from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes
from tests.edge.challenged_site import ChallengedSite, cookie_from
from tests.edge.challenges import (
    CLEARANCE,
    DAY,
    DIRECTORY,
    SOLUTION,
    TOKEN,
    challenge_key,
    challenge_keys,
    puzzle_in,
    solve,
    stamp,
)
from tests.edge.harness import Edge
from tests.edge.http_peers import Origin
from tests.support.waiting import wait_for


@pytest.fixture
def origin():
    with closing(Origin()) as listening:
        yield listening.listen()


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    with (
        Edge(tmp_path_factory.mktemp("edge"), cores=2, has_https=False) as first,
        Edge(tmp_path_factory.mktemp("edge")) as second,
    ):
        yield first, second
    assert not re.search(r"server.* died", first.log + second.log)


@pytest.fixture
def site(edges, origin):
    """Each test has a zone of its own."""
    return ChallengedSite(edges[0], origin, host=f"www.site-{os.urandom(4).hex()}.test")


@pytest.fixture
def mirror(edges, site):
    return ChallengedSite(edges[1], site.origin, host=site.host, zone_id=site.zone.id)


def statuses_at_once(visitors):
    statuses = Counter(visitor.read_message().status for visitor in visitors)
    for visitor in visitors:
        visitor.close()
    return statuses


def test_page_stands_in_for_the_response_and_repeats_nothing_of_the_request(site):
    page = site.fetch("Referer: marker", path="/marker?</script>", agent="marker", body=b"marker")
    assert (page.status, page["cf-mitigated"], page["Cache-Control"]) == (403, "challenge", "no-store")
    assert page["Content-Security-Policy"].startswith("default-src 'none'; script-src 'sha256-")
    assert (page["Set-Cookie"], page["WWW-Authenticate"], page["Location"]) == (None, None, None)
    assert page["CF-Ray"].encode() in page.body
    assert b"marker" not in page.body
    assert not site.origin.has_caller()


def test_solution_clears_one_visitor_in_one_zone_on_every_edge(site, mirror):
    solution = solve(site.fetch().body)
    neighbour = ChallengedSite(site.edge, site.origin, host="www.neighbour.test")
    strangers = [(neighbour, {}), (site, {"source": "127.0.0.2"}), (site, {"agent": "Another browser"})]
    assert [where.status(path=SOLUTION, body=solution, **who) for where, who in strangers] == [403] * 3
    repeated = solution[:-8] + solution[-16:-8]
    for wrong in (repeated, solution[:-8] + b"ffffffff", solution[:-8], solution.upper(), b"", bytes(5000)):
        assert site.status(path=SOLUTION, body=wrong) == 400

    cleared = mirror.fetch(path=SOLUTION, body=solution)
    assert cleared["Set-Cookie"].endswith(f"; Max-Age=1800; Domain={site.host[4:]}; Path=/; HttpOnly; SameSite=Lax")
    cookie = cookie_from(cleared)
    assert (site.status(cookie), mirror.status(cookie), site.status(cookie, body=b"form")) == (200, 200, 200)
    assert [where.status(cookie, **who) for where, who in strangers] == [403] * 3
    assert (site.status(cookie, path=CLEARANCE), site.status(path=CLEARANCE)) == (200, 403)
    assert site.status(f"Cookie: cf_clearance={solution[:64].decode()}") == 403
    assert site.status(f'Cookie: a="b; cf_clearance={"0" * 64}; {cookie[8:]}; c=d') == 200


def test_puzzles_and_clearances_expire(site):
    unsolved = {age: (site.stamp("puzzle", age=age) + bytes(64)).hex().encode() for age in (200, 301)}
    assert b"do not solve" in site.fetch(path=SOLUTION, body=unsolved[200]).body
    assert b"has expired" in site.fetch(path=SOLUTION, body=unsolved[301]).body
    assert [site.status(site.cookie(age=age)) for age in (1700, 1801, -100, -1000)] == [200, 403, 200, 403]
    site.set(clearance_seconds=365 * DAY)
    assert [site.status(site.cookie(age=age)) for age in (365 * DAY - 100, 365 * DAY + 1)] == [200, 403]
    assert site.status(site.cookie(day=int(time.time()) // DAY - 3)) == 403


def test_clearance_outlasts_a_rotation_but_not_its_key(site):
    site.set(clearance_seconds=7 * DAY)
    successor = challenge_key(bytes(32), not_before=int(time.time()) - 2 * DAY)
    old, new, forged = site.cookie(age=4 * DAY), site.cookie(seed=bytes(32)), site.cookie()
    site.use_keys(challenge_key(), successor)
    assert [site.status(cookie) for cookie in (old, new, forged)] == [200, 200, 403]
    site.use_keys(successor)
    assert [site.status(cookie) for cookie in (old, new)] == [403, 200]


def test_without_keys_nobody_passes(site):
    site.use_keys(challenge_key(not_before=2**40))
    assert (site.status(), site.status(site.cookie())) == (503, 503)


def test_unfit_keys_are_refused(site):
    for keys, cause in [
        ([challenge_key(kind="p256")], "not RSA of 2,048 bits"),
        ([challenge_key(seed=b"short")], "not 32 bytes"),
        ([challenge_key(not_before=1), challenge_key()], "ascending"),
        ([challenge_key()] * 17, "more than 16"),
    ]:
        (result,) = site.edge.offer(scopes.Scope(challenge_keys(*keys), scopes.PLATFORM_ID))
        assert (result.outcome, cause in result.reason) == (pb.Result.REFUSED, True), result


def test_token_spends_once_on_each_edge_and_never_reaches_the_origin(site, mirror):
    cookie = site.start_earning()
    mirror.set(accepts_privacy_pass=True)
    token = site.earn(cookie)
    assert b"Authorization" not in site.fetch(cookie, token).body
    assert b"Authorization" in site.fetch(cookie, "Authorization: Bearer 1").body

    passed = site.fetch(token, source="127.0.0.2")
    assert (passed.status, b"Authorization" in passed.body) == (200, False)
    assert statuses_at_once([site.send(token) for _ in range(12)]) == {401: 12}
    assert (mirror.status(token), mirror.status(token)) == (200, 401)

    bought = cookie_from(passed)
    assert site.status(bought, source="127.0.0.2") == 200
    assert site.status(bought, path=TOKEN, body=site.blind().request, source="127.0.0.2") == 403
    assert site.status(site.earn(cookie), path=TOKEN, body=site.blind().request) == 403


def test_token_passes_only_for_its_zone_and_for_two_days(site):
    cookie = site.start_earning()
    name = len(site.host).to_bytes(2) + site.host.encode()

    def status(days_ago, zone_id=site.zone.id):
        context = stamp("context", zone_id, 0, day=int(time.time()) // DAY - days_ago)
        return site.status(site.earn(cookie, b"\0\2" + name + b"\x20" + context + name))

    assert [status(days_ago) for days_ago in (0, 1, 2, -1)] == [200, 200, 401, 401]
    assert status(0, zone_id=bytes(16)) == 401
    assert site.status(f"Authorization: {site.blind().finish(os.urandom(255))}") == 401
    token = site.earn(cookie)
    site.set(accepts_privacy_pass=False)
    assert (site.status(token), site.status(cookie, path=DIRECTORY)) == (403, 200)
    assert site.fetch(cookie, path=DIRECTORY)["Content-Type"] is None, "that was the origin's answer"


def test_one_solution_earns_one_batch_however_it_is_replayed(site, mirror):
    for each in (site, mirror):
        each.set(accepts_privacy_pass=True)
    page = site.fetch()
    (key,) = json.loads(site.fetch(path=DIRECTORY).body)["token-keys"]
    assert (page.status, key["token-key"] in page["WWW-Authenticate"]) == (401, True)
    solution, request = solve(page.body), site.blind().request
    cookies = [cookie_from(each.fetch(path=SOLUTION, body=solution)) for each in (site, mirror)]

    other_key = request[:2] + bytes([request[2] ^ 1]) + request[3:]
    for wrong in (request[:-1], b"\0\1" + request[2:], other_key, request[:3] + b"\xff" * 256):
        assert site.status(cookies[0], path=TOKEN, body=wrong) == 422
    assert site.status(site.cookie(issuer=puzzle_in(page.body)[4:8], age=601), path=TOKEN, body=request) == 403
    assert b"Only the edge that set" in mirror.fetch(cookies[1], path=TOKEN, body=request).body
    rounds = [statuses_at_once([site.send(one, path=TOKEN, body=request) for _ in range(20)]) for one in cookies]
    assert rounds == [{200: 20}, {200: 10, 429: 10}]


def test_spent_tokens_are_never_forgotten_in_a_restart(tmp_path, origin):
    with Edge(tmp_path, has_https=False) as edge:
        site = ChallengedSite(edge, origin)
        cookie = site.start_earning()
        spent, second, third = (site.earn(cookie) for _ in range(3))
        assert site.status(spent) == 200
        server = edge.children()["server-0"]
        os.kill(server, signal.SIGKILL)
        wait_for(lambda: edge.children().get("server-0", server) != server)
        assert site.status(spent) == 401
        edge.stop()
        edge.start()
        assert (site.status(spent), site.status(second)) == (401, 200)

        os.kill(edge.pid, signal.SIGKILL)
        edge.stop()
        edge.start()
        assert (site.status(second), site.status(third), site.status(cookie)) == (403, 403, 200)


def test_requests_wait_for_a_keyholder_that_is_replaced_and_visitors_may_leave_meanwhile(edges, origin):
    site = ChallengedSite(edges[1], origin, host="www.waiting.test")
    cookie, request = site.start_earning(), site.blind().request
    keyholder = site.edge.children()["keyholder-0"]
    os.kill(keyholder, signal.SIGSTOP)
    signings = [site.send(cookie, path=TOKEN, body=request) for _ in range(3)]
    assert site.status(cookie) == 200
    site.use_keys()
    others = [site.send(), site.send(cookie, path=CLEARANCE), site.send(cookie)]
    assert site.edge.ask("nowhere.test")
    for leaving in (signings, others):
        leaving.pop().reset()
    os.kill(keyholder, signal.SIGKILL)
    assert statuses_at_once(signings + others) == {200: 3, 401: 1}

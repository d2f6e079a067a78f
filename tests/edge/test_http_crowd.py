"""Many visitors at once, with peers that leave at awkward moments."""

import http.client
import random
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from tests.edge import scopes
from tests.edge.http_peers import CHUNKED, HOST, LAST_CHUNK, OK, Wire, chunk, head
from tests.support.waiting import PATIENCE_SECONDS

pytest_plugins = ["tests.edge.http_fixtures"]

VISITORS = 8
REQUESTS_EACH = 150


def content(seed):
    dice = random.Random(seed)
    return dice.randbytes(dice.choice([1, 1000, 36_800, 40_000, 300_000]) + dice.randrange(100))


def answer_capriciously(link):
    """The path is the seed of the content, and of what goes wrong."""
    with suppress(OSError, AssertionError, ValueError), closing(link):
        while True:
            seed = link.read_message().line.split()[1]
            dice, body = random.Random(f"origin {seed}"), content(seed)
            by_length, chunked = head(OK, f"Content-Length: {len(body)}") + body, head(OK, CHUNKED) + chunk(body)
            answer = dice.choice([by_length, chunked + LAST_CHUNK])
            is_cut = dice.random() < 0.1
            link.send(answer[: dice.randrange(len(answer))] if is_cut else answer)
            if is_cut or dice.random() < 0.1:
                return dice.choice([link.close, link.reset])()


def accept_all(origin):
    with suppress(OSError):
        while True:
            threading.Thread(target=answer_capriciously, args=[Wire(origin.socket.accept()[0])], daemon=True).start()


def browse(address, number):
    dice, outcomes = random.Random(number), Counter()
    with closing(http.client.HTTPConnection(*address, timeout=PATIENCE_SECONDS)) as connection:
        for request in range(REQUESTS_EACH):
            seed, upload = f"/{number}-{request}", dice.choice([None, None, content(request)])
            try:
                connection.request("POST" if upload else "GET", seed, upload, {"Host": HOST})
                if dice.random() < 0.1:
                    connection.close()
                    continue
                response = connection.getresponse()
                body = response.read()
                assert response.status == 520 or (response.status, body) == (200, content(seed))
                outcomes[response.status] += 1
            except http.client.IncompleteRead:
                outcomes["cut"] += 1
                connection.close()
    return outcomes


def test_nobody_gets_a_wrong_or_silently_short_answer(start_proxy):
    proxy = start_proxy(limits=["pool=8"], pool=0.5)
    proxy.resolver.set("origin.example.test", "A", "127.0.0.1", "127.0.0.2", ttl=1)
    proxy.route(scopes.origin("origin.example.test", proxy.origin.port), proxy.origin.record)
    threading.Thread(target=accept_all, args=[proxy.origin], daemon=True).start()
    with ThreadPoolExecutor(VISITORS) as crowd:
        outcomes = sum(crowd.map(browse, [proxy.edge.http] * VISITORS, range(VISITORS)), Counter())
    proxy.origin.socket.shutdown(socket.SHUT_RD)
    assert outcomes[200] > VISITORS * REQUESTS_EACH / 2
    assert outcomes["cut"]

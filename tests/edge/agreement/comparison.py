"""Sends the same requests through a running edge and through nginx with ModSecurity."""

import socket
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus

from selvedge.firewall.managed.ids import DEFAULT_THRESHOLD, SCORE_RULE_NUMBER
from tests.bench.proxy import UPSTREAM, nginx
from tests.edge import scopes
from tests.edge.agreement.generator import HOST, Request
from tests.edge.agreement.judging import firewall, managed_set, matched_rules, outcomes
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.http_peers import Wire
from tests.support.modsecurity import ModSecurity, modsecurity

# That a verdict names.
MAX_MATCHES = 16
STATUSES = (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)
LOCATION = 'proxy_pass http://origin/; proxy_http_version 1.1; proxy_set_header Connection "";'


@dataclass
class Judgement:
    status: int
    rules: set
    # 0 below the threshold, where ModSecurity logs none.
    score: int
    is_cut_short: bool = False

    @property
    def is_stopped(self):
        return self.status != HTTPStatus.OK


@dataclass
class Case:
    request: Request
    ours: Judgement
    theirs: Judgement

    @property
    def verdicts_agree(self):
        return self.ours.is_stopped == self.theirs.is_stopped

    @property
    def only_ours(self):
        return self.ours.rules - self.theirs.rules

    @property
    def only_theirs(self):
        return set() if self.ours.is_cut_short else self.theirs.rules - self.ours.rules

    @property
    def differs(self):
        """A request that either side refuses as HTTP never reaches its rules."""
        is_refused = HTTPStatus.BAD_REQUEST in (self.ours.status, self.theirs.status)
        details_differ = bool(self.only_ours or self.only_theirs) or self.ours.score != self.theirs.score
        return not self.verdicts_agree or (details_differ and not is_refused)

    def __str__(self):
        return (
            f"Request {self.request.number}: {self.ours.status} from the edge, which scored {self.ours.score} and "
            f"alone matched {sorted(self.only_ours)}. {self.theirs.status} from ModSecurity, which scored "
            f"{self.theirs.score} and alone matched {sorted(self.only_theirs)}.\n{bytes(self.request)!r}"
        )


class Client:
    def __init__(self, port):
        self._port, self._wire = port, None

    def close(self):
        if self._wire:
            self._wire.close()
        self._wire = None

    def status_of(self, request):
        self._wire = self._wire or Wire(socket.create_connection((LOOPBACK, self._port)))
        self._wire.send(bytes(request))
        response = self._wire.read_message()
        if response["Connection"] == "close":
            self.close()
        assert response.status in STATUSES, f"{response.status} is no verdict, for {bytes(request)!r}"
        return response.status


@dataclass
class Comparison:
    level: int
    to_edge: Client
    to_peer: Client
    peer: ModSecurity

    def cases(self, requests):
        """The edge's statuses are real. Its rules come from a trial with threshold 1, which names lesser ones too."""
        tried = outcomes(requests, firewall(level=self.level, threshold=1)) if requests else []
        return [
            Case(request, self._ours(request, outcome), self._theirs(request))
            for request, outcome in zip(requests, tried, strict=True)
        ]

    def _ours(self, request, outcome):
        rules, score = matched_rules(outcome), sum(verdict.score for verdict in outcome.verdicts)
        status = self.to_edge.status_of(request)
        return Judgement(status, set(rules), score if score >= DEFAULT_THRESHOLD else 0, len(rules) >= MAX_MATCHES)

    def _theirs(self, request):
        status = self.to_peer.status_of(request)
        rules, score = self.peer.newly_logged()
        return Judgement(status, rules - {SCORE_RULE_NUMBER}, score)


@contextmanager
def comparing(folder, level, peers_level=None):
    with ExitStack() as running:
        _, origin_port = running.enter_context(nginx(folder / "origin", (), "return 200;"))
        upstream = UPSTREAM.format(address=LOOPBACK, port=origin_port)
        peer = running.enter_context(
            modsecurity(folder / "peer", LOCATION, upstream, level=peers_level or level, logs_matches=True)
        )
        edge = running.enter_context(Edge(folder / "edge"))
        _configure(edge, origin_port, level)
        to_edge, to_peer = (running.enter_context(closing(Client(port))) for port in (edge.http[1], peer.port))
        yield Comparison(level, to_edge, to_peer, peer)


def _configure(edge, origin_port, level):
    platform = scopes.platform(allowed=["127.0.0.0/8"])
    platform.entries |= managed_set()
    entries = scopes.proxied(HOST, scopes.origin(LOOPBACK, origin_port)) | firewall(level=level)
    edge.push(platform, scopes.zone(HOST.partition(".")[2], entries=entries))

"""The demo site's first visitors, so that a new stack has charts and security events. They really pass an edge."""

import sys

import dns.exception
import dns.message
import dns.query

from selvedge.api.errors import Unavailable
from selvedge.firewall.demo_traffic import PATIENCE_SECONDS, REQUESTS, send_demo_traffic
from selvedge_deploy.demo import HOST


def send(dns_port: int) -> None:
    """The stack is of use without them, so a failure is only reported."""
    try:
        for _ in {request.client for request in REQUESTS}:
            for kind in ("A", "AAAA"):
                dns.query.udp(dns.message.make_query(HOST, kind), "127.0.0.1", PATIENCE_SECONDS, dns_port)
        send_demo_traffic(HOST)
    except (OSError, dns.exception.DNSException, Unavailable) as error:
        print(f"Could not send the demo site's sample traffic. {error}", file=sys.stderr)

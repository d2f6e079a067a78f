"""The memory of a TLS connection that has made one request and is then idle, beside nginx's."""

import argparse
import resource
import socket
import ssl
import time
from contextlib import ExitStack, closing

from tests.bench.measure import memory_megabytes, print_ratio
from tests.bench.proxy import BODY, BROWSER_FIELDS, HOST
from tests.bench.tls_servers import tls_servers
from tests.edge.harness import LOOPBACK
from tests.edge.http2_peers import Http2Visitor
from tests.edge.http_peers import Visitor

WARM_UP = 100
IDLE_SECONDS = 2


def ask_by_http1(visitor):
    return visitor.ask(*BROWSER_FIELDS).read_message()


def ask_by_http2(visitor):
    return visitor.read_response(visitor.ask(*(field.split(": ") for field in BROWSER_FIELDS)))


PROTOCOLS = {"HTTP/1.1": ("http/1.1", Visitor, ask_by_http1), "HTTP/2": ("h2", Http2Visitor, ask_by_http2)}


def kilobytes_each(server, ca_file, count, alpn, visitor_type, ask):
    context = ssl.create_default_context(cafile=ca_file)
    context.set_alpn_protocols([alpn])
    context.set_ecdh_curve("prime256v1")  # So that both use the same. Python 3.11 cannot name X25519.
    visitors = []

    def check_answer(visitor):
        response = ask(visitor)
        assert (response.status, response.body) == (200, BODY.encode())

    def megabytes_with_more(more):
        for _ in range(more):
            connection = context.wrap_socket(socket.create_connection((LOOPBACK, server.port)), server_hostname=HOST)
            assert connection.selected_alpn_protocol() == alpn
            visitors.append(cleanup.enter_context(closing(visitor_type(connection, HOST))))
            check_answer(visitors[-1])
        time.sleep(IDLE_SECONDS)
        return memory_megabytes(server.pid)

    with ExitStack() as cleanup:
        before = megabytes_with_more(WARM_UP)
        after = megabytes_with_more(count)
        # A connection that the server has closed would take no memory.
        for visitor in visitors:
            check_answer(visitor)
    return (after - before) * 1000 / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connections", type=int, default=1000)
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    print("Goal: no more than nginx")
    with tls_servers() as servers:
        leaves = [servers.authority.issue(HOST)]
        for title, protocol in PROTOCOLS.items():
            costs = {}
            for name, start in {"Selvedge": servers.edge, "nginx": servers.nginx}.items():
                with start(leaves) as server:
                    costs[name] = kilobytes_each(server, servers.ca_file, options.connections, *protocol)
            print_ratio(f"Idle connection, {title}", costs, unit="KB")


if __name__ == "__main__":
    main()

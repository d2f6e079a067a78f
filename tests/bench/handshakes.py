"""CPU time for each full TLS 1.3 handshake, beside nginx's. The edge's includes its keyholder's."""

import argparse
from functools import partial

from tests.bench.measure import by_turns, microseconds_each, print_ratio
from tests.bench.proxy import HOST
from tests.bench.tls_servers import tls_servers

KEYS = {"ECDSA P-256": ("p256", "EC"), "RSA 2048": ("rsa2048", "RSA")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--handshakes", type=int, default=400, help="in each round")
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    print("Goal: at most 1.1 times nginx")
    with tls_servers() as servers:
        for title, (key, kind) in KEYS.items():
            leaves = [servers.authority.issue(HOST, kind=key)]
            with servers.edge(leaves) as edge, servers.nginx(leaves) as nginx:
                work = partial(servers.shake_hands, names=[HOST] * options.handshakes, kind=kind)
                contenders = {
                    name: partial(microseconds_each, server.pid, partial(work, server.port))
                    for name, server in {"Selvedge": edge, "nginx": nginx}.items()
                }
                print_ratio(f"Full handshake, X25519, {title}", by_turns(contenders, options.rounds))


if __name__ == "__main__":
    main()

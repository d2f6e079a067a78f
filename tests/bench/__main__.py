"""`make bench`, or `make bench ARGS="dns proxy"` for some of it. docs/performance.md describes the methods.

With `--long`, those on a veth take more and longer turns.
"""

import os
import subprocess
import sys

BENCHMARKS = (
    "dns",
    "dnssec",
    "hot_answers",
    "drops",
    "floods",
    "sockets",
    "startup",
    "upgrade",
    "proxy",
    "balancing",
    "spectrum",
    "handshakes",
    "http2",
    "cache_hits",
    "long_transfer",
    "idle",
    "certificates",
    "changes",
    "many_zones",
    "many_edges",
    "purges",
    "rules",
    "traffic_rules",
    "operator_rule",
    "events",
    "counting",
    "analytics",
    "owasp",
    "injection",
    "compression",
    "install",
    "imports",
    "reads",
    "dashboard",
)


def main(arguments):
    names = [name for name in arguments if name != "--long"]
    if names != arguments:
        os.environ["SELVEDGE_BENCH_LONG"] = "1"
    if unknown := [name for name in names if name not in BENCHMARKS]:
        sys.exit(f"There is no benchmark called {unknown[0]}. Choose from: {', '.join(BENCHMARKS)}")
    failed = []
    for name in names or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        # Each has a process of its own, since some pin themselves to a core.
        if subprocess.run([sys.executable, "-m", f"tests.bench.{name}"], check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])

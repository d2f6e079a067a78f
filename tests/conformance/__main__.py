"""Public suites against a real edge. `make conformance` runs them all; name one to run it alone."""

import sys
import tempfile
from pathlib import Path

from tests.conformance import cache_tests, h2spec, testssl
from tests.conformance.isolation import isolate
from tests.conformance.site import HOST, serving

CHECKS = {"h2spec": h2spec.passes, "testssl": testssl.passes, "cache-tests": cache_tests.passes}


def main(names):
    if unknown := [name for name in names if name not in CHECKS]:
        sys.exit(f"There is no check called {unknown[0]}. Choose from: {', '.join(CHECKS)}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        isolate(folder, HOST)
        with serving(folder) as site:
            failed = [name for name in names or CHECKS if not CHECKS[name](site, folder)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])

"""Runs the Playwright specs of frontend/browser/ against the shared stack."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests.support.conformance import IS_THOROUGH

FRONTEND = Path(__file__).parents[2] / "frontend"


@contextmanager
def present_dns_host(resolver):
    """`PUT /<name>` makes the body that name's TXT record in the stack's resolver, and `/<name>?DS` its DS record."""

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            text = self.rfile.read(int(self.headers["Content-Length"])).decode()
            name, _, rtype = self.path.removeprefix("/").partition("?")
            resolver.set(name, rtype or "TXT", text if rtype else f'"{text}"')
            self.send_response(HTTPStatus.NO_CONTENT)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.timeout(3 * 3600 if IS_THOROUGH else 1200)
def test_the_dashboard_works_in_a_browser(stack):
    # An edge that an earlier test has killed takes no Privacy Pass token until midnight. A new one does.
    with stack.edge_down("edge-1"):
        (stack.data_dir / "edges" / "edge-1" / "spent-tokens").unlink()
    with present_dns_host(stack.resolver) as dns_host:
        environment = {**os.environ, "SELVEDGE_DATA": str(stack.data_dir), "SELVEDGE_TEST_DNS_HOST": dns_host}
        playwright = subprocess.run(["npm", "run", "test:browser"], cwd=FRONTEND, env=environment, check=False)
    assert playwright.returncode == 0, "Playwright's report is below, and its screenshots are in frontend/test-results"

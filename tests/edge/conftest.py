import pytest

from tests.edge.harness import Edge
from tests.edge.secure_proxy import SecureProxy
from tests.edge.tls_origins import serve_securely


@pytest.fixture
def edge(tmp_path):
    with Edge(tmp_path, cores=2) as running:
        yield running


@pytest.fixture
def secure(proxy):
    return SecureProxy(proxy)


@pytest.fixture
def secure_site(tmp_path, request):
    """A test may give the edge more flags, as the fixture's parameter."""
    with serve_securely(tmp_path, getattr(request, "param", ())) as site:
        yield site

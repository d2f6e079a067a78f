"""One running edge for the firewall's tests, on which each test gets an organization and a zone of its own."""

from contextlib import ExitStack, closing

import pytest

from tests.edge.guarded_site import TRUSTED_RANGE, Platform, Site
from tests.edge.harness import Edge


@pytest.fixture(scope="session")
def shared_platform(tmp_path_factory):
    flags = [f"--trusted-proxy={TRUSTED_RANGE}"]
    with Edge(tmp_path_factory.mktemp("firewall"), cores=2, flags=flags) as edge, closing(Platform(edge)) as platform:
        yield platform


@pytest.fixture
def platform(shared_platform):
    """Every test also shows that no process dies of it."""
    entries, log = dict(shared_platform.scope.entries), shared_platform.edge.log
    yield shared_platform
    if shared_platform.scope.entries != entries:
        shared_platform.change(dict.fromkeys(shared_platform.scope.entries) | entries)
    news = shared_platform.edge.log.removeprefix(log)
    assert "(pid " not in news, news
    assert "Sanitizer" not in news, news


@pytest.fixture(params=["h1", "h2"])
def site(platform, request):
    with ExitStack() as cleanup:
        yield Site(platform, cleanup, request.param)


@pytest.fixture
def one_site(platform):
    """For a test that does not depend on the protocol, or chooses it by itself."""
    with ExitStack() as cleanup:
        yield Site(platform, cleanup, "h1")


@pytest.fixture
def start_site(tmp_path):
    """On an edge of its own."""
    with ExitStack() as cleanup:

        def start(*flags, **options):
            edge = cleanup.enter_context(Edge(tmp_path, flags=flags, **options))
            return Site(cleanup.enter_context(closing(Platform(edge))), cleanup, "h1")

        yield start

import shutil
import ssl

import pytest

from selvedge_deploy.pki import Authority
from selvedge_deploy.ports import MOST_EDGES, Ports
from tests.support.pebble import Internet, Pebble
from tests.support.resolver import Resolver
from tests.support.stack import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One stack for the whole run: three edges and the demo site. A test that breaks it waits until it is whole."""
    with Resolver() as resolver, Stack(tmp_path_factory.mktemp("stack") / "data", resolver) as shared:
        yield shared.start("--edges", "3")
    shutil.rmtree(shared.data_dir / "postgres")  # pytest keeps its last folders, and only the logs are worth it


@pytest.fixture(scope="session")
def acme_stack(tmp_path_factory):
    """A stack with one edge, whose certificates come from `acme_stack.pebble`. Its resolver is an `Internet`."""
    folder = tmp_path_factory.mktemp("acme")
    with Internet() as resolver, Stack(folder / "data", resolver) as shared:
        edge, *unused = Ports.plan(shared.port_base, MOST_EDGES, demo=False).edges.values()
        resolver.edge_port = edge.dns
        with Pebble(folder, resolver, edge.http, (unused[0].http, unused[0].https)) as shared.pebble:
            shared.settings = shared.pebble.settings
            yield shared.start("--edges", "1", "--no-demo")
    shutil.rmtree(shared.data_dir / "postgres")


@pytest.fixture
def tls_server(tmp_path):
    """For a name, makes a server's context and the PEM file of the new authority that vouches for it."""

    def make(name):
        identity = Authority(tmp_path / "authority").issue_edge(name)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity.certificate, identity.key)
        return context, identity.ca

    return make

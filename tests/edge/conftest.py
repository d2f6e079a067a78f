import pytest

from tests.edge.harness import Edge


@pytest.fixture
def edge(tmp_path):
    with Edge(tmp_path, cores=2) as running:
        yield running

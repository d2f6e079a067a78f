import shutil

import pytest

from tests.support.resolver import Resolver
from tests.support.stack import Stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One stack for the whole run: three edges and the demo site. A test that breaks it waits until it is whole."""
    with Resolver() as resolver, Stack(tmp_path_factory.mktemp("stack") / "data", resolver) as shared:
        yield shared.start("--edges", "3")
    shutil.rmtree(shared.data_dir / "postgres")  # pytest keeps its last folders, and only the logs are worth it

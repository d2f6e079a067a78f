import pytest

from tests.support.conformance import IS_THOROUGH


@pytest.fixture
def examples():
    return 50_000 if IS_THOROUGH else 1000

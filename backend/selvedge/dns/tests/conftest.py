import pytest

from selvedge.dns.tests.support import Records


@pytest.fixture
def zone(owner):
    return Records(owner, "example.test")

import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.operators.actions.operators import promote


@pytest.fixture
def operator(member):
    created = member("operator")
    promote(created.user, actor=SYSTEM)
    return created

import pytest

from selvedge.approvals.tests.support import Team


@pytest.fixture
def team(owner, member):
    """Two Super Administrators with keys, and a zone that is under the rule."""
    team = Team(owner, member("colleague"))
    team.protect(team.zone)
    return team

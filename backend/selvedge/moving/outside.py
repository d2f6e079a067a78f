"""The one way in which the probe and the readiness check reach other people's servers."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from typing import Protocol, TypeVar

from selvedge.accounts.throttling import Limit, count
from selvedge.outbound.turns import Turns
from selvedge.zones.models import Zone

Result_co = TypeVar("Result_co", covariant=True)

WINDOW = timedelta(minutes=10)
OF_ZONE = Limit("looks outside for zone", 60, WINDOW)
OF_ORGANIZATION = Limit("looks outside for organization", 300, WINDOW)
_turns = Turns(most=8, most_per_organization=3)


class Look(Protocol[Result_co]):
    async def run(self) -> Result_co:
        """Ends by itself, and uses no database."""


def look_outside(zone: Zone, prepare: Callable[[], Look[Result_co]]) -> Result_co:
    count(OF_ZONE.of(zone.id), OF_ORGANIZATION.of(zone.organization_id))
    look = prepare()
    with _turns.waiting(zone.organization_id):
        return asyncio.run(look.run())

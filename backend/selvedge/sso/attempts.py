"""One visit to a provider. It is kept under a secret in a cookie, so only the browser that set out can finish it."""

import secrets
import time
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from enum import StrEnum
from uuid import UUID

from django.utils.crypto import constant_time_compare

from selvedge.accounts import tickets
from selvedge.api.errors import Invalid

LIFETIME = timedelta(minutes=10)


class Purpose(StrEnum):
    SIGN_IN = "sign_in"
    LINK = "link"
    PROVE = "prove"


def _random() -> str:
    return secrets.token_urlsafe(32)


@dataclass(frozen=True)
class Attempt:
    purpose: str
    organization_id: str
    issuer: str
    # The dashboard's page to go to afterwards.
    next: str
    # The sign-in that links or proves.
    sign_in_id: str | None = None
    state: str = field(default_factory=_random)
    nonce: str = field(default_factory=_random)
    verifier: str = field(default_factory=_random)
    started_at: float = field(default_factory=time.time)

    def keep(self) -> str:
        """Returns the secret for the cookie."""
        return tickets.issue(tickets.Purpose.SSO_ATTEMPT, None, LIFETIME, attempt=asdict(self))

    @classmethod
    def take(cls, secret: str, state: str, organization_id: UUID) -> "Attempt":
        """Works once. A wrong state spends nothing, so a forged return does not spoil the true one."""
        if ticket := tickets.find(tickets.Purpose.SSO_ATTEMPT, secret):
            attempt = cls(**ticket.details["attempt"])
            is_same = constant_time_compare(state, attempt.state) and attempt.organization_id == organization_id.hex
            if is_same and tickets.spend(ticket):
                return attempt
        raise Invalid("This sign-in has expired, or was not started in this browser. Start again.", pointer="/state")

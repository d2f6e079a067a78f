from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID


class Via(StrEnum):
    DASHBOARD = "dashboard"
    TOKEN = "api_token"
    KEY = "api_key"
    SYSTEM = "system"


@dataclass(frozen=True)
class Actor:
    """Who makes a change. Copied into its record, which outlives the user and the token."""

    user_id: UUID | None = None
    email: str = ""
    token_id: UUID | None = None
    token_name: str = ""
    via: Via = Via.SYSTEM
    ip: str | None = None
    # "PATCH /client/v4/zones/…", without the query.
    request_line: str = ""
    user_agent: str = ""


# The workers, and the operator at the command line.
SYSTEM = Actor()

from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Actor:
    """Who makes a change. Copied into its record, which outlives the user and the token."""

    user_id: UUID | None = None
    email: str = ""
    token_id: UUID | None = None
    ip: str | None = None


# The workers, and the operator at the command line.
SYSTEM = Actor()

"""A scope is the unit of order: its changes are numbered and made one at a time, and scopes wait for no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol
from uuid import UUID

from django.db import models


class ScopeKind(models.TextChoices):
    PLATFORM = "platform"
    ORGANIZATION = "organization"
    ZONE = "zone"
    USER = "user"


@dataclass(frozen=True)
class ScopeRef:
    kind: ScopeKind
    id: UUID
    name: str = ""
    organization_id: UUID | None = None
    # Other organizations whose audit logs show its changes. Asked only when there is a change.
    audience: Callable[[], Iterable[UUID]] = field(default=tuple, compare=False)

    @property
    def scope(self) -> "ScopeRef":
        return self

    @property
    def holder_id(self) -> UUID:
        """`organization_id`, of a scope that is known to be a zone or an organization."""
        if self.organization_id is None:
            raise LookupError(f"The {self.kind} scope belongs to no organization.")
        return self.organization_id


class Scoped(Protocol):
    @property
    def scope(self) -> ScopeRef: ...


PLATFORM = ScopeRef(ScopeKind.PLATFORM, UUID(int=0))
# What a staged rollout is trying out. Only some edges are sent it. Lock it after the platform.
CANDIDATE = ScopeRef(ScopeKind.PLATFORM, UUID(int=1))

# A topic names the part of a scope that must be compiled again, such as "name:www.example.com". This one is all of it.
EVERYTHING = "*"

"""Deleting a user, and saying beforehand what a deletion takes with it."""

from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from selvedge.accounts.models import User
from selvedge.changes.actors import Actor
from selvedge.changes.kinds import registered
from selvedge.changes.recording import changing
from selvedge.organizations.actions.members import remove_member


class Loss(NamedTuple):
    kind: str
    noun: str
    number: int


def losses(scope_id: UUID) -> list[Loss]:
    """What an organization or a user owns, and what those own in turn."""
    kinds = registered().values()
    inner = [key for kind in kinds if kind.is_scope for key in kind.owned_by(scope_id).values_list("pk", flat=True)]
    counts = ((kind, kind.owned_by(scope_id, *inner).count()) for kind in kinds)
    return [Loss(kind.name, kind.nouns[count != 1], count) for kind, count in counts if count]


@transaction.atomic
def delete_user(user: User, *, actor: Actor) -> None:
    """Refused while an organization depends on them as its last Super Administrator. Their changes stay."""
    with changing(user, actor=actor) as change:
        User.objects.select_for_update().get(id=user.id)  # nobody joins anything meanwhile
        for member in user.memberships.select_related("organization").order_by("organization_id"):
            remove_member(member, actor=actor)
            change.shared_with.add(member.organization_id)
        change.delete_with_all_it_owns(user)

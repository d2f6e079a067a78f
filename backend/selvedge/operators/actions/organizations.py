"""Setting an organization up for someone else."""

from django.db import transaction

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.operators.actions.recording import operating_on
from selvedge.organizations.actions import Terms, create_organization
from selvedge.organizations.actions.invitations import invite
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import SUPER_ADMINISTRATOR


@transaction.atomic
def create_for(owner_email: str, name: str, *, by_mail: bool, actor: Actor) -> tuple[Organization, str | None]:
    """Returns the owner's link too, unless it was mailed."""
    organization = create_organization(name, owner=None, actor=actor)
    return organization, invite_owner(organization, owner_email, by_mail=by_mail, actor=actor)


def invite_owner(organization: Organization, email: str, *, by_mail: bool, actor: Actor) -> str | None:
    """In place of any earlier invitation. Once someone has joined, the organization alone says who else may."""
    with operating_on(organization, actor=actor) as change:
        if organization.memberships.exclude(user=None).exists():
            raise Invalid(f"{organization.name} has members, and only they can invite others.")
        change.delete_all(organization.memberships.all())
        terms = Terms.of(SUPER_ADMINISTRATOR)
        invitation, link = invite(organization, email, terms, by_mail=by_mail, by_operator=True, actor=actor)
        change.summary = f"Invited {invitation.email} as the owner of {organization.name}"
    return link

from selvedge.accounts.models import User
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.operators.actions.recording import operating_on
from selvedge.operators.actions.visits import leave


def promote(user: User, *, actor: Actor) -> None:
    with operating_on(user, actor=actor) as change, change.editing(user):
        if not user.email_verified or user.managed_by:
            raise Invalid(f"Someone else may hold the account {user.email}. Have its owner reset the password by mail.")
        user.is_operator = True
        change.summary = f"Made {user.email} an operator"


def demote(user: User, *, actor: Actor) -> None:
    """Also ends their visits."""
    with operating_on(user, actor=actor) as change, change.editing(user):
        for visit in user.memberships.filter(is_operator_visit=True).order_by("organization_id"):
            leave(visit.organization, user, actor=actor)
        user.is_operator = False
        change.summary = f"{user.email} is no longer an operator"

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError

from selvedge.accounts.models import User
from selvedge.accounts.passwords import hash_new_password
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing


def create_user(email: str, password: str | None, *, verified: bool = True, actor: Actor) -> User:
    """Without a password, for single sign-on."""
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid(f"{email!r} is not an e-mail address.", pointer="/email") from None
    password_hash = "" if password is None else hash_new_password(password, email)
    user = User(email=email.lower(), email_verified=verified, password_hash=password_hash)
    with changing(user, actor=actor) as change:
        try:
            user.save()
        except IntegrityError:
            raise Invalid(f"There is already a user {user.email}.", pointer="/email") from None
        change.created(user)
    return user


def edit_user(user: User, values: Mapping[str, Any], *, actor: Actor) -> None:
    with changing(user, actor=actor) as change, change.editing(user):
        for name, value in values.items():
            setattr(user, name, value)


def find_user(email: str) -> User:
    """For the operator."""
    if user := User.objects.filter(email=email.lower()).first():
        return user
    raise NotFound(f"There is no user {email}.")

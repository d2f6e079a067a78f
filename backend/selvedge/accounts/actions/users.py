from collections.abc import Mapping
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError

from selvedge.accounts.models import User
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing

MIN_PASSWORD_LENGTH = 12


def create_user(email: str, password: str, *, verified: bool = True, actor: Actor) -> User:
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid(f"{email!r} is not an e-mail address.", pointer="/email") from None
    if len(password) < MIN_PASSWORD_LENGTH:
        raise Invalid(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.", pointer="/password")
    user = User(email=email.lower(), email_verified=verified, password_hash=make_password(password))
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

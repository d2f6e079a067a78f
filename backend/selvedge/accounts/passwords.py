from functools import cache
from threading import BoundedSemaphore

from django.contrib.auth.hashers import check_password, make_password
from django.contrib.auth.password_validation import CommonPasswordValidator

from selvedge.accounts.models import User
from selvedge.api.errors import Invalid

MIN_LENGTH = 12
# Each Argon2 hash takes 100 MiB, and anyone may ask for one.
_hashing = BoundedSemaphore(4)


@cache
def _common() -> set[str]:
    return CommonPasswordValidator().passwords


def refuse_weak_password(password: str, email: str) -> None:
    if len(password) < MIN_LENGTH:
        raise Invalid(f"A password needs at least {MIN_LENGTH} characters.", pointer="/password")
    if password.lower() in _common() or password.lower() == email.lower():
        raise Invalid("This password is among the first that anyone would try. Choose another.", pointer="/password")


def hash_new_password(password: str, email: str) -> str:
    refuse_weak_password(password, email)
    with _hashing:
        return make_password(password)


def is_password_of(user: User | None, password: str) -> bool:
    """As slow without a user as with one, so that timing does not tell who has an account."""
    with _hashing:
        if user and user.password_hash:
            return check_password(password, user.password_hash)
        make_password(password)
        return False

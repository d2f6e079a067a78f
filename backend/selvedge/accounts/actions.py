from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta

from django.contrib.auth.hashers import check_password, make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError
from django.utils import timezone

from selvedge.accounts.models import ApiToken, SignIn, TokenSecret, User
from selvedge.accounts.policies import Policy
from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import Invalid, NotSignedIn
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload

MIN_PASSWORD_LENGTH = 12
MAX_TOKENS_PER_USER = 500
SIGN_IN_LIFETIME = timedelta(days=14)
# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class TokenDraft:
    name: str
    policies: Sequence[Policy]
    allowed_ranges: list[str] = field(default_factory=list)
    denied_ranges: list[str] = field(default_factory=list)
    enabled: bool = True
    not_before: datetime | None = None
    expires_on: datetime | None = None


def create_user(email: str, password: str, *, actor: Actor) -> User:
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid(f"{email!r} is not an e-mail address.", pointer="/email") from None
    if len(password) < MIN_PASSWORD_LENGTH:
        raise Invalid(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.", pointer="/password")
    user = User(email=email.lower(), password_hash=make_password(password))
    with changing(user, actor=actor) as change:
        try:
            user.save()
        except IntegrityError:
            raise Invalid(f"There is already a user {user.email}.", pointer="/email") from None
        change.created(user)
    return user


def sign_in(email: str, password: str) -> tuple[User, str]:
    """Returns the user and the secret for the cookie."""
    user = User.objects.filter(email=email.lower()).first()
    if user is None:
        make_password(password)  # as slow as a wrong password, so that timing does not tell who has an account
    if user is None or not check_password(password, user.password_hash):
        raise NotSignedIn("The e-mail address or the password is wrong.", code=9103)
    secret = new_secret()
    user.sign_ins.create(digest=digest(secret), expires_on=timezone.now() + SIGN_IN_LIFETIME)
    return user, secret


def sign_out(secret: str) -> None:
    SignIn.objects.filter(digest=digest(secret)).delete()


def forget_expired_sign_ins() -> None:
    SignIn.objects.filter(expires_on__lt=timezone.now()).delete()


def create_token(user: User, draft: TokenDraft, *, actor: Actor) -> tuple[ApiToken, str]:
    """Returns the token and its secret, which cannot be had again."""
    secret = new_secret()
    with changing(user, actor=actor) as change:
        if user.tokens.count() >= MAX_TOKENS_PER_USER:
            raise Invalid(f"A user may have at most {MAX_TOKENS_PER_USER} API tokens.")
        token = user.tokens.create(secret=TokenSecret.objects.create(digest=digest(secret)), **asdict(draft))
        change.created(token)
    return token, secret


def replace_token(token: ApiToken, draft: TokenDraft, *, actor: Actor) -> None:
    with changing(token.user, actor=actor) as change:
        reload(token)
        with change.editing(token):
            for name, value in asdict(draft).items():
                setattr(token, name, value)


def delete_token(token: ApiToken, *, actor: Actor) -> None:
    with changing(token.user, actor=actor) as change:
        reload(token)
        change.delete(token)


def note_use(token: ApiToken) -> None:
    now, last = timezone.now(), token.secret.last_used_on
    if last is None or now - last > LAST_USE_PRECISION:
        TokenSecret.objects.filter(id=token.secret_id).update(last_used_on=now)

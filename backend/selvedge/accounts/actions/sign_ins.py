from datetime import timedelta

from django.contrib.auth.hashers import check_password, make_password
from django.utils import timezone

from selvedge.accounts.models import SignIn, User
from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import NotSignedIn

SIGN_IN_LIFETIME = timedelta(days=14)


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

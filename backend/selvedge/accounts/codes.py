"""Codes from an authenticator app, and recovery codes."""

import re
import secrets

import pyotp
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from selvedge.accounts.ceremonies import relying_party
from selvedge.accounts.models import User
from selvedge.accounts.secrets import digest

# 32 letters and digits that are hard to confuse. Sixteen of them make 80 bits.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_LOOKALIKES = str.maketrans("oil", "011")


def totp_uri(seed: str, user: User) -> str:
    return pyotp.TOTP(seed).provisioning_uri(user.email, issuer_name=f"Selvedge ({relying_party()[0]})")


def totp_step(seed: str, code: str) -> int | None:
    """The time step that the code belongs to. One either side of now allows for a phone's clock, and for typing."""
    totp = pyotp.TOTP(seed)
    now = totp.timecode(timezone.now())
    steps = [step for step in (now - 1, now, now + 1) if constant_time_compare(totp.generate_otp(step), _bare(code))]
    return max(steps, default=None)


def new_recovery_code() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(4))


def recovery_digest(user: User, code: str) -> bytes:
    return digest(user.id.hex + _bare(code).lower().translate(_LOOKALIKES))


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code)

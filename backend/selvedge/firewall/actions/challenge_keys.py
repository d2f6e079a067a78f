"""The challenges' keys: each is on the edges a period before it begins, and stays as long as a clearance can last."""

import secrets
from datetime import datetime, timedelta
from itertools import pairwise

from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.firewall.models import ChallengeKey
from selvedge.firewall.settings import CHALLENGE_TTLS
from selvedge.tls.keys import keep_key, new_key

# With these there are at most 15, and an edge takes 16.
PERIOD = timedelta(days=30)
KEPT = timedelta(seconds=max(CHALLENGE_TTLS))


def challenge_keys_are_due() -> bool:
    return not ChallengeKey.objects.filter(not_before__gt=timezone.now()).exists()


def rotate_challenge_keys() -> None:
    """Once the last one has begun, adds the next and erases those whose last clearance has ended."""
    with changing(PLATFORM, actor=SYSTEM) as change:
        if not challenge_keys_are_due():
            return
        today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
        keys = list(ChallengeKey.objects.order_by("not_before"))
        for key, successor in pairwise(keys):
            if successor.not_before + KEPT < today:
                _erase(key)
        if not keys:
            _create(today - timedelta(days=1))  # an edge's clock may be behind
        _create(today + PERIOD)
        change.touch(EVERYTHING)


def replace_challenge_keys() -> None:
    """Erases them all, so that no clearance or token from before passes."""
    with changing(PLATFORM, actor=SYSTEM):
        for key in ChallengeKey.objects.all():
            _erase(key)
        rotate_challenge_keys()


def _create(not_before: datetime) -> None:
    seed, token_key = Secret.keep(secrets.token_hex(32)), keep_key(new_key(is_rsa=True))
    ChallengeKey.objects.create(not_before=not_before, seed=seed, token_key=token_key)


def _erase(key: ChallengeKey) -> None:
    key.delete()
    key.seed.delete()
    key.token_key.delete()

"""Which sign-ins still hold, under the strictest timeouts among their user's organizations."""

from datetime import timedelta

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from selvedge.accounts.models import SignIn

# A sign-in can end this much before its idle timeout, which spares most requests a write.
SEEN_PRECISION = timedelta(seconds=30)

# SQL, because building this join takes the ORM longer than PostgreSQL takes to answer, on every request.
_TIMED_OUT = """EXISTS (
    SELECT FROM organizations_membership AS member
    JOIN organizations_organization AS organization ON organization.id = member.organization_id
    WHERE member.user_id = accounts_signin.user_id AND %s > LEAST(
        accounts_signin.last_seen_on + organization.idle_timeout_minutes * interval '1 minute',
        accounts_signin.created_on + organization.absolute_timeout_minutes * interval '1 minute'))"""


def _timed_out() -> RawSQL:
    return RawSQL(_TIMED_OUT, [timezone.now()], output_field=BooleanField())


def live_sign_ins() -> QuerySet[SignIn]:
    return SignIn.objects.filter(~_timed_out(), expires_on__gt=timezone.now())


def note_activity(sign_in: SignIn, ip: str | None) -> None:
    if timezone.now() - sign_in.last_seen_on > SEEN_PRECISION:
        SignIn.objects.filter(id=sign_in.id).update(last_seen_on=timezone.now(), ip=ip)


def forget_timed_out() -> None:
    """Or they would come back if a timeout were lifted."""
    SignIn.objects.filter(_timed_out()).delete()

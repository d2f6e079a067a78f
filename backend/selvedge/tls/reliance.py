"""Whether anything still depends on a certificate that members renew themselves, so that its expiry would hurt."""

from selvedge.tls.models import CustomCertificate, OriginCertificate, UploadedPullCertificate
from selvedge.tls.settings import UPLOADED_PULLS
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting


def zone_pull_upload(zone: Zone) -> UploadedPullCertificate | None:
    """The one that the zone's origins are shown."""
    uploads = UploadedPullCertificate.objects.filter(zone=zone, is_for_hosts=False).order_by("-created_on")
    return uploads.first() if read_setting(zone, UPLOADED_PULLS) else None


def is_relied_on(row: CustomCertificate | OriginCertificate | UploadedPullCertificate) -> bool:
    if isinstance(row, UploadedPullCertificate):
        return row.pull_hosts.filter(enabled=True).exists() if row.is_for_hosts else row == zone_pull_upload(row.zone)
    outlasting = {"zone": row.zone_id, "hosts__contains": row.hosts, "expires_on__gt": row.expires_on}
    if isinstance(row, CustomCertificate):
        return not CustomCertificate.objects.filter(**outlasting, is_rsa=row.is_rsa).exists()
    # One that was issued earlier than that is more likely another origin's than a renewal.
    midlife = row.created_on + (row.expires_on - row.created_on) / 2
    renewals = OriginCertificate.objects.filter(**outlasting, revoked_on=None, created_on__gt=midlife)
    return not row.revoked_on and not renewals.exists()

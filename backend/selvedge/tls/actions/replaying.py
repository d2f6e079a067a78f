"""What certificates and TLS settings need when stored edits are applied to them."""

from collections.abc import Sequence

from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.recording import OpenChange
from selvedge.tls.actions.custom import MAX_CUSTOM_CERTIFICATES
from selvedge.tls.actions.origin_pulls import MAX_PULL_HOSTS, MAX_UPLOADED
from selvedge.tls.actions.packs import MAX_ADVANCED_PACKS, follow_universal_ssl, request_review, stop_serving
from selvedge.tls.models import (
    AdvancedPack,
    CustomCertificate,
    ManagedCertificate,
    PullHost,
    TlsSetting,
    UploadedPullCertificate,
)
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.actions.replaying import settle_settings
from selvedge.zones.models import Zone

_MOST = {
    AdvancedPack: MAX_ADVANCED_PACKS,
    CustomCertificate: MAX_CUSTOM_CERTIFICATES,
    PullHost: MAX_PULL_HOSTS,
    UploadedPullCertificate: MAX_UPLOADED,
}


def obstacle_to_pack(before: Snapshot | None, after: Snapshot | None) -> str:
    if before and not Zone.objects.filter(id=before["zone_id"], is_served=True).exists():
        return "Control of the zone must be proved before it can have certificates."
    return ""


def obstacle_to_pull_host(before: Snapshot | None, after: Snapshot | None) -> str:
    named = before and before["certificate_id"]
    if named and not UploadedPullCertificate.objects.filter(id=named).exists():
        return "The certificate that it named has been deleted."
    return ""


def withdraw_packs(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    going = [edit.object_id for edit in edits if edit.kind.model is AdvancedPack and edit.after is None]
    stop_serving(change, ManagedCertificate.objects.filter(pack__in=going))


def settle(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    zone = Zone.objects.get(id=change.scope.id)
    added = {edit.kind.model: edit.kind for edit in edits if edit.before is None}
    for model, most in _MOST.items():
        if model in added and added[model].owned_by(zone.id).count() > most:
            raise Invalid(f"A zone may have at most {most:,} {added[model].nouns[1]}.")
    if AdvancedPack in added:
        request_review(zone.id, [])
    settle_settings(change, edits)
    settings = (edit.after or edit.before or {} for edit in edits if edit.kind.model is TlsSetting)
    if any(setting["name"] == UNIVERSAL_SSL for setting in settings):
        follow_universal_ssl(change, zone)

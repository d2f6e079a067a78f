"""Whether somebody has changed a zone since a caller read it."""

from django.db.models import Exists, OuterRef

from selvedge.changes.actors import Via
from selvedge.changes.models import Change, Edit
from selvedge.zones.models import Zone


def revision_of(zone: Zone) -> int:
    """Purges and the system's upkeep do not count, or a busy zone would never hold still for long enough."""
    is_purge = Exists(Edit.objects.filter(change=OuterRef("pk"), position=0, action="purge"))
    changes = Change.objects.filter(~is_purge, scope_id=zone.id).exclude(actor_via=Via.SYSTEM.value)
    return changes.order_by("-version").values_list("version", flat=True).first() or 0

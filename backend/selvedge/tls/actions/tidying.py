from django.db import transaction

from selvedge.changes.scopes import PLATFORM
from selvedge.organizations.models import Organization
from selvedge.tls.models import Authority


def erase_orphaned_authorities() -> None:
    """Those of deleted organizations. One stays while a zone that was given away has a certificate from it."""
    owned = Authority.objects.exclude(owner_id=PLATFORM.id).filter(client_certificates=None, pull_certificates=None)
    for authority in owned.exclude(owner_id__in=Organization.objects.values("id")):
        with transaction.atomic():
            authority.delete()
            authority.key.delete()

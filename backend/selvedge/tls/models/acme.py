"""Our dealings with an ACME server. They are bookkeeping, and leave no trace in the audit log."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.tls.models.packs import CertificatePack, ValidationMethod


class AcmeAccount(models.Model):
    """The platform's one account at a directory."""

    directory = models.TextField(unique=True)
    key = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    # Empty until the CA has registered the key.
    url = models.TextField(blank=True)
    contact = models.TextField(blank=True)
    # The key id of the external account that it is bound to.
    external_id = models.TextField(blank=True)
    # As the directory last gave them.
    caa_identities = ArrayField(models.TextField(), default=list)
    # No order is placed before then, because the CA said so.
    held_until = models.DateTimeField(null=True)
    # The same, but only for a set of hosts that it has not certified before.
    new_orders_held_until = models.DateTimeField(null=True)


class AcmeOrder(models.Model):
    """An order under way. The CA knows how far it has come, so any worker can take it up."""

    zone_id = models.UUIDField(db_index=True)
    pack = models.OneToOneField(CertificatePack, models.SET_NULL, null=True, related_name="order")
    directory = models.TextField()
    url = models.TextField()
    # By host, the validation method to use if the CA offers it.
    methods = models.JSONField()
    is_rsa = models.BooleanField()
    created_on = models.DateTimeField(default=timezone.now)
    due_on = models.DateTimeField(default=timezone.now)
    # The first versions of the zone and of the platform that have its challenges.
    zone_version = models.BigIntegerField(null=True)
    platform_version = models.BigIntegerField(null=True)
    # When the CA was asked to validate them.
    answered_on = models.DateTimeField(null=True)
    # Made once the hosts are validated, and stored before the CA sees it.
    key = models.ForeignKey(Secret, models.PROTECT, null=True, related_name="+")

    @property
    def hosts(self) -> list[str]:
        return sorted(self.methods, key=lambda host: (len(host), host))


class Challenge(models.Model):
    order = models.ForeignKey(AcmeOrder, models.CASCADE, related_name="challenges")
    host = models.TextField()
    method = models.TextField(choices=ValidationMethod)
    token = models.TextField()
    # The TXT record's text, or the HTTP response's body.
    answer = models.TextField()
    # The name in the platform zone that also has the TXT record, if the zone's DNS may be elsewhere.
    delegated_to = models.TextField(blank=True)


class PlacedOrder(models.Model):
    """Counts against an organization's share of the account, even once its zone is gone."""

    organization_id = models.UUIDField()
    zone_id = models.UUIDField()
    placed_on = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["organization_id", "placed_on"], name="orders_of_organization")]

from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.organizations.models import Organization


class ListKind(models.TextChoices):
    IP = "ip"
    ASN = "asn"
    HOSTNAME = "hostname"
    REDIRECT = "redirect"


class RuleList(models.Model):
    """What `$name` stands for in the rules of an organization and of its zones."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    kind = models.TextField(choices=ListKind)
    description = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)
    items_modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "name"], name="one_list_per_name")]


class ListItem(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    rule_list = models.ForeignKey(RuleList, models.PROTECT, related_name="items", db_index=False)
    # In its one spelling. Ordered by bytes, so that one index serves both paging and searching by prefix.
    value = models.TextField(db_collation="C")
    # Whether `*.example.com` also stands for example.com.
    includes_base = models.BooleanField(default=False)
    # In the API's shape. `value` is then its source.
    redirect = models.JSONField(null=True)
    comment = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule_list", "value"], name="one_item_per_value")]


class ListOperation(models.Model):
    """An edit of a list's items, which is complete before it is answered. Clients still ask how it went."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    rule_list = models.ForeignKey(RuleList, models.CASCADE, related_name="operations")
    completed = models.DateTimeField(default=timezone.now)

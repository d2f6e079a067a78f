from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.organizations.models import Organization
from selvedge.zones.models import Zone


class PartOfRule(models.Model):
    """An organization's two-person rule is its zones, its approvers and its exemptions."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    # Of the zone, member or token, so that an edit can be read by itself.
    name = models.TextField()

    class Meta:
        abstract = True


class ProtectedZone(PartOfRule):
    """It covers the organization's zones below it too, which could otherwise answer for its names."""

    zone = models.OneToOneField(Zone, models.PROTECT, related_name="+")


class Approver(PartOfRule):
    """A member who counts as a person. Anyone who may invite can have many accounts, so members are named."""

    # Plain ids, so that removing a member never waits for anybody. Whoever is invited again must be named again.
    membership_id = models.UUIDField(unique=True)
    user_id = models.UUIDField()


class Exemption(PartOfRule):
    """A token whose changes to zones do not wait, for as long as it stays exactly as it was."""

    token_id = models.UUIDField()
    token_digest = models.TextField()
    # In words, for the approver.
    reach = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "token_id"], name="one_exemption_per_token")]


class Status(models.TextChoices):
    DRAFT = "draft"
    AWAITING_APPROVAL = "awaiting_approval"
    APPLIED = "applied"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


OPEN = (Status.DRAFT, Status.AWAITING_APPROVAL)


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def open(self) -> "ProposalQuerySet":
        return self.filter(status__in=OPEN, expires_on__gt=timezone.now())

    def waiting(self) -> "ProposalQuerySet":
        return self.open().filter(status=Status.AWAITING_APPROVAL)


class Proposal(models.Model):
    """Edits to one scope that are not applied. Once it awaits approval they are fixed, and a change has its id."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    # Plain ids, as in a change: it outlives them.
    organization_id = models.UUIDField()
    zone_id = models.UUIDField(null=True)
    scope_name = models.TextField()
    author_id = models.UUIDField(null=True)
    author_email = models.TextField()
    author_token_id = models.UUIDField(null=True)
    author_token_name = models.TextField()
    author_via = models.TextField()
    author_ip = models.GenericIPAddressField(null=True)
    request_line = models.TextField()
    user_agent = models.TextField()
    status = models.TextField(choices=Status)
    summary = models.TextField()
    # Of a draft, one for each request: [{"number", "summary", "permissions"}].
    steps = models.JSONField(default=list)
    edit_count = models.IntegerField(default=0)
    # What a reader must hold.
    permissions = ArrayField(models.TextField(), default=list)
    # What its author and its approvers must hold: one permission of each list.
    needs = models.JSONField(default=list)
    # The same for a request that is sent again.
    fingerprint = models.TextField()
    # The lists and pools that would then be in use, which are guarded from now on.
    used_ids = ArrayField(models.UUIDField(), default=list)
    # Private keys that only its edits name. They are erased unless it is applied.
    secret_ids = ArrayField(models.UUIDField(), default=list)
    # [{"user_id", "email", "approved_on"}]
    approvals = models.JSONField(default=list)
    closed_by = models.TextField()
    reason = models.TextField()
    change_id = models.UUIDField(null=True)
    created_on = models.DateTimeField(default=timezone.now)
    expires_on = models.DateTimeField()

    objects = ProposalQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["organization_id", "-created_on"], name="proposals_of_organization"),
            models.Index(fields=["expires_on"], condition=models.Q(status__in=OPEN), name="open_proposals"),
        ]

    @property
    def target(self) -> ScopeRef:
        kind = ScopeKind.ZONE if self.zone_id else ScopeKind.ORGANIZATION
        return ScopeRef(kind, self.zone_id or self.organization_id, self.scope_name, self.organization_id)

    @property
    def present_status(self) -> str:
        """It expires on time, though the workers write that down later."""
        return Status.EXPIRED if self.status in OPEN and self.expires_on <= timezone.now() else self.status

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}/organizations/{self.organization_id.hex}/approvals/{self.id.hex}"


EDIT_COLUMNS = ("kind", "action", "format", "object_id", "before", "after")


class ProposedEdit(models.Model):
    """With the columns of a change's `Edit`."""

    pk = models.CompositePrimaryKey("proposal", "position")
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="edits", db_index=False)
    position = models.IntegerField()
    step = models.IntegerField()
    kind = models.TextField()
    action = models.TextField()
    format = models.SmallIntegerField()
    object_id = models.UUIDField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

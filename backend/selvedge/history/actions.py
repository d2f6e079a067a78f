"""Undo and restore. Each is a new change, made of stored edits, and returns its id."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from selvedge.accounts.actors import record_limits_of
from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Forbidden, Invalid, NotFound, Stale
from selvedge.changes.actors import Actor
from selvedge.changes.applying import Overtaken
from selvedge.changes.edits import RowEdit
from selvedge.changes.models import Change
from selvedge.changes.recording import OpenChange, changing
from selvedge.changes.reversal import Irreversible, Reversal, returning, undoing
from selvedge.history.deleted_zones import deleted_zone_of, require_restorable, run_revivers
from selvedge.history.reading import scope_of
from selvedge.organizations.granting import Grantor
from selvedge.organizations.models import Organization
from selvedge.organizations.replaying import apply_edits
from selvedge.rules.models.rulesets import Rule, Ruleset, RulesetKind
from selvedge.zones.actions.lifecycle import add_zone
from selvedge.zones.models import Zone

_UNDID, _REDID = "Undid: ", "Redid: "


@dataclass
class Plan:
    """Filled in as the action goes, so that a preview can show how far it came before a refusal."""

    # Products whose edits a restore is to leave as they are.
    leave_out: Collection[str] = ()
    # The `version` that a preview gave. The restore is refused if there has been a change since.
    previewed_version: int | None = None
    reversal: Reversal = field(default_factory=Reversal)
    version: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def edits(self) -> list[RowEdit]:
        return [edit for edit in self.reversal.edits if edit.kind.app not in self.leave_out]


def undo(earlier: Change, plan: Plan | None = None, *, actor: Actor) -> UUID:
    plan = plan or Plan()
    with changing(_present_owner(earlier), actor=actor) as change:
        plan.reversal.edits = _keeping_entrypoints(undoing(earlier))
        apply_edits(change.scope, plan.edits, actor=actor)
        change.summary = _opposite(earlier.summary)
        change.further_permissions.update(earlier.permissions)
    return change.id


def restore(zone: Zone, moment: Change, plan: Plan, *, actor: Actor) -> UUID:
    """The zone becomes what it was just after `moment`."""
    with changing(zone, actor=actor) as change:
        of_zone = Change.objects.filter(scope_id=zone.id)
        if of_zone.filter(version__gte=moment.version).exclude(organization_id=zone.organization_id).exists():
            raise Invalid(f"{zone.name} has been in another organization since. Choose a later change.")
        if deleted_zone_of(moment):
            raise Invalid(f"That change deleted {zone.name}. Choose the one before it.", pointer="/change")
        plan.version = of_zone.latest("version").version
        if plan.previewed_version not in (None, plan.version):
            raise Stale(f"{zone.name} has changed since the preview. Look at it again.")
        _return(change, moment.version, plan)
        change.summary = f"Restored {zone.name} to {moment.created_on:%Y-%m-%d %H:%M:%S} UTC"
        if not plan.edits:
            change.happened("restore", zone, f"{change.summary}, which changed nothing", change=moment.id.hex)
    return change.id


def restore_deleted(deletion: Change, plan: Plan, *, actor: Actor) -> UUID:
    """Under its old id, but like any new zone it must prove control, and with a new key."""
    if not (was := deleted_zone_of(deletion)):
        raise NotFound("There is no such deleted zone.")
    zone = Zone(
        id=deletion.scope_id,
        organization_id=scope_of(deletion).holder_id,
        name=was["name"],
        type=was["type"],
        paused=was["paused"],
    )
    with changing(zone, actor=actor) as change:
        Grantor(actor, zone.organization_id).require([Permission.ZONE_WRITE])
        require_restorable(deletion)
        add_zone(zone, actor=actor)
        _return(change, deletion.version - 1, plan)
        plan.reversal.left_out = [pair for pair in plan.reversal.left_out if pair[0].kind.model is not Zone]
        plan.warnings = run_revivers(change, zone, deletion)
        change.summary = f"Restored the deleted zone {zone.name}"
    return change.id


def _return(change: OpenChange, version: int, plan: Plan) -> None:
    if record_limits_of(change.actor):
        raise Forbidden("This token is for some records only, so it cannot restore a zone.")
    plan.reversal = returning(change.scope.id, version)
    apply_edits(change.scope, plan.edits, actor=change.actor)


def _present_owner(earlier: Change) -> Zone | Organization:
    if earlier.zone_id:
        if zone := Zone.objects.filter(id=earlier.zone_id, organization_id=scope_of(earlier).holder_id).first():
            return zone
        raise Irreversible("The zone has since been deleted, or moved to another organization.")
    if organization := Organization.objects.filter(id=earlier.scope_id).first():
        return organization
    raise Irreversible("It belongs to no zone and no organization.")


def _keeping_entrypoints(edits: list[RowEdit]) -> list[RowEdit]:
    """A phase's first rule brings its entrypoint along. That stays for any rules that were added later."""
    going = {edit.object_id: edit for edit in edits if edit.after is None and edit.kind.model in (Rule, Ruleset)}
    entrypoints = Ruleset.objects.filter(id__in=going).exclude(kind=RulesetKind.CUSTOM)
    staying: set[UUID] = set(
        Rule.objects.filter(ruleset__in=entrypoints).exclude(id__in=going).values_list("ruleset_id", flat=True)
    )
    if not (rest := [edit for edit in edits if edit.object_id not in staying]):
        raise Overtaken(edits[0])
    return rest


def _opposite(summary: str) -> str:
    if summary.startswith(_UNDID):
        return _REDID + summary.removeprefix(_UNDID)
    return _UNDID + summary.removeprefix(_REDID)

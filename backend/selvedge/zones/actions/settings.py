from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing
from selvedge.organizations.granting import Grantor
from selvedge.zones.models import Zone
from selvedge.zones.settings import Feature, Values, features


def change_settings(zone: Zone, sent: Values, *, actor: Actor) -> None:
    """Judges the values together, so that two which depend on each other can be changed at once."""
    with changing(zone, actor=actor) as change:
        concerned = (feature for feature in features() if any(each.name in sent for each in feature.settings))
        if done := ", ".join(step for feature in concerned for step in _change_feature(change, zone, feature, sent)):
            change.summary = done[0].upper() + done[1:]


def _change_feature(change: OpenChange, zone: Zone, feature: Feature, sent: Values) -> list[str]:
    """Returns what it did, in words."""
    rows = feature.rows(zone)
    present = feature.values(rows)
    wanted = {
        each.name: each.merge(present[each.name], sent[each.name]) for each in feature.settings if each.name in sent
    }
    wanted = dict(feature.as_stored(present, wanted))
    if not (differing := {name: value for name, value in wanted.items() if value != present[name]}):
        return []
    if feature.also_write:
        Grantor(change.actor, zone.organization_id).require(feature.also_write, frozenset([zone.id]))
    feature.check(present | differing)
    for name, value in differing.items():
        if row := rows.get(name):
            with change.editing(row):
                row.value = value
        else:
            change.created(feature.model._default_manager.create(zone=zone, name=name, value=value))
    feature.follow(zone, change.actor)
    return [each.say(differing[each.name]) for each in feature.settings if each.name in differing]

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, register
from selvedge.changes.undoing import always
from selvedge.marketplace.effects.rules import installed_rules
from selvedge.marketplace.installs.replaying import check_installs, writers
from selvedge.marketplace.installs.settling import settle
from selvedge.marketplace.installs.topics import APPS
from selvedge.marketplace.models.installs import Install, InstalledRecord, InstalledRule, ReplacedRecord
from selvedge.rules.attached import attach_rules
from selvedge.rules.naming import describe_rule
from selvedge.rules.phases import phases


def _describe_rule(rule: Snapshot) -> str:
    return f"{describe_rule(rule['description'], rule['expression'], phases()[rule['phase']].noun)} of an app"


register(
    Kind(
        "install",
        Install,
        nouns=("installed app", "installed apps"),
        describe=lambda install: f"the installed app {install['name']} {install['version_name']}",
        permission=Permission.APPS_READ,
        touches=lambda before, after: [APPS],
        owner_columns=("zone_id",),
        settle=settle,
        writers=writers,
        undo=always,
        prepare=check_installs,
    )
)
register(
    Kind(
        "installed_rule",
        InstalledRule,
        nouns=("rule of an app", "rules of apps"),
        describe=_describe_rule,
        permission=Permission.APPS_READ,
        touches=lambda before, after: [phases()[rule["phase"]].topic for rule in (before, after) if rule],
        owner_columns=("zone_id",),
        unrecorded=("lowered",),
        settle=settle,
        writers=writers,
        undo=always,
        refers_to=("install",),
    )
)
register(
    Kind(
        "installed_record",
        InstalledRecord,
        nouns=("link from an app to a record", "links from apps to records"),
        describe=lambda link: f"an app's link to the {link['type']} record {link['name']}",
        permission=Permission.APPS_READ,
        owner_columns=("zone_id",),
        writers=writers,
        undo=always,
        refers_to=("install",),
    )
)
register(
    Kind(
        "replaced_record",
        ReplacedRecord,
        nouns=("copy of a replaced record", "copies of replaced records"),
        describe=lambda copy: f"the copy of the {copy['type']} record {copy['name']} that an app replaced",
        permission=Permission.DNS_READ,
        owner_columns=("zone_id",),
        writers=writers,
        undo=always,
        refers_to=("install",),
    )
)
attach_rules(installed_rules)

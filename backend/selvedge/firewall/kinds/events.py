from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always
from selvedge.firewall.events.samples import SAMPLING, forget_what_may_not_stay
from selvedge.firewall.models.events import EventSetting
from selvedge.zones.actions.replaying import settle_settings, writers_of_settings
from selvedge.zones.kinds import ZONE_TOPIC
from selvedge.zones.settings import Feature, register_settings

register_settings(
    Feature(
        EventSetting,
        read=Permission.FIREWALL_READ,
        write=Permission.FIREWALL_WRITE,
        settings=[SAMPLING],
        check=lambda values: None,
        follow=forget_what_may_not_stay,
    )
)
register(
    Kind(
        "event_setting",
        EventSetting,
        nouns=("setting of security events", "settings of security events"),
        describe=lambda setting: f"the setting {setting['name']}",
        permission=Permission.FIREWALL_READ,
        touches=lambda before, after: [ZONE_TOPIC],
        owner_columns=("zone_id",),
        writers=writers_of_settings,
        undo=always,
        settle=settle_settings,
    )
)

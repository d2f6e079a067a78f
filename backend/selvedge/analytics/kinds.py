from selvedge.accounts.permissions import Permission
from selvedge.analytics.models import AnalyticsSetting
from selvedge.analytics.settings import PRIVACY_TOPIC, VISITOR_ADDRESSES
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always
from selvedge.zones.actions.replaying import settle_settings, writers_of_settings
from selvedge.zones.settings import Feature, register_settings

register_settings(
    Feature(
        AnalyticsSetting,
        read=Permission.ZONE_SETTINGS_READ,
        write=Permission.ZONE_SETTINGS_WRITE,
        settings=[VISITOR_ADDRESSES],
        # A stricter value erases the addresses in security events for good.
        also_write=[Permission.FIREWALL_WRITE],
    )
)
register(
    Kind(
        "analytics_setting",
        AnalyticsSetting,
        nouns=("privacy setting", "privacy settings"),
        describe=lambda setting: f"the setting {setting['name']}",
        permission=Permission.ZONE_SETTINGS_READ,
        touches=lambda before, after: [PRIVACY_TOPIC],
        owner_columns=("zone_id",),
        unrecorded=("applied_on",),
        writers=writers_of_settings,
        undo=always,
        settle=settle_settings,
    )
)

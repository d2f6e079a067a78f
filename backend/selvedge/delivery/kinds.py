from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always, needing
from selvedge.delivery import topics
from selvedge.delivery.models import DeliverySetting, ErrorPage
from selvedge.delivery.pages import OCCASIONS
from selvedge.delivery.settings import SETTINGS
from selvedge.zones.actions.replaying import settle_settings, writers_of_settings
from selvedge.zones.settings import Feature, register_settings

register_settings(
    Feature(
        DeliverySetting, read=Permission.ZONE_SETTINGS_READ, write=Permission.ZONE_SETTINGS_WRITE, settings=SETTINGS
    )
)
register(
    Kind(
        "delivery_setting",
        DeliverySetting,
        nouns=("setting", "settings"),
        describe=lambda setting: f"the setting {setting['name']}",
        permission=Permission.ZONE_SETTINGS_READ,
        touches=topics.of_setting,
        owner_columns=("zone_id",),
        writers=writers_of_settings,
        undo=always,
        settle=settle_settings,
    )
)
register(
    Kind(
        "error_page",
        ErrorPage,
        nouns=("error page", "error pages"),
        describe=lambda page: f"the page for {OCCASIONS[page['occasion']].description.lower()}",
        permission=Permission.CUSTOM_PAGES_READ,
        touches=lambda before, after: [topics.ERROR_PAGES],
        owner_columns=("zone_id",),
        writers=needing(Permission.CUSTOM_PAGES_WRITE),
        undo=always,
    )
)

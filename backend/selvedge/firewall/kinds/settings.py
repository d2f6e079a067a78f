from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always
from selvedge.firewall import topics, under_attack
from selvedge.firewall.actions.challenge_keys import replace_challenge_keys
from selvedge.firewall.models import FirewallSetting
from selvedge.firewall.settings import SETTINGS
from selvedge.tls.actions.drill import include_in_drills
from selvedge.zones.actions.replaying import settle_settings, writers_of_settings
from selvedge.zones.settings import Feature, register_settings

register_settings(
    Feature(
        FirewallSetting,
        read=Permission.FIREWALL_READ,
        write=Permission.FIREWALL_WRITE,
        settings=SETTINGS,
        as_shown=under_attack.as_shown,
        as_stored=under_attack.as_stored,
    )
)
register(
    Kind(
        "firewall_setting",
        FirewallSetting,
        nouns=("firewall setting", "firewall settings"),
        describe=lambda setting: f"the firewall setting {setting['name']}",
        permission=Permission.FIREWALL_READ,
        touches=lambda before, after: [topics.FIREWALL],
        owner_columns=("zone_id",),
        writers=writers_of_settings,
        undo=always,
        settle=settle_settings,
    )
)
include_in_drills(replace_challenge_keys)

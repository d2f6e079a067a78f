from selvedge.accounts.permissions import Permission
from selvedge.caching import settings
from selvedge.caching.lowering import load_rules
from selvedge.caching.models import CacheSetting
from selvedge.caching.rules import PHASE, lower_cache_rule
from selvedge.caching.serializers.rules import CacheParametersSerializer
from selvedge.caching.topics import CACHE
from selvedge.changes.kinds import Kind, register
from selvedge.changes.scopes import ScopeKind
from selvedge.changes.undoing import always
from selvedge.rules.phases import Phase, register_phase
from selvedge.zones.actions.replaying import settle_settings, writers_of_settings
from selvedge.zones.settings import Feature, register_settings

register_settings(
    Feature(
        CacheSetting,
        read=Permission.CACHE_READ,
        write=Permission.CACHE_WRITE,
        settings=settings.SETTINGS,
        as_shown=settings.as_shown,
        as_stored=settings.as_stored,
    )
)
register(
    Kind(
        "cache_setting",
        CacheSetting,
        nouns=("cache setting", "cache settings"),
        describe=lambda setting: f"the cache setting {setting['name']}",
        permission=Permission.CACHE_READ,
        touches=lambda before, after: [CACHE],
        owner_columns=("zone_id",),
        writers=writers_of_settings,
        undo=always,
        settle=settle_settings,
    )
)
register_phase(
    Phase(
        PHASE,
        "cache rule",
        topic=CACHE,
        parts={"action_parameters": CacheParametersSerializer},
        lower=lower_cache_rule,
        load=load_rules,
        scopes=(ScopeKind.ZONE,),
        has_custom_rulesets=False,
        read=Permission.CACHE_READ,
        write=Permission.CACHE_WRITE,
    )
)

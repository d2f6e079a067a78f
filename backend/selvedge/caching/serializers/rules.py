"""The `action_parameters` of cache rules."""

import re
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import OfferedChoiceField
from selvedge.caching.settings import MAX_TTL
from selvedge.rules.serializers.parts import Part

MAX_ITEMS = 100
MAX_ITEM_BYTES = 256
_TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
# A request no longer has these when its key is made, or has yet to be given them.
_UNSEEN_HEADERS = {
    "host": "the host is in every key",
    "cf-.*|x-forwarded-(for|proto)": "the edge adds it later. For the country or the device, use `user`",
    "connection|keep-alive|te|upgrade|transfer-encoding|content-length": "it belongs to one connection",
}


def _switch(help_text: str = "") -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text or None)


def _only(value: bool, reason: str) -> serializers.BooleanField:
    def refuse_the_other(given: bool) -> None:
        if given != value:
            raise serializers.ValidationError(f"This can only be {str(value).lower()}: {reason}.")

    return serializers.BooleanField(required=False, validators=[refuse_the_other], help_text=f"{reason.capitalize()}.")


class KeyItemField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if len((text := super().to_internal_value(data)).encode(errors="replace")) > MAX_ITEM_BYTES:
            raise serializers.ValidationError(f"This may have at most {MAX_ITEM_BYTES} bytes.")
        return text


class CookieNameField(KeyItemField):
    def to_internal_value(self, data: Any) -> str:
        if re.search(r"[\s;=]", name := super().to_internal_value(data)):
            raise serializers.ValidationError("A cookie's name has no space, semicolon or equals sign.")
        return name


def _check_header_name(name: str) -> None:
    if not _TOKEN.fullmatch(name) or len(name) > MAX_ITEM_BYTES:
        raise serializers.ValidationError(f"{name[:80]!r} is no header's name.")
    for pattern, reason in _UNSEEN_HEADERS.items():
        if re.fullmatch(pattern, name.lower()):
            raise serializers.ValidationError(f"{name} cannot be added to a key: {reason}.")


def _items(child: serializers.CharField) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=MAX_ITEMS, required=False)


def _status(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=100, max_value=999, required=False, **options)


class StatusRangeSerializer(Part):
    vars()["from"] = _status(help_text="By default 100.")
    to = _status(help_text="By default 999.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs or attrs.get("from", 100) > attrs.get("to", 999):
            raise serializers.ValidationError("Give `from`, `to` or both, with the lower one first.")
        return attrs


class StatusTtlSerializer(Part):
    status_code = _status()
    status_code_range = StatusRangeSerializer(required=False)
    value = serializers.IntegerField(
        min_value=-1, max_value=MAX_TTL, help_text="Seconds. 0 always revalidates, and -1 stores nothing."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("status_code" in attrs) == ("status_code_range" in attrs):
            raise serializers.ValidationError("Give either a status_code or a status_code_range.")
        return attrs


class Ttl(Part):
    default = serializers.IntegerField(
        min_value=0, max_value=MAX_TTL, required=False, help_text="Seconds, for override_origin."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["mode"] == "override_origin" and "default" not in attrs:
            raise serializers.ValidationError({"default": "Say for how many seconds."})
        if attrs["mode"] != "override_origin" and attrs.get("default"):
            raise serializers.ValidationError({"default": "This has an effect only with the mode override_origin."})
        return attrs


class EdgeTtlSerializer(Ttl):
    mode = OfferedChoiceField(["respect_origin", "override_origin", "bypass_by_default"], lacking={})
    status_code_ttl = serializers.ListField(child=StatusTtlSerializer(), max_length=MAX_ITEMS, required=False)


class BrowserTtlSerializer(Ttl):
    mode = OfferedChoiceField(["respect_origin", "override_origin", "bypass_by_default", "bypass"], lacking={})


class ServeStaleSerializer(Part):
    disable_stale_while_updating = _switch()


class KeyParametersSerializer(Part):
    all = _switch()
    list = _items(KeyItemField())

    def to_internal_value(self, data: Any) -> Any:
        """Older clients send `"*"`, or the bare list."""
        if data in ("*", ["*"]):
            return {"all": True}
        return super().to_internal_value({"list": data} if isinstance(data, list) else data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("all")) == bool(attrs.get("list")):
            raise serializers.ValidationError("Give either `all` as true, or a `list` of parameters.")
        return attrs


class KeyQuerySerializer(Part):
    include = KeyParametersSerializer(required=False)
    exclude = KeyParametersSerializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) > 1:
            raise serializers.ValidationError("Give `include` or `exclude`, not both.")
        return attrs


class KeyHeadersSerializer(Part):
    include = _items(serializers.CharField(validators=[_check_header_name]))
    check_presence = _items(serializers.CharField(validators=[_check_header_name]))
    contains = serializers.DictField(
        child=serializers.ListField(child=KeyItemField()), required=False, help_text="Words to look for, by header."
    )
    exclude_origin = _switch("With false, Origin is in the key even if the response does not vary by it.")

    def validate_contains(self, contains: dict[str, list[str]]) -> dict[str, list[str]]:
        if sum(map(len, contains.values())) > MAX_ITEMS:
            raise serializers.ValidationError(f"This may have at most {MAX_ITEMS} words in all.")
        for name in contains:
            _check_header_name(name)
        return contains


class KeyCookiesSerializer(Part):
    include = _items(CookieNameField())
    check_presence = _items(CookieNameField())


class KeyHostSerializer(Part):
    resolved = _only(False, "the key has the host that the visitor asked for")


class KeyUserSerializer(Part):
    device_type = _switch()
    geo = _switch()
    lang = _switch()


class CustomKeySerializer(Part):
    query_string = KeyQuerySerializer(required=False)
    header = KeyHeadersSerializer(required=False)
    cookie = KeyCookiesSerializer(required=False)
    host = KeyHostSerializer(required=False)
    user = KeyUserSerializer(required=False)


class CacheKeySerializer(Part):
    cache_by_device_type = _switch()
    cache_deception_armor = _switch()
    ignore_query_strings_order = _switch()
    custom_key = CustomKeySerializer(required=False)


class CacheParametersSerializer(Part):
    lacking = {
        "additional_cacheable_ports": "every port that the edges serve is cached",
        "cache_reserve": "each edge has only its own cache",
        "read_timeout": "the operator sets the edges' timeouts",
    }

    cache = _switch("Whether the response may be cached, whatever its extension.")
    edge_ttl = EdgeTtlSerializer(required=False)
    browser_ttl = BrowserTtlSerializer(required=False)
    serve_stale = ServeStaleSerializer(required=False)
    cache_key = CacheKeySerializer(required=False)
    origin_cache_control = _only(True, "the origin's directives always mean what the standard says")
    respect_strong_etags = _only(False, "a response that the edge compresses gets a weak tag")
    origin_error_page_passthru = _switch("The origin's own error pages are always passed on.")

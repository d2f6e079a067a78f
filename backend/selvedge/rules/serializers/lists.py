from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import MAX_PER_PAGE, Query
from selvedge.rules.list_items import MAX_COMMENT, MAX_ITEMS
from selvedge.rules.models.lists import ListItem, ListKind
from selvedge.rules.redirect_items import MAX_SOURCE_BYTES, STATUSES

MAX_DESCRIPTION = 500


class ListDescriptionSerializer(Input):
    description = serializers.CharField(max_length=MAX_DESCRIPTION, allow_blank=True, default="")


class NewListSerializer(ListDescriptionSerializer):
    name = serializers.RegexField(
        r"^[a-z0-9_]{1,50}$", error_messages={"invalid": "A name is up to 50 lower-case letters, digits and `_`."}
    )
    kind = OfferedChoiceField(ListKind.values, lacking={})


class RuleListSerializer(Output):
    id = IdField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(ListKind.values)
    description = serializers.CharField()
    num_items = serializers.IntegerField()
    num_referencing_filters = serializers.IntegerField()
    created_on = TimeField()
    modified_on = TimeField(source="last_modified_on")


class ListHostnameSerializer(Input):
    url_hostname = serializers.CharField()
    exclude_exact_hostname = serializers.BooleanField(
        required=False, help_text="With false, `*.example.com` also stands for example.com."
    )


class ListRedirectSerializer(Input):
    source_url = serializers.CharField(help_text="A host and a path. Without a scheme, it stands for both.")
    target_url = serializers.CharField()
    status_code = serializers.IntegerField(required=False, help_text=f"One of {STATUSES}, by default the first.")
    include_subdomains = serializers.BooleanField(required=False)
    subpath_matching = serializers.BooleanField(required=False)
    preserve_path_suffix = serializers.BooleanField(required=False, help_text="The only one that is true by default.")
    preserve_query_string = serializers.BooleanField(required=False)


class NewListItemSerializer(Input):
    """For the OpenAPI document. `read_items` reads them."""

    ip = serializers.CharField(required=False)
    asn = serializers.IntegerField(required=False)
    hostname = ListHostnameSerializer(required=False)
    redirect = ListRedirectSerializer(required=False)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT)


class NewListItemsSerializer(serializers.ListSerializer[Any]):
    child = NewListItemSerializer()


class ListItemSerializer(Output):
    id = IdField()
    ip = serializers.CharField(required=False)
    asn = serializers.IntegerField(required=False)
    hostname = ListHostnameSerializer(required=False)
    redirect = ListRedirectSerializer(required=False)
    comment = serializers.CharField()
    created_on = TimeField()
    modified_on = TimeField()

    def to_representation(self, instance: ListItem) -> dict[str, Any]:
        kind, value = instance.rule_list.kind, instance.value
        wildcard = {"exclude_exact_hostname": not instance.includes_base} if value.startswith("*.") else {}
        shown = {"url_hostname": value, **wildcard} if kind == ListKind.HOSTNAME else value
        columns = {name: column for name, column in vars(instance).items() if column is not None}
        return super().to_representation({kind: shown, **columns})


class CursorsSerializer(Output):
    after = serializers.CharField(required=False)


class ListItemsInfoSerializer(Output):
    cursors = CursorsSerializer()


class ListItemQuery(Query):
    cursor = serializers.CharField(required=False, allow_blank=True, max_length=MAX_SOURCE_BYTES)
    per_page = serializers.IntegerField(min_value=1, default=100)
    search = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_SOURCE_BYTES,
        help_text="The start of an address, a whole AS number, or any part of a host name or of a redirect's URLs.",
    )

    def validate_per_page(self, size: int) -> int:
        return min(size, MAX_PER_PAGE)


class ListItemIdSerializer(Input):
    id = IdField()


class ListItemIdsSerializer(Input):
    items = serializers.ListField(child=ListItemIdSerializer(), max_length=MAX_ITEMS)


class StartedOperationSerializer(Output):
    operation_id = IdField(source="id")


class ListOperationSerializer(Output):
    id = IdField()
    status = serializers.ChoiceField(["completed"], default="completed")
    completed = TimeField()

"""The best few zones and records for some words, in all of the caller's organizations."""

from contextlib import suppress
from uuid import UUID

from django.db.models.functions import Length
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL, Permission
from selvedge.api.views import route, tagged
from selvedge.dns.access import within_limits
from selvedge.dns.filters import found_by
from selvedge.dns.models import DnsRecord
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.search.serializers import FoundSerializer, SearchQuery
from selvedge.zones.models import Zone
from selvedge.zones.names import to_ascii

MOST = 6
# A single letter is in nearly every record.
SHORTEST_FOR_RECORDS = 2


class SearchView(OrganizationScopedView):
    @route("search", needs=ANY_CREDENTIAL, query=SearchQuery, result=FoundSerializer)
    def get(self, request: Request) -> Response:
        words = self.query["search"]
        records = self.records(words, self.query.get("zone__id")) if len(words) >= SHORTEST_FOR_RECORDS else []
        return tagged(FoundSerializer({"zones": self.zones(words), "records": records}).data)

    def zones(self, words: str) -> list[Zone]:
        name = words.lower().removesuffix(".")
        with suppress(ValueError):  # then it is compared as it stands
            name = to_ascii(name)
        zones = self.rights.restrict(Zone.objects.filter(name__contains=name), Permission.ZONE_READ)
        # The shortest name that holds the words is the one that they match best.
        return list(zones.select_related("organization").order_by(Length("name"), "name", "id")[:MOST])

    def records(self, words: str, first_zone_id: UUID | None) -> list[DnsRecord]:
        zones = self.rights.restrict(Zone.objects.all(), Permission.DNS_READ)
        matches = DnsRecord.objects.filter(within_limits(self.actor), found_by(words))
        matches = matches.order_by(Length("name"), "name", "type", "id")
        found = list(matches.filter(zone__in=zones.filter(id=first_zone_id))[:MOST]) if first_zone_id else []
        others = zones.exclude(id=first_zone_id) if first_zone_id else zones
        return found + list(matches.filter(zone__in=others)[: MOST - len(found)])

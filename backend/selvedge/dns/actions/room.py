from django.db.models import Count, Sum
from django.db.models.functions import Length

from selvedge.dns import limits
from selvedge.dns.faults import Clash, Code
from selvedge.zones.models import Zone


class Room:
    """How much more a zone may hold."""

    def __init__(self, zone: Zone) -> None:
        held = zone.records.aggregate(records=Count("*"), size=Sum(Length("rdata"), default=0))
        self._records: int = limits.MAX_RECORDS - held["records"]
        self._bytes: int = limits.MAX_ZONE_BYTES - held["size"]

    def take(self, *, records: int, size: int) -> None:
        self._records -= records
        self._bytes -= size
        if records > 0 > self._records:
            raise Clash(Code.TOO_MANY, f"A zone has at most {limits.MAX_RECORDS:,} records.")
        if size > 0 > self._bytes:
            raise Clash(Code.TOO_MANY, f"A zone's records have at most {limits.MAX_ZONE_BYTES >> 20} MiB of data.")

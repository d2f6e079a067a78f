from dataclasses import dataclass

from django.utils import timezone

from selvedge.api.errors import Invalid, TooLarge
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.dns import limits
from selvedge.dns.access import require_access
from selvedge.dns.actions.editing import VALIDATION_FAILED
from selvedge.dns.actions.room import Room
from selvedge.dns.faults import Clash
from selvedge.dns.models import DnsRecord
from selvedge.dns.zonefile.notes import LineFault, Note, Warnings
from selvedge.dns.zonefile.plan import fit
from selvedge.dns.zonefile.reader import FileRecord, read_zone_file
from selvedge.zones.models import Zone


@dataclass(frozen=True)
class Imported:
    # In the order of the file.
    added: list[DnsRecord]
    # With those that the zone already had.
    parsed: int
    warnings: list[Note]


def import_zone_file(zone: Zone, data: bytes, *, proxied: bool, actor: Actor) -> Imported:
    """Adds all of the file's records that the zone lacks, or none. `proxied` is for those that do not say."""
    if len(data) > limits.MAX_FILE_BYTES:
        raise TooLarge(f"A zone file may have at most {limits.MAX_FILE_BYTES >> 20} MiB.", pointer="/file")
    warnings = Warnings()
    try:
        parsed = read_zone_file(data, zone.name, warnings)
        for line, draft in ((record.line, record.draft) for record in parsed):
            require_access(actor, draft.name, draft.value.type, preface=f"line {line}: ", pointer="/file")
        with changing(zone, actor=actor) as change:
            new = fit(parsed, zone.records.nodes(zone.name), warnings, proxied=proxied)
            _refuse_overflow(zone, new)
            now = timezone.now()
            added = [DnsRecord.from_draft(zone, record.draft, now) for record in new]
            change.create_all(added)
            change.summary = f"Imported {len(added):,} DNS {'record' if len(added) == 1 else 'records'}"
    except LineFault as fault:
        raise Invalid(str(fault), code=VALIDATION_FAILED, pointer="/file") from None
    return Imported(added, len(parsed), warnings.in_order())


def _refuse_overflow(zone: Zone, records: list[FileRecord]) -> None:
    room = Room(zone)
    for record in records:
        try:
            room.take(records=1, size=len(record.draft.value.rdata))
        except Clash as clash:
            raise LineFault(record.line, clash.message) from None

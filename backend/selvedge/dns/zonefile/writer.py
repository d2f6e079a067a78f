"""From records to a zone file that name servers load, and that imports back unchanged."""

from collections.abc import Iterable, Iterator

import dns.rdatatype

from selvedge.dns import names
from selvedge.dns.drafts import RecordDraft
from selvedge.dns.values.core import GENERIC_MARK, WITH_TARGET, Value, to_zone_file
from selvedge.dns.values.fields import FIELDS
from selvedge.dns.values.types import PROXIABLE
from selvedge.dns.zonefile import remarks
from selvedge.dns.zonefile.lexer import HIDDEN_RECORD

# Not every name server knows the other types by name, but all read RFC 3597's form.
_KNOWN_EVERYWHERE = PROXIABLE | WITH_TARGET | set(FIELDS) | {"TXT", "SPF", "HINFO", "OPENPGPKEY", "CDS", "CDNSKEY"}

_PREFACE = """\
;; Zone: {zone}.
;;
;; A TTL of 1 means automatic, which Selvedge serves as 300. Proxied records show their origins.
;; Change both, and the SOA and NS records, before you load this file into another name server.

"""
_APEX_CNAME = """\
;; Name servers refuse a CNAME at the apex, so the next line is a comment to them. Selvedge imports it.
"""


def write_zone_file(zone: str, apex: Iterable[RecordDraft], records: Iterable[RecordDraft]) -> Iterator[str]:
    """`apex` is the zone's own SOA and NS records."""
    yield _PREFACE.format(zone=zone)
    yield from map(_line, apex)
    yield "\n"
    for record in records:
        if record.name == zone and record.value.type == "CNAME":
            yield _APEX_CNAME + HIDDEN_RECORD
        yield _line(record)


def _line(record: RecordDraft) -> str:
    line = f"{names.to_zone_file(record.name)}\t{record.ttl}\tIN\t{_type_and_data(record.value)}"
    remark = remarks.write(record, proxiable=record.value.type in PROXIABLE)
    return f"{line} ; {remark}\n" if remark else f"{line}\n"


def _type_and_data(value: Value) -> str:
    if value.type in _KNOWN_EVERYWHERE or value.type == "SOA":
        return f"{value.type}\t{to_zone_file(value)}"
    number = int(dns.rdatatype.from_text(value.type))
    return f"TYPE{number}\t{GENERIC_MARK} {len(value.rdata)} {value.rdata.hex()}".rstrip()

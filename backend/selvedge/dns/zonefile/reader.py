"""From a zone file to the records that it asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from selvedge.dns import attributes, limits, names
from selvedge.dns.drafts import RecordDraft, refuse_misplaced
from selvedge.dns.faults import Code, Invalid, RecordFault, shown
from selvedge.dns.values import text
from selvedge.dns.values.core import GENERIC_MARK, WITH_TARGET, Value, from_words
from selvedge.dns.values.types import ADDRESSES, PROXIABLE, SIGNING, storable_type
from selvedge.dns.zonefile import heads, lexer, remarks
from selvedge.dns.zonefile.decoding import read_lines
from selvedge.dns.zonefile.generate import Generator
from selvedge.dns.zonefile.heads import Head
from selvedge.dns.zonefile.lexer import Entry
from selvedge.dns.zonefile.notes import LineFault, Warnings

_TTL_WITHOUT_SOA = 300
# What a signer leaves at the apex besides signatures. BIND keeps its own state in TYPE65534.
_SIGNERS_KEYS = frozenset({"DNSKEY", "CDS", "CDNSKEY", "TYPE65534"})
# GoDaddy writes the name of a product of its own where the address belongs.
_PLACEHOLDERS = frozenset({"parked", "websitebuilder site"})
_TXT_STRING = re.compile(rf'{text.QUOTED}|(?:[^"\\]|\\.)+')


@dataclass(slots=True)
class FileRecord:
    line: int
    draft: RecordDraft
    # Whether the file says that it is proxied, or that it is not.
    states_proxying: bool = False
    # Whether it is a CNAME that stands for another DNS host's alias record.
    was_alias: bool = False


def read_zone_file(data: bytes, zone: str, warnings: Warnings) -> list[FileRecord]:
    """Raises LineFault. Each record is right in itself; how they fit together is not checked here."""
    reader = _Reader(zone, warnings)
    for entry in lexer.entries(read_lines(data, warnings), warnings):
        try:
            reader.take(entry)
        except RecordFault as fault:
            raise LineFault(entry.line, fault.message) from None
    return reader.finish()


class _Reader:
    def __init__(self, zone: str, warnings: Warnings) -> None:
        self._zone = zone
        self._warnings = warnings
        self._generator = Generator()
        self._records: list[FileRecord] = []
        self._line = 0
        self._origin = zone
        self._owner: str | None = None
        self._default_ttl: int | None = None
        self._last_ttl: int | None = None
        self._is_signed = False
        self._first_stranger: tuple[int, str] | None = None

    def take(self, entry: Entry) -> None:
        self._line = entry.line
        if entry.words[0].startswith("$"):
            self._directive(entry)
        else:
            self._record(entry)

    def finish(self) -> list[FileRecord]:
        if not self._line:
            raise LineFault(1, "The file is empty or holds only comments. Did the export fail?")
        if self._first_stranger and not self._records:
            line, name = self._first_stranger
            raise LineFault(line, f"{name}. is not in the zone {self._zone}. Is this file for another zone?")
        return [record for record in self._records if not (self._is_signed and self._drops_key(record))]

    def _warn(self, message: str, **values: object) -> None:
        self._warnings.add(self._line, message, **values)

    def _directive(self, entry: Entry) -> None:
        directive, *arguments = entry.words
        match directive.upper(), arguments:
            case "$ORIGIN", [name]:
                self._origin = self._new_origin(name)
            case "$TTL", [word] if (ttl := heads.seconds(word)) is not None:
                self._default_ttl = ttl
            case "$GENERATE", _:
                owner = self._owner
                for generated in self._generator.expand(entry):
                    self._record(generated)
                self._owner = owner
            case "$ORIGIN", _:
                raise LineFault(entry.line, "$ORIGIN takes one name.")
            case "$TTL", _:
                raise LineFault(entry.line, f"$TTL takes a time such as 3600 or 1h, not {shown(' '.join(arguments))}.")
            case "$INCLUDE", _:
                raise LineFault(entry.line, "$INCLUDE is not allowed. Put the other file's records in this one.")
            case _:
                raise LineFault(entry.line, f"{shown(directive)} is not $ORIGIN, $TTL or $GENERATE.")

    def _new_origin(self, written: str) -> str:
        if self._origin and self._is_full_but_for_its_dot(written):
            self._warn("$ORIGIN {name} has no final dot, and was read as if it had.", name=written)
            return names.resolve(written, "")
        return names.resolve(written, self._origin)

    def _is_full_but_for_its_dot(self, written: str) -> bool:
        if "." not in written or written.endswith((".", "@")):
            return False
        return names.is_within(names.resolve(written, ""), self._zone)

    def _record(self, entry: Entry) -> None:
        head = _head(entry)
        if not entry.is_indented:
            self._owner = self._read_owner(entry.words[0], head.type)
        owner = self._origin if self._owner is None else self._owner
        ttl = self._ttl(head)
        if self._skips(owner, head):
            return
        if len(self._records) >= limits.MAX_RECORDS:
            raise LineFault(entry.line, f"A zone has at most {limits.MAX_RECORDS:,} records.")
        if ttl > limits.MAX_TTL:
            self._warn("The TTL of {ttl} seconds was lowered to one week.", ttl=ttl)
        target = _alias_target(head)
        value = self._value("CNAME", [target]) if target else self._value(storable_type(head.type), head.data)
        record = FileRecord(entry.line, RecordDraft(owner, value, min(ttl, limits.MAX_TTL)), was_alias=bool(target))
        if entry.comment:
            self._apply_remark(record, entry.comment)
            if value.type == "TXT" and not head.data[-1].endswith('"'):
                self._warn("The semicolon starts a comment. If what follows belongs to the text, put it all in quotes.")
        refuse_misplaced(self._zone, record.draft)
        self._records.append(record)

    def _read_owner(self, written: str, rtype: str) -> str:
        lacks_dot = bool(self._origin) and self._is_full_but_for_its_dot(written)
        if rtype == "SOA" and (lacks_dot or (written == "@" and not self._origin)):  # both are Cloudflare's
            return names.resolve(written, "") or self._zone
        owner = names.resolve(written, self._origin)
        if lacks_dot:
            self._warn("The name {written} has no final dot, so it means {name}.", written=written, name=owner)
        if written == "IN" or (written.isdigit() and not self._zone.endswith(".arpa")):
            self._warn("{text} starts the line, so it is the name. Indent it to repeat the name above.", text=written)
        if not names.is_plain(owner) and (character := names.unusual_character(written)):
            self._warn("The name {name} holds {character}.", name=owner, character=shown(character))
        return owner

    def _ttl(self, head: Head) -> int:
        """As in BIND: $TTL if there is one, or else the last TTL given, or else the SOA's minimum from here on."""
        if head.ttl is not None:
            self._last_ttl = head.ttl
            return head.ttl
        if self._default_ttl is None:
            if self._last_ttl is not None:
                return self._last_ttl
            minimum = heads.seconds(head.data[-1]) if head.type == "SOA" and len(head.data) == 7 else None
            self._default_ttl = _TTL_WITHOUT_SOA if minimum is None else minimum
        return self._default_ttl

    def _skips(self, owner: str, head: Head) -> bool:
        rtype = head.type
        if owner == self._zone and rtype in ("SOA", "NS"):
            if rtype == "SOA" and len(head.data) > 7:
                raise Invalid(Code.CONTENT, "An SOA record has two names and five numbers. Check its parentheses.")
        elif rtype == "TSIG":
            self._warn("Skipped the signature of the zone transfer.")
        elif not names.is_within(owner, self._zone):
            self._first_stranger = self._first_stranger or (self._line, owner)
            self._warn("Skipped {name}., which is not in the zone {zone}.", name=owner, zone=self._zone)
        elif rtype == "SOA":
            raise Invalid(Code.NAME, f"This SOA record starts the zone {owner}, but the import is for {self._zone}.")
        elif rtype in SIGNING:
            self._is_signed = self._is_signed or rtype == "RRSIG"
            self._warn("Skipped this {type} record, which belongs to the zone's former signer.", type=rtype)
        elif rtype in heads.NOT_DNS:
            self._warn("Skipped this {type} line: it is a feature of the former server, not DNS data.", type=rtype)
        elif rtype == "A" and (product := " ".join(head.data)).lower() in _PLACEHOLDERS:
            self._warn("Skipped: {text} stands for a service of the former DNS host, not an address.", text=product)
        else:
            return False
        return True

    def _drops_key(self, record: FileRecord) -> bool:
        rtype = record.draft.value.type
        if is_key := record.draft.name == self._zone and rtype in _SIGNERS_KEYS:
            message = "Skipped this {type} record of the former signer. Remove the DS record at your registrar first."
            self._warnings.add(record.line, message, type=rtype)
        return is_key

    def _value(self, rtype: str, words: Sequence[str]) -> Value:
        if rtype in ("TXT", "SPF") and words and words[0] != GENERIC_MARK:
            words = self._strings(words)
        value = from_words(rtype, words, self._read_target)
        if rtype in WITH_TARGET and names.looks_like_address(words[-1]):
            self._warn("{type} records point to a name, but {text} looks like an address.", type=rtype, text=words[-1])
        return value

    def _strings(self, words: Sequence[str]) -> list[str]:
        strings = [part for word in words for part in ([word] if word[0] == '"' else _TXT_STRING.findall(word))]
        if len(strings) > 1 and any(string[0] != '"' for string in strings):
            self._warn("Unquoted words are separate strings, which are joined without spaces. Quotes keep spaces.")
        if any("\xa0" in string for string in strings):
            self._warn("The text holds a no-break space, which was kept. SPF and DMARC need plain spaces.")
        return strings

    def _read_target(self, written: str) -> str:
        if "://" in written:
            names.refuse_unusual(written)
        name = names.resolve(written, self._origin)
        if self._origin and "." in written and not written.endswith((".", "@")):
            self._warn("The target {written} has no final dot, so it means {name}.", written=written, name=name)
        return name

    def _apply_remark(self, record: FileRecord, written: str) -> None:
        draft, remark = record.draft, remarks.read(written)
        comment = attributes.CONTROLS.sub(" ", remark.comment)
        if len(comment) > limits.MAX_COMMENT_LENGTH:
            self._warn("The comment was cut to {most} characters.", most=limits.MAX_COMMENT_LENGTH)
        if comment.startswith("AWS routing="):
            self._warn("Route 53's routing policy was kept as a comment only: every record of this name is served.")
        for name in remark.unknown:
            self._warn("Dropped the tag {name}, for a feature that Selvedge does not have.", name=shown(name))
        draft.comment = comment[: limits.MAX_COMMENT_LENGTH]
        draft.tags = attributes.checked_tags(remark.tags)
        draft.settings = attributes.checked_settings(remark.settings, draft.value.type)
        record.states_proxying = remark.proxied is not None
        if remark.proxied:
            draft.proxied, draft.ttl = True, limits.AUTOMATIC_TTL
        if draft.value.type == "TXT" and (remark.is_literal or remark.content):
            draft.value = _as_first_written(draft.value, remark.content or text.plain_form(draft.value.rdata))


def _as_first_written(value: Value, content: str) -> Value:
    """The line decides what the record says. Its remark only picks a way to write that, and may be out of date."""
    try:
        is_same = bool(content) and "\0" not in content and text.content_to_wire(content) == value.rdata
    except (Invalid, UnicodeError):
        is_same = False
    return value._replace(content=content) if is_same else value


def _alias_target(head: Head) -> str | None:
    """Reads `ALIAS target`, `A ALIAS target`, and cli53's `ALIAS A target zone-id checks-health`."""
    data = head.data
    if head.type in ADDRESSES and len(data) > 1 and data[0].upper() == "ALIAS":
        return data[1]
    if head.type not in heads.ALIASES:
        return None
    if len(data) == 1:
        return data[0]
    if len(data) < 2 or data[0].upper() not in PROXIABLE:
        raise Invalid(Code.TYPE, "Only an alias for addresses can become a CNAME. Write out its target's records.")
    return data[1]


def _head(entry: Entry) -> Head:
    try:
        return heads.read(entry.words if entry.is_indented else entry.words[1:])
    except Invalid as fault:
        raise LineFault(entry.line, fault.message + _hint(entry)) from None


def _hint(entry: Entry) -> str:
    """Whether a line starts with a blank decides what its first word is, which people easily miss."""
    words = entry.words
    if len(words) == 1:
        return " Its fields must be separated by spaces or tabs." if "," in words[0] else ""
    try:
        heads.read(words[1:] if entry.is_indented else words)
    except Invalid:
        return ""
    if entry.is_indented:
        return " If it is the record's name, remove the space before it."
    return f" The line starts with {shown(words[0])}, which is taken as the name. Indent it to repeat the name above."

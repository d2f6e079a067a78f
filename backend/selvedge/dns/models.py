import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Reverse
from django.db.models.lookups import StartsWith
from django.utils import timezone

from selvedge.dns.drafts import RecordDraft
from selvedge.dns.limits import AUTOMATIC_TTL
from selvedge.dns.nodes import Nodes
from selvedge.dns.values import text
from selvedge.dns.values.core import Value
from selvedge.zones.models import Zone


class DnsRecordQuerySet(models.QuerySet["DnsRecord"]):
    def below(self, name: str) -> "DnsRecordQuerySet":
        """Strictly below `name`. Within one zone, this is a range of an index."""
        # A dot after an odd number of backslashes is part of a label.
        at_label_end = rf"(^|[^\\])(\\\\)*\.{re.escape(name)}$"
        by_suffix = self.filter(StartsWith(Reverse("name"), f".{name}"[::-1]))
        return by_suffix.filter(~models.Q(name__contains="\\") | models.Q(name__regex=at_label_end))

    def drafts(self) -> Iterator[RecordDraft]:
        columns = ("name", "type", "rdata", "content", "ttl", "proxied", "settings", "comment", "tags")
        for name, rtype, rdata, content, ttl, proxied, settings, comment, tags in self.values_list(*columns).iterator():
            yield RecordDraft(name, Value(rtype, bytes(rdata), content), ttl, proxied, settings, comment, tuple(tags))

    def nodes(self, zone_name: str) -> Nodes:
        nodes = Nodes(zone_name)
        for name, rtype, rdata, content, proxied in self.values_list("name", "type", "rdata", "content", "proxied"):
            nodes[name].add(Value(rtype, bytes(rdata), content), proxied)
        return nodes


class DnsRecord(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="records", db_index=False)
    # As selvedge.dns.names describes it.
    name = models.TextField(db_collation="C")
    type = models.TextField(db_collation="C")
    # Uncompressed wire format, with names in lower case.
    rdata = models.BinaryField()
    # As the API shows it. For TXT, that is however the client wrote it.
    content = models.TextField()
    # A TXT record's strings joined and unquoted, for filters.
    plain_text = models.TextField(blank=True)
    ttl = models.IntegerField(default=AUTOMATIC_TTL)
    proxied = models.BooleanField(default=False)
    # Only those that are not the default. They outlast the proxy switch, so `proxied` decides which of them count.
    settings = models.JSONField(default=dict)
    comment = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list)
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)
    comment_modified_on = models.DateTimeField(null=True)
    tags_modified_on = models.DateTimeField(null=True)

    objects = DnsRecordQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["zone", "name"], name="records_by_name"),
            models.Index("zone", Reverse("name"), name="records_by_suffix"),
        ]

    @classmethod
    def from_draft(cls, zone: Zone, draft: RecordDraft, now: datetime) -> "DnsRecord":
        return cls(
            zone_id=zone.id,
            created_on=now,
            modified_on=now,
            comment_modified_on=now if draft.comment else None,
            tags_modified_on=now if draft.tags else None,
            **_columns(draft),
        )

    @property
    def value(self) -> Value:
        return Value(self.type, bytes(self.rdata), self.content)

    def as_draft(self) -> RecordDraft:
        return RecordDraft(self.name, self.value, self.ttl, self.proxied, self.settings, self.comment, tuple(self.tags))

    def take(self, draft: RecordDraft, now: datetime) -> None:
        if draft.comment != self.comment:
            self.comment_modified_on = now
        if list(draft.tags) != self.tags:
            self.tags_modified_on = now
        for column, value in _columns(draft).items():
            setattr(self, column, value)


def _columns(draft: RecordDraft) -> dict[str, Any]:
    value = draft.value
    return {
        "name": draft.name,
        "type": value.type,
        "rdata": value.rdata,
        "content": value.content,
        "plain_text": text.plain_form(value.rdata) if value.type == "TXT" else "",
        "ttl": draft.ttl,
        "proxied": draft.proxied,
        "settings": dict(draft.settings),
        "comment": draft.comment,
        "tags": list(draft.tags),
    }


def draft_of_snapshot(record: Mapping[str, Any]) -> RecordDraft:
    """Of a record as an edit holds it."""
    value = Value(record["type"], b64decode(record["rdata"]), record["content"])
    attributes = {name: record[name] for name in ("name", "ttl", "proxied", "settings", "comment")}
    return RecordDraft(value=value, tags=tuple(record["tags"]), **attributes)

"""Makes a collection's addresses fit each zone's setting. An edge does that too, unless it is older or lags behind."""

from collections import Counter
from collections.abc import Mapping
from ipaddress import ip_address
from uuid import UUID

from selvedge.analytics.models import Topic
from selvedge.contract.events_pb2 import Visit
from selvedge.firewall.events.addresses import CONCEALED, Kept, conceal_sample
from selvedge_workers.collect.reading import Batch, Row, politely


def mask_addresses(batch: Batch, kept_by_owner: Mapping[tuple[UUID, UUID], Kept]) -> None:
    for rows, mask in (
        (batch.events, _mask_event),
        (batch.samples, _mask_sample),
        (batch.tops, _mask_tops),
        (batch.lines, _mask_line),
    ):
        for owner, row in politely(rows):
            if (kept := kept_by_owner.get(owner, Kept.FULL)) is not Kept.FULL:
                mask(row, kept)


def _mask_event(event: Row, kept: Kept) -> None:
    given = event["client_ip"]
    event["client_ip"] = str(kept.of(ip_address(given)))
    for match in event["matches"]:
        if match["field"] == "ip.src":
            match["text"] = event["client_ip"]
        elif given != event["client_ip"] and given in match["text"]:
            match["text"] = CONCEALED


def _mask_sample(sample: Row, kept: Kept) -> None:
    visit = Visit.FromString(sample["visit"])
    if conceal_sample(visit, kept):
        sample["visit"] = visit.SerializeToString()


def _mask_tops(tops: Row, kept: Kept) -> None:
    masked = Counter[str]()
    if kept is Kept.TRUNCATED:
        for address, requests in tops["lists"][Topic.ADDRESSES].items():
            masked[str(kept.of(ip_address(address)))] += requests
    tops["lists"][Topic.ADDRESSES] = masked


def _mask_line(row: Row, kept: Kept) -> None:
    line = row["line"]
    is_shown = line["client_ip"] and kept is Kept.TRUNCATED
    line["client_ip"] = str(kept.of(ip_address(line["client_ip"]))) if is_shown else ""

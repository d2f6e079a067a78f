"""Keeps the stored sets in step with their files."""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from uuid import UUID

from django.conf import settings

from selvedge.api.errors import ApiError
from selvedge.contract import managed_pb2
from selvedge.contract.trial_pb2 import Trial, TrialEntry
from selvedge.firewall.actions.managed import note_problem
from selvedge.firewall.managed import OWASP, PATCHES, managed_key
from selvedge.firewall.models import ManagedRelease
from selvedge.rollouts.actions.candidates import offer_release
from selvedge.rules.trials import run_trial
from selvedge_workers.managed.compiler import CompiledSet, compile_set
from selvedge_workers.managed.errors import SourceError
from selvedge_workers.managed.sources import Source, core_rule_set, virtual_patches

logger = logging.getLogger(__name__)
MAX_REFUSED_RULES = 20
SOURCES: dict[UUID, Callable[[], Source]] = {PATCHES: virtual_patches, OWASP: lambda: core_rule_set(settings.CRS_DIR)}


def refresh_managed_sets() -> None:
    """Takes a few milliseconds if no file has changed."""
    for set_id, find_source in SOURCES.items():
        stored = ManagedRelease.objects.filter(id=set_id).values_list("fingerprint", "problem").first()
        last_fingerprint, last_problem = stored or ("", "")
        fingerprint = ""
        try:
            source = find_source()
            if (fingerprint := _fingerprint(source)) == last_fingerprint:
                continue
            compiled = checked_set(set_id, source)
            # Files that changed meanwhile are being installed, and will be read again.
            if _fingerprint(find_source()) == fingerprint:
                packed = compiled.message.SerializeToString()
                offer_release(set_id, compiled.release, packed, compiled.catalogue, fingerprint=fingerprint)
        except (SourceError, ApiError) as error:
            # Where the edge's binary failed, the same files deserve another try.
            attempt = (fingerprint if isinstance(error, SourceError) else "", _printable(str(error)))
            if attempt != (last_fingerprint, last_problem):
                logger.error("The managed set %s stays as it was: %s", set_id.hex, attempt[1])
                note_problem(set_id, attempt[1], fingerprint=attempt[0])


def checked_set(set_id: UUID, source: Source) -> CompiledSet:
    """A rule that the edge refuses, as for its pattern, is listed with the edge's reason."""
    refused: dict[int, str] = {}
    while True:
        compiled = compile_set(set_id, source, refused)
        entry = TrialEntry(
            scope=TrialEntry.PLATFORM, key=managed_key(set_id), value=compiled.message.SerializeToString()
        )
        report = run_trial(Trial(entries=[entry]))
        if not report.HasField("refusal"):
            return compiled
        refusal = report.refusal
        number = next((rule.number for rule in compiled.message.rules if rule.id == refusal.rule_id), None)
        if number is None or len(refused) == MAX_REFUSED_RULES:
            raise SourceError(f"The edge refuses the set: {refusal.reason}")
        refused[number] = f"The edge refuses it: {refusal.reason}"


def _fingerprint(source: Source) -> str:
    return f"{source.fingerprint()} {_own_fingerprint()}"


@cache
def _own_fingerprint() -> str:
    """So that an upgrade compiles the same files again."""
    modules = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(b"".join([managed_pb2.DESCRIPTOR.serialized_pb, *modules])).hexdigest()


def _printable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selvedge_deploy.client import Client, Refusal, printable
from selvedge_deploy.configuration import plans
from selvedge_deploy.configuration.differences import describe
from selvedge_deploy.configuration.files import ZoneFile, as_yaml
from selvedge_deploy.configuration.importing import Import, source_zones
from selvedge_deploy.configuration.remote import RemoteZone, find_zone
from selvedge_deploy.configuration.sections import SECTIONS
from selvedge_deploy.errors import StackError

# The exit status when all went well, but the zone is not yet as its file or its source is. 1 and 2 are failures.
NOT_THE_SAME = 3
_EXPORT_ATTEMPTS = 3


def export(options: Namespace) -> None:
    with Client(options.api, options.token) as client:
        document, unread = _read_at_one_moment(client, options)
    notes = [f"Left out {printable(each)}" for each in unread]
    content = ("".join(f"# {note}\n" for note in notes) + as_yaml(document)).encode()
    if options.output:
        _replace(options.output, content)
    else:
        sys.stdout.buffer.write(content)
    for note in notes:
        print(note, file=sys.stderr)


def diff(options: Namespace) -> None:
    with _planning(options) as plan:
        if plan.show():
            sys.exit(NOT_THE_SAME)


def apply(options: Namespace) -> None:
    with _planning(options) as plan:
        if not plan.show():
            return
        if not options.yes:
            _ask(f"Apply this to {plan.zone.name}?")
        try:
            headers = plans.send(plan.zone, plan.writes, revision=plan.revision).headers
        except Refusal as refusal:
            if not refusal.is_held:
                raise
            print(f"It is not live yet. {refusal}")
            sys.exit(NOT_THE_SAME)
    print(f"Applied as change {headers['Selvedge-Change']}." if "Selvedge-Change" in headers else "Applied.")
    if live := headers.get("Selvedge-Live"):
        print(f"Edges that serve it: {live.replace('/', ' of ')}.")


def import_cloudflare(options: Namespace) -> None:
    if not options.source.startswith(("https://", "http://")):
        raise StackError("Give the source's address with --from or $CLOUDFLARE_BASE_URL, starting with https://.")
    if not options.source_token:
        raise StackError("Give a token that may read the source with $CLOUDFLARE_API_TOKEN or --from-token.")
    with Client(options.source, options.source_token) as source, Client(options.api, options.token) as target:
        account, is_whole = target.account(options.account), True
        for zone in source_zones(source, options.zones):
            report = Import(zone, target, account).run(replace=options.replace)
            print(*map(printable, report.lines()), sep="\n", flush=True)
            is_whole &= not report.left
    if not is_whole:
        sys.exit(NOT_THE_SAME)


@dataclass(frozen=True)
class _Plan:
    zone: RemoteZone
    revision: int
    writes: list[plans.Write]

    def show(self) -> bool:
        """Has the API try it, and says whether it would change anything."""
        if self.writes:
            tried = plans.send(self.zone, self.writes, revision=self.revision, dry_run=True)
            if differences := list(plans.real_differences(self.writes, tried)):
                print(*describe(differences), *(f"Note: {message}" for message in tried.messages), sep="\n")
                return True
        print(f"{self.zone.name} is as the file says.")
        return False


@contextmanager
def _planning(options: Namespace) -> Iterator[_Plan]:
    file = ZoneFile(options.file)
    if not (name := options.zone or file.zone):
        raise StackError(f"Name the zone in {options.file}, as in `zone: example.com`, or with --zone.")
    with Client(options.api, options.token) as client:
        zone = find_zone(client, name, options.account)
        revision = _revision(zone)
        try:
            named = (section(zone) for section in SECTIONS if section.name in file.sections)
            writes = [write for section in named for write in section.plan(file.sections[section.name])]
            yield _Plan(zone, revision, plans.in_order(writes))
        except plans.Fault as fault:
            raise file.refusal(fault.place, str(fault)) from None
        except Refusal as refusal:
            if refusal.status == 412:
                raise StackError(
                    f"{zone.name} was changed meanwhile, so nothing was applied. Run this again."
                ) from None
            raise


def _revision(zone: RemoteZone) -> int:
    return int(zone.get("/revision")["revision"])


def _read_at_one_moment(client: Client, options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """A record that moved between two pages would be missing from the file, and applying that would delete it."""
    for _ in range(_EXPORT_ATTEMPTS):
        zone = find_zone(client, options.zone, options.account)
        revision, found = _revision(zone), _read(zone)
        if _revision(zone) == revision:
            return found
    raise StackError(f"{zone.name} kept changing while it was read. Try again.")


def _read(zone: RemoteZone) -> tuple[dict[str, Any], list[str]]:
    document: dict[str, Any] = {"zone": zone.name}
    unread = []
    for section in (kind(zone) for kind in SECTIONS):
        try:
            document[section.name] = section.present()
        except Refusal as refusal:
            if refusal.status != 403:
                raise
            section.unread.append(str(refusal))
        unread += [f"{section.name}: {reason}" for reason in section.unread]
    return document, unread


def _replace(path: Path, content: bytes) -> None:
    """A full disk leaves the old file whole."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.new")
    try:
        if target.exists() and not target.is_file():
            path.write_bytes(content)
            return
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise StackError(f"{path}: {error.strerror}.") from None


def _ask(question: str) -> None:
    if not sys.stdin.isatty():
        raise StackError("Nothing was applied. Without a terminal to ask at, add --yes.")
    print(f"{question} [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise StackError("Nothing was applied.")

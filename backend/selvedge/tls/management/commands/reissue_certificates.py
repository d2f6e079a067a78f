from argparse import ArgumentParser
from collections.abc import Iterator
from time import monotonic, sleep
from typing import Any

from django.core.management.base import CommandError

from selvedge.api.commands import ActionCommand
from selvedge.changes.kinds import kind_of
from selvedge.fleet.models import CONNECTED, Edge
from selvedge.tls.actions import drill as drills
from selvedge.tls.models import CustomCertificate, Drill, Setback, UploadedPullCertificate

POLL_SECONDS = 0.5
CARRYING_ON = "The workers carry on by themselves. Repeat this command to follow them."


class Command(ActionCommand):
    help = "Reissues every managed certificate with a new key, and revokes the old ones. Safe to interrupt and repeat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--restart", action="store_true", help="distrust what an unfinished run has issued too")
        parser.add_argument(
            "--patience", type=int, default=600, metavar="SECONDS", help="how long nothing may happen (default: 600)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["restart"] and (drill := drills.unfinished_drill()):
            drills.wake_distrusted_zones()
            began = f"{drill.started_on:%Y-%m-%d at %H:%M:%S} UTC"
            self._report(f"Resuming the run that began on {began}. If keys may have leaked since, use --restart.")
        else:
            drill = drills.begin_drill()
            self._report("Replaced the sealing key and the session ticket seeds.")
        self._report(f"Origin pull certificates replaced: {drills.replace_pull_certificates(drill)}.")
        try:
            is_done = self._follow(drill, options["patience"])
        except KeyboardInterrupt:
            raise CommandError(f"Interrupted. {CARRYING_ON}") from None
        self._list("Their owners must replace and revoke these, which were uploaded:", _uploaded())
        self._list("These edges are offline, and serve the old certificates until they are back:", _offline_edges())
        if not is_done:
            self._list("These are held up:", _held_up())
            raise CommandError(f"Not finished. {CARRYING_ON}")
        drills.finish_drill(drill)
        self._report("Every managed certificate has a new key, and the old ones from ACME servers are revoked.")

    def _follow(self, drill: Drill, patience: int) -> bool:
        shown, deadline = None, 0.0
        while True:
            progress = drills.progress(drill)
            if (counts := (progress.to_reissue, progress.to_revoke)) != shown:
                shown, deadline = counts, monotonic() + patience
                self._report(f"Certificates left to reissue: {progress.to_reissue}, to revoke: {progress.to_revoke}.")
            if not any(counts) or not progress.is_moving or monotonic() > deadline:
                return not any(counts)
            sleep(POLL_SECONDS)

    def _list(self, heading: str, lines: Iterator[str]) -> None:
        if listed := sorted(set(lines)):
            self._report("\n  ".join([heading, *listed]))

    def _report(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _uploaded() -> Iterator[str]:
    for model in (CustomCertificate, UploadedPullCertificate):
        for row in model.objects.select_related("zone").defer("chain"):
            yield f"{row.zone.name}: {kind_of(model).nouns[0]} {row.id.hex}"


def _offline_edges() -> Iterator[str]:
    yield from Edge.objects.exclude(CONNECTED).values_list("name", flat=True)


def _held_up() -> Iterator[str]:
    setbacks = Setback.objects.filter(pack__in=drills.to_reissue().values("pack_id"))
    for zone_name, problem in setbacks.values_list("pack__zone__name", "problem"):
        yield f"{zone_name}: {problem}"
    for problem in drills.to_revoke().exclude(problem="").values_list("problem", flat=True).distinct():
        yield f"revoking: {problem}"

from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.rollouts.actions.decisions import promote, retry, revert
from selvedge.rollouts.actions.plan import edit_plan
from selvedge.rollouts.models import Rollout, Subject


class Command(ActionCommand):
    help = "Names the canaries, lists the candidates, and promotes, reverts or retries one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("list")
        verbs.add_parser("canaries", help="without any, nothing is staged").add_argument("edges", nargs="*")
        for verb in ("promote", "revert", "retry"):
            verbs.add_parser(verb).add_argument("subject", choices=Subject.values)

    def handle(self, *args: Any, **options: Any) -> None:
        candidates = Rollout.objects.filter(is_candidate=True).order_by("created_on")
        if (verb := options["verb"]) == "list":
            for rollout in candidates:
                self.stdout.write(f"{rollout.subject} {rollout.status} {rollout.reason}".strip())
        elif verb == "canaries":
            edit_plan({"canaries": sorted(set(options["edges"]))}, actor=SYSTEM)
        elif (chosen := candidates.filter(subject=options["subject"]).first()) is None:
            raise NotFound(f"There is no candidate for {Subject(options['subject']).label}.")
        elif verb == "promote":
            promote(chosen, actor=SYSTEM)
        elif verb == "revert":
            revert(chosen, actor=SYSTEM)
        else:
            retry(chosen, actor=SYSTEM)

from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.firewall.phases.names import CUSTOM
from selvedge.firewall.serializers.rules import VERDICTS
from selvedge.rollouts.models import Rollout, Subject
from selvedge.rules.actions import rulesets as actions
from selvedge.rules.drafts import Position, RuleDraft
from selvedge.rules.models.rulesets import Rule, entrypoint_kind
from selvedge.rules.serializers.parts import read_part
from selvedge.rules.serializers.rulesets import NewRuleSerializer


class Command(ActionCommand):
    help = "Lists and edits the firewall rules that hold for every zone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("list")
        add = verbs.add_parser("add", help="add a rule after the others, and print its id")
        add.add_argument("expression")
        add.add_argument("--action", choices=VERDICTS, default="block")
        add.add_argument("--description", default="")
        for verb in ("enable", "disable", "remove"):
            verbs.add_parser(verb).add_argument("id")

    def handle(self, *args: Any, **options: Any) -> None:
        with changing(PLATFORM, actor=SYSTEM):
            entrypoint = actions.find_entrypoint(PLATFORM, CUSTOM)
            rules = {rule.id.hex: rule for rule in entrypoint.rules.all()} if entrypoint else {}
            if (verb := options["verb"]) == "list":
                for rule in rules.values():
                    self._show(rule)
            elif verb == "add":
                kind = entrypoint_kind(PLATFORM).value
                entrypoint = entrypoint or actions.create_ruleset(PLATFORM, kind, CUSTOM, {}, [], actor=SYSTEM)
                written = {name: options[name] for name in ("expression", "action", "description")}
                draft = RuleDraft(**read_part(NewRuleSerializer, "rule", written))
                self.stdout.write(actions.add_rule(PLATFORM, entrypoint, draft, Position(), actor=SYSTEM).hex)
            elif (chosen := rules.get(options["id"])) is None:
                raise NotFound(f"There is no rule {options['id']}.")
            elif verb == "remove":
                actions.delete_rule(PLATFORM, chosen, actor=SYSTEM)
            else:
                draft = replace(RuleDraft.of(chosen), enabled=verb == "enable")
                actions.edit_rule(PLATFORM, chosen, draft, None, actor=SYSTEM)
        # Whoever runs this during an attack must not take the rule for live.
        if held := Rollout.objects.filter(subject=Subject.OPERATOR_RULES, is_candidate=True).first():
            self.stderr.write(
                f"Not every edge has these rules: their rollout is {held.status}. "
                "To send them at once, run `selvedge manage rollouts promote operator_rules`."
            )

    def _show(self, rule: Rule) -> None:
        self.stdout.write(f"{rule.id.hex} {'on' if rule.enabled else 'off'} {rule.action} {rule.description}".strip())
        self.stdout.write(f"    {' '.join(rule.expression.splitlines())}")

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from django.urls import URLPattern
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.routing import path
from selvedge.api.views import tagged
from selvedge.changes.recording import changing, previewing, reload
from selvedge.changes.scopes import Scoped
from selvedge.rules.actions import rulesets as actions
from selvedge.rules.drafts import Position, RuleDraft
from selvedge.rules.models.rulesets import Rule, Ruleset, entrypoint_kind
from selvedge.rules.phases import ManagedRuleset, managed_rulesets, offered_phase
from selvedge.rules.serializers.rulesets import (
    NewRuleSerializer,
    NewRulesetSerializer,
    RulePatchSerializer,
    RuleSerializer,
    RulesetHeadingSerializer,
    RulesetReplacementSerializer,
    RulesetSerializer,
    RulesetsInfoSerializer,
    RulesetsQuery,
)
from selvedge.rules.views.levels import Level, operation
from selvedge.rules.views.phased import PhasedView

NO_ENTRYPOINT = 10003


def _shown(ruleset: Ruleset) -> dict[str, Any]:
    rules = RuleSerializer(ruleset.rules.defer("lowered"), many=True).data
    return {**RulesetHeadingSerializer(ruleset).data, "rules": rules}


def _texts(body: Mapping[str, Any]) -> dict[str, str]:
    return {name: body[name] for name in ("name", "description") if name in body}


class RulesetBase(PhasedView):
    """The path names a ruleset by its id, or an entrypoint by its phase."""

    def managed(self, owner: Scoped) -> ManagedRuleset | None:
        wanted = self.kwargs.get("ruleset_id")
        found = next((each for each in managed_rulesets(owner.scope) if each.id == wanted), None) if wanted else None
        if found:
            self.require(owner, found.heading["phase"])
        return found

    def ruleset(self, owner: Scoped) -> Ruleset:
        if phase := self.kwargs.get("phase"):
            self.require(owner, phase)
            if "\0" not in phase and (entrypoint := actions.find_entrypoint(owner.scope, phase)):
                return entrypoint
            raise NotFound(f"The phase {phase[:80]!r} has no entrypoint.", code=NO_ENTRYPOINT)
        if ruleset := Ruleset.objects.filter(owner_id=owner.scope.id, id=self.kwargs["ruleset_id"]).first():
            self.require(owner, ruleset.phase)
            return ruleset
        if self.managed(owner):
            raise Invalid("A managed ruleset cannot be changed. Give overrides in the rule that executes it.")
        raise NotFound("There is no such ruleset.")

    def fresh_ruleset(self, owner: Scoped) -> Ruleset:
        ruleset = self.ruleset(owner)
        if "If-Match" in self.request.headers:
            self.refuse_if_stale(_shown(ruleset))
        return ruleset

    @contextmanager
    def writing(self) -> Iterator[tuple[Scoped, dict[str, Any]]]:
        """The owner, locked, and the body."""
        owner = self.owner()
        body = self.body() if self.route.body else {}
        with previewing() if self.query["dry_run"] else nullcontext(), changing(owner, actor=self.actor):
            yield owner, body

    def answer(self, ruleset: Ruleset) -> Response:
        if self.query["dry_run"]:
            return success(None)
        reload(ruleset)
        return tagged(_shown(ruleset))


class RulesetsView(RulesetBase):
    @operation("list_{}s", query=RulesetsQuery, result=RulesetHeadingSerializer, info=RulesetsInfoSerializer)
    def get(self, request: Request, **ids: Any) -> Response:
        """Those that the caller may read, the managed ones included, in the order of their ids."""
        owner, size, cursor = self.owner(), self.query["per_page"], self.query.get("cursor")
        scope = owner.scope
        own = RulesetHeadingSerializer(Ruleset.objects.filter(owner_id=scope.id), many=True).data
        everything = sorted([*own, *(each.heading for each in managed_rulesets(scope))], key=lambda each: each["id"])
        readable = [each for each in everything if self.allows(owner, each["phase"])]
        rest = [each for each in readable if cursor is None or each["id"] > cursor.hex]
        more = {"cursor": rest[size - 1]["id"]} if len(rest) > size else {}
        return success(rest[:size], result_info={"count": len(rest[:size]), "per_page": size, **more})

    @operation("create_{}", body=NewRulesetSerializer, result=RulesetSerializer)
    def post(self, request: Request, **ids: Any) -> Response:
        with self.writing() as (owner, body):
            self.require(owner, body["phase"])
            drafts = body.get("rules", [])
            return self.answer(
                actions.create_ruleset(owner, body["kind"], body["phase"], _texts(body), drafts, actor=self.actor)
            )


class EntrypointView(RulesetBase):
    @operation("get_{}", result=RulesetSerializer)
    def get(self, request: Request, **ids: Any) -> Response:
        owner = self.owner()
        managed = self.managed(owner)
        return tagged({**managed.heading, "rules": managed.rules()} if managed else _shown(self.ruleset(owner)))

    @operation("replace_{}", body=RulesetReplacementSerializer, result=RulesetSerializer)
    def put(self, request: Request, **ids: Any) -> Response:
        """An entrypoint that does not exist yet is created."""
        with self.writing() as (owner, body):
            phase = offered_phase(ids["phase"], owner.scope).name if "phase" in ids else None
            if phase and not actions.find_entrypoint(owner.scope, phase):
                self.require(owner, phase)
                self.refuse_if_stale(None)
                kind, drafts = entrypoint_kind(owner.scope), body.get("rules", [])
                ruleset = actions.create_ruleset(owner, kind.value, phase, _texts(body), drafts, actor=self.actor)
            else:
                ruleset = self.fresh_ruleset(owner)
                actions.replace_ruleset(owner, ruleset, _texts(body), body.get("rules"), actor=self.actor)
            for name in ("kind", "phase"):
                if body.get(name) not in (None, fixed := getattr(ruleset, name)):
                    raise Invalid(f"{name}: This is {fixed}, and cannot be changed.", pointer=f"/{name}")
            return self.answer(ruleset)


class RulesetView(EntrypointView):
    @operation("delete_{}")
    def delete(self, request: Request, **ids: Any) -> Response:
        with self.writing() as (owner, _):
            actions.delete_ruleset(owner, self.fresh_ruleset(owner), actor=self.actor)
        return Response(status=204)


class RulesView(RulesetBase):
    @operation("add_{}_rule", body=NewRuleSerializer, result=RulesetSerializer)
    def post(self, request: Request, **ids: Any) -> Response:
        """Without a position, it goes last."""
        with self.writing() as (owner, body):
            ruleset, position = self.fresh_ruleset(owner), body.pop("position", Position())
            actions.add_rule(owner, ruleset, RuleDraft(**body), position, actor=self.actor)
            return self.answer(ruleset)


class RuleView(RulesetBase):
    """`If-Match` takes the ruleset's ETag."""

    def rule(self, owner: Scoped) -> Rule:
        if rule := self.fresh_ruleset(owner).rules.filter(id=self.kwargs["rule_id"]).first():
            return rule
        raise NotFound("There is no such rule.")

    @operation("edit_{}_rule", body=RulePatchSerializer, result=RulesetSerializer)
    def patch(self, request: Request, **ids: Any) -> Response:
        with self.writing() as (owner, body):
            rule, position = self.rule(owner), body.pop("position", None)
            is_whole = "expression" in body and "action" in body
            draft = RuleDraft(**body) if is_whole else replace(RuleDraft.of(rule), **body)
            actions.edit_rule(owner, rule, draft, position, actor=self.actor)
            return self.answer(rule.ruleset)

    @operation("delete_{}_rule", result=RulesetSerializer)
    def delete(self, request: Request, **ids: Any) -> Response:
        request.accepted_media_type = "application/json; indent=2"  # DNSControl looks for `"success": true,`
        with self.writing() as (owner, _):
            rule = self.rule(owner)
            actions.delete_rule(owner, rule, actor=self.actor)
            return self.answer(rule.ruleset)


class VersionsView(RulesetBase):
    @operation("list_{}_versions", result=RulesetHeadingSerializer, many=True)
    def get(self, request: Request, **ids: Any) -> Response:
        """Newest first."""
        owner = self.owner()
        if managed := self.managed(owner):
            return success([managed.heading])
        return success(list(self.ruleset(owner).versions.order_by("-number").values_list("heading", flat=True)))


class EntrypointVersionView(RulesetBase):
    @property
    def number(self) -> int:
        if not re.fullmatch("[0-9]{1,9}", self.kwargs["number"]):
            raise NotFound("There is no such version.")
        return int(self.kwargs["number"])

    @operation("get_{}_version", result=RulesetSerializer)
    def get(self, request: Request, **ids: Any) -> Response:
        owner = self.owner()
        if managed := self.managed(owner):
            if managed.heading["version"] == ids["number"]:
                return tagged({**managed.heading, "rules": managed.rules()})
        elif version := self.ruleset(owner).versions.filter(number=self.number).first():
            return tagged({**version.heading, "rules": version.rules})
        raise NotFound("There is no such version.")


class VersionView(EntrypointVersionView):
    @operation("delete_{}_version")
    def delete(self, request: Request, **ids: Any) -> Response:
        with self.writing() as (owner, _):
            ruleset = self.ruleset(owner)
            if version := ruleset.versions.filter(number=self.number).first():
                self.refuse_if_stale({**version.heading, "rules": version.rules})
            actions.delete_version(owner, ruleset, self.number, actor=self.actor)
        return Response(status=204)


def ruleset_routes(level: Level) -> list[URLPattern]:
    rulesets = f"{level.path}/rulesets"
    ruleset, entrypoint = f"{rulesets}/<id:ruleset_id>", f"{rulesets}/phases/<str:phase>/entrypoint"
    return [
        path(rulesets, RulesetsView.at(level)),
        path(ruleset, RulesetView.at(level)),
        path(f"{ruleset}/rules", RulesView.at(level)),
        path(f"{ruleset}/rules/<id:rule_id>", RuleView.at(level)),
        path(f"{ruleset}/versions", VersionsView.at(level)),
        path(f"{ruleset}/versions/<str:number>", VersionView.at(level)),
        path(entrypoint, EntrypointView.at(level, "entrypoint")),
        path(f"{entrypoint}/versions", VersionsView.at(level, "entrypoint")),
        path(f"{entrypoint}/versions/<str:number>", EntrypointVersionView.at(level, "entrypoint")),
    ]

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.queries import Page
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.rollouts.actions import decisions
from selvedge.rollouts.actions.plan import edit_plan
from selvedge.rollouts.models import Rollout, RolloutPlan
from selvedge.rollouts.serializers import (
    RolloutPlanEditSerializer,
    RolloutPlanSerializer,
    RolloutQuery,
    RolloutSerializer,
)

OPERATE = Permission.OPERATE
ROLLOUTS = Rollout.objects.defer("content", "catalogue")


class PlanView(AuthenticatedView):
    @route("get_rollout_plan", needs=OPERATE, result=RolloutPlanSerializer)
    def get(self, request: Request) -> Response:
        return tagged(RolloutPlanSerializer(RolloutPlan.current()).data)

    @route("edit_rollout_plan", needs=OPERATE, body=RolloutPlanEditSerializer, result=RolloutPlanSerializer)
    def patch(self, request: Request) -> Response:
        with changing(PLATFORM, actor=self.actor):
            self.refuse_if_stale(RolloutPlanSerializer(RolloutPlan.current()).data)
            plan = edit_plan(self.body(), actor=self.actor)
        return tagged(RolloutPlanSerializer(plan).data)


class RolloutsView(AuthenticatedView):
    @route("list_rollouts", needs=OPERATE, query=RolloutQuery, result=RolloutSerializer)
    def get(self, request: Request) -> Response:
        """Newest first."""
        rows = ROLLOUTS.filter(is_candidate=self.query["candidate"]) if "candidate" in self.query else ROLLOUTS
        page = Page(rows.prefetch_related("stages").order_by("-created_on", "pk"), self.query)
        return page.respond(RolloutSerializer(page.rows, many=True).data)


class RolloutView(AuthenticatedView):
    @route("get_rollout", needs=OPERATE, result=RolloutSerializer)
    def get(self, request: Request, rollout_id: UUID) -> Response:
        return tagged(RolloutSerializer(find(ROLLOUTS, rollout_id)).data)


class _DecisionView(AuthenticatedView):
    @contextmanager
    def unchanged(self, rollout_id: UUID) -> Iterator[Rollout]:
        with changing(PLATFORM, actor=self.actor):
            rollout = find(ROLLOUTS, rollout_id)
            self.refuse_if_stale(RolloutSerializer(rollout).data)
            yield rollout


class PromotionView(_DecisionView):
    @route("promote_rollout", needs=OPERATE, result=RolloutSerializer)
    def post(self, request: Request, rollout_id: UUID) -> Response:
        """Gives the candidate to every edge at once, even if it was reverted."""
        with self.unchanged(rollout_id) as rollout:
            decisions.promote(rollout, actor=self.actor)
        return success(RolloutSerializer(rollout).data)


class ReversionView(_DecisionView):
    @route("revert_rollout", needs=OPERATE, result=RolloutSerializer)
    def post(self, request: Request, rollout_id: UUID) -> Response:
        with self.unchanged(rollout_id) as rollout:
            decisions.revert(rollout, actor=self.actor)
        return success(RolloutSerializer(rollout).data)


class RetryView(_DecisionView):
    @route("retry_rollout", needs=OPERATE, result=RolloutSerializer)
    def post(self, request: Request, rollout_id: UUID) -> Response:
        """Answers with a new rollout of the reverted candidate."""
        with self.unchanged(rollout_id) as rollout:
            again = decisions.retry(rollout, actor=self.actor)
        return success(RolloutSerializer(again).data)

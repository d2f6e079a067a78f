"""The operator's routes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.changes.recording import changing, reload
from selvedge.organizations.actions import find_organization
from selvedge.spectrum import actions
from selvedge.spectrum.models import Allotment
from selvedge.spectrum.reach import Listeners, as_warnings
from selvedge.spectrum.serializers import AllotmentEditSerializer, AllotmentInputSerializer, OperatorAllotmentSerializer

OPERATE = Permission.OPERATE


def _shown(allotments: Iterable[Allotment]) -> Any:
    listeners = Listeners()
    rows = [
        {**vars(row), "ports": row.ports, "account": row.organization, "problems": list(listeners.gaps(row.ports))}
        for row in allotments
    ]
    return OperatorAllotmentSerializer(rows, many=True).data


def _saved(allotment: Allotment) -> Response:
    [result] = _shown([allotment])
    return tagged(result, messages=as_warnings(result["problems"]))


class AllotmentsView(AuthenticatedView):
    @route("list_allotments", needs=OPERATE, query=PagedQuery, result=OperatorAllotmentSerializer)
    def get(self, request: Request) -> Response:
        """The lowest ports first."""
        page = Page(Allotment.objects.select_related("organization").order_by("first_port"), self.query)
        return page.respond(_shown(page.rows))

    @route("create_allotment", needs=OPERATE, body=AllotmentInputSerializer, result=OperatorAllotmentSerializer)
    def post(self, request: Request) -> Response:
        body = self.body()
        organization = find_organization(body.pop("account")["id"])
        return _saved(actions.allot(organization, body, actor=self.actor))


class AllotmentView(AuthenticatedView):
    @route("get_allotment", needs=OPERATE, result=OperatorAllotmentSerializer)
    def get(self, request: Request, allotment_id: UUID) -> Response:
        return tagged(_shown([find(Allotment.objects.all(), allotment_id)])[0])

    @route("edit_allotment", needs=OPERATE, body=AllotmentEditSerializer, result=OperatorAllotmentSerializer)
    def patch(self, request: Request, allotment_id: UUID) -> Response:
        with self.unchanged(allotment_id) as allotment:
            actions.edit_allotment(allotment, self.body(), actor=self.actor)
        return _saved(allotment)

    @route("delete_allotment", needs=OPERATE, result=IdSerializer)
    def delete(self, request: Request, allotment_id: UUID) -> Response:
        """Applications on its ports stay, and are no longer served. Their connections end."""
        with self.unchanged(allotment_id) as allotment:
            actions.withdraw(allotment, actor=self.actor)
        return success({"id": allotment_id.hex})

    @contextmanager
    def unchanged(self, allotment_id: UUID) -> Iterator[Allotment]:
        allotment = find(Allotment.objects.all(), allotment_id)
        with changing(allotment.organization, actor=self.actor):
            reload(allotment)
            self.refuse_if_stale(_shown([allotment])[0])
            yield allotment

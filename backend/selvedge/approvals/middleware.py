"""Around every request: a change that must wait, or is meant for a draft, is rolled back and stored as edits."""

import re
from copy import copy

from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request

from selvedge.accounts.authentication.browsers import browser_caller
from selvedge.accounts.authentication.rates import count_request
from selvedge.accounts.authentication.tokens import api_caller
from selvedge.api.envelope import failure, handle_exception
from selvedge.api.errors import ApiError, Invalid, NotFound
from selvedge.api.fields import ID_PATTERN
from selvedge.api.middleware import Handler
from selvedge.approvals.actions.drafts import lay_out, stage
from selvedge.approvals.actions.proposals import hold
from selvedge.approvals.capturing import Captured, Unstorable
from selvedge.approvals.models import Proposal
from selvedge.approvals.people import drafts_of
from selvedge.approvals.replaying import owner_of
from selvedge.changes.actors import SYSTEM
from selvedge.changes.gates import CannotWait, intercepting
from selvedge.changes.recording import changing
from selvedge.organizations.authorization import Rights

DRAFT_HEADER = "Selvedge-Draft"
HELD_HEADER = "Selvedge-Held"


class Held(ApiError):
    """A failure to every client, since nothing is live, and of a status that none of them retries."""

    status = 403
    code = 9150


def withholding(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        try:
            if DRAFT_HEADER in request.headers:
                return _run_in_draft(request, get_response)
            return _run_under_rule(request, get_response)
        except Exception as error:
            if refusal := handle_exception(error, {}):
                return refusal
            raise

    return handle


def _run_under_rule(request: HttpRequest, get_response: Handler) -> HttpResponse:
    try:
        with intercepting() as interception:
            response = get_response(request)
            if not interception.is_withholding or response.status_code >= 400:
                return response
            captured = Captured.of(interception.changes)
        proposal = hold(captured)
    except Unstorable as obstacle:
        raise CannotWait(
            f"The two-person rule applies here, and this change cannot wait for approval. {obstacle.message} "
            "Two approvers can take the zone out of the rule first."
        ) from None
    response = failure(Held(f"This change is not live. It waits for a second person's approval: {proposal.link}"))
    response[HELD_HEADER] = proposal.id.hex
    return response


def _run_in_draft(request: HttpRequest, get_response: Handler) -> HttpResponse:
    draft = _named_draft(request)
    try:
        with intercepting() as interception:
            interception.withhold_everything()
            if draft.edit_count:
                with changing(owner_of(draft), actor=SYSTEM) as change:
                    lay_out(draft, change)
                interception.changes.clear()
            response = get_response(request)
            if response.streaming:
                raise Invalid(f"This route cannot show a draft. Leave out {DRAFT_HEADER}.")
            if response.status_code >= 400:
                return response
            captured = Captured.of(interception.changes) if interception.changes else None
        if captured:
            stage(draft, captured)
    except Unstorable as obstacle:
        raise Invalid(f"This cannot be staged. {obstacle.message}", code=CannotWait.code) from None
    del response["Selvedge-Change"]
    response[DRAFT_HEADER] = draft.id.hex
    return response


def _named_draft(request: HttpRequest) -> Proposal:
    """The caller is known and counted before the zone is locked for them, and again by the view."""
    # As a read, which leaves the body alone. The view then checks a browser's write for forgery.
    reading = copy(request)
    reading.method = "GET"
    wrapped, key = Request(reading), request.headers[DRAFT_HEADER]
    caller = api_caller(wrapped) or browser_caller(wrapped)
    count_request(caller)
    draft = drafts_of(Rights(caller.actor)).filter(id=key).first() if re.fullmatch(ID_PATTERN, key) else None
    if not (draft and draft.zone_id):
        raise NotFound(f"{DRAFT_HEADER} names no draft of yours. It may have been published or discarded.", code=9152)
    zone = f"/client/v4/zones/{draft.zone_id.hex}/"
    if not f"{request.path_info}/".startswith(zone) or request.path_info == f"{zone}drafts":
        raise Invalid(f"{DRAFT_HEADER} goes only with the routes of {draft.scope_name}.")
    return draft

"""What a certificate authority's errors mean, in words for the zone's members."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus

import josepy
import requests
from acme import messages

MAX_DETAIL, MAX_SEARCHED = 300, 2000
UNREACHABLE = "The certificate authority cannot be reached, or is out of order."
BUSY = "The certificate authority has asked us to wait before we order more."
_ACCOUNT_REFUSED = "The certificate authority has refused the platform's account. The operator's log says why."
# Let's Encrypt's refusal of a paused host has a link that acts on the whole account.
_LINK_QUERY = re.compile(r"(https://[^\s?]+)\?\S*")
_NAME = re.compile(r"(?:\*\.)?[\w-]+(?:\.[\w-]+)+")
_REASONS = {
    "caa": "a CAA record forbids it",
    "connection": "it could not connect",
    "dns": "it could not look the name up",
    "dnssec": "DNSSEC fails for the name, as it does when a DS record is left at the registrar",
    "incorrectResponse": "it did not get our answer",
    "rejectedIdentifier": "it does not issue for such a name",
    "unauthorized": "it did not get our answer",
    "unsupportedIdentifier": "it does not issue for such a name",
}


@dataclass(eq=False)
class CaError(Exception):
    words: str
    # Whether the same request may succeed later.
    is_passing: bool = False
    code: str = ""
    retry_on: datetime | None = None
    # Whether `retry_on` is meant for every order of every zone, or for those that are no renewals.
    holds_everyone: bool = False
    holds_new_orders: bool = False
    # If the CA blames some hosts: why, for each.
    by_host: dict[str, str] = field(default_factory=dict)

    def blame(self, hosts: Sequence[str]) -> dict[str, str]:
        """Why each is refused. Unless the CA singles some out, all are."""
        return {host: self.by_host[host] for host in hosts if host in self.by_host} or dict.fromkeys(hosts, self.words)


def refusal_from(response: requests.Response | None, retry_on: datetime | None, about_account: bool) -> CaError:
    """Without a response, none came or it made no sense."""
    if response is None:
        return CaError(UNREACHABLE, is_passing=True)
    problem = messages.Error()
    with suppress(ValueError, TypeError, AttributeError, josepy.Error):
        problem = messages.Error.from_json(response.json())
    code = _code(problem)
    is_down = response.status_code == HTTPStatus.SERVICE_UNAVAILABLE
    if code == "rateLimited" or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        if about_account or is_down:
            return CaError(BUSY, True, code, retry_on, holds_everyone=True)
        # Nothing but its wording tells Let's Encrypt's limit on the account from one on a domain.
        if "new orders" in str(problem.detail):
            return CaError(BUSY, True, code, retry_on, holds_new_orders=True)
        words = f"The certificate authority's rate limit is reached.{_quoted(problem)}"
        # One with an end holds the whole pack. One without, such as a pause, must not.
        return CaError(words, True, code, retry_on, by_host={} if retry_on else dict.fromkeys(_named(problem), words))
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR or code == "badNonce":
        return CaError(UNREACHABLE, True, code, retry_on, holds_everyone=is_down)
    if about_account or code in ("accountDoesNotExist", "externalAccountRequired", "userActionRequired"):
        return CaError(_ACCOUNT_REFUSED, code=code, retry_on=retry_on)
    parts = (problem, *(problem.subproblems or ()))
    blamed = {part.identifier.value.lower(): part for part in parts if part.identifier}
    # Let's Encrypt lists subproblems only if there are several.
    blamed = blamed or dict.fromkeys(_named(problem), problem)
    by_host = {host: explain(f"issue for {host}", each) for host, each in blamed.items()}
    return CaError(explain("go on", problem), code=code, retry_on=retry_on, by_host=by_host)


def explain(what: str, problem: messages.Error | None) -> str:
    reason = _REASONS.get(_code(problem)) if problem else None
    return f"The certificate authority would not {what}{f': {reason}' if reason else ''}.{_quoted(problem)}"


def _code(problem: messages.Error) -> str:
    """The library's own knows only some."""
    return str(problem.typ).removeprefix(messages.ERROR_PREFIX)


def _named(problem: messages.Error) -> list[str]:
    return _NAME.findall(str(problem.detail)[:MAX_SEARCHED].lower())


def _quoted(problem: messages.Error | None) -> str:
    """It may repeat whatever a stranger's server answered."""
    if not (problem and problem.detail):
        return ""
    text = "".join(letter if letter.isprintable() else " " for letter in str(problem.detail)[:MAX_DETAIL])
    return " It says: " + _LINK_QUERY.sub(r"\1", text)

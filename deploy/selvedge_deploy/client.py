"""A client of a Selvedge that may be somebody else's, or of any API that answers as Cloudflare's does."""

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import httpx

from selvedge_deploy.errors import StackError

_PREFIX = "/client/v4"
_ATTEMPTS = 4
_LONGEST_PAUSE_SECONDS = 300


class Refusal(StackError):
    """The API's own answer, as opposed to a failure to get one."""

    def __init__(self, response: httpx.Response, envelope: Mapping[str, Any]) -> None:
        errors = envelope["errors"]
        messages = [error["message"] for error in errors]
        causes = [cause["message"] for error in errors for cause in error.get("error_chain") or ()]
        messages += [cause for cause in causes if not any(cause in message for message in messages)]
        super().__init__("\n".join(map(printable, messages)))
        self.status = response.status_code
        # The write waits for a second person's approval.
        self.is_held = "Selvedge-Held" in response.headers
        self.pointer: str = (errors[0].get("source") or {}).get("pointer", "") if errors else ""

    @property
    def is_out_of_reach(self) -> bool:
        """The token may not use the route, or this API or its plan lacks it. Asking again would not help."""
        return self.status in (400, 401, 403, 404, 405) and not self.is_held


@dataclass(frozen=True)
class Answer:
    result: Any
    info: Mapping[str, Any]
    messages: list[str]
    headers: httpx.Headers


def printable(text: str) -> str:
    """Others' text must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Client:
    def __init__(self, url: str | None, token: str | None) -> None:
        if not url or not url.startswith(("https://", "http://")):
            raise StackError("Give the address of your Selvedge with --api or $SELVEDGE_API, starting with https://.")
        if not token or not re.fullmatch(r"[!-~]+", token.strip()):
            raise StackError("Give an API token with $SELVEDGE_TOKEN or --token.")
        self._url = url.rstrip("/").removesuffix(_PREFIX) + _PREFIX
        self._http = httpx.Client(headers={"Authorization": f"Bearer {token.strip()}"}, timeout=120)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        return self.send(method, path, **request).result

    def send(self, method: str, path: str, **request: Any) -> Answer:
        response = self._patiently(method, path, request)
        try:
            envelope = response.json()
            if not envelope["success"]:
                raise Refusal(response, envelope)
            messages = [printable(message["message"]) for message in envelope.get("messages") or ()]
            return Answer(envelope["result"], envelope.get("result_info") or {}, messages, response.headers)
        except (ValueError, LookupError, TypeError):
            raise StackError(f"{self._url} answered {response.status_code}, and not as Selvedge's API does.") from None

    def listing(self, path: str, **query: Any) -> Iterator[Any]:
        """Every row, whether the list comes whole, in numbered pages or by a cursor."""
        for page in count(1):
            answer = self.send("GET", path, params=query)
            yield from answer.result or ()
            if cursor := answer.info.get("cursor") or (answer.info.get("cursors") or {}).get("after"):
                following = {"cursor": cursor}
            elif page < answer.info.get("total_pages", 0) and "cursor" not in query:
                following = {"page": page + 1}
            else:
                return
            if not answer.result or query | following == query:
                return
            query |= following

    def account(self, chosen: str | None) -> str:
        """Its id. Without a choice, that of the token's only organization."""
        if chosen:
            if not re.fullmatch(r"[0-9a-f]{32}", chosen):
                raise StackError("An account's id is 32 lower-case hexadecimal digits.")
            return chosen
        accounts = self.call("GET", "/accounts", params={"per_page": 50})
        if len(accounts) != 1:
            choices = "".join(f"\n  {account['id']}  {printable(account['name'])}" for account in accounts)
            raise StackError(f"Name the organization with --account ID.{choices}")
        return str(accounts[0]["id"])

    def _patiently(self, method: str, path: str, request: Mapping[str, Any]) -> httpx.Response:
        """Waits out a rate limit. A request that was refused for one has had no effect."""
        for attempt in count(1):
            try:
                response = self._http.request(method, self._url + path, **request)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise StackError(f"{self._url} did not answer: {error}") from None
            pause = re.fullmatch("[0-9]{1,9}", response.headers.get("Retry-After", "60"))
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS or not pause or attempt == _ATTEMPTS:
                break
            time.sleep(min(int(pause[0]), _LONGEST_PAUSE_SECONDS))
        return response

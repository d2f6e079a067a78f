"""The OpenID Connect protocol: discovery, and the code flow with PKCE."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.oauth2 import ClientAuth, OAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_token_request
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from selvedge.api.errors import Invalid
from selvedge.organizations.models import Organization
from selvedge.outbound.http import FetchFailed, checked_url, fetch
from selvedge.sso.attempts import Attempt, Purpose
from selvedge.sso.models import Connection, redirect_uri

# Neither `none` nor HMAC, whose key the client shares.
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA", "Ed25519"]
CLOCK_SKEW_SECONDS = 60
LONGEST_SUBJECT = 255


class ProviderFault(Invalid):
    code = 9140

    def __init__(self, message: str) -> None:
        """The message may quote the provider, which can say anything."""
        super().__init__("".join(letter for letter in message[:400] if letter.isprintable()))


@dataclass(frozen=True)
class Vouched:
    """Whom the provider says that it has authenticated."""

    subject: str
    email: str
    # None if the provider does not say. Its word counts only within its own organization.
    email_verified: bool | None
    # When the provider last had them prove who they are, if it says.
    authenticated_on: datetime | None


def discover(organization: Organization, issuer: str) -> dict[str, str]:
    """Columns of a Connection."""
    metadata = _ask(organization, "GET", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if metadata.get("issuer") != issuer:
        raise ProviderFault(f"The provider calls itself {metadata.get('issuer')!r}. The issuer must match exactly.")
    columns = {name: _endpoint(metadata, name) for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")}
    methods = metadata.get("token_endpoint_auth_methods_supported")
    only_posts = isinstance(methods, list) and "client_secret_basic" not in methods
    return columns | {
        "userinfo_endpoint": _endpoint(metadata, "userinfo_endpoint") if metadata.get("userinfo_endpoint") else "",
        "auth_method": "client_secret_post" if only_posts else "client_secret_basic",
    }


def _endpoint(metadata: Mapping[str, Any], name: str) -> str:
    if not isinstance(url := metadata.get(name), str):
        raise ProviderFault(f"The provider names no {name}.")
    try:
        return str(checked_url(url))
    except FetchFailed as failure:
        raise ProviderFault(f"The provider's {name} is refused: {failure}") from None


def authorization_url(connection: Connection, attempt: Attempt) -> str:
    client = OAuth2Client(
        None,
        connection.client_id,
        scope="openid email",
        redirect_uri=redirect_uri(connection.organization_id),
        code_challenge_method="S256",
    )
    # A session that the provider still remembers proves nothing, and may be someone else's.
    afresh = {} if attempt.purpose == Purpose.SIGN_IN else {"prompt": "login", "max_age": "0"}
    url, _ = client.create_authorization_url(
        connection.authorization_endpoint, attempt.state, attempt.verifier, nonce=attempt.nonce, **afresh
    )
    return str(url)


def redeem(connection: Connection, attempt: Attempt, code: str) -> Vouched:
    grant = prepare_token_request(
        "authorization_code",
        redirect_uri=redirect_uri(connection.organization_id),
        code=code,
        code_verifier=attempt.verifier,
    )
    client = ClientAuth(connection.client_id, connection.client_secret.reveal(), connection.auth_method)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    url, headers, body = client.prepare("POST", connection.token_endpoint, form, grant)
    tokens = _ask(connection.organization, "POST", url, headers, body)
    claims = _verified_claims(connection, attempt, tokens)
    subject, authenticated_on = claims["sub"], _past_time(claims.get("auth_time"))
    is_fresh = authenticated_on and authenticated_on.timestamp() >= attempt.started_at - CLOCK_SKEW_SECONDS
    if attempt.purpose == Purpose.PROVE and not is_fresh:
        raise ProviderFault("The provider did not have you sign in again, so this confirms nothing.")
    if "email" not in claims and connection.userinfo_endpoint:
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        claims = _ask(connection.organization, "GET", connection.userinfo_endpoint, bearer)
        if claims.get("sub") != subject:
            raise ProviderFault("The provider's user information is about someone else.")
    email, verified = claims.get("email"), claims.get("email_verified")
    is_address = isinstance(email, str) and email.isprintable() and len(email) <= 254
    is_verified = None if verified is None else verified in (True, "true")  # some providers write it as a string
    return Vouched(subject, str(email).lower() if is_address else "", is_verified, authenticated_on)


def _past_time(seconds: object) -> datetime | None:
    if isinstance(seconds, int | float) and seconds > 0:
        return datetime.fromtimestamp(min(seconds, time.time()), UTC)
    return None


def _verified_claims(connection: Connection, attempt: Attempt, tokens: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(tokens.get("id_token"), str):
        raise ProviderFault("The provider sent no ID token.")
    keys: Any = _ask(connection.organization, "GET", connection.jwks_uri)
    try:
        registry = JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
        token = jwt.decode(tokens["id_token"], KeySet.import_key_set(keys), registry=registry)
        claims = CodeIDToken(
            token.claims,
            token.header,
            {"iss": {"essential": True, "value": connection.issuer}},
            {"client_id": connection.client_id, "nonce": attempt.nonce, "access_token": tokens.get("access_token")},
        )
        claims.validate(leeway=CLOCK_SKEW_SECONDS)
    except (JoseError, AuthlibBaseError) as error:
        raise ProviderFault(f"The provider's ID token is refused: {error.description or error.error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, AssertionError):
        raise ProviderFault("The provider's ID token, or its set of keys, is malformed.") from None
    subject = claims["sub"]
    if not (isinstance(subject, str) and subject.isprintable() and 0 < len(subject) <= LONGEST_SUBJECT):
        raise ProviderFault("The provider's ID token names no usable subject.")
    return dict(claims)


def _ask(
    organization: Organization, method: str, url: str, headers: Mapping[str, str] | None = None, body: str = ""
) -> dict[str, Any]:
    try:
        reply = fetch(
            organization, method, url, headers={"Accept": "application/json", **(headers or {})}, body=body.encode()
        )
    except FetchFailed as failure:
        raise ProviderFault(str(failure)) from None
    try:
        answer = json.loads(reply.body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise ProviderFault(f"{url} answered with status {reply.status}, and not with JSON.")
    if reply.status != 200:
        raise ProviderFault(f"{url} answered with status {reply.status}: {answer.get('error', 'no reason given')}.")
    return answer

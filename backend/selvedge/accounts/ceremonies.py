"""WebAuthn: challenges, and the checking of what an authenticator answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import webauthn
from django.conf import settings
from webauthn.helpers import (
    decode_credential_public_key,
    decoded_public_key_to_cryptography,
    options_to_json_dict,
    parse_authentication_credential_json,
    parse_client_data_json,
    parse_registration_credential_json,
    structs,
)
from webauthn.helpers.exceptions import WebAuthnException

from selvedge.accounts import tickets
from selvedge.accounts.models import SecurityKey, User
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import Invalid

CHALLENGE_LASTS = timedelta(minutes=5)
MAX_CREDENTIAL_ID_BYTES = 1023  # WebAuthn's own limit
MAX_PUBLIC_KEY_BYTES = 4096
_TIMEOUT_MS = int(CHALLENGE_LASTS.total_seconds() * 1000)
_Verification = structs.UserVerificationRequirement
Json = dict[str, Any]


class WrongAnswer(Invalid):
    """To a request for a password, a code or a key."""

    code = 9131


def relying_party() -> tuple[str, str]:
    """Its id, and its origin as a browser writes it."""
    url = urlsplit(settings.PUBLIC_URL)
    host = (url.hostname or "").encode("idna").decode()
    port = "" if url.port in (None, {"http": 80, "https": 443}.get(url.scheme)) else f":{url.port}"
    return host, f"{url.scheme}://{host}{port}"


def enrolment_options(user: User) -> Json:
    options = webauthn.generate_registration_options(
        rp_id=relying_party()[0],
        rp_name="Selvedge",
        user_id=user.id.bytes,
        user_name=user.email,
        challenge=_challenge(Purpose.KEY_ENROLMENT, user),
        timeout=_TIMEOUT_MS,
        exclude_credentials=_descriptors(user),
        authenticator_selection=structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.PREFERRED, user_verification=_Verification.PREFERRED
        ),
    )
    return {**options_to_json_dict(options), "extensions": {"credProps": True}}


def enrolled_key(user: User, answer: Json) -> SecurityKey:
    """Not yet named or saved."""
    with _reading():
        credential = parse_registration_credential_json(answer)
        challenge = parse_client_data_json(credential.response.client_data_json).challenge
        is_discoverable = answer.get("clientExtensionResults", {}).get("credProps", {}).get("rk") is not False
    _spend(challenge, Purpose.KEY_ENROLMENT, user)
    rp_id, origin = relying_party()
    with _reading():
        verified = webauthn.verify_registration_response(
            credential=credential, expected_challenge=challenge, expected_rp_id=rp_id, expected_origin=origin
        )
        decoded_public_key_to_cryptography(decode_credential_public_key(verified.credential_public_key))
    if (
        len(verified.credential_id) > MAX_CREDENTIAL_ID_BYTES
        or len(verified.credential_public_key) > MAX_PUBLIC_KEY_BYTES
    ):
        raise WrongAnswer("The security key's credential is too large.")
    return SecurityKey(
        user=user,
        credential_id=verified.credential_id,
        public_key=verified.credential_public_key,
        transports=sorted({transport.value for transport in credential.response.transports or ()}),
        # Whoever finds a key that has no PIN can give it one, so a later verification alone would prove nothing.
        is_passkey=verified.user_verified and is_discoverable,
        sign_count=verified.sign_count,
    )


def request_options(purpose: Purpose, user: User | None, subject: str = "") -> Json:
    """Without a user, for any passkey. With a `subject`, the answer counts for that alone."""
    options = webauthn.generate_authentication_options(
        rp_id=relying_party()[0],
        challenge=_challenge(purpose, user, subject),
        timeout=_TIMEOUT_MS,
        allow_credentials=_descriptors(user) if user else None,
        user_verification=_Verification.DISCOURAGED if user else _Verification.REQUIRED,
    )
    return options_to_json_dict(options)


def named_key(answer: Json) -> SecurityKey:
    """The key that the answer claims to come from."""
    with _reading():
        credential_id = parse_authentication_credential_json(answer).raw_id
    if key := SecurityKey.objects.select_related("user").filter(credential_id=credential_id).first():
        return key
    raise WrongAnswer("This security key is not registered here.")


def signed_count(key: SecurityKey, answer: Json, purpose: Purpose, subject: str = "") -> int:
    """The signature counter of an answer that is otherwise right. The challenge is spent either way."""
    stands_alone = purpose == Purpose.PASSKEY
    with _reading():
        credential = parse_authentication_credential_json(answer)
        challenge = parse_client_data_json(credential.response.client_data_json).challenge
    _spend(challenge, purpose, None if stands_alone else key.user, subject)
    rp_id, origin = relying_party()
    with _reading():
        verified = webauthn.verify_authentication_response(
            credential=credential,
            expected_challenge=challenge,
            expected_rp_id=rp_id,
            expected_origin=origin,
            credential_public_key=bytes(key.public_key),
            # The library would compare counters before it checks the signature, so anyone could raise that alarm.
            credential_current_sign_count=0,
            require_user_verification=stands_alone,
        )
    if stands_alone and not (key.is_passkey and credential.response.user_handle == key.user_id.bytes):
        raise WrongAnswer("This security key works only after your password.")
    return verified.new_sign_count


def _challenge(purpose: Purpose, user: User | None, subject: str = "") -> bytes:
    return tickets.issue(purpose, user, CHALLENGE_LASTS, subject=subject).encode()


def _spend(challenge: bytes, purpose: Purpose, user: User | None, subject: str = "") -> None:
    ticket = tickets.find(purpose, challenge.decode(errors="replace"))
    if not (ticket and ticket.user == user and ticket.details.get("subject", "") == subject and tickets.spend(ticket)):
        raise WrongAnswer("The challenge has expired or has been used. Try again.")


def _descriptors(user: User) -> list[structs.PublicKeyCredentialDescriptor]:
    return [
        structs.PublicKeyCredentialDescriptor(
            id=bytes(key.credential_id), transports=[structs.AuthenticatorTransport(name) for name in key.transports]
        )
        for key in user.security_keys.all()
    ]


@contextmanager
def _reading() -> Iterator[None]:
    """The library lets the errors of its base64, CBOR and X.509 parsers through as they are."""
    try:
        yield
    except WebAuthnException as error:
        cause = ascii(str(error)[:200])[1:-1]  # it may quote the answer, and goes to the audit log
        raise WrongAnswer(f"The security key's answer was refused: {cause}.") from error
    except Exception as error:
        raise WrongAnswer("The security key's answer is malformed.") from error

"""One ACME server (RFC 8555), a request at a time. The library's loops sleep, and lose their order in a crash."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

import josepy
import requests
from acme import challenges, client, errors, messages
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.tls.keys import keep_key, new_key, reveal_key
from selvedge.tls.models import AcmeAccount
from selvedge_workers.certificates.refusals import CaError, refusal_from

logger = logging.getLogger(__name__)
TIMEOUT_SECONDS = 20
LONGEST_RETRY_AFTER = timedelta(days=7)
KEY_COMPROMISE = 1


class _NewOrder(messages.NewOrder):
    """RFC 9773 section 5, which the library lacks."""

    replaces: str | None = josepy.field("replaces", omitempty=True)


class Ca:
    """Whatever goes wrong between here and the server is a CaError."""

    def __init__(self, directory: str) -> None:
        self.account = _account_at(directory)
        self.key = josepy.JWKEC(key=reveal_key(self.account.key))
        self._response: requests.Response | None = None
        trust: Any = settings.ACME_CA_FILE or True  # it goes to `requests`, which also takes a path
        self._net = client.ClientNetwork(
            self.key, alg=josepy.ES256, verify_ssl=trust, user_agent="selvedge", timeout=TIMEOUT_SECONDS
        )
        # The library's errors drop the status and Retry-After.
        self._net.session.hooks["response"].append(self._remember)
        with self._asking(about_account=True):
            self._client = client.ClientV2(client.ClientV2.get_directory(directory, self._net), self._net)
            self._sign_in()

    def retry_after(self) -> datetime | None:
        """As the last response gave it."""
        text = "" if self._response is None else self._response.headers.get("Retry-After", "").strip()
        now = timezone.now()
        with suppress(ValueError, OverflowError):
            when = now + timedelta(seconds=int(text)) if text.isdecimal() else parsedate_to_datetime(text)
            return min(when.replace(tzinfo=when.tzinfo or UTC), now + LONGEST_RETRY_AFTER)
        return None

    def new_order(self, hosts: Sequence[str], replaces: x509.Certificate | None) -> str:
        """Returns its URL."""
        identifiers = [messages.Identifier(typ=messages.IDENTIFIER_FQDN, value=host) for host in hosts]
        if replaces and hasattr(self._client.directory, "renewalInfo"):
            try:
                return self._place(_NewOrder(identifiers=identifiers, replaces=_renewal_id(replaces)))
            except CaError as error:
                # As when an order that we lost in a crash has claimed it already.
                if error.is_passing:
                    raise
        return self._place(_NewOrder(identifiers=identifiers))

    def order(self, url: str) -> messages.Order:
        with self._asking():
            order: messages.Order = messages.Order.from_json(self._post(url).json())
        return order

    def authorizations(self, order: messages.Order) -> dict[str, messages.Authorization]:
        """By host."""
        with self._asking():
            found = [messages.Authorization.from_json(self._post(url).json()) for url in order.authorizations]
            return {("*." if each.wildcard else "") + each.identifier.value.lower(): each for each in found}

    def validate(self, challenge: messages.ChallengeBody) -> None:
        assert isinstance(challenge.chall, challenges.KeyAuthorizationChallenge)
        with self._asking():
            self._post(challenge.uri, challenge.chall.response(self.key))

    def finalize(self, order: messages.Order, request: x509.CertificateSigningRequest) -> None:
        with self._asking():
            self._post(order.finalize, messages.CertificateRequest(csr=request))

    def chain(self, order: messages.Order) -> list[x509.Certificate]:
        with self._asking():
            return x509.load_pem_x509_certificates(self._post(order.certificate or "").content)

    def renewal_time(self, leaf: x509.Certificate) -> datetime | None:
        """A moment in the window that the CA suggests, or None if it makes no suggestions."""
        with self._asking():
            return self._client.renewal_time(leaf.public_bytes(Encoding.PEM))[0]

    def revoke(self, leaf: x509.Certificate) -> None:
        try:
            with self._asking():
                self._client.revoke(leaf, KEY_COMPROMISE)
        except CaError as error:
            if error.code != "alreadyRevoked":
                raise

    def _place(self, order: _NewOrder) -> str:
        with self._asking():
            return self._post(self._client.directory["newOrder"], order).headers["Location"]

    def _sign_in(self) -> None:
        account, directory = self.account, self._client.directory
        before = (account.url, account.contact, account.caa_identities)
        contact = [f"mailto:{settings.ACME_EMAIL}"] if settings.ACME_EMAIL else []
        if not account.url:
            account.url, account.contact = self._register(contact), settings.ACME_EMAIL
        self._net.account = messages.RegistrationResource(uri=account.url, body=messages.Registration())
        if account.contact != settings.ACME_EMAIL and account.directory == settings.ACME_DIRECTORY:
            try:
                self._post(account.url, messages.UpdateRegistration(contact=contact))
                account.contact = settings.ACME_EMAIL
            except messages.Error as refusal:  # a slip in an address must not stop every renewal
                logger.warning("%s refuses the contact %r: %s", account.directory, settings.ACME_EMAIL, refusal)
        account.caa_identities = list(directory.meta.caa_identities or ())
        if (account.url, account.contact, account.caa_identities) != before:
            account.save(update_fields=["url", "contact", "caa_identities"])

    def _register(self, contact: list[str]) -> str:
        binding = None
        if settings.ACME_EAB_KEY_ID and self.account.directory == settings.ACME_DIRECTORY:
            binding = messages.ExternalAccountBinding.from_data(
                self.key.public_key(), settings.ACME_EAB_KEY_ID, settings.ACME_EAB_KEY, self._client.directory
            )
        registration = messages.NewRegistration(
            contact=tuple(contact), terms_of_service_agreed=True, external_account_binding=binding
        )
        # A key that is registered already, as after a crash, gets its account's URL too.
        return self._post(self._client.directory["newAccount"], registration).headers["Location"]

    def _post(self, url: str, body: josepy.JSONDeSerializable | None = None) -> requests.Response:
        """Without a body, it reads."""
        return self._net.post(url, body, new_nonce_url=self._client.directory["newNonce"])

    def _remember(self, response: requests.Response, **_: object) -> None:
        self._response = response

    @contextmanager
    def _asking(self, *, about_account: bool = False) -> Iterator[None]:
        self._response = None
        try:
            yield
        except (errors.Error, josepy.Error, OSError, ValueError, KeyError) as cause:
            is_refusal = self._response is not None and self._response.status_code >= HTTPStatus.BAD_REQUEST
            error = refusal_from(self._response if is_refusal else None, self.retry_after(), about_account)
            if error.code != "alreadyRevoked":
                logger.warning("%s: %s", self.account.directory, str(cause) or repr(cause))
            accounts = AcmeAccount.objects.filter(id=self.account.id)
            if error.code == "accountDoesNotExist":
                accounts.update(url="")
            if error.holds_everyone and error.retry_on:
                accounts.update(held_until=error.retry_on)
            if error.holds_new_orders and error.retry_on:
                accounts.update(new_orders_held_until=error.retry_on)
            raise error from cause


def _account_at(directory: str) -> AcmeAccount:
    """Its key is stored before the CA sees it, since a binding to an external account may work only once."""
    accounts = AcmeAccount.objects.select_related("key").filter(directory=directory)
    external_id = settings.ACME_EAB_KEY_ID if directory == settings.ACME_DIRECTORY else ""
    if (account := accounts.first()) and external_id in ("", account.external_id):
        return account
    with suppress(IntegrityError), transaction.atomic():
        if account:  # a binding cannot be changed
            AcmeAccount.objects.filter(id=account.id).delete()
            Secret.objects.filter(id=account.key_id).delete()
        AcmeAccount.objects.create(directory=directory, key=keep_key(new_key()), external_id=external_id)
    return accounts.get()


def _renewal_id(leaf: x509.Certificate) -> str | None:
    """RFC 9773 section 4.1. The serial is as in DER, with room for a sign."""
    with suppress(x509.ExtensionNotFound):
        if key_id := leaf.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value.key_identifier:
            serial = leaf.serial_number.to_bytes(leaf.serial_number.bit_length() // 8 + 1)
            return f"{josepy.encode_b64jose(key_id)}.{josepy.encode_b64jose(serial)}"
    return None

"""An ACME order, one step at a time. Each step starts from what the CA says, so it can be repeated after a crash."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from acme import messages
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from django.conf import settings
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.changes.recording import OpenChange
from selvedge.dns.aliases import follow_name
from selvedge.dns.reading import ZoneRecords
from selvedge.tls.coverage import covers, is_wildcard
from selvedge.tls.keys import PrivateKey, keep_key, reveal_key
from selvedge.tls.models import AcmeOrder, CertificatePack, ManagedCertificate, PlacedOrder, ValidationMethod
from selvedge.tls.models.base import hosts_of
from selvedge_workers.certificates import challenges
from selvedge_workers.certificates.ca import Ca
from selvedge_workers.certificates.needs import Wish
from selvedge_workers.certificates.pacing import make_key, next_look
from selvedge_workers.certificates.refusals import CaError, explain
from selvedge_workers.certificates.setbacks import Problem, note_failures
from selvedge_workers.certificates.store import changing_pack, install

TO_VALIDATE, TO_ISSUE = timedelta(hours=1), timedelta(days=2)
# One failed host fails the order. The others keep their answers this long, so that they do not fail with it.
TO_FINISH_VALIDATING = timedelta(seconds=15)
CA_POLL = timedelta(seconds=0.25)
MAX_CHAIN = 9


def place(pack: CertificatePack, wish: Wish, methods: Mapping[str, str]) -> None:
    try:
        url = Ca(settings.ACME_DIRECTORY).new_order(wish.hosts, _replaced(wish.predecessor, wish.hosts))
    except CaError as error:
        note_error(pack, wish.hosts, error)
        return
    with changing_pack(pack):
        AcmeOrder.objects.create(
            zone_id=pack.zone_id,
            pack=pack,
            directory=settings.ACME_DIRECTORY,
            url=url,
            methods=methods,
            is_rsa=wish.is_rsa,
        )
        PlacedOrder.objects.create(organization_id=pack.zone.organization_id, zone_id=pack.zone_id)


def advance(pack: CertificatePack, order: AcmeOrder) -> None:
    try:
        due_on = _step(pack, order)
    except CaError as error:
        with changing_pack(pack) as change:
            due_on = note_error(pack, order.hosts, error)
            if not error.is_passing:
                drop(change, order)
    AcmeOrder.objects.filter(id=order.id).update(due_on=due_on)


def drop(change: OpenChange, order: AcmeOrder) -> None:
    challenges.withdraw(change, order)
    AcmeOrder.objects.filter(id=order.id).delete()
    if order.key_id:
        Secret.objects.filter(id=order.key_id).delete()


def note_error(pack: CertificatePack, hosts: list[str], error: CaError) -> datetime:
    return note_failures(pack, {host: Problem(words) for host, words in error.blame(hosts).items()}, error.retry_on)


def _replaced(predecessor: ManagedCertificate | None, hosts: list[str]) -> x509.Certificate | None:
    if predecessor and predecessor.directory == settings.ACME_DIRECTORY and set(hosts) & set(predecessor.hosts):
        return predecessor.certificates[0]
    return None


def _step(pack: CertificatePack, order: AcmeOrder) -> datetime:
    """Returns when the next is due."""
    now = timezone.now()
    is_waiting_for_edges = bool(order.zone_version) and not order.answered_on and not challenges.are_served(order)
    if now > order.created_on + (TO_ISSUE if order.key_id else TO_VALIDATE):
        if is_waiting_for_edges:
            raise CaError("The edges have not taken the answers that the certificate authority will ask them for.")
        raise CaError("The certificate authority did not finish the order in time.")
    if is_waiting_for_edges:
        return next_look(order.created_on)

    ca = Ca(order.directory)
    state = ca.order(order.url)
    if state.status == messages.STATUS_PENDING and not order.zone_version:
        challenges.publish(ca, pack, order, _pending(ca.authorizations(state)))
        return next_look(now)
    if state.status == messages.STATUS_PENDING and not order.answered_on:
        _ask_to_validate(ca, order, state)
    elif state.status == messages.STATUS_READY:
        ca.finalize(state, _signing_request(order.hosts, _key_of(pack, order)))
    elif state.status == messages.STATUS_VALID:
        _collect(pack, order, ca.chain(state))
    elif state.status == messages.STATUS_INVALID:
        _give_up(pack, order, state, ca.authorizations(state))
    return max(ca.retry_after() or now, next_look(order.answered_on or order.created_on), timezone.now() + CA_POLL)


def _pending(authorizations: Mapping[str, messages.Authorization]) -> dict[str, messages.Authorization]:
    return {host: each for host, each in authorizations.items() if each.status == messages.STATUS_PENDING}


def _ask_to_validate(ca: Ca, order: AcmeOrder, state: messages.Order) -> None:
    methods = dict(order.challenges.values_list("host", "method"))
    for host, authorization in _pending(ca.authorizations(state)).items():
        challenge = challenges.offers(authorization).get(methods.get(host, ""))
        if challenge and challenge.status == messages.STATUS_PENDING:
            ca.validate(challenge)
    order.answered_on = timezone.now()
    AcmeOrder.objects.filter(id=order.id).update(answered_on=order.answered_on)


def _key_of(pack: CertificatePack, order: AcmeOrder) -> PrivateKey:
    if order.key:
        return reveal_key(order.key)
    key = make_key(is_rsa=order.is_rsa)
    with changing_pack(pack) as change:
        challenges.withdraw(change, order)
        order.key = keep_key(key)
        order.save(update_fields=["key"])
    return key


def _signing_request(hosts: list[str], key: PrivateKey) -> x509.CertificateSigningRequest:
    names = x509.SubjectAlternativeName(map(x509.DNSName, hosts))
    draft = x509.CertificateSigningRequestBuilder().subject_name(x509.Name([])).add_extension(names, critical=False)
    return draft.sign(key, hashes.SHA256())


def _collect(pack: CertificatePack, order: AcmeOrder, chain: list[x509.Certificate]) -> None:
    leaf, key = chain[0], reveal_key(order.key) if order.key else None
    if key is None or leaf.public_key() != key.public_key():
        raise CaError("The certificate authority sent a certificate for another key.")
    if not all(covers(hosts_of(leaf), host) for host in order.hosts):
        raise CaError("The certificate authority sent a certificate for other hosts.")
    if leaf.not_valid_after_utc <= timezone.now() or len(chain) > MAX_CHAIN:
        raise CaError("The certificate authority sent a certificate that has expired, or whose chain is too long.")
    with changing_pack(pack) as change:
        install(pack, chain, key, directory=order.directory, ordered_on=order.created_on)
        drop(change, order)


def _give_up(
    pack: CertificatePack, order: AcmeOrder, state: messages.Order, authorizations: Mapping[str, messages.Authorization]
) -> None:
    if _pending(authorizations) and order.answered_on and timezone.now() < order.answered_on + TO_FINISH_VALIDATING:
        return
    records = ZoneRecords(pack.zone)
    problems = {
        host: Problem(
            explain(f"validate {host} {'by DNS' if method == ValidationMethod.TXT else 'over HTTP'}", challenge.error),
            falls_back_to_http=method == ValidationMethod.TXT and _has_fallback(records, host),
        )
        for host in order.hosts
        if host in authorizations
        for method, challenge in challenges.offers(authorizations[host]).items()
        if challenge.status == messages.STATUS_INVALID
    }
    if not problems:
        raise CaError(explain("issue the certificate", state.error))
    with changing_pack(pack) as change:
        note_failures(pack, problems)
        drop(change, order)


def _has_fallback(records: ZoneRecords, host: str) -> bool:
    return is_wildcard(host) or bool(follow_name(records, host).proxied)

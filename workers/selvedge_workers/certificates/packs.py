"""One step towards a pack that has a fresh ECDSA and a fresh RSA certificate on the edges."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from selvedge.tls.authorities import authority_for, common_name, sign
from selvedge.tls.models import AcmeAccount, AcmeOrder, CertificatePack, ManagedCertificate, PackType, Purpose
from selvedge_workers.certificates import orders, pacing
from selvedge_workers.certificates.ca import Ca
from selvedge_workers.certificates.needs import Needs, Wish
from selvedge_workers.certificates.planning import prune
from selvedge_workers.certificates.refusals import BUSY, CaError
from selvedge_workers.certificates.setbacks import Problem, note_obstacles
from selvedge_workers.certificates.store import SHORTEST_USE, changing_pack, install, retire, settle
from selvedge_workers.certificates.survey import survey

LOCAL_LIFETIME = timedelta(days=90)
# How often to ask the CA when to renew: within these bounds as it says (RFC 9773 section 4.3).
ASK_SOONEST, ASK_USUALLY, ASK_LATEST = timedelta(minutes=1), timedelta(hours=6), timedelta(days=1)
SHARE_SPENT = "This organization has ordered its share of certificates for now. The rest follow by themselves."


def advance(pack: CertificatePack) -> datetime | None:
    """Returns when the next step is due."""
    if not pack.zone.is_served:
        _empty(pack)
        return None
    if pack.zone.suspension:
        _stop_validating(pack)
        return None
    settle(pack)
    if order := AcmeOrder.objects.filter(pack=pack).first():
        if order.due_on <= timezone.now():
            orders.advance(pack, order)
    else:
        _pursue(Needs(pack))
    return _plan_next(Needs(pack))


def _empty(pack: CertificatePack) -> None:
    with changing_pack(pack) as change:
        retire(change, list(pack.certificates.all()))
        for order in AcmeOrder.objects.filter(pack=pack):
            orders.drop(change, order)


def _stop_validating(pack: CertificatePack) -> None:
    """The edges would answer no challenge, and while one pack validates, no other of its zone gets a turn."""
    with changing_pack(pack) as change:
        for order in AcmeOrder.objects.filter(pack=pack, key=None):
            orders.drop(change, order)


def _pursue(needs: Needs) -> None:
    pack, wish = needs.pack, needs.wish()
    if not wish or _postponed_until(needs, wish):
        for certificate in needs.fresh:
            if certificate.ask_on and certificate.ask_on <= needs.now:
                _ask_when_to_renew(certificate)
        return
    if pack.type == PackType.UNIVERSAL and (needs.is_renewal(wish) or needs.setbacks):
        prune(pack)
        if not (wish := needs.wish()):
            return
    if settings.ACME_DIRECTORY and not _may_order(needs, wish):
        return
    falling_back = [host for host, setback in needs.setbacks.items() if setback.falls_back_to_http]
    found = survey(pack, wish.hosts, falling_back)
    if found.obstacles:
        note_obstacles(pack, found.obstacles)  # the next step goes on without them
    elif settings.ACME_DIRECTORY:
        orders.place(pack, wish, found.methods)
    else:
        _sign_locally(pack, wish)


def _postponed_until(needs: Needs, wish: Wish) -> datetime | None:
    if (held_until := needs.pack.held_until) and held_until > needs.now:
        return held_until
    is_growing = wish.predecessor is not None and not needs.is_renewal(wish)
    return pacing.gathering_until(needs.pack.zone) if is_growing else None


def _may_order(needs: Needs, wish: Wish) -> bool:
    """If not, it notes why."""
    pack = needs.pack
    is_first_try_to_renew = needs.is_renewal(wish) and not needs.failures(wish.hosts)
    if until := pacing.account_held_until(for_new_hosts=needs.has_new_hosts(wish)):
        note_obstacles(pack, dict.fromkeys(wish.hosts, Problem(BUSY)), until)
    elif not is_first_try_to_renew and (until := pacing.share_spent_until(pack.zone)):
        note_obstacles(pack, dict.fromkeys(wish.hosts, Problem(SHARE_SPENT)), until)
    elif AcmeAccount.objects.filter(directory=settings.ACME_DIRECTORY).exclude(url="").exists():
        return True
    else:
        try:
            Ca(settings.ACME_DIRECTORY)  # which learns what CAA records must call it
        except CaError as error:
            orders.note_error(pack, wish.hosts, error)
        else:
            return True
    return False


def _sign_locally(pack: CertificatePack, wish: Wish) -> None:
    ordered_on, authority = timezone.now(), authority_for(Purpose.LOCAL)
    key = pacing.make_key(is_rsa=wish.is_rsa)
    leaf = sign(authority, key.public_key(), common_name(wish.hosts[0]), wish.hosts, LOCAL_LIFETIME)
    install(pack, [leaf], key, directory="", ordered_on=ordered_on)


def _ask_when_to_renew(certificate: ManagedCertificate) -> None:
    now = timezone.now()
    held_until = pacing.account_held_until()
    certificate.ask_on = held_until or now + ASK_USUALLY
    if not held_until:
        with suppress(CaError):
            ca = Ca(certificate.directory)
            if suggested := ca.renewal_time(certificate.certificates[0]):
                latest = certificate.expires_on - (certificate.expires_on - certificate.valid_from) / 10
                certificate.renew_on = max(min(suggested, latest), certificate.created_on + SHORTEST_USE)
            if retry_after := ca.retry_after():
                certificate.ask_on = min(max(retry_after, now + ASK_SOONEST), now + ASK_LATEST)
    certificate.save(update_fields=["renew_on", "ask_on"])


def _plan_next(needs: Needs) -> datetime | None:
    pack = needs.pack
    if overcome := needs.overcome():
        with changing_pack(pack):
            pack.setbacks.filter(host__in=overcome).delete()
    times = [pacing.next_look(each.created_on) for each in needs.certificates if not each.deployed_on]
    if order := AcmeOrder.objects.filter(pack=pack).first():
        return min([*times, order.due_on])
    if wish := needs.wish():
        times.append(_postponed_until(needs, wish) or needs.now)
    return min([*times, *needs.appointments()], default=None)

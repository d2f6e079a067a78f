"""What a pack lacks, as of one moment."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from selvedge.tls.actions.drill import trusted_since
from selvedge.tls.coverage import covers, without_redundant
from selvedge.tls.models import CertificatePack, ManagedCertificate


class Wish(NamedTuple):
    hosts: list[str]
    is_rsa: bool
    # The newest of that key type.
    predecessor: ManagedCertificate | None


class Needs:
    def __init__(self, pack: CertificatePack) -> None:
        self.now = timezone.now()
        self.pack = pack
        self.certificates = list(pack.certificates.order_by("-version"))
        self.setbacks = {setback.host: setback for setback in pack.setbacks.all()}
        since = trusted_since()
        # Those that need no successor yet.
        self.fresh = [
            each
            for each in self.certificates
            if each.renew_on > self.now and each.ordered_on >= since and each.directory == settings.ACME_DIRECTORY
        ]

    def lacking(self, *, is_rsa: bool) -> set[str]:
        certified = {host for each in self.fresh if each.is_rsa == is_rsa for host in each.hosts}
        return {host for host in self.pack.hosts if not covers(certified, host)}

    def wish(self) -> Wish | None:
        """The next certificate to get. The key types take turns, so that a pack that keeps growing starves neither."""
        paused = {host for host, setback in self.setbacks.items() if setback.retry_on > self.now}
        hosts = without_redundant(host for host in self.pack.hosts if host not in paused)
        wishes = [
            Wish(hosts, is_rsa, next((each for each in self.certificates if each.is_rsa == is_rsa), None))
            for is_rsa in (False, True)
            if self.lacking(is_rsa=is_rsa) - paused
        ]
        return min(wishes, key=lambda wish: wish.predecessor.version if wish.predecessor else 0, default=None)

    def is_renewal(self, wish: Wish) -> bool:
        return wish.predecessor is not None and wish.predecessor not in self.fresh

    def overcome(self) -> list[str]:
        """The hosts whose setbacks are over."""
        lacking = self.lacking(is_rsa=False) | self.lacking(is_rsa=True)
        return [host for host, each in self.setbacks.items() if host not in lacking and each.retry_on <= self.now]

    def appointments(self) -> list[datetime]:
        retries = (setback.retry_on for setback in self.setbacks.values() if setback.retry_on > self.now)
        return [*retries, *(time for each in self.fresh for time in (each.renew_on, each.ask_on) if time)]

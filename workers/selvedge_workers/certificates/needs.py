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
        """The next certificate to get. The key types take turns, after a failure too, so that neither starves."""
        paused = {host for host, setback in self.setbacks.items() if setback.retry_on > self.now}
        hosts = without_redundant(host for host in self.pack.hosts if host not in paused)
        wishes = [
            Wish(hosts, is_rsa, next((each for each in self.certificates if each.is_rsa == is_rsa), None))
            for is_rsa in (False, True)
            if self.lacking(is_rsa=is_rsa) - paused
        ]
        wishes.sort(key=lambda wish: wish.predecessor.version if wish.predecessor else 0)
        return wishes[self.failures(hosts) % len(wishes)] if wishes else None

    def failures(self, hosts: list[str]) -> int:
        return max((self.setbacks[host].failures for host in hosts if host in self.setbacks), default=0)

    def has_new_hosts(self, wish: Wish) -> bool:
        """As Let's Encrypt sees it, which exempts the renewal of a certificate from its limit on orders."""
        ours = [each for each in self.certificates if each.directory == settings.ACME_DIRECTORY]
        is_repeated = any(set(each.hosts) == set(wish.hosts) for each in ours)
        return not (is_repeated or (self.is_renewal(wish) and wish.predecessor in ours))

    def is_renewal(self, wish: Wish) -> bool:
        return wish.predecessor is not None and wish.predecessor not in self.fresh

    def overcome(self) -> list[str]:
        """The hosts whose setbacks are over."""
        lacking = self.lacking(is_rsa=False) | self.lacking(is_rsa=True)
        return [host for host, each in self.setbacks.items() if host not in lacking and each.retry_on <= self.now]

    def appointments(self) -> list[datetime]:
        retries = (setback.retry_on for setback in self.setbacks.values() if setback.retry_on > self.now)
        return [*retries, *(time for each in self.fresh for time in (each.renew_on, each.ask_on) if time)]

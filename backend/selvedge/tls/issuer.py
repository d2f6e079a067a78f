"""The CA that signs the managed certificates."""

from urllib.parse import urlsplit

from django.conf import settings

from selvedge.tls.models import AcmeAccount
from selvedge.zones.names import is_within

# By the directory's domain, which is also what CAA records call them: their names in the API.
KNOWN = {"letsencrypt.org": "lets_encrypt", "pki.goog": "google", "ssl.com": "ssl_com"}
NAMES = [*KNOWN.values(), "other", "local"]


def _known_domain() -> str | None:
    host = urlsplit(settings.ACME_DIRECTORY).hostname or ""
    return next((domain for domain in KNOWN if is_within(host, domain)), None)


def issuer_name() -> str:
    return KNOWN.get(_known_domain() or "", "other") if settings.ACME_DIRECTORY else "local"


def caa_identities() -> list[str]:
    """What a CAA record must name to allow our CA. Empty if the CA does not say, or is the local one."""
    account = AcmeAccount.objects.filter(directory=settings.ACME_DIRECTORY).first()
    if account and account.caa_identities:
        return account.caa_identities
    return [domain] if (domain := _known_domain()) else []

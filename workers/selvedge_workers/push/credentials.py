"""What a worker shows an edge, and what it accepts from one."""

import os
import ssl
from dataclasses import dataclass
from datetime import datetime

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from selvedge.tls.actions.edges import WORKER_LIFETIME, certify_worker, key_digest
from selvedge.tls.authorities import authority_for
from selvedge.tls.files import private_pem
from selvedge.tls.keys import new_key
from selvedge.tls.models import Purpose
from selvedge_workers.push.leases import Lease

X509_V_FLAG_NO_CHECK_TIME = 0x200000


@dataclass(frozen=True)
class Credentials:
    context: ssl.SSLContext
    replace_on: datetime

    @property
    def are_old(self) -> bool:
        return self.replace_on <= timezone.now()


def new_credentials() -> Credentials:
    """The key exists only in this process's memory."""
    key, context = new_key(), _context()
    context.load_verify_locations(cadata=authority_for(Purpose.EDGES).pem)
    # Expiry is left to `objection_to`, since the operator may have readmitted the edge.
    context.verify_flags |= X509_V_FLAG_NO_CHECK_TIME
    # The ssl module reads a key only from a path.
    with os.fdopen(os.memfd_create("credentials"), "wb", buffering=0) as memory:
        memory.write(private_pem(key) + certify_worker(key.public_key()).public_bytes(Encoding.PEM))
        context.load_cert_chain(f"/proc/self/fd/{memory.fileno()}")
    # As a rule the edge's daily renewal comes first, so that one reconnection serves both.
    return Credentials(context, timezone.now() + WORKER_LIFETIME / 2)


def context_from_files() -> ssl.SSLContext | None:
    """For edges whose certificate comes from `selvedge certify`."""
    if not (settings.FLEET_CA or settings.FLEET_CERT or settings.FLEET_KEY):
        return None
    context = _context()
    try:
        context.load_verify_locations(settings.FLEET_CA)
        context.load_cert_chain(settings.FLEET_CERT, settings.FLEET_KEY)
    except OSError as error:
        raise ImproperlyConfigured(
            f"SELVEDGE_FLEET_CA, SELVEDGE_FLEET_CERT and SELVEDGE_FLEET_KEY must name PEM files: {error}"
        ) from error
    return context


def objection_to(shown: x509.Certificate, lease: Lease) -> str | None:
    """The handshake has checked the authority and the name."""
    if lease.key_digest and key_digest(shown.public_key()) != lease.key_digest:
        return "it shows another key than the one that was last certified for it"
    # An edge that has lost its store shows its first certificate again, though its key has a later one.
    expiry = max(filter(None, (shown.not_valid_after_utc, lease.certified_until)))
    if expiry <= timezone.now():
        command = f"selvedge manage readmit_edge {lease.name}"
        return f"its certificate expired on {expiry:%Y-%m-%d}. If it is still in your hands, run `{command}`"
    return None


def _context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    return context

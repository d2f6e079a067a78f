"""The parts of a zone's TLS that are compiled apart, and which of them an edit touches."""

from collections.abc import Iterator

from selvedge.changes.kinds import Snapshot
from selvedge.tls.models import KeyedCertificate

POLICY = "tls"
CHALLENGES = "challenges"
# Followed by the id of a certificate's key, by a host, and by a certificate's fingerprint.
CERTIFICATE, CERTIFIED_NAME, ISSUED = "certificate:", "certified:", "issued:"


def of_certificate(certificate: KeyedCertificate) -> list[str]:
    """For one that visitors are shown, and whose edits are not recorded."""
    return list(of_served_certificate(None, {"key_id": certificate.key_id.hex, "hosts": certificate.hosts}))


def of_policy(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    return [POLICY]


def of_served_certificate(before: Snapshot | None, after: Snapshot | None) -> Iterator[str]:
    for certificate in filter(None, (before, after)):
        yield CERTIFICATE + certificate["key_id"]
        yield from (CERTIFIED_NAME + host for host in certificate["hosts"])


def of_pull_certificate(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    return [POLICY, *(CERTIFICATE + certificate["key_id"] for certificate in (before, after) if certificate)]


def of_issued_certificate(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    return [ISSUED + certificate["fingerprint"] for certificate in (before, after) if certificate]


def of_client_certificate(before: Snapshot | None, after: Snapshot | None) -> list[str]:
    """The policy lists the authorities that are in use. That of a new certificate is listed anyway."""
    return of_issued_certificate(before, after) + ([POLICY] if before else [])

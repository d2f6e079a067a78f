"""Connects to one edge, and keeps the certificates of both sides fresh."""

import logging
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from cryptography.hazmat.primitives.serialization import Encoding
from django.utils import timezone

from selvedge.contract import edge_pb2
from selvedge.fleet.background import DatabaseThreads
from selvedge.tls.actions.edges import record_certificate, renewal_for
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose
from selvedge_workers.push.connection import Connection, Exchange, ProtocolError, connect, sole_result
from selvedge_workers.push.credentials import Credentials, new_credentials, objection_to
from selvedge_workers.push.leases import Lease

logger = logging.getLogger(__name__)
RETRY_RENEWAL_SECONDS = 60


class Redial(Exception):
    """Nothing is wrong, but the connection rests on a certificate that has been replaced."""


class Dialer:
    def __init__(self, lease: Lease, database: DatabaseThreads, from_files: ssl.SSLContext | None) -> None:
        # Replaced at each renewal of the lease.
        self.lease = lease
        self._database = database
        self._from_files = from_files
        self._credentials: Credentials | None = None
        self._considered: tuple[Connection, object] | None = None
        self._paused_until = 0.0

    @asynccontextmanager
    async def dial(self) -> AsyncIterator[Connection]:
        with closing(await self._connect()) as connection:
            self._refuse_if_objectionable(connection)
            yield connection

    def check(self, connection: Connection) -> None:
        """Ends a connection before the certificates that it was opened with can end."""
        self._refuse_if_objectionable(connection)
        own = self._credentials
        if connection.context is not self._from_files and (not own or own.context is not connection.context):
            raise Redial
        if own and own.are_old:
            self._credentials = None
            raise Redial

    async def renew_if_due(self, connection: Connection, exchange: Exchange) -> None:
        lease = self.lease
        if not lease.renewal_due_on or time.monotonic() < self._paused_until:
            return
        if lease.renewal_due_on > timezone.now() and self._considered == (connection, lease.certified_until):
            return
        if certificate := await self._database.run(renewal_for, lease.edge_id, connection.certificate):
            workers = await self._database.run(authority_for, Purpose.WORKERS)
            renewal = edge_pb2.Renewal(
                certificate=certificate.public_bytes(Encoding.DER),
                workers_authorities=[workers.certificate.public_bytes(Encoding.DER)],
            )
            result = await sole_result(exchange, edge_pb2.Request(renewal=renewal))
            if result.outcome != edge_pb2.Result.APPLIED:
                logger.warning("%s did not take its new certificate: %s", lease.name, result.reason)
                self._paused_until = time.monotonic() + RETRY_RENEWAL_SECONDS
                return
            await self._database.run(record_certificate, lease.edge_id, certificate)
            logger.info("Renewed the certificate of %s", lease.name)
            self._credentials = None
            raise Redial
        self._considered = connection, lease.certified_until

    async def _connect(self) -> Connection:
        """An edge trusts the Workers CA from the moment that it shows a certificate of the Edges CA."""
        name, address = self.lease.name, self.lease.control_address
        if self.lease.key_digest:
            if not self._credentials or self._credentials.are_old:
                self._credentials = await self._database.run(new_credentials)
            try:
                return await connect(name, address, self._credentials.context)
            except ssl.SSLCertVerificationError:
                if not self._from_files:
                    raise
        if not self._from_files:
            raise ProtocolError(f"it has no certificate yet. `selvedge manage certify_edge {name}` gives it one")
        return await connect(name, address, self._from_files)

    def _refuse_if_objectionable(self, connection: Connection) -> None:
        if objection := objection_to(connection.certificate, self.lease):
            raise ProtocolError(objection)

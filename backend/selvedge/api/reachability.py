"""Whether PostgreSQL is there. A query would take the pool's whole timeout to say no, or hang on a cut link."""

import threading
from time import monotonic

import psycopg
from django.db import connection

CONNECT_SECONDS = 3
POOL_SECONDS = 1
BELIEVED_SECONDS = 1


class Reachability:
    """Callers share one attempt, since anybody may ask for /healthz."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_up, self._believed_until = False, 0.0

    def is_up(self) -> bool:
        with self._lock:
            if monotonic() >= self._believed_until:
                self._is_up = _try_to_connect()
                self._believed_until = monotonic() + BELIEVED_SECONDS
            return self._is_up


def _try_to_connect() -> bool:
    parameters = connection.get_connection_params()
    parameters["connect_timeout"] = CONNECT_SECONDS
    try:
        psycopg.connect(**parameters).close()
    except psycopg.errors.ConnectionTimeout:
        return False
    except psycopg.OperationalError:
        # A server that has no room for another connection still serves those that it has.
        return _pool_has_a_connection()
    return True


def _pool_has_a_connection() -> bool:
    try:
        with connection.pool.connection(POOL_SECONDS):  # type: ignore[attr-defined]
            return True
    except psycopg.OperationalError:
        return False


database = Reachability()

"""/healthz and /metrics while PostgreSQL is away."""

import asyncio
import socket
import threading

import httpx
import pytest
from django.db import connection

from selvedge.api import handler, reachability
from tests.support.waiting import PATIENCE_SECONDS

TOKEN = "0123456789abcdef" * 2
pytestmark = pytest.mark.django_db


@pytest.fixture
def server_address(tmp_path, monkeypatch):
    """Where new connections go. The pool keeps those that it has."""
    connection.ensure_connection()
    monkeypatch.setitem(connection.settings_dict, "HOST", str(tmp_path))
    monkeypatch.setitem(connection.settings_dict, "PORT", 5432)
    monkeypatch.setattr(reachability, "database", reachability.Reachability())
    return str(tmp_path / ".s.PGSQL.5432")


def test_a_silent_database_shows_while_every_thread_waits(server_address, settings, monkeypatch):
    async def ask():
        transport, headers = httpx.ASGITransport(application), {"Authorization": f"Bearer {TOKEN}"}
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost", headers=headers) as client:
            return await asyncio.wait_for(asyncio.gather(*map(client.get, ("/healthz", "/metrics"))), PATIENCE_SECONDS)

    settings.METRICS_TOKEN = TOKEN
    monkeypatch.setattr(handler, "THREADS", 1)
    application, is_over = handler.PooledHandler(), threading.Event()
    application._threads.submit(is_over.wait)
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(server_address)
        silent.listen()
        try:
            health, metrics = asyncio.run(ask())
        finally:
            is_over.set()
    assert health.status_code == 503
    assert "selvedge_database_up 0" in metrics.text


def test_a_database_that_refuses_connections_is_up_while_the_pool_has_one(server_address, monkeypatch):
    monkeypatch.setattr(reachability, "POOL_SECONDS", PATIENCE_SECONDS)
    assert reachability.Reachability().is_up()
    monkeypatch.setattr(reachability, "POOL_SECONDS", 0)
    assert not reachability.Reachability().is_up()

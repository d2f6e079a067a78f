"""The connection pool, as the settings make it."""

from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection
from psycopg_pool import ConnectionPool

from tests.support.waiting import wait_for


@pytest.mark.django_db
def test_through_a_long_outage_the_pool_neither_backs_off_nor_gives_up(tmp_path, caplog):
    server, sockets = connection.get_connection_params(), tmp_path / "sockets"
    options = settings.DATABASES["default"]["OPTIONS"]["pool"]
    with ConnectionPool(kwargs=server | {"host": str(sockets)}, open=True, **options) as pool:
        wait_for(lambda: "failed after 3" in caplog.text, "the pool's pauses to start again from the shortest")
        sockets.symlink_to(Path(server["host"]))
        wait_for(lambda: pool.get_stats()["pool_available"], "a connection that nobody has asked for")

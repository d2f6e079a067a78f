"""Loaded before Django's settings: gives every test run its own PostgreSQL and Redis, started when first needed."""

import gc
import os
import shutil
import socket

import pytest
from django.apps import apps
from django.db import connection
from django.db.models.signals import post_migrate
from hypothesis import HealthCheck, settings

from selvedge.marketplace.apps import stock_the_marketplace
from selvedge_deploy.postgres import Postgres
from selvedge_deploy.redis import Redis
from selvedge_deploy.sockets import make_socket_folder
from tests.support.conformance import IS_THOROUGH

pytest_plugins = ["tests.support.api", "tests.support.fixtures", "tests.support.managed"]

FOLDER = make_socket_folder()
POSTGRES = Postgres(FOLDER / "cluster", FOLDER, FOLDER / "postgres.log", durable=False)
REDIS = Redis(FOLDER, FOLDER / "redis.log")

# The port is held but takes no queries, so a look-up that a test did not script is refused at once, on this machine.
NO_RESOLVER = socket.socket(type=socket.SOCK_DGRAM)
NO_RESOLVER.bind(("127.0.0.1", 0))
NO_RESOLVER.connect(NO_RESOLVER.getsockname())

os.environ.update(
    SELVEDGE_DATABASE_URL=POSTGRES.url,
    SELVEDGE_REDIS_URL=REDIS.url,
    SELVEDGE_SECRET_KEY="a key for tests only, which protects nothing at all",
    SELVEDGE_URL="http://localhost:8000",
    SELVEDGE_PLATFORM_ZONE="selvedge.localhost",
    SELVEDGE_RESOLVER=f"127.0.0.1:{NO_RESOLVER.getsockname()[1]}",
    SELVEDGE_LOCAL="1",
)

# Shared and busy machines make timing meaningless, and a fixed seed makes every failure repeatable.
settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("conformance", settings.get_profile("quick"), max_examples=2000)
settings.load_profile("conformance" if IS_THOROUGH else "quick")


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef, request):
    if fixturedef.argname != "django_db_setup":
        return (yield)
    if not POSTGRES.server:
        POSTGRES.start()
        REDIS.start()
    # The database starts empty. A test that wants the first-party apps loads them.
    post_migrate.disconnect(stock_the_marketplace, sender=apps.get_app_config("marketplace"))
    result = yield
    # Django empties every table after a test that commits, which the audit trail refuses.
    with request.getfixturevalue("django_db_blocker").unblock(), connection.cursor() as cursor:
        for table in ("changes_change", "changes_edit"):
            cursor.execute(f"ALTER TABLE {table} DISABLE TRIGGER never_emptied")
    return result


def pytest_unconfigure():
    REDIS.stop()
    POSTGRES.stop()
    NO_RESOLVER.close()
    shutil.rmtree(FOLDER)

import os
import runpy
import subprocess

import pytest
from django.core.checks import Tags, run_checks
from django.core.exceptions import ImproperlyConfigured

from tests.support.stack import SELVEDGE

PRODUCTION = {
    "SELVEDGE_URL": "https://dash.example.com",
    "SELVEDGE_DATABASE_URL": "postgresql://selvedge:hunter2@db.internal/selvedge?sslmode=verify-full",
    "SELVEDGE_REDIS_URL": "rediss://:hunter2@redis.internal",
    "SELVEDGE_SECRET_KEY": "0123456789abcdef" * 4,
    "SELVEDGE_LOCAL": "",
}


@pytest.fixture
def load(monkeypatch):
    def settings_with(**changes):
        for name, value in (PRODUCTION | {f"SELVEDGE_{name}": value for name, value in changes.items()}).items():
            monkeypatch.setenv(name, value)
        return runpy.run_module("selvedge.settings")

    return settings_with


pytestmark = pytest.mark.filterwarnings("ignore:'selvedge.settings' found in sys.modules")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("SECRET_KEY", key) for key in ("", "change-me", "ab" * 40)),
        *(("URL", url) for url in ("dash.example.com", "https://", "https://a:x", "https://[", "https://a?b")),
        *(("URL", url) for url in ("http://dash.example.com", "http://8.8.8.8", "https://me:hunter2@example.com")),
        *(("DATABASE_URL", url) for url in ("sqlite:///x", "hunter2", "postgresql://a:hunter2/@b:c/d")),
        ("REDIS_URL", "amqp://:hunter2@queue"),
        ("LOCAL", "1"),
        ("ALLOWED_HOSTS", "api.internal, *"),
        ("OWN_RANGES", "10.0.0.0/8,10.0.0.0/33"),
        ("RESERVED_PORTS", "22,ssh"),
        ("RESOLVER", "127.0.0.1:dns"),
        ("HTTPS_PORT", "70000"),
        ("API_RATE_LIMIT", "-1"),
        ("HSTS_SECONDS", "9" * 5000),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_or_unsafe_value_is_refused_by_name_and_shows_no_password(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^SELVEDGE_{name} ") as refusal:
        load(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_command_says_so_in_one_line():
    environment = os.environ | PRODUCTION | {"SELVEDGE_SECRET_KEY": "short"}
    done = subprocess.run([SELVEDGE, "manage", "migrate"], env=environment, capture_output=True, text=True, check=False)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.split()[:2]) == (1, ["selvedge:", "SELVEDGE_SECRET_KEY"])


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]", "10.0.0.5", "dash", "dash.internal", "dash.home.arpa"])
def test_plain_http_is_allowed_where_the_internet_does_not_lead(load, host):
    assert load(URL=f"http://{host}/")["PUBLIC_URL"] == f"http://{host}"


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({}, set()),
        ({"URL": "http://dash.example.com", "PLAIN_HTTP": "1"}, {"selvedge.W002"}),
        ({"URL": "https://localhost", "LOCAL": "1", "HSTS_SECONDS": "0"}, {"selvedge.W001", "selvedge.W003"}),
        ({"SECRET_KEY": "0123456789abcdef" * 2}, {"security.W009"}),
    ],
)
def test_the_deployment_check_passes_production_and_names_what_is_not(load, settings, changes, advice):
    loaded = load(**changes)
    for name in ("PUBLIC_URL", "LOCAL_STACK", "HSTS_SECONDS", "SECRET_KEY", "ALLOWED_HOSTS"):
        setattr(settings, name, loaded[name])
    found = run_checks(tags=[Tags.security], include_deployment_checks=True)
    assert {each.id for each in found if not each.is_silenced()} == advice


def test_the_layers_that_the_check_is_told_to_forget_have_their_work_done(client, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://dash.example.com", ["dash.example.com", "localhost"]
    public, loopback = (client.get("/client/v4/nothing", headers={"Host": host}) for host in settings.ALLOWED_HOSTS)
    assert public["Strict-Transport-Security"] == "max-age=31536000"
    assert "Strict-Transport-Security" not in loopback
    for response in (public, loopback):
        assert (response["X-Frame-Options"], response["X-Content-Type-Options"]) == ("DENY", "nosniff")

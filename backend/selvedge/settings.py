"""Django's settings, from the environment. docs/configuration.md lists the variables."""

import gc
import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from psycopg_pool import ConnectionPool

from selvedge import bundled, checks, environment, logs  # noqa: F401 - importing the checks registers them
from selvedge.mail.relay import Relay
from selvedge.marketplace.preview.domain import preview_domain

django_stubs_ext.monkeypatch()

# At its defaults the collector takes a quarter of a start, and a large import's objects cause full collections.
gc.set_threshold(20_000, 10, 100)

PUBLIC_URL = environment.public_url("SELVEDGE_URL")
HSTS_SECONDS = environment.number("SELVEDGE_HSTS_SECONDS", 365 * 86400, within=range(2 * 365 * 86400 + 1))
PLATFORM_ZONE = environment.required("SELVEDGE_PLATFORM_ZONE").lower().strip(".")
REDIS_URL = environment.redis_url("SELVEDGE_REDIS_URL")
RESOLVER = environment.host_and_port("SELVEDGE_RESOLVER")
LOCAL_STACK = environment.switch("SELVEDGE_LOCAL")
OWN_RANGES = environment.ranges("SELVEDGE_OWN_RANGES")
RESERVED_PORTS = environment.ports("SELVEDGE_RESERVED_PORTS")
EDGE_DNS_PORT = environment.number("SELVEDGE_DNS_PORT", 53, within=environment.PORTS)
EDGE_HTTP_PORT = environment.number("SELVEDGE_HTTP_PORT", 80, within=environment.PORTS)
EDGE_HTTPS_PORT = environment.number("SELVEDGE_HTTPS_PORT", 443, within=environment.PORTS)
# Where the API listens on 127.0.0.1 for an edge on its machine, which then serves the dashboard. Elsewhere it is 0.
DASHBOARD_PORT = environment.number("SELVEDGE_DASHBOARD_PORT", 0, within=range(65536))
# Where the local stack's first edge listens on 127.0.0.1. Elsewhere it is 0.
LOCAL_EDGE_PORT = EDGE_HTTP_PORT if LOCAL_STACK and os.environ.get("SELVEDGE_HTTP_PORT") else 0
API_RATE_LIMIT = environment.number("SELVEDGE_API_RATE_LIMIT", 12000, within=range(10**12 + 1))
FLEET_CA = os.environ.get("SELVEDGE_FLEET_CA", "")
FLEET_CERT = os.environ.get("SELVEDGE_FLEET_CERT", "")
FLEET_KEY = os.environ.get("SELVEDGE_FLEET_KEY", "")
_LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory"
_directory = os.environ.get("SELVEDGE_ACME_DIRECTORY") or ("local" if LOCAL_STACK else _LETS_ENCRYPT)
if _directory != "local" and not _directory.startswith("https://"):
    raise ImproperlyConfigured(f"SELVEDGE_ACME_DIRECTORY must be an https:// URL or `local`, not {_directory!r}.")
# Empty if the local CA signs.
ACME_DIRECTORY = "" if _directory == "local" else _directory
ACME_CA_FILE = os.environ.get("SELVEDGE_ACME_CA_FILE", "")
ACME_EMAIL = os.environ.get("SELVEDGE_ACME_EMAIL", "")
ACME_EAB_KEY_ID = os.environ.get("SELVEDGE_ACME_EAB_KEY_ID", "")
ACME_EAB_KEY = environment.required("SELVEDGE_ACME_EAB_KEY") if ACME_EAB_KEY_ID else ""
ACME_MAX_NAMES = environment.number("SELVEDGE_ACME_MAX_NAMES", 50, within=range(2, 101))
ACME_ORDERS_PER_ORGANIZATION = environment.number(
    "SELVEDGE_ACME_ORDERS_PER_ORGANIZATION", 100, within=range(1, 1_000_001)
)
SMTP_RELAY = Relay.parse(_url) if (_url := os.environ.get("SELVEDGE_SMTP_URL")) else None
MAIL_FROM = os.environ.get("SELVEDGE_MAIL_FROM") or f"Selvedge <no-reply@{urlsplit(PUBLIC_URL).hostname}>"
CRS_DIR = Path(os.environ.get("SELVEDGE_CRS_DIR") or "/usr/share/modsecurity-crs").absolute()
DASHBOARD_DIR = bundled.dashboard()
EDGE_BINARY = bundled.edge_binary()

_public = urlsplit(PUBLIC_URL)
SECRET_KEY = environment.secret_key("SELVEDGE_SECRET_KEY")
SECRET_KEY_FALLBACKS = environment.listed("SELVEDGE_OLD_SECRET_KEYS")
WRAPPING_KEY_FILE = Path(_path) if (_path := os.environ.get("SELVEDGE_WRAPPING_KEY_FILE")) else None
_other_hosts = environment.host_names("SELVEDGE_ALLOWED_HOSTS")
ALLOWED_HOSTS = [_public.hostname or "", "localhost", "127.0.0.1", "[::1]", *_other_hosts]
PREVIEW_DOMAIN = preview_domain(
    os.environ.get("SELVEDGE_PREVIEW_URL", ""), dashboard_url=PUBLIC_URL, other_hosts=_other_hosts
)
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = _public.scheme == "https"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]

INSTALLED_APPS = [
    "django.contrib.postgres",
    "drf_spectacular",
    "selvedge.changes",
    "selvedge.mail",
    "selvedge.accounts",
    "selvedge.organizations",
    "selvedge.zones",
    "selvedge.dns",
    "selvedge.fleet",
    "selvedge.vitals",
    "selvedge.tls",
    "selvedge.dnssec",
    "selvedge.rules",
    "selvedge.firewall",
    "selvedge.traffic",
    "selvedge.delivery",
    "selvedge.caching",
    "selvedge.balancing",
    "selvedge.marketplace",
    "selvedge.history",
    "selvedge.analytics",
    "selvedge.operators",
    "selvedge.joining",
    "selvedge.quotas",
    "selvedge.packets",
    "selvedge.rollouts",
    "selvedge.spectrum",
    "selvedge.sso",
    "selvedge.approvals",
    "selvedge.alerts",
    "selvedge.monitoring",
]
MIDDLEWARE = [
    "selvedge.monitoring.middleware.counting",
    "selvedge.api.middleware.conventions",
    "selvedge.approvals.middleware.withholding",
]
# These ask for three of Django's layers by name. `conventions` sets their headers, and every write that comes with a
# cookie has its CSRF token checked as it is authenticated.
SILENCED_SYSTEM_CHECKS = ["security.W001", "security.W002", "security.W003"]
ROOT_URLCONF = "selvedge.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {
    "default": {
        **environment.database("SELVEDGE_DATABASE_URL"),
        "CONN_HEALTH_CHECKS": True,
    }
}
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
    "min_size": 2,
    "max_size": 12,
    "timeout": 20,
    # While PostgreSQL is away, the pool's own pauses would double for five minutes. This has it begin anew instead.
    "reconnect_timeout": 3,
    "reconnect_failed": ConnectionPool.check,
}

# The SDK sends a zone file as a plain form field, which Django counts against this.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 << 20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["selvedge.api.parsers.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "selvedge.api.parsers.LenientNegotiation",
    "DEFAULT_SCHEMA_CLASS": "selvedge.api.schema.Schema",
    "EXCEPTION_HANDLER": "selvedge.api.envelope.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Selvedge API",
    "VERSION": "4",
    "SERVERS": [{"url": "/client/v4"}],
    "SCHEMA_PATH_PREFIX": "/client/v4",
    "SCHEMA_PATH_PREFIX_TRIM": True,
    "COMPONENT_SPLIT_PATCH": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"token": []}],
}

METRICS_TOKEN = environment.optional_token("SELVEDGE_METRICS_TOKEN")
LOGGING = logs.configuration(
    environment.choice("SELVEDGE_LOG_FORMAT", logs.FORMATS),
    secrets=[SECRET_KEY, *SECRET_KEY_FALLBACKS, ACME_EAB_KEY, METRICS_TOKEN],
)

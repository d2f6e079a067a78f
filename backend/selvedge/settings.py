"""Django's settings, from the environment. docs/configuration.md lists the variables."""

import gc
import os
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from selvedge.mail.relay import Relay
from selvedge.marketplace.preview.domain import preview_domain

django_stubs_ext.monkeypatch()

# At its defaults the collector takes a quarter of a start, and a large import's objects cause full collections.
gc.set_threshold(20_000, 10, 100)


def _required(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise ImproperlyConfigured(f"{name} is not set.")


def _listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def _number(name: str, default: int, *, within: range) -> int:
    text = os.environ.get(name) or str(default)
    if not (text.isdecimal() and int(text) in within):
        raise ImproperlyConfigured(f"{name} must be a number from {within[0]} to {within[-1]}, not {text!r}.")
    return int(text)


def _host_and_port(name: str) -> tuple[str, int] | None:
    if not (value := os.environ.get(name)):
        return None
    parts = urlsplit(f"//{value}")
    if not parts.hostname:
        raise ImproperlyConfigured(f"{name} must be HOST:PORT, not {value!r}.")
    return parts.hostname, parts.port or 53


PUBLIC_URL = _required("SELVEDGE_URL").rstrip("/")
PLATFORM_ZONE = _required("SELVEDGE_PLATFORM_ZONE").lower().strip(".")
REDIS_URL = _required("SELVEDGE_REDIS_URL")
RESOLVER = _host_and_port("SELVEDGE_RESOLVER")
LOCAL_STACK = os.environ.get("SELVEDGE_LOCAL") == "1"
OWN_RANGES = [ip_network(item, strict=False) for item in _listed("SELVEDGE_OWN_RANGES")]
RESERVED_PORTS = [int(item) for item in _listed("SELVEDGE_RESERVED_PORTS")]
EDGE_DNS_PORT = int(os.environ.get("SELVEDGE_DNS_PORT", "53"))
EDGE_HTTP_PORT = int(os.environ.get("SELVEDGE_HTTP_PORT", "80"))
EDGE_HTTPS_PORT = int(os.environ.get("SELVEDGE_HTTPS_PORT", "443"))
# Where the local stack's first edge listens on 127.0.0.1. Elsewhere it is 0.
LOCAL_EDGE_PORT = int(os.environ.get("SELVEDGE_HTTP_PORT", "0")) if LOCAL_STACK else 0
API_RATE_LIMIT = int(os.environ.get("SELVEDGE_API_RATE_LIMIT", "12000"))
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
ACME_EAB_KEY = _required("SELVEDGE_ACME_EAB_KEY") if ACME_EAB_KEY_ID else ""
ACME_MAX_NAMES = _number("SELVEDGE_ACME_MAX_NAMES", 50, within=range(2, 101))
ACME_ORDERS_PER_ORGANIZATION = _number("SELVEDGE_ACME_ORDERS_PER_ORGANIZATION", 100, within=range(1, 1_000_001))
SMTP_RELAY = Relay.parse(_url) if (_url := os.environ.get("SELVEDGE_SMTP_URL")) else None
MAIL_FROM = os.environ.get("SELVEDGE_MAIL_FROM") or f"Selvedge <no-reply@{urlsplit(PUBLIC_URL).hostname}>"
_CHECKOUT = Path(__file__).parents[2]
CRS_DIR = Path(os.environ.get("SELVEDGE_CRS_DIR") or "/usr/share/modsecurity-crs").absolute()
DASHBOARD_DIR = Path(os.environ.get("SELVEDGE_DASHBOARD_DIR") or _CHECKOUT / "frontend" / "dist")
EDGE_BINARY = Path(os.environ.get("SELVEDGE_EDGE_BINARY") or _CHECKOUT / "build" / "edge" / "selvedge-edge")

_public = urlsplit(PUBLIC_URL)
SECRET_KEY = _required("SELVEDGE_SECRET_KEY")
SECRET_KEY_FALLBACKS = _listed("SELVEDGE_OLD_SECRET_KEYS")
WRAPPING_KEY_FILE = Path(_path) if (_path := os.environ.get("SELVEDGE_WRAPPING_KEY_FILE")) else None
ALLOWED_HOSTS = [_public.hostname or "", "localhost", "127.0.0.1", "[::1]", *_listed("SELVEDGE_ALLOWED_HOSTS")]
PREVIEW_DOMAIN = preview_domain(
    os.environ.get("SELVEDGE_PREVIEW_URL", ""), dashboard_url=PUBLIC_URL, other_hosts=_listed("SELVEDGE_ALLOWED_HOSTS")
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
    "selvedge.packets",
    "selvedge.spectrum",
    "selvedge.sso",
    "selvedge.approvals",
    "selvedge.alerts",
]
MIDDLEWARE = ["selvedge.api.middleware.conventions", "selvedge.approvals.middleware.withholding"]
ROOT_URLCONF = "selvedge.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES = {
    "default": {
        **dj_database_url.parse(_required("SELVEDGE_DATABASE_URL")),
        "CONN_HEALTH_CHECKS": True,
    }
}
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 12, "timeout": 20}  # type: ignore[index]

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

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "selvedge": {"level": "INFO"},
        "selvedge_workers": {"level": "INFO"},
    },
}

"""Reads settings from environment variables, and refuses a wrong or unsafe value by its variable's name."""

import os
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from publicsuffixlist import PublicSuffixList

PORTS = range(1, 65536)
SHORTEST_SECRET_KEY = 32
FEWEST_DIFFERENT_CHARACTERS = 8


def required(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise ImproperlyConfigured(f"{name} is not set.")


def listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def switch(name: str) -> bool:
    return os.environ.get(name) == "1"


def number(name: str, default: int, *, within: range) -> int:
    return _number(name, os.environ.get(name, "").strip() or str(default), within)


def choice(name: str, choices: Sequence[str]) -> str:
    """The first is the default."""
    if (value := os.environ.get(name, "").strip() or choices[0]) not in choices:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(choices)}, not {value!r}.")
    return value


def ports(name: str) -> list[int]:
    return [_number(name, item, PORTS) for item in listed(name)]


def ranges(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(item, strict=False) for item in listed(name)]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list address ranges, such as 10.0.0.0/8: {error}.") from None


def host_and_port(name: str) -> tuple[str, int] | None:
    if not (value := os.environ.get(name)):
        return None
    try:
        parts = urlsplit(f"//{value}")
        if parts.hostname:
            return parts.hostname, parts.port or 53
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be HOST:PORT, not {value!r}.")


def public_url(name: str) -> str:
    url = required(name).rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_sound = False
    if not (is_sound and parts.hostname) or parts.query or parts.fragment:
        raise ImproperlyConfigured(f"{name} must be like https://dash.example.com, with no user, query or fragment.")
    if switch("SELVEDGE_LOCAL") and not _is_loopback(parts.hostname):
        raise ImproperlyConfigured(
            f"SELVEDGE_LOCAL lets tenants reach this machine's own ports, so it cannot be set while {name} is {url}."
        )
    if parts.scheme == "http" and not switch("SELVEDGE_PLAIN_HTTP") and _is_public(parts.hostname):
        raise ImproperlyConfigured(
            f"{name} would send passwords and tokens to {parts.hostname} unencrypted. "
            "Use https, or set SELVEDGE_PLAIN_HTTP=1 if only a private network leads there."
        )
    return url


def host_names(name: str) -> list[str]:
    if "*" in (hosts := listed(name)):
        raise ImproperlyConfigured(f"{name} must name its hosts. With `*`, any site could point its name at the API.")
    return hosts


def secret_key(name: str) -> str:
    key = required(name)
    if _is_guessable(key):
        raise ImproperlyConfigured(
            f"{name} must be {SHORTEST_SECRET_KEY} or more random characters, as from `openssl rand -hex 32`. "
            "If the present one has been in use, keep it in SELVEDGE_OLD_SECRET_KEYS until `rotate_keys` has run."
        )
    return key


def optional_token(name: str) -> str:
    if (token := os.environ.get(name, "").strip()) and _is_guessable(token):
        raise ImproperlyConfigured(
            f"{name} must be {SHORTEST_SECRET_KEY} or more random characters, as from `openssl rand -hex 32`."
        )
    return token


# These two never quote their URL, which may hold a password.


def database(name: str) -> dict[str, Any]:
    url = required(name)
    try:
        parsed = dict(dj_database_url.parse(url))
    except ValueError:
        parsed = {}
    if parsed.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured(f"{name} must be like postgresql://USER:PASSWORD@HOST/NAME, percent-encoded.")
    return parsed


def redis_url(name: str) -> str:
    url = required(name)
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured(f"{name} must begin with redis://, rediss:// or unix://.")
    return url


def _number(name: str, text: str, within: range) -> int:
    if not (text.isdecimal() and len(text) < 20 and int(text) in within):
        raise ImproperlyConfigured(f"{name} must be a number from {within[0]} to {within[-1]}, not {text!r}.")
    return int(text)


def _is_guessable(secret: str) -> bool:
    return len(secret) < SHORTEST_SECRET_KEY or len(set(secret)) < FEWEST_DIFFERENT_CHARACTERS


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _is_public(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        if _is_loopback(host) or host.endswith(".arpa"):
            return False
        return PublicSuffixList(accept_unknown=False).privatesuffix(host) is not None

"""The SMTP server that takes our mail. The settings import this module, so it needs none of them."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

STARTTLS, TLS, PLAIN = "smtp", "smtps", "smtp+plain"
DEFAULT_PORTS = {STARTTLS: 587, TLS: 465, PLAIN: 25}


@dataclass(frozen=True)
class Relay:
    scheme: str
    host: str
    port: int
    username: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def parse(cls, url: str) -> "Relay":
        """Its complaints never quote the URL, which may hold a password."""
        try:
            parts = urlsplit(url)
            port = parts.port or DEFAULT_PORTS[parts.scheme]
        except (ValueError, KeyError):
            parts = None
        if not (parts and parts.scheme in DEFAULT_PORTS and parts.hostname) or parts.path.strip("/") or parts.query:
            raise ImproperlyConfigured(
                "SELVEDGE_SMTP_URL must be smtp://, smtps:// or smtp+plain://, then [USER:PASSWORD@]HOST[:PORT]."
            )
        if parts.scheme == PLAIN and parts.password:
            raise ImproperlyConfigured(
                "SELVEDGE_SMTP_URL would send its password unencrypted. Use smtp:// or smtps://."
            )
        return cls(parts.scheme, parts.hostname, port, unquote(parts.username or ""), unquote(parts.password or ""))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

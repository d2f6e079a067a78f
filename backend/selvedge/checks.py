"""Our part of `check --deploy`: what works, and so is not refused, but does not belong in production."""

from typing import Any

from django.conf import settings
from django.core.checks import Tags, register
from django.core.checks import Warning as Advice


@register(Tags.security, deploy=True)
def production(**_: Any) -> list[Advice]:
    is_plain = not settings.PUBLIC_URL.startswith("https://")
    findings = {
        "W001": (settings.LOCAL_STACK, "SELVEDGE_LOCAL is set, so test names need no proof and origins may be local."),
        "W002": (is_plain, "SELVEDGE_URL is not https, so passwords, cookies and tokens travel unencrypted."),
        "W003": (not settings.HSTS_SECONDS, "SELVEDGE_HSTS_SECONDS is 0, so browsers may try plain HTTP first."),
    }
    return [Advice(message, id=f"selvedge.{code}") for code, (applies, message) in findings.items() if applies]

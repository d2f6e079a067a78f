"""Bearer secrets. With 256 random bits a fast, unsalted hash is as safe as a slow one, and can be looked up."""

import hashlib
import secrets


def new_secret() -> str:
    """Within the alphabet and length that Terraform insists on. The prefix lets secret scanners recognise one."""
    return f"slv_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()

"""Why a record cannot be saved."""

from enum import IntEnum


class Code(IntEnum):
    """Cloudflare's numbers, which clients branch on."""

    NAME = 9000
    PROXIED = 9003
    TYPE = 9004
    A_CONTENT = 9005
    AAAA_CONTENT = 9006
    CONTENT = 9007
    TTL = 9021
    PRIORITY = 9100
    DATA = 9101
    ATTRIBUTE = 9300
    TOO_MANY = 81045
    CNAME_BESIDE_OTHERS = 81053
    BESIDE_CNAME = 81054
    NS_BESIDE_OTHERS = 81055
    BESIDE_NS = 81056
    IDENTICAL = 81058


class RecordFault(Exception):
    def __init__(self, code: Code, message: str, field: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = field


class Invalid(RecordFault):
    """The record is wrong in itself."""


class Clash(RecordFault):
    """The record cannot stand beside what the zone holds."""


def bad_content(message: str) -> Invalid:
    return Invalid(Code.CONTENT, message, "content")


def shown(text: object) -> str:
    """A user's value for a message: short, and with invisible characters spelled out."""
    text = str(text)
    visible = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text[:80])
    return f"'{visible}{'…' if len(text) > 80 else ''}'"

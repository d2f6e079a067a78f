"""From a file's bytes to its lines."""

import codecs
import re

from selvedge.dns import limits
from selvedge.dns.faults import shown
from selvedge.dns.zonefile.notes import LineFault, Warnings

# UTF-32's marks come first, since one of them starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an office document",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF": "a PDF document",
    b"{\\rtf": "rich text",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")


def read_lines(data: bytes, warnings: Warnings) -> list[str]:
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise LineFault(1, f"This file is {what}. A zone file is plain text.")
    text = _decode(data)
    # Copying text between systems twice leaves CR CR LF. DOS ends a file with Ctrl-Z.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\0\n")
    if text.count("\n") >= limits.MAX_FILE_LINES:
        raise LineFault(limits.MAX_FILE_LINES + 1, f"A file has at most {limits.MAX_FILE_LINES:,} lines.")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise LineFault(line, f"It holds the control character {shown(control[0])}. A zone file is plain text.")
    lines = text.split("\n")
    if not text.isascii():
        for index, written in enumerate(lines):
            if not written.isascii() and _UNDECODED.search(written):
                lines[index] = _as_western(written)
                message = "This line is not UTF-8, and was read as Windows-1252 (Latin-1): {text}."
                warnings.add(index + 1, message, text=shown(lines[index]))
    return lines


def _decode(data: bytes) -> str:
    encoding = next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), _unmarked(data))
    try:
        return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "strict")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise LineFault(line, f"The file starts as {encoding.upper()}, but is damaged or cut short here.") from None


def _unmarked(data: bytes) -> str:
    """ASCII in UTF-16 has a zero in every other byte."""
    start = data[:4]
    if len(start) == 4 and start.count(0) == 2:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8"


def _as_western(line: str) -> str:
    data = line.encode(errors="surrogateescape")
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return data.decode("latin-1")

import json
import logging
import subprocess
import sys

import pytest

from selvedge import logs

SECRET = "Zq7vK2xW9mB4Zq7vK2xW9mB4"
FORGERY = 'x\n2031-01-01 00:00:00,000 INFO selvedge: forged\r\x1b[2K\u2028"}\n{"level":"info"}'


def record_of(message):
    try:
        raise ValueError(message)
    except ValueError:
        return logging.LogRecord("selvedge.dns", logging.ERROR, "", 1, "Failed: %s", (message,), sys.exc_info())


@pytest.mark.parametrize("formatter", [logs.Plain, logs.Json])
def test_secrets_are_hidden_in_messages_and_tracebacks(formatter):
    for text in (
        f"redis://:{SECRET}@cache:6379/0",
        f"postgresql://user:p@{SECRET}@db/selvedge",
        f"Authorization: Bearer {SECRET}",
        f"https://sso.example/back?x=1&code={SECRET}",
        f"-----BEGIN EC PRIVATE KEY-----\nAA+/\n{SECRET}\n-----END EC PRIVATE KEY-----",
        f"DETAIL:  Failing row contains (1, {SECRET}).",
    ):
        written = formatter([]).format(record_of(text))
        assert SECRET not in written
        assert written.count(logs.HIDDEN) == 2
    written = formatter(["", SECRET]).format(record_of(f"{SECRET} at https://example.com:8443/a@b"))
    assert SECRET not in written
    assert "[hidden] at https://example.com:8443/a@b" in written


def test_no_input_forges_a_record():
    first, *rest = logs.Plain([]).format(record_of(FORGERY)).splitlines()
    assert first.endswith("ERROR selvedge.dns: Failed: x")
    assert all(line.startswith("    ") and line.isprintable() for line in rest)

    [line] = logs.Json([]).format(record_of(FORGERY)).splitlines()
    members = json.loads(line)
    assert (members["level"], members["logger"], members["message"]) == ("error", "selvedge.dns", f"Failed: {FORGERY}")
    assert members["exception"].startswith("Traceback")
    assert members["time"].endswith("Z")


@pytest.mark.parametrize(
    ("log_format", "flags", "expected"),
    [
        ("plain", {}, ["started", "GET /back?code=[hidden]"]),
        ("plain", {"access_log": False}, ["started"]),
        ("plain", {"log_level": "warning"}, []),
        ("json", {}, ["started"]),
    ],
)
def test_uvicorn_keeps_its_flags_and_quotes_no_secret(log_format, flags, expected):
    program = f"""
import logging.config, uvicorn
from selvedge import logs
uvicorn.Config("", **{flags})
logging.config.dictConfig(logs.configuration("{log_format}", []))
logging.getLogger("uvicorn.error").info("started")
logging.getLogger("uvicorn.access").info("GET /back?code={SECRET}")
"""
    lines = subprocess.check_output([sys.executable, "-c", program], stderr=subprocess.STDOUT, text=True).splitlines()
    assert len(lines) == len(expected)
    assert all(part in line for part, line in zip(expected, lines, strict=True))

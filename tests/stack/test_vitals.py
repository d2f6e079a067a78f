"""From a crash on an edge to an operator's mail."""

import os
import signal
from pathlib import Path

from tests.support.metrics import samples
from tests.support.stack import descendants
from tests.support.waiting import wait_for

_CRASHES = "SELECT backtrace FROM vitals_crash WHERE role = 'vetter' AND signal = 'SIGILL' AND mailed_count = 1"


def test_a_crash_reaches_the_database_the_mail_and_the_metrics(stack):
    children = descendants(stack.pids["edge-1"])
    [vetter] = [pid for pid in children if Path(f"/proc/{pid}/comm").read_text() == "vetter\n"]
    os.kill(vetter, signal.SIGILL)

    def mailed():
        # Or the mail about another test's crash would hold this one back.
        stack.sql("DELETE FROM vitals_crashnotice")
        return stack.sql(_CRASHES)

    [(backtrace,)] = wait_for(mailed, "the report to be mailed", pause=0.25)
    assert backtrace[-1].startswith("_start (selvedge-edge+0x")
    assert backtrace[0] in stack.mail_to(stack.info["email"], "edge-1: vetter ended with SIGILL")

    found = samples(stack.manage("metrics"))
    assert found["selvedge_fleet_crashes_total edge-1"] >= 1
    assert found["selvedge_push_workers"] == found["selvedge_fleet_connected edge-1"] == 1

import time

PATIENCE_SECONDS = 60  # for a busy machine; a test that passes never waits this long


def wait_for(condition, what="", seconds=PATIENCE_SECONDS, pause=0.02):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain for {what or condition}"
        time.sleep(pause)
    return value

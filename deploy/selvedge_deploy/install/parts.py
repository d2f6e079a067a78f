"""Becomes one process of an installed control plane, with the settings in /etc/selvedge."""

import os
import sys

from selvedge_deploy.errors import StackError
from selvedge_deploy.install import layout
from selvedge_deploy.programs import worker

# The edge keeps a connection to an origin for less time, so none is closed just as it sends a request.
KEEP_ALIVE_SECONDS = 120
PARTS = {
    "api": [
        *("uvicorn", "selvedge.asgi:application", "--host=127.0.0.1", f"--port={layout.API_PORT}", "--lifespan=off"),
        *("--proxy-headers", "--forwarded-allow-ips=127.0.0.1", "--no-access-log", "--no-server-header"),
        *(f"--timeout-keep-alive={KEEP_ALIVE_SECONDS}", "--timeout-graceful-shutdown=5"),
    ],
    "publish": worker("publish", "selvedge_workers", "--pool=threads", "--concurrency=4"),
    "slow": worker("slow", "selvedge_workers", "--concurrency=2"),
    # These mostly wait for others, so they can share one process's memory.
    "errands": worker("mail,lookups,certificates", "selvedge_workers", "--pool=threads", "--concurrency=10"),
    "push": worker("push", "selvedge_workers.push.app", "--pool=solo"),
    "beat": ["celery", "--quiet", "--app", "selvedge_workers", "beat", "--schedule", str(layout.STATE / "beat")],
}

if __name__ == "__main__":
    try:
        os.execve(sys.executable, [sys.executable, "-m", *PARTS[sys.argv[1]]], os.environ | layout.environment())
    except StackError as error:
        sys.exit(str(error))

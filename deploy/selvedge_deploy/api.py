"""Serves the API on every loopback address, where uvicorn's command line takes only one."""

import socket
import sys

import uvicorn

from selvedge_deploy.ports import family_of, loopback_addresses


def serve(port: int) -> None:
    listeners = [socket.create_server((address, port), family=family_of(address)) for address in loopback_addresses()]
    config = uvicorn.Config(
        "selvedge.asgi:application",
        workers=1,
        lifespan="off",
        proxy_headers=False,
        access_log=False,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run(listeners)


if __name__ == "__main__":
    serve(int(sys.argv[1]))

"""Running an application on a port."""

from __future__ import annotations

import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from larc.files import at
from larc.service.memory import collecting_steadily

_BACKLOG = 1_024  # connections
_GRACE = 1  # seconds for which requests may run on after a stop; one that waits for a change would never end
_KEEP_ALIVE = 75  # seconds, so that a robot's connection outlasts its pauses


class Server:
    """The port is taken at once, so `url` can be called as soon as it is known. Port 0 takes any that is free."""

    def __init__(self, app: ASGIApp, host: str = "127.0.0.1", port: int = 0) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with at(f"{host}, port {port}"):
            self._socket = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        settings = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        """Until Ctrl-C, or `stop` from another thread."""
        with self._socket, collecting_steadily(), suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

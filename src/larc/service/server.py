"""Running an application from `create_app` on a port."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from larc.files import at
from larc.service.memory import collecting_steadily
from larc.service.service import Service

_BACKLOG = 1_024  # connections
_GRACE = 5  # seconds for which requests may run on after a stop
_KEEP_ALIVE = 75  # seconds, so that a robot's connection outlasts its pauses


class Server:
    """The port is taken at once, so `url` can be called as soon as it is known. Port 0 takes any that is free."""

    def __init__(self, app: FastAPI, host: str = "127.0.0.1", port: int = 0) -> None:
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
        self._server = _Uvicorn(settings, app.state.service)

    def run(self) -> None:
        """Until Ctrl-C, or `stop` from another thread."""
        with self._socket, collecting_steadily(), suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


class _Uvicorn(uvicorn.Server):
    def __init__(self, settings: uvicorn.Config, service: Service) -> None:
        super().__init__(settings)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stop_waiting()
        await super().shutdown(sockets)

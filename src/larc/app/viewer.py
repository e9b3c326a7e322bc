"""The viewer's server. It serves one page about one room, and answers that page alone."""

from __future__ import annotations

import ipaddress
import json
import socket
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from larc.app.corrections import Corrections
from larc.errors import LarcError
from larc.files import at
from larc.model import Model
from larc.pages.answers import answer_data
from larc.pages.document import document, room_data, room_middle
from larc.scene.scene import Scene

_MOST_BYTES = 100_000


class _Request(msgspec.Struct):
    text: str = ""
    object: Annotated[int, msgspec.Meta(ge=0)] | None = None
    viewer: tuple[float, float, float] | None = None


class Viewer(ThreadingHTTPServer):
    def __init__(
        self, model: Model, scene: Scene, corrections: Corrections, host: str = "127.0.0.1", port: int = 0
    ) -> None:
        self.model, self.scene, self.corrections, self.host = model, scene, corrections, host
        room = room_data(scene, model.guesses(scene))
        self.page = document("viewer", {"room": room, "live": True}, is_live=True).encode()
        self.calls: dict[str, Callable[[_Request], Any]] = {
            "/ground": self._ground,
            "/describe": self._describe,
            "/teach": self._teach,
        }
        model.attempt(scene, ["the chair near the door"])  # so that the first real sentence waits for nothing
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with at(f"{host}, port {port}"):
            super().__init__((host, port), _Handler)

    @property
    def url(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.server_port}/"

    def is_called(self, host: str) -> bool:
        """Any other name could be a stranger's that has been pointed at this machine."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self.host.lower(), socket.gethostname().lower()) or bool(
                ipaddress.ip_address(name)
            )
        return False

    def _ground(self, request: _Request) -> dict[str, Any]:
        viewer = request.viewer and self.scene.axes.in_file(room_middle(self.scene) + request.viewer).tolist()
        return answer_data(
            self.scene, request.text, self.model.ground(self.scene, request.text, viewer=viewer).to_dict()
        )

    def _describe(self, request: _Request) -> dict[str, Any]:
        return {"text": self.model.describe(self.scene, self.scene.objects[self._position(request)].id)}

    def _teach(self, request: _Request) -> dict[str, Any]:
        self.model.ground(self.scene, request.text)  # a sentence that cannot be read would teach nothing
        rows = self.corrections.add(self.scene, request.text, self._position(request))
        return {"rows": f"{rows} correction{'s' * (rows > 1)}", "command": self.corrections.command}

    def _position(self, request: _Request) -> int:
        if request.object is None or request.object >= len(self.scene):
            raise LarcError("the room has no such object")
        return request.object


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout, disable_nagle_algorithm = 30, True

    def do_GET(self) -> None:
        if not self.server.is_called(self.headers.get("Host", "")):
            self._refuse(HTTPStatus.FORBIDDEN, "open the address that larc view printed")
        elif self.path.partition("?")[0] != "/":
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")
        else:
            self._send(HTTPStatus.OK, "text/html; charset=utf-8", self.server.page)

    def do_POST(self) -> None:
        host, length = self.headers.get("Host", ""), self.headers.get("Content-Length", "")
        is_own = self.server.is_called(host) and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not (length.isdecimal() and len(length) < 9 and int(length) <= _MOST_BYTES):
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the request is too long")
        body = self.rfile.read(int(length))
        # A browser sends JSON to another origin only after asking, and is never told that it may.
        if not is_own or self.headers.get_content_type() != "application/json":
            return self._refuse(HTTPStatus.FORBIDDEN, "only the viewer's own page may call this")
        if self.path not in self.server.calls:
            return self._refuse(HTTPStatus.NOT_FOUND, "there is no such call")
        try:
            reply = self.server.calls[self.path](msgspec.json.decode(body, type=_Request))
        except (LarcError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        return self._send(HTTPStatus.OK, "application/json", json.dumps(reply).encode())

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not logged."""

    def _refuse(self, status: HTTPStatus, error: str) -> None:
        self._send(status, "application/json", json.dumps({"error": error}).encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        for name, value in {
            "Content-Type": kind, "Content-Length": str(len(content)), "Cache-Control": "no-store",
            "Content-Security-Policy": "frame-ancestors 'none'", "Cross-Origin-Resource-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }.items():  # fmt: skip
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)

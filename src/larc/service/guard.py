"""Who may call the HTTP server, and how much they may send. It stands in front of every route."""

import asyncio
import hmac
import ipaddress
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]
_LINGER = 1  # seconds
_encode = msgspec.json.Encoder().encode


def json_response(content: Any, status: int = HTTPStatus.OK, headers: Any = None) -> Response:
    return Response(_encode(content), status, headers, "application/json")


def error_response(status: int, cause: str, headers: Any = None) -> Response:
    return json_response({"error": cause}, status, headers)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    return False


class Guard:
    """ASGI middleware.

    Args:
        app: What it guards.
        token: What a request must bear, if anything.
        is_local: Whether only this machine's own names are answered to. Any other name could be a stranger's that has
            been pointed here, so that their page may call.
        most_bytes: The largest body.
        open_paths: What needs no token, as it shows no scene. One that ends in a slash, but for "/", is a folder.
    """

    def __init__(
        self, app: ASGIApp, token: str | None, is_local: bool, most_bytes: int, open_paths: Collection[str]
    ) -> None:
        self.app, self.is_local, self.most_bytes, self.open_paths = app, is_local, most_bytes, open_paths
        self._token = token.encode() if token else None
        self._open_folders = tuple(path for path in open_paths if path.endswith("/") and path != "/")
        self._too_large = f"the body is over the limit of {most_bytes:,} bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        received, is_too_large, has_more = 0, False, True

        async def counted() -> Message:
            nonlocal received, has_more
            message = await receive()
            has_more = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received > self.most_bytes:
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, self._too_large)
            return message

        async def with_headers(message: Message) -> None:
            nonlocal is_too_large
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                is_too_large = message["status"] == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            elif is_too_large and has_more:
                await send({**message, "more_body": True})
                await _discard_body(receive)
                message = {"type": message["type"]}
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, counted, with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers: dict[bytes, bytes] = dict(scope["headers"])
        host = headers.get(b"host", b"")
        if self.is_local and not _names_this_machine(host):
            return error_response(HTTPStatus.FORBIDDEN, "the Host header must name this machine, such as 127.0.0.1")
        if headers.get(b"origin") not in (None, b"http://" + host, b"https://" + host):
            return error_response(HTTPStatus.FORBIDDEN, "pages of other origins may not call this service")
        if self._token and not self._is_open(scope["path"]):
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if not (scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token)):
                cause = "send the service's token, as the header Authorization: Bearer TOKEN"
                return error_response(HTTPStatus.UNAUTHORIZED, cause, {"WWW-Authenticate": "Bearer"})
        length = headers.get(b"content-length", b"")
        if length.isdigit() and float(length) > self.most_bytes:
            return error_response(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, self._too_large)
        return None

    def _is_open(self, path: str) -> bool:
        return path in self.open_paths or path.startswith(self._open_folders)


async def _discard_body(receive: Receive) -> None:
    """A client that is cut off while it sends never reads why."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER):
            while (await receive()).get("more_body"):
                pass


@lru_cache(64)
def _names_this_machine(host: bytes) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(f"//{host.decode()}").hostname or "")
    return False

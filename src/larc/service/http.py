"""The service over HTTP."""

import codecs
from collections.abc import Callable, Collection
from functools import cache, partial
from http import HTTPStatus
from typing import Annotated, Any

import fastapi
import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match, Route

from larc.errors import LarcError
from larc.language.english.parser import MAX_SENTENCE_LENGTH
from larc.service import openapi
from larc.service.guard import Guard, error_response, is_loopback, json_response
from larc.service.messages import NotStored, OverLimit, Query, Summary, UnknownScene, Update
from larc.service.service import Service

LONGEST_WAIT = 25.0  # seconds; proxies give up at 30
VERSION_HEADER = "Scene-Version"
_API_VERSION = "1"
_DOCS_FILES = "/docs/files"
_STATUSES: dict[type, HTTPStatus] = {
    UnknownScene: HTTPStatus.NOT_FOUND,
    OverLimit: HTTPStatus.CONFLICT,
    NotStored: HTTPStatus.INSUFFICIENT_STORAGE,
}
# Work on less than this takes a few milliseconds, which threads would only make slower.
_QUICK_OBJECTS, _QUICK_BYTES = 200, 40_000


def create_app(
    service: Service, *, host: str = "127.0.0.1", token: str | None = None, open_paths: Collection[str] = ()
) -> FastAPI:
    """The application. Routes that a caller adds to it are guarded alike, and their `LarcError`s become JSON.

    Args:
        service: What it serves.
        host: The address that it will be bound to. Any but loopback needs a token.
        token: What each request must bear, as `Authorization: Bearer TOKEN`.
        open_paths: Further paths that need no token, as they show no scene.
    """
    if not (token or is_loopback(host)):
        raise LarcError(f"others could reach {host!r}, so it needs a token: set LARC_TOKEN to a long random text")
    app = FastAPIOffline(
        title="larc",
        summary="Find the object that an English sentence means in a 3D room.",
        version=_API_VERSION,
        redoc_url=None,
        static_url=_DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for kind in (LarcError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _as_json)
    app.add_middleware(
        Guard,
        token=token,
        is_local=is_loopback(host),
        most_bytes=service.limits.body_bytes,
        open_paths=("/docs", f"{_DOCS_FILES}/", "/openapi.json", *open_paths),
    )
    app.state.service = service
    _add_routes(app, service)
    app.openapi = cache(partial(_document, app.openapi, bool(token)))  # type: ignore[method-assign]
    return app


def decoded[Result](body: bytes, shape: type[Result]) -> Result:
    """A request's body, checked against a type that msgspec knows."""
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=shape)
    except msgspec.ValidationError as error:
        raise LarcError(f"{error!s:.300}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"the body is not valid JSON: {error}") from None


def _add_routes(app: FastAPI, service: Service) -> None:
    @app.post("/scenes/{id}/ground", **openapi.operation(openapi.Answer, Query))
    async def ground(id: str, request: Request) -> Response:
        """Answer a description, a command or a question. The header Scene-Version says which scene was asked."""
        query = decoded(await request.body(), Query)

        def reply() -> Response:
            answer, version = service.ground(id, query)
            return json_response(answer.to_dict(), headers={VERSION_HEADER: str(version)})

        return await _run(
            reply, len(service.get(id).scene) <= _QUICK_OBJECTS and len(query.text) <= MAX_SENTENCE_LENGTH
        )

    @app.patch("/scenes/{id}", **openapi.operation(Summary, openapi.Update))
    async def update_scene(id: str, request: Request) -> Response:
        """Add, change and remove objects."""
        body = await request.body()
        is_quick = len(body) <= _QUICK_BYTES and not service.store
        return json_response(Summary.of(await _run(lambda: service.update(id, decoded(body, Update)), is_quick)))

    @app.put("/scenes/{id}", **openapi.operation(Summary, openapi.Scene))
    async def put_scene(id: str, request: Request) -> Response:
        """Add a scene, or replace it whole. Its conversations go on if its objects have ids."""
        body = await request.body()
        is_quick = len(body) <= _QUICK_BYTES and not service.store
        return json_response(Summary.of(await _run(lambda: service.put(id, decoded(body, dict)), is_quick)))

    @app.get("/scenes/{id}", **openapi.operation(openapi.StoredScene))
    async def get_scene(
        id: str,
        after: Annotated[
            int | None, fastapi.Query(description=f"Wait up to {LONGEST_WAIT:g} s for a version other than this.")
        ] = None,
    ) -> Response:
        """The scene, as a scene file holds it, with its version."""
        scene, version = service.get(id) if after is None else await service.changed(id, after, LONGEST_WAIT)
        return await _run(lambda: json_response({"version": version} | scene.to_dict()), len(scene) <= _QUICK_OBJECTS)

    @app.delete("/scenes/{id}", **openapi.operation(Summary))
    async def delete_scene(id: str) -> Response:
        """Remove a scene and its conversations."""
        return json_response(Summary.of(await _run(partial(service.delete, id), not service.store)))

    @app.get("/scenes", **openapi.operation(openapi.Scenes))
    async def list_scenes() -> Response:
        """Each scene's id, size and version."""
        return json_response({"scenes": service.scenes()})


async def _run[Result](job: Callable[[], Result], is_quick: bool) -> Result:
    return job() if is_quick else await run_in_threadpool(job)


async def _as_json(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        is_unrouted = error.detail == HTTPStatus(error.status_code).phrase
        cause = f"there is no {request.method} {request.scope['path']:.80}; see /docs" if is_unrouted else error.detail
        is_other_method = error.status_code == HTTPStatus.METHOD_NOT_ALLOWED
        return error_response(error.status_code, cause, _allowed(request) if is_other_method else error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return error_response(HTTPStatus.UNPROCESSABLE_ENTITY, f"{first['loc'][-1]}: {first['msg']}")
    return error_response(_STATUSES.get(type(error), HTTPStatus.UNPROCESSABLE_ENTITY), str(error))


def _allowed(request: Request) -> dict[str, str]:
    """Starlette would name the methods of the path's first route alone."""
    routes = [
        its for its in request.app.routes if isinstance(its, Route) and its.matches(request.scope)[0] != Match.NONE
    ]
    return {"Allow": ", ".join(sorted({method for route in routes for method in route.methods or ()}))}


def _document(generate: Callable[[], dict[str, Any]], has_token: bool) -> dict[str, Any]:
    document = generate()
    parts = document.setdefault("components", {})
    parts.setdefault("schemas", {}).update(openapi.components())
    if has_token:
        parts["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    return document

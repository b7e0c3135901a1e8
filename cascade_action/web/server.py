"""Serves the pages. There is no login, so it answers only to the names that it was told are its own."""

import socket
from collections.abc import Awaitable, Callable, Collection
from http import HTTPStatus
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from cascade_action.errors import CascadeError
from cascade_action.web import pages
from cascade_action.web.site import Site

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise CascadeError(f"cannot listen on {host}:{port}: {reason}; choose another --port or --host") from None


def run(site: Site, listener: socket.socket, names: Collection[str]) -> None:
    """Serves until the process is interrupted."""
    uvicorn.Server(uvicorn.Config(application(site, names), log_level="warning", ws="none")).run([listener])


def application(site: Site, names: Collection[str]) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    known = {_host_name(name) for name in names} | set(LOOPBACK_NAMES)

    @app.middleware("http")
    async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        # Otherwise any web page could point a name of its own at this address and read the answers.
        if _host_name(request.headers.get("host", "")) not in known:
            message = "Cascade does not answer to this host name; add it with --allow-host."
            return PlainTextResponse(message, HTTPStatus.BAD_REQUEST)
        response = await respond(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        return _error_page(request, HTTPStatus(error.status_code), error.detail)

    @app.exception_handler(CascadeError)
    def failed(request: Request, error: CascadeError) -> Response:
        return _error_page(request, HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    return app


def _error_page(request: Request, status: HTTPStatus, message: str) -> Response:
    message = status.description if message == status.phrase else message
    return pages.render(request, "error.html", status, heading=status.phrase, message=message)


def _host_name(host: str) -> str:
    """A `Host` header without its port, and without the brackets of an IPv6 address."""
    if host.startswith("["):
        return host[1:].partition("]")[0].lower()
    return (host.partition(":")[0] if host.count(":") == 1 else host).lower()

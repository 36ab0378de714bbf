"""What `allelebase serve` runs: the Flask application on a pool of threads, and a short way round it.

A lookup takes a fifth of a millisecond. Flask and a change of thread would more than double that, so one
that is allowed and succeeds is answered on the spot. All else, errors too, takes the usual way.
"""

import gc
import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import msgspec
from a2wsgi import WSGIMiddleware
from flask import Flask

from allelebase.api.access import STATE, Policy, State
from allelebase.api.request_log import log, log_request
from allelebase.api.requests import from_pairs, parsed_query
from allelebase.api.routes import PREFIX, ROUTES
from allelebase.wsgi import create_app

THREADS = 16
_LOOKUP = f"{PREFIX}/probability"


class Server:
    """An ASGI application."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._state: State = app.extensions[STATE]
        self._arguments = next(route.arguments for route in ROUTES if PREFIX + route.path == _LOOKUP)
        self._threads = WSGIMiddleware(self._flask, workers=THREADS, send_queue_size=2)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body = self._lookup(scope) if scope["path"] == _LOOKUP and scope["method"] == "GET" else None
        if body is None:
            await self._usual_way(scope, receive, send)
        else:
            headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": body})

    async def _usual_way(self, scope: Any, receive: Any, send: Any) -> None:
        async def receive_as_coroutine() -> Any:
            return await receive()

        async def send_unless_gone(message: Any) -> None:
            try:
                await send(message)
            except (OSError, RuntimeError):
                # Raising would leave the thread waiting for ever to hand over its next chunk.
                scope["client_is_gone"] = True

        await self._threads(scope, receive_as_coroutine, send_unless_gone)

    def _flask(self, environ: Any, start_response: Any) -> Iterator[bytes]:
        environ["wsgi.input_terminated"] = True  # so that a chunked body is read, and not taken for an empty one
        chunks: Any = self._app(environ, start_response)
        with closing(chunks):
            yield from itertools.takewhile(lambda _: "client_is_gone" not in environ["asgi.scope"], chunks)

    def _lookup(self, scope: Any) -> bytes | None:
        started = time.perf_counter()
        environ = {f"HTTP_{k.decode().upper().replace('-', '_')}": v.decode("latin-1") for k, v in scope["headers"]}
        try:
            self._state.require_read(environ)
            values = from_pairs(parsed_query(scope["query_string"].decode("latin-1")), self._arguments)
            body = msgspec.json.encode(self._state.database.probability(**values))
        except Exception:  # asked again the usual way, which reports it
            return None
        log_request(scope["client"][0], "GET", _LOOKUP, 200, started)
        return body


def load(location: str | None, policy: Policy, quiet: bool) -> Server:
    """Run once in each worker."""
    handler = logging.StreamHandler()
    handler.formatter = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    handler.formatter.converter = time.gmtime
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    server = Server(create_app(location, policy))
    gc.freeze()
    return server

"""What `allelebase serve` runs: the Flask application on pools of threads, and a short way round it.

A lookup takes a fifth of a millisecond. Flask and a change of thread would more than double that, so one that
is allowed and succeeds skips Flask, and on SQLite, which never waits, the thread too.
"""

import asyncio
import contextlib
import gc
import logging
import os
import tempfile
import time
from typing import IO, Any

import msgspec
from a2wsgi import WSGIMiddleware
from flask import Flask
from werkzeug.wsgi import FileWrapper

from allelebase.api.access import STATE, Policy, State
from allelebase.api.problems import MEDIA_TYPE, details
from allelebase.api.request_log import log, log_failure, log_request
from allelebase.api.requests import from_pairs, parsed_query
from allelebase.api.routes import PREFIX, ROUTES
from allelebase.errors import Unavailable
from allelebase.wsgi import create_app

_LOOKUP = f"{PREFIX}/probability"
_SLOW = (f"{PREFIX}/datasets", f"{PREFIX}/tags", "/import", "/retract")
_SILENCE_SECONDS = 60


class _Exchange:
    """One request's way in and out.

    The server would hold in memory whatever a slow client has not yet read. So an answer of unknown length,
    which is an export, goes to a file and is sent from there. One that fails halfway is then an error, too.
    """

    def __init__(self, receive: Any, send: Any, folder: str) -> None:
        self._receive, self._send, self._folder = receive, send, folder
        self._start: Any = None
        self._file: IO[bytes] | None = None
        self._fault: OSError | None = None

    async def receive(self) -> Any:
        try:
            return await asyncio.wait_for(self._receive(), _SILENCE_SECONDS)
        except TimeoutError:
            return {"type": "http.disconnect"}

    async def send(self, message: Any) -> None:
        """It never raises, which would leave a thread waiting for ever to hand over its next chunk."""
        try:
            if message.get("status") == 200 and b"content-length" not in dict(message["headers"]):
                self._start = message
                self._file = tempfile.NamedTemporaryFile(dir=self._folder, delete=False)  # noqa: SIM115
            elif self._start is None:
                await self._send(message)
            elif self._file and not self._fault:
                self._file.write(message["body"])
                self._file.flush()
        except OSError as error:
            self._fault = error
        except RuntimeError:
            pass  # the client has gone

    async def finish(self, fault: Exception | None) -> None:
        if fault := fault or self._fault:
            log_failure(fault)
        if self._start is None:
            return
        if self._file:
            asyncio.get_running_loop().call_later(5, os.remove, self._file.name)  # the server has it open by then
            size = os.path.getsize(self._file.name)
            with contextlib.suppress(OSError):
                self._file.close()
        if fault or not self._file:
            await _respond(self._send, 503, MEDIA_TYPE, msgspec.json.encode(details(Unavailable(""))))
        else:
            await self._send(self._start | {"headers": [*self._start["headers"], (b"content-length", b"%d" % size)]})
            await self._send({"type": "http.response.pathsend", "path": self._file.name})


async def _respond(send: Any, status: int, media_type: str, body: bytes) -> None:
    headers = [(b"content-type", media_type.encode()), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


class Server:
    """An ASGI application. Writes and exports, other posts, and reads each have their own threads."""

    def __init__(self, app: Flask) -> None:
        self._app, self._running = app, 0
        self._state: State = app.extensions[STATE]
        self._exports = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._never_waits = "://" not in self._state.database.location
        self._arguments = next(route.arguments for route in ROUTES if PREFIX + route.path == _LOOKUP)
        self._slow, self._posts, self._reads = (WSGIMiddleware(self._flask, threads) for threads in (4, 8, 16))

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        self._running += 1
        try:
            await self._answer(scope, receive, send)
        finally:
            self._running -= 1

    async def _live(self, receive: Any, send: Any) -> None:
        """The event loop must outlast every request's thread, which would otherwise wait on it for ever."""
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        while self._running:
            await asyncio.sleep(0.02)
        self._exports.cleanup()
        await send({"type": "lifespan.shutdown.complete"})

    async def _answer(self, scope: Any, receive: Any, send: Any) -> None:
        path, reads = scope["path"], scope["method"] == "GET"
        if reads and path == _LOOKUP:
            body = self._lookup(scope) if self._never_waits else await asyncio.to_thread(self._lookup, scope)
            if body:
                await _respond(send, 200, "application/json", body)
                return
        is_slow = path == f"{PREFIX}/export" if reads else path.startswith(_SLOW)
        exchange, fault = _Exchange(receive, send, self._exports.name), None
        try:
            await (self._slow if is_slow else self._reads if reads else self._posts)(
                scope, exchange.receive, exchange.send
            )
        except Exception as error:
            fault = error
        await exchange.finish(fault)

    def _flask(self, environ: Any, start_response: Any) -> Any:
        environ["wsgi.input_terminated"] = True  # so that a chunked body is read, and not taken for an empty one
        environ["wsgi.file_wrapper"] = lambda file, _: FileWrapper(file, 2**20)  # each chunk is a change of thread
        return self._app(environ, start_response)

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
    gc.set_threshold(50_000)
    return server

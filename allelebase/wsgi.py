"""The web application: the REST API and the pages over one database."""

import time
from os import PathLike

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from allelebase import api, limits, web
from allelebase.api.access import STATE, Policy, State
from allelebase.api.problems import problem_response
from allelebase.api.request_log import log, log_failure, log_request
from allelebase.errors import AllelebaseError
from allelebase.service.database import Database

_SECURITY_HEADERS = [
    (
        "Content-Security-Policy",
        # Plotly and the API explorer set styles from their scripts. No inline script ever runs.
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "same-origin"),
]


def create_app(location: str | PathLike[str] | None = None, policy: Policy | None = None) -> Flask:
    """With no policy, as under another WSGI server, every read needs a token too."""
    app = Flask("allelebase", static_folder=None, template_folder=None)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.config.update(MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=limits.JSON_BYTES // 8)
    app.url_map.merge_slashes = False  # or deleting //a would be redirected to a
    app.extensions[STATE] = State(Database(location), policy or Policy())
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(Exception, _failed)
    api.register(app)
    web.register(app)
    return app


def _begin() -> None:
    g.started = time.perf_counter()


def _finish(response: Response) -> Response:
    response.headers.add("X-Content-Type-Options", "nosniff")
    if response.content_type != "application/json":
        response.headers.extend(_SECURITY_HEADERS)
    log_request(request.remote_addr, request.method, request.url_rule or "-", response.status_code, g.started)
    return response


def _failed(error: Exception) -> Response:
    if not isinstance(error, AllelebaseError | HTTPException):
        log_failure(error)
        error = AllelebaseError("Something went wrong in allelebase. The server's log says where.")
    elif isinstance(error, AllelebaseError) and error.status == 503:
        log.warning("%s", error.message)
    return web.error_page(error) if web.is_page_request() else problem_response(error)

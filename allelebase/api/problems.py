"""Errors as RFC 9457 problem details."""

from http import HTTPStatus

import msgspec
from flask import Response
from werkzeug.exceptions import HTTPException

from allelebase import limits
from allelebase.errors import AllelebaseError, Problem, Unavailable
from allelebase.service.snapshot import SeveralVariants
from allelebase.signatures import Value

MEDIA_TYPE = "application/problem+json"


class ProblemDetails(Value, frozen=True):
    """`errors` lists each fault with its place. `variants` lists those that one rs number names."""

    type: str
    title: str
    status: int
    detail: str
    errors: list[Problem]
    field: str | None = None
    variants: list[str] | None = None


def details(error: AllelebaseError | HTTPException) -> ProblemDetails:
    if isinstance(error, HTTPException):
        status = error.code or 500
        too_large = f"That is above a limit: an upload may be up to {limits.UPLOAD_BYTES >> 30} GB."
        detail = too_large if status == 413 else error.description or ""
        return ProblemDetails("about:blank", HTTPStatus(status).phrase, status, detail, [])
    problems = error.problems or ([Problem(error.message, error.field)] if error.field else [])
    detail = error.message
    if isinstance(error, Unavailable):
        # Where the database lives is for the server's log, not for whoever is asking.
        detail = "The database is unavailable or full, and nothing was changed. Try again; the server's log says more."
    variants = error.variants if isinstance(error, SeveralVariants) else None
    return ProblemDetails(
        "about:blank", HTTPStatus(error.status).phrase, error.status, detail, problems, error.field, variants
    )


def problem_response(error: AllelebaseError | HTTPException) -> Response:
    problem = details(error)
    response = Response(msgspec.json.encode(problem), problem.status, content_type=MEDIA_TYPE)
    if isinstance(error, HTTPException):
        response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if problem.status == 503:
        response.headers["Retry-After"] = "5"
    return response

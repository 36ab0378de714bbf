"""What every page shares: its guard, its errors, and the names that templates use."""

import json
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, get_args
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, Response, g, render_template, request, url_for
from werkzeug.exceptions import HTTPException

from allelebase.api.access import COOKIE, state
from allelebase.api.problems import details
from allelebase.api.routes import PREFIX
from allelebase.errors import AllelebaseError, Forbidden, Unavailable, counted
from allelebase.figures import figure, power_of_ten
from allelebase.service.parameters import PriorName

View = tuple[str, Callable[..., Any], list[str]]
PRIORS = get_args(PriorName)

pages = Blueprint("pages", __name__)


@pages.before_request
def guard() -> None:
    state().is_local(request.environ)
    if request.method == "POST":
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        if site not in (None, "same-origin", "none") or (
            not site and origin and urlsplit(origin).netloc != request.host
        ):
            raise Forbidden("This form was sent from another site, and is refused.")
    if request.endpoint != "pages.sign_in":
        state().require_read(request.environ)


@contextmanager
def keeping_the_form() -> Iterator[None]:
    """A fault in what was typed is shown on the same page, beside its field."""
    try:
        yield
    except AllelebaseError as error:
        if isinstance(error, Unavailable):
            raise
        g.error = details(error)


def page(template: str, **values: Any) -> Response:
    error = g.get("error")
    secret = request.cookies.get(COOKIE)
    text = render_template(
        template,
        error=error,
        error_field=(error.field or "").replace("[", ".").partition(".")[0] if error else None,
        token=state().database.token_for(secret) if secret and not (error and error.status == 503) else None,
        **values,
    )
    return Response(text, error.status if error else 200, {"Cache-Control": "no-store"})


def is_page_request() -> bool:
    if request.blueprint:
        return request.blueprint == "pages"
    return not request.path.startswith("/api/") and "text/html" in request.headers.get("Accept", "")


def error_page(error: AllelebaseError | HTTPException) -> Response:
    g.error = details(error)
    if g.error.status == 401 and request.method == "GET":
        return Response(status=303, headers={"Location": url_for("pages.sign_in", next=request.full_path)})
    return page("error.html")


def given(*names: str) -> dict[str, Any]:
    """Those of a form's fields that were filled in."""
    return {name: text for name in names if (text := request.values.get(name, "").strip())}


@pages.app_template_global()
def link(view: str, **arguments: Any) -> str:
    """To another page, at the revision being looked at."""
    arguments.setdefault("revision", request.args.get("revision") or None)
    return url_for(f"pages.{view}", **arguments)


@pages.app_template_global()
def api_url(path: str, **arguments: Any) -> str:
    arguments.setdefault("revision", request.args.get("revision"))
    query = urlencode({name: value for name, value in arguments.items() if value})
    return f"{request.script_root}{PREFIX}/{path}" + (f"?{query}" if query else "")


@pages.app_template_global()
def curl(url: str, body: object = None, *more: str) -> str:
    data = [] if body is None else ["--json", json.dumps(body, ensure_ascii=False)]
    return shlex.join(["curl", *more, request.host_url.rstrip("/") + url, *data])


@pages.app_template_filter()
def short(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and 1000 <= value < 1e15:
        return f"{value:,.0f}" if value.is_integer() else f"{value:,.1f}"
    return f"{value:.4g}" if isinstance(value, float) and not 0.9999 < value < 1 else figure(value)


@pages.app_template_test()
def mentioning(message: str, options: list[str]) -> bool:
    return any(f"--{option.replace('_', '-')}" in message for option in options)


pages.add_app_template_filter(power_of_ten)
pages.add_app_template_filter(counted, "many")

"""Revisions, datasets, differences and retraction."""

from typing import Any

from flask import Response, g, redirect, request, url_for
from werkzeug import Response as Redirect

from allelebase.api.access import state
from allelebase.web.pages import View, given, keeping_the_form, page

_PAGE = 50


def history() -> Response:
    """Newest first. Older pages are the history as of an earlier revision."""
    database = state().database
    latest = database.revisions(limit=1, **given("revision")).revision
    window: dict[str, Any] = {"revision": latest, "after": max(latest - _PAGE, 0), "limit": _PAGE}
    datasets = database.datasets(retracted=True, after=window["after"], limit=_PAGE).items
    return page(
        "history.html",
        revisions=database.revisions(**window).items[::-1],
        datasets={dataset.revision: dataset for dataset in datasets},
        older=window["after"],
    )


def retract() -> Response | Redirect:
    if request.method == "POST":
        author = state().require_write(request.environ, from_page=True).name
        with keeping_the_form():
            state().database.retract(author=author, **given("name", "reason"))
        if "error" not in g:
            return redirect(url_for("pages.history"), 303)
    return page("retract.html")


def diff() -> Response:
    found = None
    with keeping_the_form():
        found = state().database.diff(limit=_PAGE, quick=True, **given("before", "after"))
    return page("diff.html", difference=found)


VIEWS: list[View] = [("/history", history, ["GET"]), ("/retract", retract, ["GET", "POST"]), ("/diff", diff, ["GET"])]

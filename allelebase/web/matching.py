"""The match page. A profile travels by POST alone, and is never stored, logged or put in a URL."""

import base64
import tempfile
from pathlib import Path
from typing import Any, get_args

import msgspec
from flask import Response, g, request

from allelebase.api.access import state
from allelebase.api.requests import from_pairs, uploads
from allelebase.errors import invalid
from allelebase.formats.words import roles
from allelebase.service.casework import Method
from allelebase.service.questioned import json_profiles
from allelebase.service.receipts import Match, Matches, Relationship, Rule
from allelebase.web.pages import PRIORS, View, given, keeping_the_form, page
from allelebase.web.typed_profile import typed_profile


def match() -> Response:
    names = [item.name for item in state().database.populations(limit=5_000).items]
    values: dict[str, Any] = {}
    if request.method == "POST":
        with keeping_the_form():
            options = from_pairs(given("rule", "theta", "relationship", "prior", "revision").items(), Method)
            options |= {"population": request.form.getlist("population"), "sensitivity": "sensitivity" in request.form}
            if not options["population"]:
                raise invalid("population", "tick at least one.")
            found = _matched(options)
            results, notes = ([found], []) if isinstance(found, Match) else (found.results, found.notes)
            receipt = msgspec.json.format(msgspec.json.encode(results[0] if len(results) == 1 else found), indent=2)
            values = {
                "results": results,
                "notes": notes,
                "receipt": base64.b64encode(receipt).decode(),
                "options": options,
            }
        if "error" in g and not g.error.field:
            g.error = msgspec.structs.replace(g.error, field="profile")
    return page(
        "match.html", names=names, priors=PRIORS, rules=get_args(Rule), relationships=get_args(Relationship), **values
    )


def _matched(options: dict[str, Any]) -> Match | Matches:
    text = request.form.get("profile", "").strip()
    if request.files.get("file"):
        if text:
            raise invalid("profile", "there is both text and a file. Clear one.")
        with uploads("profile") as files:
            return _from_file(files["file"].path, files["file"].name, options)
    if not text:
        raise invalid("profile", "type a profile, or choose a file.")
    if not text.startswith(("{", "[")) and not roles(text.splitlines()[0].replace(",", " ").replace(";", " ").split()):
        return state().database.match(profile=typed_profile(text), **options)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "pasted")).write_bytes(text.encode())
        return _from_file(path, "the pasted table", options)


def _from_file(path: Path, name: str, options: dict[str, Any]) -> Match | Matches:
    if (profiles := json_profiles(path)) is not None:
        return state().database.match(
            **{key: profiles[key] for key in profiles.keys() & {"profile", "profiles"}}, **options
        )
    return state().database.match_file(path, file_name=name, **options)


VIEWS: list[View] = [("/match", match, ["GET", "POST"])]

"""The import page: check, read the report, confirm. The server keeps no file between the two steps."""

from flask import Response, request

from allelebase.api.access import state
from allelebase.api.requests import from_pairs, uploads
from allelebase.errors import invalid
from allelebase.formats.options import ImportOptions, choices_of
from allelebase.signatures import converted
from allelebase.web.pages import View, keeping_the_form, page

_A_LINE_EACH = ("exclude_locus", "exclude_population", "rename")


def import_file() -> Response:
    report, pairs = None, []
    if request.method == "POST":
        author = state().require_write(request.environ, from_page=True).name
        with keeping_the_form():
            for name, text in request.form.items():
                lines = text.splitlines() if name in _A_LINE_EACH else [text]
                pairs += [(name, line.strip()) for line in lines if line.strip() and name != "confirm"]
            options = from_pairs(pairs, ImportOptions) | {"dry_run": "confirm" not in request.form}
            if not request.files.get("file"):
                raise invalid("file", "choose one.")
            with uploads("upload") as files:
                report = state().database.import_source(
                    files["file"], converted(options, ImportOptions), files.get("panel"), author
                )
    fields = [word for name, text in pairs for word in ("--form-string", f"{name}={text}")]
    return page("import.html", report=report, choices_of=choices_of, fields=fields)


VIEWS: list[View] = [("/import", import_file, ["GET", "POST"])]

"""Styles and scripts, all from this server: labs work offline."""

from importlib.util import find_spec
from pathlib import Path

from flask import Blueprint, Response, abort, send_file

assets = Blueprint("assets", __name__, static_folder="static", template_folder="templates")

_FROM_PACKAGES = {
    "plotly.js": ("plotly", "package_data/plotly.min.js"),
    "swagger-ui.js": ("flask_swagger_ui", "dist/swagger-ui-bundle.js"),
    "swagger-ui.css": ("flask_swagger_ui", "dist/swagger-ui.css"),
}


@assets.get("/libraries/<name>")
def library(name: str) -> Response:
    if name not in _FROM_PACKAGES:
        abort(404)
    package, path = _FROM_PACKAGES[name]
    found = find_spec(package)
    if found is None or found.origin is None:
        abort(404)
    return send_file(Path(found.origin).parent / path, max_age=86_400)

"""REST under /api/v1. It parses, calls the service, and writes JSON."""

from flask import Flask

from allelebase.api.openapi import explorer
from allelebase.api.routes import PREFIX, ROUTES, health


def register(app: Flask) -> None:
    for route in ROUTES:
        app.add_url_rule(PREFIX + route.path, f"{route.method} {route.path}", route.view(), methods=[route.method])
    app.add_url_rule("/health", view_func=health)
    app.register_blueprint(explorer)

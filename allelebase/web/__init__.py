"""Pages, rendered on the server over the same service calls as the API."""

from flask import Flask

from allelebase.web import assets, browse, calculator, history, importing, matching, sign_in
from allelebase.web.pages import error_page, is_page_request, pages

__all__ = ["error_page", "is_page_request", "register"]


def register(app: Flask) -> None:
    app.register_blueprint(assets.assets)
    app.register_blueprint(pages)


for _module in (browse, matching, importing, history, calculator, sign_in):
    for _path, _view, _methods in _module.VIEWS:
        pages.add_url_rule(_path, view_func=_view, methods=_methods)

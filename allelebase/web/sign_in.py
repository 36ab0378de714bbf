"""Signing in with a token, or once with the link that `allelebase serve` prints."""

import hashlib
import hmac
import re

from flask import g, redirect, request, url_for
from werkzeug import Response

from allelebase.api.access import COOKIE, state
from allelebase.errors import Conflict, invalid
from allelebase.web.pages import View, keeping_the_form, page

_HOURS = 12


def sign_in() -> Response:
    secret = request.form.get("token", "").strip()
    with keeping_the_form():
        if link := request.args.get("link"):
            secret = _redeemed(link)
        elif request.method == "POST" and not state().database.token_for(secret):
            raise invalid("token", "it is unknown, revoked or expired.")
    if not secret or "error" in g:
        return page("sign_in.html")
    target = request.values.get("next", "")
    response = redirect(target if re.fullmatch(r"/([\w?][!-~]*)?", target, re.A) else url_for("pages.import_file"), 303)
    secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(COOKIE, secret, _HOURS * 3600, httponly=True, samesite="Lax", secure=secure)
    return response


def _redeemed(link: str) -> str:
    """The token is named after the link, and a name is given out once: so the link works once, on any worker."""
    expected = state().policy.sign_in_secret
    if not (
        expected
        and state().is_local(request.environ)
        and hmac.compare_digest(link.encode(errors="replace"), expected.encode())
    ):
        raise invalid("token", "that link is not this server's. Restart it for a new one, or use a token.")
    try:
        return state().database.create_token(f"browser-{hashlib.sha256(link.encode()).hexdigest()[:8]}", hours=_HOURS)
    except Conflict:
        raise invalid("token", "that link has been used. Restart the server for a new one, or use a token.") from None


def sign_out() -> Response:
    response = redirect(url_for("pages.sign_in"), 303)
    token = state().database.token_for(request.cookies.get(COOKIE, ""))
    if token and token.expires:
        state().database.revoke_token(token.name)
    response.delete_cookie(COOKIE)
    return response


VIEWS: list[View] = [("/sign-in", sign_in, ["GET", "POST"]), ("/sign-out", sign_out, ["POST"])]

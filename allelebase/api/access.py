"""Who may read and write over HTTP."""

import re
from dataclasses import dataclass

from flask import request

from allelebase.api.state import state
from allelebase.errors import Forbidden, Unauthorized
from allelebase.service.access import Token

COOKIE = "allelebase"
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.I)


@dataclass(frozen=True)
class Policy:
    """`sign_in_secret` is the one-time link's; `trusted_hosts` are a reverse proxy's names for the server."""

    loopback: bool = False
    public: bool = False
    trusted_hosts: tuple[str, ...] = ()
    sign_in_secret: str | None = None


def is_local() -> bool:
    """Whether this machine's own user is asking. A foreign Host on loopback may be a web page's trick."""
    policy, environ = state().policy, request.environ
    if not policy.loopback:
        return False
    host = environ.get("HTTP_HOST", "localhost")
    if _LOOPBACK_HOST.fullmatch(host):
        return not ("HTTP_X_FORWARDED_FOR" in environ or "HTTP_FORWARDED" in environ or "HTTP_X_REAL_IP" in environ)
    if host.lower().partition(":")[0] not in policy.trusted_hosts:
        raise Forbidden("This server answers as localhost. Behind a proxy, start it with --trusted-host NAME.")
    return False


def require_read() -> None:
    if not (is_local() or state().policy.public):
        _token(_bearer() or request.cookies.get(COOKIE))


def require_write(*, from_page: bool = False) -> Token:
    """The API takes no cookie for a write, so that no other site can make a browser send one."""
    is_local()
    token = _token(request.cookies.get(COOKIE) if from_page else _bearer())
    if token.scope != "write":
        raise Forbidden("This token may only read. Make one that writes with `allelebase token create NAME`.")
    return token


def _bearer() -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _token(secret: str | None) -> Token:
    if not secret:
        raise Unauthorized(
            "This needs a token, as `Authorization: Bearer TOKEN`. `allelebase token create NAME` makes one."
        )
    token = state().database.token_for(secret)
    if token is None:
        raise Unauthorized("That token is unknown, revoked or expired. `allelebase token create NAME` makes another.")
    return token

"""Who may read and write over HTTP."""

import re
from dataclasses import dataclass
from wsgiref.types import WSGIEnvironment

from flask import current_app
from werkzeug.http import parse_cookie

from allelebase.errors import Forbidden, Unauthorized
from allelebase.service.access import Token
from allelebase.service.database import Database

COOKIE = STATE = "allelebase"
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.I)
_PROXY_HEADERS = {"HTTP_X_FORWARDED_FOR", "HTTP_FORWARDED", "HTTP_X_REAL_IP"}
_ADVICE = "`allelebase token create NAME` makes one."


@dataclass(frozen=True)
class Policy:
    """`sign_in_secret` is the one-time link's; `trusted_hosts` are a reverse proxy's names for the server."""

    loopback: bool = False
    public: bool = False
    trusted_hosts: tuple[str, ...] = ()
    sign_in_secret: str | None = None


@dataclass(frozen=True)
class State:
    """What a running application holds."""

    database: Database
    policy: Policy

    def is_local(self, environ: WSGIEnvironment) -> bool:
        """Whether this machine's own user is asking. A foreign Host on loopback may be a web page's trick."""
        if not self.policy.loopback:
            return False
        host = environ.get("HTTP_HOST", "localhost")
        if _LOOPBACK_HOST.fullmatch(host):
            # A proxy on this machine may pass anybody's request off as a local one.
            return not self.policy.trusted_hosts and environ.keys().isdisjoint(_PROXY_HEADERS)
        if host.lower().partition(":")[0] not in self.policy.trusted_hosts:
            raise Forbidden("This server answers as localhost. Behind a proxy, start it with --trusted-host NAME.")
        return False

    def require_read(self, environ: WSGIEnvironment) -> None:
        if not (self.is_local(environ) or self.policy.public):
            self._token(_bearer(environ) or parse_cookie(environ).get(COOKIE))

    def require_write(self, environ: WSGIEnvironment, *, from_page: bool = False) -> Token:
        """The API takes no cookie for a write, so that no other site can make a browser send one."""
        self.is_local(environ)
        token = self._token(parse_cookie(environ).get(COOKIE) if from_page else _bearer(environ))
        if token.scope != "write":
            raise Forbidden(f"This needs a token that may write. {_ADVICE}")
        return token

    def _token(self, secret: str | None) -> Token:
        if not secret:
            raise Unauthorized(f"This needs a token, as `Authorization: Bearer TOKEN`. {_ADVICE}")
        token = self.database.token_for(secret)
        if token is None:
            raise Unauthorized(f"That token is unknown, revoked or expired. {_ADVICE}")
        return token


def state() -> State:
    found: State = current_app.extensions[STATE]
    return found


def _bearer(environ: WSGIEnvironment) -> str | None:
    scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None

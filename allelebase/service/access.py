"""Tokens: random, stored as hashes, and either read or write."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal

from allelebase.errors import Conflict, NotFound, invalid, shortened
from allelebase.genetics.labels import name_objection, tidied
from allelebase.service.parameters import Name
from allelebase.service.session import Session
from allelebase.signatures import Value, checked
from allelebase.store import history, tokens


class Token(Value, frozen=True):
    name: str
    scope: str
    created: str
    expires: str | None
    revoked: str | None


class Access(Session):
    @checked
    def create_token(self, name: Name, scope: Literal["read", "write"] = "write", hours: int | None = None) -> str:
        """The token itself is given this once, and cannot be read again."""
        name, secret = tidied(name), f"ab_{secrets.token_urlsafe(32)}"
        if objection := name_objection(name):
            raise invalid("name", f"it {objection}.")
        expires = None if hours is None else history.timestamp(timedelta(hours=hours))
        with self._store.writing() as connection:
            history.take_turn(connection)
            # The history names tokens as authors, so a name is never given out twice.
            if any(token.name == name for token in self.tokens()):
                raise Conflict(f'There has been a token "{name}" already. Choose another name.')
            tokens.add_token(connection, tokens.TokenRecord(_hashed(secret), name, scope, history.timestamp(), expires))
        return secret

    def tokens(self) -> list[Token]:
        return list(map(_shown, tokens.read_tokens(self._store)))

    @checked
    def revoke_token(self, name: Name) -> None:
        with self._store.writing() as connection:
            if name_objection(tidied(name)) or not tokens.revoke_token(connection, tidied(name)):
                raise NotFound(f'No token "{shortened(name)}" is in use. `allelebase token list` shows them.')

    def token_for(self, secret: str) -> Token | None:
        """None unless it exists, is not revoked and has not expired."""
        token = tokens.find_token(self._store, _hashed(secret))
        if token is None or token.revoked or (token.expires and token.expires <= history.timestamp()):
            return None
        return _shown(token)


def _hashed(secret: str) -> str:
    # A token has 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _shown(token: tokens.TokenRecord) -> Token:
    return Token(token.name, token.scope, token.created, token.expires, token.revoked)

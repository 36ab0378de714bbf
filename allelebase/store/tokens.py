"""Access tokens. Only their hashes are kept."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, bindparam, insert, select, update

from allelebase.store.connection import Store
from allelebase.store.history import timestamp
from allelebase.store.schema import tokens


@dataclass(frozen=True)
class TokenRecord:
    hash: str
    name: str
    scope: str
    created: str
    expires: str | None = None
    revoked: str | None = None


_BY_HASH = select(tokens).where(tokens.c.hash == bindparam("hash"))


def find_token(store: Store, token_hash: str) -> TokenRecord | None:
    return next((TokenRecord(*row) for row in store.probe(_BY_HASH, token_hash)), None)


def read_tokens(store: Store) -> list[TokenRecord]:
    return sorted((TokenRecord(*row) for row in store.read(select(tokens))), key=lambda token: token.name)


def add_token(connection: Connection, token: TokenRecord) -> None:
    connection.execute(insert(tokens), asdict(token))


def revoke_token(connection: Connection, name: str) -> bool:
    statement = update(tokens).where(tokens.c.name == name, tokens.c.revoked.is_(None))
    return bool(connection.execute(statement.values(revoked=timestamp())).rowcount)

"""The service's tokens. Neither a secret nor a space's name is stored, only hashes of them."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b, sha256
from typing import Any

from pydantic import Field, field_validator
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    LargeBinary,
    MetaData,
    Row,
    Table,
    Text,
    bindparam,
    inspect,
    select,
)

from mnemolog.api.http.principal import LOCAL, USUAL_SOURCES, Principal, Role
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import Conflict, NotFound
from mnemolog.domain.fields import Frozen, Name, parse
from mnemolog.domain.sources import Source

PREFIX = "mnl_"
"""Lets a secret scanner know a token that has leaked."""
_SECRET_BYTES = 32
_NAME = re.compile(r"\w[\w.@-]{0,63}")

_table = Table(
    "mnemolog_tokens",
    MetaData(),
    Column("name", Text, primary_key=True),
    Column("hash", LargeBinary, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("spaces", JSON(none_as_null=True)),
    Column("sources", JSON, nullable=False),
    Column("created", Text, nullable=False),
    Column("revoked", Text),
)
_BY_HASH = select(_table).where(_table.c.hash == bindparam("key"), _table.c.revoked.is_(None))
_ANY = select(_table.c.name).limit(1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    name: str
    role: Role
    spaces: tuple[str, ...] | None
    """Those of its spaces that exist, or `None` for every space."""
    absent_spaces: int
    """How many of its spaces are erased or not yet written. Their names are not known."""
    sources: tuple[Source, ...]
    created: datetime
    revoked: datetime | None


class _Named(Frozen):
    name: str

    @field_validator("name")
    @classmethod
    def _safe_to_show(cls, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise ValueError("must be up to 64 letters, digits, dots, dashes, _ and @")
        return name


class _Grant(_Named):
    role: Role
    spaces: list[Name] | None = Field(min_length=1)
    sources: list[Source]


@dataclass(frozen=True, slots=True)
class _HashedSpaces:
    salt: bytes
    hashes: frozenset[str]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _space_hash(self.salt, name) in self.hashes


class Tokens:
    """Nothing is cached, so a change made by any process holds from the next request."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._database = store._runtime.database
        self._has_table = False

    def create(
        self,
        name: str,
        *,
        role: Role,
        spaces: Sequence[str] | None,
        sources: Sequence[Source] = USUAL_SOURCES,
    ) -> str:
        """Gives the secret, which cannot be shown again. `spaces=None` means every space."""
        grant = parse(_Grant, {"name": name, "role": role, "spaces": spaces, "sources": sources})
        secret, salt = PREFIX + secrets.token_urlsafe(_SECRET_BYTES), self._database.salt
        row = {
            "name": name,
            "hash": _secret_hash(secret),
            "role": role,
            "spaces": grant.spaces and sorted({_space_hash(salt, each) for each in grant.spaces}),
            "sources": list(dict.fromkeys(grant.sources)),
            "created": _now(),
        }
        with self._database.schema_transaction() as connection:
            _table.create(connection, checkfirst=True)
            if name == LOCAL.name or _named(connection, name):
                raise Conflict(f"The name {name!r} is taken. History shows it, so it is used once.")
            connection.execute(_table.insert().values(row))
        return secret

    def revoke(self, name: str) -> None:
        """The row stays, so that revoking the last token does not open the store."""
        parse(_Named, {"name": name})
        with self._database.transaction() as connection:
            if not (self._installed(connection) and _named(connection, name)):
                raise NotFound(f"There is no token named {name!r}")
            standing = (_table.c.name == name) & _table.c.revoked.is_(None)
            connection.execute(_table.update().where(standing).values(revoked=_now()))

    def listed(self) -> list[Token]:
        """Oldest first, the revoked ones too."""
        with self._database.connect() as connection:
            query = select(_table).order_by(_table.c.created, _table.c.name)
            rows = connection.execute(query).all() if self._installed(connection) else []
        names = {_space_hash(self._database.salt, name): name for name in self._store.spaces()}
        return [_described(row, names) for row in rows]

    def ever_issued(self) -> bool:
        with self._database.connect() as connection:
            return self._installed(connection) and connection.execute(_ANY).first() is not None

    def holder(self, secret: str) -> Principal | None:
        """Who this secret stands for, unless it is unknown or revoked."""
        with self._database.connect() as connection:
            if not self._installed(connection):
                return None
            row = connection.execute(_BY_HASH, {"key": _secret_hash(secret)}).first()
        if row is None:
            return None
        hashed = _HashedSpaces(self._database.salt, frozenset(row.spaces or ()))
        spaces = None if row.spaces is None else hashed
        return Principal(name=row.name, role=row.role, spaces=spaces, sources=tuple(row.sources))

    def _installed(self, connection: Connection) -> bool:
        self._has_table = self._has_table or inspect(connection).has_table(_table.name)
        return self._has_table


def _named(connection: Connection, name: str) -> bool:
    return connection.execute(_ANY.where(_table.c.name == name)).first() is not None


def _described(row: Row[Any], names: dict[str, str]) -> Token:
    present = sorted(names[each] for each in row.spaces or () if each in names)
    return Token(
        name=row.name,
        role=row.role,
        spaces=None if row.spaces is None else tuple(present),
        absent_spaces=len(row.spaces or ()) - len(present),
        sources=tuple(row.sources),
        created=datetime.fromisoformat(row.created),
        revoked=row.revoked and datetime.fromisoformat(row.revoked),
    )


def _secret_hash(secret: str) -> bytes:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="surrogatepass")).digest()


def _space_hash(salt: bytes, name: str) -> str:
    encoded = name.encode(errors="surrogatepass")
    return blake2b(encoded, key=salt, person=b"token", digest_size=16).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")

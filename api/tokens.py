"""Who is calling and what they may do, and the tokens that say so.

Neither a token's secret nor a space's name is stored, only hashes of them.
"""

import re
import secrets
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import blake2b, sha256
from http import HTTPStatus
from typing import Literal, get_args

from pydantic import Field, field_validator

from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import Conflict, InvalidInput, MnemologError, NotFound
from mnemolog.domain.fields import TRUSTED, Duration, Frozen, Moment, Name, Source, parse
from mnemolog.infrastructure.database.tokens import TokenRow, TokenTable

Role = Literal["read", "write", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each includes those before it."""
SOURCES: tuple[Source, ...] = get_args(Source)
USUAL_SOURCES: tuple[Source, ...] = tuple(each for each in SOURCES if each != "verified")
"""`verified` overrides what people say of themselves, so it is only ever granted by name."""


class Refusal(MnemologError):
    """A request is turned away. `status` is the HTTP status to answer with."""

    def __init__(self, message: str, status: int = HTTPStatus.FORBIDDEN) -> None:
        super().__init__(message)
        self.status = int(status)


@dataclass(frozen=True, slots=True, kw_only=True)
class Principal:
    """A caller of the HTTP service, and what it may do. Your `identify` function gives one.

    The methods that start with `require` raise a `MnemologError` whose `status` is 403.

    Attributes:
        name: Who it is. This is stored as the `via` of its writes.
        role: `read`, `write` or `admin`. Each includes those before it.
        spaces: The names of the spaces that it may use, or None for every space, present and
            future.
        sources: The sources that its writes may claim. By default, all but `verified`.
        consent: It may grant and revoke consent, which otherwise takes the role `admin`.

    Raises:
        InvalidInput: The role is unknown, or `spaces` or `sources` is a single string.
    """

    name: str
    role: Role
    spaces: Container[str] | None
    sources: Collection[Source] = USUAL_SOURCES
    consent: bool = False

    def __post_init__(self) -> None:
        if self.role not in ROLES:
            raise InvalidInput(f"role: must be one of {', '.join(ROLES)}")
        # A string is a container too, of its every substring.
        if isinstance(self.spaces, str) or isinstance(self.sources, str):
            raise InvalidInput("spaces and sources: give a list or a set, not one string")

    def allows(self, space: str, role: Role) -> bool:
        """Tell whether it may act in a space with a role.

        Args:
            space: The space's name.
            role: The role that the action needs.
        """
        return self.has_role(role) and (self.spaces is None or space in self.spaces)

    def has_role(self, role: Role) -> bool:
        """Tell whether its own role is this one or a higher one.

        Args:
            role: The role that is needed.
        """
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, space: str, role: Role) -> None:
        """Refuse the request unless `allows` is true. It does not reveal if the space exists.

        Args:
            space: The space's name.
            role: The role that the action needs.
        """
        if not self.allows(space, "read"):
            raise Refusal(f"{self.name!r} has no access to this space")
        if not self.has_role(role):
            raise Refusal(f"This needs the role {role}, and {self.name!r} has {self.role}")

    def require_consent(self, space: str) -> None:
        """Refuse the request unless it may grant and revoke consent in a space.

        Args:
            space: The space's name.
        """
        self.require(space, "read")
        if not (self.consent or self.has_role("admin")):
            raise Refusal(
                f"This needs the role admin or the right to consent, and {self.name!r} has "
                "neither. `mnemolog token create --consent` makes a token that has the right."
            )

    def may_claim(self, source: str) -> bool:
        """Tell whether its writes may claim a source.

        Args:
            source: The source, such as `user`.
        """
        return source in self.sources

    def require_source(self, source: str) -> None:
        """Refuse the request unless its writes may claim a source.

        Args:
            source: The source, such as `user`.
        """
        if not self.may_claim(source):
            allowed = ", ".join(each for each in SOURCES if each in self.sources) or "none"
            raise Refusal(f"{self.name!r} may not claim the source {source}. It may: {allowed}")

    def require_trust(self) -> None:
        """Refuse the request unless it may claim a trusted source, as pins and items need."""
        if not any(map(self.may_claim, TRUSTED)):
            raise Refusal(f"This counts as trusted, and {self.name!r} may claim no trusted source")

    @property
    def via(self) -> str | None:
        """The name that is stored with this caller's writes."""
        return None if self is LOCAL else self.name or None

    def signed(self, reason: str | None) -> str | None:
        """Give the reason to store for its correction or retraction, ending in `[via NAME]`.

        Args:
            reason: The reason that the caller gave, if any.
        """
        if self is LOCAL:
            return reason
        return f"{reason} [via {self.name}]" if reason else f"[via {self.name}]"


LOCAL = Principal(name="local", role="admin", spaces=None, sources=SOURCES)
"""Whoever reaches a store without tokens from the same machine."""


PREFIX = "mnl_"
"""Lets a secret scanner know a token that has leaked."""
_SECRET_BYTES = 32
_SEPARATORS = ("/", ":", ".", "-", "_")
"""A prefix ends in one, so that a token for one tenant does not reach `acme2` as well."""
_NAME = re.compile(r"\w[\w.@-]{0,63}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    """A token as it is listed, without its secret.

    Attributes:
        name: Its name, which is stored as the `via` of its writes.
        role: `read`, `write` or `admin`.
        spaces: Those of its spaces and prefixes that name a space that exists, or None for all.
        absent_spaces: How many of its spaces are erased or not yet written. Their names are not
            known.
        sources: The sources that its writes may claim.
        created: When it was made.
        revoked: When it was revoked, if it was.
        consent: It may grant and revoke consent, whatever its role.
        expires: When it stops working, if ever.
    """

    name: str
    role: Role
    spaces: tuple[str, ...] | None
    absent_spaces: int
    sources: tuple[Source, ...]
    created: datetime
    revoked: datetime | None
    consent: bool = False
    expires: datetime | None = None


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
    consent: bool = Field(strict=True)
    expires: Moment | None
    ttl: Duration | None

    @field_validator("spaces")
    @classmethod
    def _with_whole_prefixes(cls, spaces: list[str] | None) -> list[str] | None:
        for space in spaces or ():
            if space.endswith("*") and not space[:-1].endswith(_SEPARATORS):
                raise ValueError(
                    f"{space!r:.60}: a * must follow one of {' '.join(_SEPARATORS)}, as in "
                    "'acme/*'. For every space, give None or --all-spaces"
                )
        return spaces


@dataclass(frozen=True, slots=True)
class _HashedSpaces:
    salt: bytes
    hashes: frozenset[str]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and not self.hashes.isdisjoint(_ways_to(self.salt, name))


class Tokens:
    """The bearer tokens of a store's HTTP service.

    Nothing is cached, so a change made by any process holds from the next request.

    Args:
        store: The store, in whose database the tokens' hashes are kept.

    Example:
        >>> from mnemolog.integrations.fastapi import Tokens
        >>> tokens = Tokens(store)
        >>> secret = tokens.create("shop", role="write", spaces=["ana"])
        >>> tokens.holder(secret).allows("ana", "read")
        True
    """

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._database = store._runtime.database
        self._table = TokenTable(self._database)
        self._clock = store._runtime.clock or partial(datetime.now, UTC)

    def create(
        self,
        name: str,
        *,
        role: Role,
        spaces: Sequence[str] | None,
        sources: Sequence[Source] = USUAL_SOURCES,
        consent: bool = False,
        expires: datetime | str | None = None,
        ttl: timedelta | str | None = None,
    ) -> str:
        """Make a token. From the first one on, even callers on this machine need one.

        Args:
            name: Up to 64 letters, digits, dots, dashes, `_` and `@`. The history shows it.
            role: `read`, `write` or `admin`. Each includes those before it.
            spaces: The names of the spaces that it may use, or None for every space. `"acme/*"`
                stands for each name that starts with `acme/`.
            sources: The sources that its writes may claim. By default, all but `verified`.
            consent: Let it grant and revoke consent without the role `admin`.
            expires: When it stops working. A time without a zone is in UTC.
            ttl: How long from now it works, in place of `expires`.

        Returns:
            Its secret, which cannot be shown again.

        Raises:
            Conflict: The name was used before, even by a token that is revoked.
            InvalidInput: An argument is wrong, `expires` has passed, or both it and `ttl` are
                given.
        """
        given = {"name": name, "role": role, "spaces": spaces, "sources": sources}
        terms = {"consent": consent, "expires": expires, "ttl": ttl}
        grant = parse(_Grant, {**given, **terms}, lambda: UTC)
        end = self._end_of(grant)
        secret, salt = PREFIX + secrets.token_urlsafe(_SECRET_BYTES), self._database.salt
        hashes = {
            _space_hash(salt, each, is_prefix=each.endswith("*")) for each in grant.spaces or ()
        }
        row = TokenRow(
            name=name,
            hash=_secret_hash(secret),
            role=role,
            spaces=None if grant.spaces is None else sorted(hashes),
            sources=list(dict.fromkeys(grant.sources)),
            created=_now(),
            consent=grant.consent,
            expires=end.isoformat() if end else None,
        )
        if name == LOCAL.name or not self._table.add(row):
            raise Conflict(f"The name {name!r} is taken. History shows it, so it is used once.")
        return secret

    def _end_of(self, grant: _Grant) -> datetime | None:
        if grant.expires and grant.ttl:
            raise InvalidInput("Give either expires or ttl")
        if grant.expires and grant.expires <= self._clock():
            raise InvalidInput("expires: this time has already passed")
        return self._clock() + grant.ttl if grant.ttl else grant.expires

    def revoke(self, name: str) -> None:
        """Stop a token from working. Revoking the last one does not open the service again.

        Args:
            name: The token's name.

        Raises:
            NotFound: No token has that name.
        """
        parse(_Named, {"name": name})
        if not self._table.revoke(name, _now()):
            raise NotFound(f"There is no token named {name!r}")

    def listed(self) -> list[Token]:
        """List the tokens, oldest first, including those that are revoked or have expired."""
        names: dict[str, str] = {}
        for name in self._store.spaces():
            names |= _ways_to(self._database.salt, name)
        return [_described(row, names) for row in self._table.rows()]

    def ever_issued(self) -> bool:
        """Tell whether the store has ever had a token."""
        return not self._table.is_empty()

    def holder(self, secret: str) -> Principal | None:
        """Give the caller that a secret stands for, or None if it is unknown, revoked or expired.

        Args:
            secret: What `create` gave.
        """
        row = self._table.standing(_secret_hash(secret))
        if row is None or self._has_expired(row):
            return None
        hashed = _HashedSpaces(self._database.salt, frozenset(row.spaces or ()))
        spaces = None if row.spaces is None else hashed
        return Principal(
            name=row.name,
            role=row.role,
            spaces=spaces,
            sources=tuple(row.sources),
            consent=row.consent,
        )

    def has_expired(self, secret: str) -> bool:
        """Tell whether a secret is that of a token whose time is up.

        Args:
            secret: What `create` gave.
        """
        row = self._table.standing(_secret_hash(secret))
        return row is not None and self._has_expired(row)

    def _has_expired(self, row: TokenRow) -> bool:
        return row.expires is not None and datetime.fromisoformat(row.expires) <= self._clock()


def _described(row: TokenRow, names: dict[str, str]) -> Token:
    present = sorted(names[each] for each in row.spaces or () if each in names)
    return Token(
        name=row.name,
        role=row.role,
        spaces=None if row.spaces is None else tuple(present),
        absent_spaces=len(row.spaces or ()) - len(present),
        sources=tuple(row.sources),
        created=datetime.fromisoformat(row.created),
        revoked=datetime.fromisoformat(row.revoked) if row.revoked else None,
        consent=row.consent,
        expires=datetime.fromisoformat(row.expires) if row.expires else None,
    )


def _secret_hash(secret: str) -> bytes:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="surrogatepass")).digest()


def _ways_to(salt: bytes, name: str) -> dict[str, str]:
    """A space's name and each prefix that reaches it, by their hashes."""
    ways = {_space_hash(salt, name, is_prefix=False): name}
    for end, character in enumerate(name, 1):
        if character in _SEPARATORS:
            prefix = f"{name[:end]}*"
            ways[_space_hash(salt, prefix, is_prefix=True)] = prefix
    return ways


def _space_hash(salt: bytes, name: str, *, is_prefix: bool) -> str:
    """A token that was stored for a name with a * in it reaches that name alone."""
    encoded, kind = name.encode(errors="surrogatepass"), b"prefix" if is_prefix else b"token"
    return blake2b(encoded, key=salt, person=kind, digest_size=16).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")

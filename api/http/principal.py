"""Who is calling, and what they may do."""

from collections.abc import Collection, Container
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal, get_args

from mnemolog.domain.errors import InvalidInput, MnemologError
from mnemolog.domain.fields import TRUSTED, Source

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

"""A page's address. It holds all of the page's state, so any link can be shared."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from mnemolog.domain.errors import InvalidInput

TIME = ("known", "now")
_CARRIED = ("space", *TIME)
_CHOICES = ("id", "stage", "q", "session", "state", "kind", "recall", "whole", "budget")
_PLACES = ("page", "evidence", "signals", "uses", "parts", "after", "batch")
_UNDERSTOOD = (*_CARRIED, *_CHOICES, *_PLACES)
_MOST_DIGITS = 12


@dataclass(frozen=True)
class Address:
    """Pages are siblings and links are relative, so they work under any prefix or proxy."""

    page: str
    given: Mapping[str, str]

    @classmethod
    def read(cls, page: str, query: Mapping[str, str]) -> "Address":
        """Anything else in the query, such as a token pasted there, reaches no link."""
        return cls(page, {name: query[name] for name in _UNDERSTOOD if query.get(name, "").strip()})

    def get(self, name: str) -> str | None:
        return self.given.get(name)

    def required(self, name: str) -> str:
        if name not in self.given:
            raise InvalidInput(f"This page needs `{name}` in its address")
        return self.given[name]

    def number(self, name: str, least: int) -> int:
        text = self.given.get(name, str(least))
        if not _is_number(text) or int(text) < least:
            raise InvalidInput(f"{name}: give a whole number from {least}")
        return int(text)

    @property
    def is_past(self) -> bool:
        return any(name in self.given for name in TIME)

    def live(self) -> "Address":
        """This page without its point in time."""
        return Address(self.page, {name: v for name, v in self.given.items() if name not in TIME})

    def to(self, page: str, **query: object) -> str:
        """Another page, of the same space at the same time."""
        return _link(page, {**{name: self.get(name) for name in _CARRIED}, **query})

    def changed(self, **query: object) -> str:
        """This page, with some of its query changed. `None` takes a name out."""
        return _link(self.page, {**self.given, **query})


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS


def _link(page: str, query: Mapping[str, object]) -> str:
    kept = {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in query.items()
        if value is not None
    }
    return f"./{page}?{urlencode(kept)}" if kept else f"./{page}"

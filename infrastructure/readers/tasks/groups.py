"""The team and the context of a row."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from unicodedata import normalize

from mnemolog.infrastructure.readers.columns import Row
from mnemolog.infrastructure.readers.headers import LIST_HEADERS
from mnemolog.infrastructure.readers.spelling import keyword


class Groups:
    """Patterns are counted by team, so "Ops" and "OPS" must not be two of them."""

    def __init__(self) -> None:
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def survey(self, row: Row) -> None:
        for name in filter(None, _team_and_context(row)):
            self._spellings[_same(name)][name] += 1

    def of(self, row: Row) -> tuple[str | None, str | None]:
        team, context = _team_and_context(row)
        return self._usual(team), self._usual(context)

    def respellings(self) -> Iterator[tuple[str, str]]:
        for counts in self._spellings.values():
            (usual, _), *rare = counts.most_common()
            yield from ((name, usual) for name, _ in rare)

    def _usual(self, name: str) -> str | None:
        return self._spellings[_same(name)].most_common(1)[0][0] if name else None


def _team_and_context(row: Row) -> tuple[str, str]:
    team = _first_name(row, "team") or _first_name(row, "project")
    if "context" in row.columns:
        return team, _first_name(row, "context")
    others = (_first_name(row, field) for field in ("project", "section", "label"))
    return team, next((name for name in others if name and _same(name) != _same(team)), "")


def _first_name(row: Row, field: str) -> str:
    cell = row[field]
    if "," in cell and keyword(row.columns.name(field)) in LIST_HEADERS:
        cell = cell.partition(",")[0]
    return " ".join(cell.split())


def _same(name: str) -> str:
    return normalize("NFKC", name).casefold().rstrip(".")

"""How pages put things into words."""

import re
import shlex
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from markupsafe import Markup

from mnemolog.api.wording import CODE, command_in_space
from mnemolog.domain.events import EntryKind, Relation
from mnemolog.domain.ids import EVENT_ID
from mnemolog.domain.language.spans import Span
from mnemolog.domain.results.links import Suggestion
from mnemolog.domain.results.recalls import Delivery, Receipt, Step
from mnemolog.domain.results.records import Change

ENTRY_NAMES: dict[EntryKind, str] = {
    "pinned": "pinned",
    "safety": "safety need",
    "need": "standing need",
    "rule": "rule",
    "fact": "fact",
    "preference": "preference",
    "reusable": "reusable",
}
RELATION_NAMES: dict[Relation, str] = {
    "updates": "Update",
    "restates": "Restatement",
    "unrelated": "Unrelated",
}
_UNDOINGS = {
    "retraction": "Retraction undone",
    "signal": "Signal withdrawn",
    "link": "Link withdrawn",
}
_LINKINGS = {
    "updates": "Replaced through a link",
    "restates": "Linked as a restatement",
    "unrelated": "Declared unrelated",
}


def headline(change: Change) -> str:
    """What happened, in words that "by" and an author can follow."""
    if change.undoes:
        return _UNDOINGS[change.undoes] if change.kind == "retracted" else "Withdrawal attempted"
    if change.relation:
        return "Link attempted" if change.kind == "disputed" else _LINKINGS[change.relation]
    match change.kind:
        case "tracked":
            noun = (change.item_kind or "item").capitalize()
            return f"{noun} changed" if change.previous_fields else f"{noun} tracked"
        case "configured":
            return "Settings changed"
        case "consent":
            return "Consent granted" if change.fields["granted"] else "Consent revoked"
        case "forgotten":
            return "Erased"
    return change.kind.capitalize()


# An item's id can be any word, so it is known by where it stands: "Task 7 was", "counted: 7, 8."
_ITEM_ID = r"(?<= )\S+(?= was tracked)|(?<=counted: |.{7}, )[^\s,]+(?=,|\. |\.$| and \d+ more)"


def prose(message: str, space: str | None = None, db: str = "") -> Markup:
    """What is between backticks becomes code, and a command is given its space and store."""
    pieces = []
    for index, piece in enumerate(CODE.split(message)):
        code = Markup("<code>{}</code>").format(command_in_space(piece, space, db))
        pieces.append(code if index % 2 else piece)
    return Markup().join(pieces)


def around_ids(sentence: str, of_items: bool = False) -> list[str]:
    """The words between the ids that a sentence names, and at every odd place one of those ids."""
    ids = rf"\b{EVENT_ID}\b"
    return re.split(f"({ids}|{_ITEM_ID})" if of_items else f"({ids})", sentence)


def link_command(space: str, db: str, suggestion: Suggestion, *, dismiss: bool = False) -> str:
    """Atlas only reads, so it gives the command that accepts or dismisses a suggestion."""
    relation = "unrelated" if dismiss else suggestion.relation
    words = ["mnemolog", "link", suggestion.id, relation, suggestion.target, "--space", space]
    words += ["--db", db] if db else []
    if suggestion.replaces and not dismiss:
        words += ["--replaces", suggestion.replaces]
    return shlex.join(words)


_TOKEN = re.compile(r"\w+(?:[-.,:/]\w+)*|\s+|.")
_MOST_COMPARED = 400
"""Matching is quadratic. A longer stretch that differs is marked as changed throughout."""
_CONTEXT = 240


class DiffPiece(NamedTuple):
    text: str
    changed: bool


def compare(before: str, after: str) -> tuple[list[DiffPiece], list[DiffPiece]]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    head, tail = "".join(old[:start]), "".join(old[len(old) - end :])
    if len(head) > _CONTEXT:
        head = "…" + head[-_CONTEXT:]
    if len(tail) > _CONTEXT:
        tail = tail[:_CONTEXT] + "…"
    removed, added = _middles(old[start : len(old) - end], new[start : len(new) - end])
    first, last = DiffPiece(head, False), DiffPiece(tail, False)
    return [first, *removed, last], [first, *added, last]


def _shared(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _middles(old: list[str], new: list[str]) -> tuple[list[DiffPiece], list[DiffPiece]]:
    if max(len(old), len(new)) > _MOST_COMPARED:
        return [DiffPiece("".join(old), True)], [DiffPiece("".join(new), True)]
    removed, added = list[DiffPiece](), list[DiffPiece]()
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before, after = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        # A comma that two different texts happen to share was not kept from one to the other.
        is_kept = kind == "equal" and any(map(str.isalnum, before))
        _extend(removed, DiffPiece(before, not is_kept))
        _extend(added, DiffPiece(after, not is_kept))
    return removed, added


def _extend(pieces: list[DiffPiece], piece: DiffPiece) -> None:
    if pieces and pieces[-1].changed == piece.changed:
        piece = DiffPiece(pieces.pop().text + piece.text, piece.changed)
    pieces.append(piece)


# Where the words of a block stand in the record that it was written from.


def place(step: Step, verbatim: str) -> Span | None:
    """`None` if the block is no one stretch of the record, as when a replaced value was hidden.

    A step's span counts in the served text, which lacks any blocks that the record repeats.
    """
    if step.span is None:
        return None
    start, end = step.span
    passage = step.text[start:end]
    start = verbatim.find(passage, start) if passage else -1
    return None if start < 0 else (start, start + len(passage))


Verdict = Literal["confirmed", "partly", "missing", "unchecked", "damaged"]


@dataclass(frozen=True)
class Checked:
    """The requests to one model that held the same blocks. Retries would otherwise fill a page."""

    latest: Delivery
    times: int

    @property
    def verdict(self) -> Verdict:
        if not self.latest.missing:
            return "confirmed"
        return "partly" if self.latest.submitted else "missing"


def checked_requests(receipt: Receipt) -> list[Checked]:
    found: dict[tuple[str, tuple[str, ...]], Checked] = {}
    for delivery in receipt.deliveries:
        key = (delivery.model, delivery.submitted)
        found[key] = Checked(delivery, found[key].times + 1 if key in found else 1)
    return list(found.values())


def verdict(step: Step, receipt: Receipt) -> Verdict | None:
    """A block is `confirmed` only if every request that was checked held it."""
    if step.changed == "damaged":
        return "damaged"
    lacking = any(step.record_id in delivery.missing for delivery in receipt.deliveries)
    return "partly" if step.check == "confirmed" and lacking else step.check

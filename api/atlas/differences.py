"""Which words a correction took out, and which it put in."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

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

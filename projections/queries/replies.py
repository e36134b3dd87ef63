"""Which records answer a turn, and which repeat what it said?"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta

from mnemolog.domain.ids import log_order
from mnemolog.domain.people import Names, identifiers, takes_up, telling_values
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.view import View

_REPLY_SOURCES = frozenset({"assistant", "tool", "web_search"})
_TURNS_BETWEEN = 3
"""In a group, this many others may speak before a turn gets its reply."""
_WITHOUT_A_SESSION = timedelta(hours=1)
"""Records that have no session are one conversation only while they are this close."""


def is_reply(record: StoredRecord) -> bool:
    return record.source in _REPLY_SOURCES


def replies_to(view: View, turn: StoredRecord) -> list[StoredRecord]:
    """What an assistant and its tools said next. If others spoke first, only what takes it up."""
    if is_reply(turn):
        return []
    replies, others, answered = [], 0, False
    for record in _following(view, turn):
        if is_reply(record):
            answered = True
            if not others or takes_up(record.text, turn.text):
                replies.append(record)
        elif answered or others == _TURNS_BETWEEN:
            break
        else:
            others += 1
    return replies


def repeating(
    view: View, records: Collection[StoredRecord], also: Iterable[str], *, by_facts: bool
) -> set[int]:
    """The records of any source that still tell of these, or that hold one of `also`."""
    found, names = set(), list(also)
    for turn in records:
        next_turn = next(_following(view, turn), None)
        for record in filter(None, [next_turn, *replies_to(view, turn)]):
            if takes_up(record.text, turn.text):
                found.add(record.position)
        names += identifiers(turn.text)
        if by_facts:
            names += telling_values(claim.statement.value for claim in view.claims(turn))
    values = Names(names)
    others = view.records() if values else []
    found.update(others[place].position for place in values.holding([r.text for r in others]))
    return found


def _following(view: View, turn: StoredRecord) -> Iterator[StoredRecord]:
    """The later notes of a turn's conversation, nearest first."""
    if turn.kind != "note":
        return
    positions = view.sessions[turn.session] if turn.session else view.record_order
    start = bisect_right(positions, log_order(turn.position), key=log_order)
    for place in range(start, len(positions)):
        record = view.record(positions[place])
        if not view.cut.knows(record.position):
            return
        if record.kind != "note":
            continue
        if record.session != turn.session:
            return
        if not turn.session and abs(record.at - turn.at) > _WITHOUT_A_SESSION:
            return
        yield record

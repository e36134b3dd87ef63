"""Which recalls, feedback and signals still count for a memory?

What rests on an expired record ends when the record does, and not when a sweep erases it.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from mnemolog.domain.events import Outcome
from mnemolog.domain.memory import strength
from mnemolog.projections.memories.outcomes import Reaction
from mnemolog.projections.memories.signals import StoredSignal
from mnemolog.projections.view import View


def recalls_of(view: View, memory: str) -> Sequence[int]:
    """The recalls that handed it out, in any of its wordings, oldest first."""
    wordings = view.joined(memory)
    if len(wordings) == 1:
        return _recalls_of_wording(view, memory)
    return sorted({recall for each in wordings for recall in _recalls_of_wording(view, each)})


def _recalls_of_wording(view: View, memory: str) -> Sequence[int]:
    recalls = view.state.reuse.by_memory.get(memory, [])
    recalls = recalls[: bisect_right(recalls, view.happened)]
    if recalls and _may_have_lost_some(view, memory):
        return [recall for recall in recalls if handed_out(view, recall, memory)]
    return recalls


def handed_out(view: View, recall: int, memory: str) -> bool:
    state = view.state
    if memory not in state.reuse.memories.get(recall, ()):
        return False
    # An erased receipt still names its records, but not its patterns.
    if memory not in state.records.twins:
        return not view.has_lapsed(recall)
    handed = (state.records[position] for position in state.reuse.handed[recall])
    return any(record.memory == memory and not view.expired(record) for record in handed)


def last_recalls(view: View, session: str | None, count: int) -> list[int]:
    """A session's last recalls, nearest first."""
    recalls, found = view.state.reuse.by_session.get(session, []), list[int]()
    for index in reversed(range(bisect_right(recalls, view.happened))):
        if len(found) == count:
            break
        if not view.has_lapsed(recalls[index]):
            found.append(recalls[index])
    return found


def reactions(view: View, memory: str) -> list[tuple[Outcome, float]]:
    """Each outcome that was reported, and how far it reaches. It counts once for all wordings."""
    nearest: dict[int, Reaction] = {}
    for wording in view.joined(memory):
        for each in _reactions_to_wording(view, wording):
            if each.position not in nearest or nearest[each.position].reach < each.reach:
                nearest[each.position] = each
    return [(each.outcome, each.reach) for _, each in sorted(nearest.items())]


def _reactions_to_wording(view: View, memory: str) -> list[Reaction]:
    outcomes = view.state.outcomes
    given = [each for each in outcomes.by_memory.get(memory, ()) if each.position <= view.happened]
    if not given or not _may_have_lost_some(view, memory):
        return given
    found = []
    for each in given:
        feedback = outcomes.rows[each.position]
        for distance, recall in enumerate(feedback.recalls):
            if handed_out(view, recall, memory):
                found.append(
                    each._replace(reach=strength.reach(distance, trusted=feedback.trusted))
                )
                break
    return found


def signals_for(view: View, memory: str) -> Iterator[StoredSignal]:
    """Those that have been given, from any source and whether or not they were retracted."""
    for wording in view.joined(memory):
        yield from _signals_for_wording(view, wording)


def _signals_for_wording(view: View, memory: str) -> Iterator[StoredSignal]:
    for signal in view.state.signals.by_memory.get(memory, ()):
        if not view.cut.sees(signal.position, signal.at):
            continue
        if view.has_lapsed(signal.position) and not signal.rests_on:
            continue
        if signal.rests_on and all(map(view.has_lapsed, signal.rests_on)):
            continue
        if not signal.via or _is_carried_over(view, signal.via, memory):
            yield signal


def _is_carried_over(view: View, correction: int, memory: str) -> bool:
    records = view.state.records
    for position in records.versions[records[correction].call]:
        version = records[position]
        lasts = version.memory == memory and not view.has_lapsed(position)
        if lasts and view.status(version) in ("live", "corrected"):
            return True
    return False


def _may_have_lost_some(view: View, memory: str) -> bool:
    if not view.may_expire:
        return False
    twins = view.state.records.twins.get(memory)
    return not twins or any(map(view.has_lapsed, twins))

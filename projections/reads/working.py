"""What is in the working tier?"""

from bisect import bisect_right
from datetime import datetime

from mnemolog.domain import decay
from mnemolog.domain.strength import RECALLS_REACHED
from mnemolog.projections.records import Said
from mnemolog.projections.reuse import last
from mnemolog.projections.view import View


def reuses(view: View, memory: str) -> int:
    return bisect_right(view.state.reuse.by_memory.get(memory, ()), view.happened)


def retention(view: View, memory: str, salience: float, latest: datetime) -> float:
    count = reuses(view, memory)
    if count:
        latest = max(
            latest, view.state.ledger.recorded(view.state.reuse.by_memory[memory][count - 1])
        )
    return decay.retention(salience, view.now - latest, count, view.policy.decay_days)


def record_retention(view: View, said: Said) -> float:
    return retention(view, said.memory, said.salience, said.at)


def faded(view: View, said: Said) -> bool:
    return record_retention(view, said) < view.policy.fade_below


def last_turns(view: View, session: str, count: int) -> list[Said]:
    """The first versions of a session's last turns, latest first."""
    positions, turns = view.state.records.sessions.get(session, []), list[Said]()
    for index in reversed(range(bisect_right(positions, view.cut.known))):
        if len(turns) == count:
            break
        said = view.state.records[positions[index]]
        if view.cut.sees(said.position, said.at):
            turns.append(said)
    return turns


def is_recent(view: View, said: Said) -> bool:
    """It was just recalled, or is among the last turns of its session."""
    reuse = view.state.reuse
    recalls = last(reuse.receipts, RECALLS_REACHED, view.happened)
    if any(said.memory in reuse.memories.get(recall, ()) for recall in recalls):
        return True
    turns = last_turns(view, said.session, view.policy.working_turns) if said.session else ()
    return any(turn.position == said.origin for turn in turns)


def working_set(view: View, session: str) -> list[Said]:
    """A session's last turns and what was just recalled in it, in the order they were said."""
    reuse = view.state.reuse
    recalls = last(reuse.by_session.get(session, []), RECALLS_REACHED, view.happened)
    recalled = [
        view.state.records[each] for recall in recalls for each in reuse.handed.get(recall, ())
    ]
    consent = view.state.consents.at(view.cut.known).granted
    current = {}
    for said in last_turns(view, session, view.policy.working_turns) + recalled:
        said = view.successor(said) or said
        in_scope = (
            consent or said.session == session or (not said.session and said.kind != "insight")
        )
        if in_scope and view.serves(said) and not faded(view, said):
            current[said.position] = said
    return sorted(current.values(), key=lambda said: (said.said_at, said.origin))

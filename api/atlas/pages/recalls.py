"""Recalls, and the path of each record through one of them."""

from functools import partial

from mnemolog.api.atlas.address import fetched, length, sliced
from mnemolog.api.atlas.charts import STATES, path_graph
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.recalls import Receipt, Step, Trace


def recalls(visit: Visit) -> Content:
    """A session's turns are listed oldest first. The whole space shows its latest first."""
    session = visit.address.get("session")
    listing = partial(visit.view.receipts, session=session, newest_first=session is None)
    return {
        "session": session,
        "page": fetched(visit.address, listing, length(listing, visit.position)),
        "working": visit.view.working(session) if session else [],
    }


def recall(visit: Visit) -> Content:
    """It lists the hits, one thread of them, what stopped in one state, or what `q` finds."""
    address, view = visit.address, visit.view
    state, words = address.get("state"), address.get("q")
    if state not in (None, *STATES):
        raise InvalidInput(f"state: give one of {', '.join(STATES)}")
    receipt = view.receipt(address.required("id"))
    lists_others = state in ("eligible", "stored") and not words
    trace = view.trace(receipt.id, limit=None if lists_others else len(receipt.ranked))
    if words:
        steps = list(view.trace(receipt.id, containing=words).steps)
    elif state:
        steps = [step for step in trace.steps if step.state == state]
    else:
        steps = _as_sent(trace, address.get("thread"))
    return {
        "trace": trace,
        "receipt": receipt,
        "graph": path_graph(trace),
        "page": sliced(address, steps),
        # A receipt's content expires with any record that it ranked.
        "has_report": not trace.damage and "ranked" in visit.event(receipt.position).data,
        **_turn(visit, receipt),
    }


def _as_sent(trace: Trace, thread_of: str | None) -> list[Step]:
    """The blocks in the order of the text, then the other hits. Or only one record's thread."""
    places = {id: place for place, id in enumerate(trace.receipt.admitted)}
    steps = sorted(trace.steps, key=lambda step: places.get(step.record_id, len(places)))
    if thread_of is None:
        return steps
    threads = {step.thread for step in steps if step.thread and step.record_id == thread_of}
    return [step for step in steps if step.record_id == thread_of or step.thread in threads]


def _turn(visit: Visit, receipt: Receipt) -> Content:
    turns = [receipt.id]
    if receipt.session:
        turns = [each.id for each in visit.view.receipts(session=receipt.session)]
    index = turns.index(receipt.id)
    return {"turn": index + 1, "turns": turns}

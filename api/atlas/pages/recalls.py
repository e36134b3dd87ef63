"""Recalls, and the path of each record through one of them."""

import re
from collections.abc import Sequence
from functools import partial

from mnemolog.api.atlas.address import fetched, length, sliced
from mnemolog.api.atlas.charts import STATES, path_graph
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain import fields
from mnemolog.domain.errors import EmbedderError, InvalidInput
from mnemolog.domain.ids import EVENT_ID, MEMORY_ID
from mnemolog.domain.results.recalls import Receipt, Step, Trace

_RANKED_AGAIN = 200
_ID = re.compile(rf"\s*(?:{EVENT_ID}|{MEMORY_ID})\s*")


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
    """It lists the ranked records, those that stopped in one state, or those that `q` finds."""
    address = visit.address
    state, words = address.get("state"), address.get("q")
    if state not in (None, *STATES):
        raise InvalidInput(f"state: give one of {', '.join(STATES)}")
    trace = visit.view.trace(
        address.required("id"),
        limit=None if state or words else fields.HITS,
        containing=None if _ID.fullmatch(words or "") else words,
    )
    if words:
        steps = _found(visit, trace, words)
    else:
        steps = [step for step in trace.steps if (step.state == state if state else step.rank)]
    page = sliced(address, steps)
    unranked = words and any(step.state == "eligible" for step in page.rows)
    return {
        "trace": trace,
        "receipt": trace.receipt,
        "graph": path_graph(trace),
        "page": page,
        "further_ranks": _further_ranks(visit, trace.receipt) if unranked else None,
        "items": _items(visit, trace.receipt, page.rows),
        "ranked_again": _RANKED_AGAIN,
        **_turn(visit, trace.receipt),
    }


def _found(visit: Visit, trace: Trace, words: str) -> list[Step]:
    """The steps of a record's or a memory's id, or else those whose text holds every word."""
    ids = {words.strip()}
    if len(words) <= fields.NAME_CHARACTERS and words.strip().startswith("m-"):
        memory = visit.memory(words.strip())
        ids.update(memory.record_ids if memory else ())
    if named := [step for step in trace.steps if step.record_id in ids]:
        return named
    wanted = words.casefold().split()
    return [step for step in trace.steps if all(map(step.text.casefold().__contains__, wanted))]


def _items(visit: Visit, receipt: Receipt, steps: Sequence[Step]) -> dict[str, str]:
    """The item behind each hit that was one. It may have another title by now."""
    if not (visit.items and receipt.ranked):
        return {}
    then = visit.space.as_of(receipt.known, now=receipt.now)
    found = {}
    for step in steps:
        if step.rank and (item := visit.item_of(step.record_id, then)):
            found[step.record_id] = item
    return found


def _further_ranks(visit: Visit, receipt: Receipt) -> dict[str, int] | None:
    """A receipt ends at its `k`. The same search, of the space as it was then, goes further."""
    if receipt.kind != "recall" or receipt.joint or receipt.k >= _RANKED_AGAIN:
        return None
    then = visit.space.as_of(receipt.known, now=receipt.now)
    try:
        hits = then.search(
            receipt.query, k=_RANKED_AGAIN, session=receipt.session, where=receipt.where
        )
    except EmbedderError:
        return None
    ranks = {}
    for rank, hit in enumerate(hits, 1):
        ranks.update(dict.fromkeys([hit.record_id, *hit.memory.record_ids], rank))
    return ranks


def _turn(visit: Visit, receipt: Receipt) -> Content:
    turns = [receipt.id]
    if receipt.session:
        turns = [each.id for each in visit.view.receipts(session=receipt.session)]
    index = turns.index(receipt.id)
    return {"turn": index + 1, "turns": turns}

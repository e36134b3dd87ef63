"""One raw record, among the turns around it."""

from functools import partial

from mnemolog.api.atlas import pager
from mnemolog.api.atlas.pages.sessions import turns
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain import limits
from mnemolog.domain.errors import NotFound
from mnemolog.domain.results.recalls import Step
from mnemolog.domain.results.records import Change, Record

_AMENDMENTS = ("corrected", "replaced", "retracted", "disputed")


def record(visit: Visit) -> Content:
    found = visit.view.record(visit.address.required("id"))
    history = visit.view.history(found.id)
    changes = [each for each in history if each.kind in _AMENDMENTS]
    used_by = partial(visit.view.receipts, using=found.id, newest_first=True)
    return {
        "record": found,
        "is_outdated": any(_takes_from(change, found) for change in changes),
        "sent": _sent(visit, found),
        "uses": pager.fetched(
            visit.address, used_by, pager.length(used_by, visit.position), "uses"
        ),
        "memory": visit.memory(found.id),
        "linked": visit.view.links(found.id),
        "has_history": any(each.kind != "stated" or each.text for each in history),
        "page": pager.sliced(visit.address, changes[::-1]),
        **_neighbours(visit, found),
    }


def _takes_from(change: Change, record: Record) -> bool:
    stands = change.kind != "disputed" and not change.undone and not change.undoes
    return stands and record.id == change.previous_id


def _sent(visit: Visit, record: Record) -> Step | None:
    """What the recall in the address handed out of this record, if it had by this point."""
    if (recall := visit.address.get("recall")) is None:
        return None
    try:
        steps = visit.view.trace(recall, limit=limits.HITS).steps
    except NotFound:
        return None
    return next((step for step in steps if step.record_id == record.id and step.span), None)


def _neighbours(visit: Visit, record: Record) -> Content:
    if record.session is None:
        return {"before": None, "after": None}
    original = visit.original(record)
    said = turns(visit, record.session, original)
    index = said.index(original)
    return {
        "before": said[index - 1] if index else None,
        "after": said[index + 1] if index + 1 < len(said) else None,
    }

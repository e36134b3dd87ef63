"""What was said and tracked: sessions, records, people and items."""

from collections import Counter
from functools import partial

from mnemolog.api.atlas.address import PAGE_SIZE, around, counted, fetched, length, sliced
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import InvalidInput, NotFound
from mnemolog.domain.language.terms import finder_of_words
from mnemolog.domain.results.recalls import Receipt, Step
from mnemolog.domain.results.records import Change, Mentions, Record


def sessions(visit: Visit) -> Content:
    words = (visit.address.get("q") or "").casefold()
    names = [name for name in reversed(visit.view.sessions()) if words in name.casefold()]
    page = sliced(visit.address, names)
    latest = partial(visit.view.receipts, limit=1, newest_first=True)
    opening = partial(visit.view.records, limit=1)
    return {
        "page": page,
        "latest": {name: latest(session=name) for name in page.rows},
        "opening": {name: opening(session=name) for name in page.rows},
        "consent": visit.view.consent(),
    }


def conversation(visit: Visit) -> Content:
    """With `id`, it opens at that record and marks it."""
    address = visit.address
    session, id = address.get("session"), address.get("id")
    named = visit.record(id) if id else None
    if session is None:
        session = visit.view.record(address.required("id")).session
    if session is None:
        raise NotFound("This record is in no session")
    marked = visit.original(named) if named and named.session == session else None
    said = turns(visit, session, marked)
    page = sliced(address, said)
    if marked and not address.get("page"):
        page = around(said, said.index(marked))
    return {
        "session": session,
        "page": page,
        "marked": marked,
        "recalls_before": _recalls_before(visit, session, said),
    }


def turns(visit: Visit, session: str, including: Record | None) -> list[Record]:
    """A session's records in the order they were said. A retracted one is in only if asked for."""
    said = visit.view.records(session=session)
    if including and including not in said:
        said.append(including)
    return sorted(said, key=lambda record: (record.at, record.position))


def _recalls_before(
    visit: Visit, session: str, said: list[Record]
) -> dict[str | None, list[Receipt]]:
    """For each record, the recalls logged since the one before it. `None` has those after all."""
    waiting = visit.view.receipts(session=session, newest_first=True)
    found: dict[str | None, list[Receipt]] = {}
    for record in sorted(said, key=lambda record: record.position):
        while waiting and waiting[-1].position < record.position:
            found.setdefault(record.id, []).append(waiting.pop())
    found[None] = waiting[::-1]
    return found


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
        "uses": fetched(visit.address, used_by, length(used_by, visit.position), "uses"),
        "memory": visit.memory(found.id),
        "linked": visit.view.links(found.id),
        "has_history": any(each.kind != "stated" or each.text for each in history),
        "page": sliced(visit.address, changes[::-1]),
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
        steps = visit.view.trace(recall, limit=len(visit.view.receipt(recall).ranked)).steps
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


def about(visit: Visit) -> Content:
    """`q` holds the person's names, one to a line. One that cannot be used keeps the form."""
    typed = (visit.address.get("q") or "").splitlines()
    names = [name.strip() for name in typed if name.strip()]
    page, mistake = sliced(visit.address, Mentions()), None
    try:
        if names:
            listing = partial(visit.view.about, *names, newest_first=True)
            page, _ = counted(visit.address, listing, lambda rows: rows.total)
    except InvalidInput as error:
        mistake = str(error)
    return {"names": names, "mistake": mistake, "page": page}


def changes(visit: Visit) -> Content:
    return {"page": sliced(visit.address, visit.view.changes())}


def work(visit: Visit) -> Content:
    address, items = visit.address, visit.view.items()
    has_words = finder_of_words(address.get("q"))
    found = [
        item
        for item in reversed(items)
        if address.get("kind") in (None, item.kind)
        and has_words(f"{item.id} {item.title or ''} {item.team or ''}")
    ]
    return {
        "kinds": Counter(item.kind for item in items),
        "page": sliced(address, found),
        "near_misses": visit.view.near_misses()[:PAGE_SIZE],
    }


def item(visit: Visit) -> Content:
    """Items of different kinds may have one id, and then share the page."""
    address = visit.address
    id = address.required("id")
    if id not in visit.items:
        raise NotFound(f"No item {id!r} in this space")
    parts = []
    for items in visit.items.values():
        parts += [each for each in items if each.parent == id]
    history = visit.view.history(id)[::-1]
    # `Item.started` will not do: it is also set for one that went straight to done.
    starts = {each.item_kind: each.at for each in history if each.fields.get("status") == "started"}
    return {
        "items": visit.items[id],
        "starts": starts,
        "page": sliced(address, history),
        "parts": sliced(address, parts, "parts"),
    }

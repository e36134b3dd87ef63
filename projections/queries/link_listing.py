"""Links as their owner sees them: in a list, in a history, and as disputes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mnemolog.domain.events import Linked, Retracted
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.links import Link
from mnemolog.domain.results.records import Change, ChangeKind, Dispute
from mnemolog.projections.state.links import StoredLink
from mnemolog.projections.state.view import NO_AUTHORITY, View

ERASED = " (since erased)"
"""What ends the cause of a line whose link was erased, or will be by the next sweep."""


def links(view: View, records: Iterable[StoredRecord] | None = None) -> list[Link]:
    """Every link, or those that name or update any of these records, oldest first."""
    stored = view.all_links.rows.values() if records is None else links_of(view, records)
    return [_as_link(view, link) for link in _visible(view, stored)]


def link_at(view: View, position: int) -> list[Link]:
    """The one link, or none if it has gone with its records."""
    return [_as_link(view, link) for link in _visible(view, [view.all_links.rows[position]])]


def _visible(view: View, stored: Iterable[StoredLink]) -> Iterator[StoredLink]:
    """A link goes with either record. Only an update outlasts one, and then without its words."""
    for link in stored:
        if not view.cut.sees(link.position, link.at):
            continue
        if _present(view, link.record) and _present(view, link.target):
            if not (link.erased and link.relation == "restates"):
                yield link
        elif link.relation == "updates" and _first_reached(view, link):
            yield link._replace(actor=None, reason=None, quote=None, erased=True)


def links_of(view: View, records: Iterable[StoredRecord]) -> list[StoredLink]:
    """Those that name or update any of these records, oldest first, visible or not."""
    stored, positions = view.all_links, set[int]()
    for record in records if stored.rows else ():
        positions.update(link.position for link in stored.by_origin.get(record.origin, ()))
        updates = [*stored.updates.get(record.position, ()), *view.updates(record)]
        positions.update(update.link.position for update in updates)
    return [stored.rows[position] for position in sorted(positions)]


def _present(view: View, position: int) -> StoredRecord | None:
    record = view.find_record(position)
    return record if record and not view.expired(record) else None


def _first_reached(view: View, link: StoredLink) -> StoredRecord | None:
    """The target or, if that is gone, the first of its twins that is not."""
    positions = (link.target, *(twin for twin, _ in link.twins))
    return next(filter(None, (_present(view, position) for position in positions)), None)


def fault(view: View, link: StoredLink) -> str | None:
    """Why a link does not stand, by itself or beside the others."""
    own = view.links.fault(link)
    if own or link.relation != "restates":
        return own
    later = view.links.latest(link.record)
    if later and link.position in view.links.joined(later.memory).links:
        return None
    return "it would join records that were declared unrelated" if link.trusted else NO_AUTHORITY


def _as_link(view: View, link: StoredLink) -> Link:
    target, why_not = _first_reached(view, link), fault(view, link)
    assert target, "it is visible"
    places = link.spans if target.position == link.target else dict(link.twins)[target.position]
    return Link(
        id=view.id(link.position),
        position=link.position,
        record_id=view.id(link.record) if _present(view, link.record) else None,
        relation=link.relation,
        target=view.id(target.position),
        replaces=target.text[slice(*places[0])] if places else None,
        at=link.at,
        source=link.source,
        actor=link.actor,
        reason=link.reason,
        model=link.model,
        quote=link.quote,
        stands=why_not is None,
        fault=why_not,
    )


def link_changes(view: View, stored: Iterable[StoredLink]) -> Iterator[Change]:
    """A line of history for each link, and for each retraction of one."""
    for link in _visible(view, stored):
        change = _as_change(view, link)
        yield change
        yield from _retractions(view, link, link.position, change)


def _as_change(view: View, link: StoredLink) -> Change:
    target, later = _first_reached(view, link), _present(view, link.record)
    assert target, "it is visible"
    why_not = fault(view, link)
    kind: ChangeKind = "replaced" if link.relation == "updates" else "linked"
    return Change(
        kind="disputed" if why_not == NO_AUTHORITY else kind,
        at=link.at,
        position=link.position,
        cause=Linked.topic + (ERASED if link.erased else ""),
        recorded=view.recorded(link.position),
        record_id=view.id((later or target).position),
        actor=link.actor or link.model,
        source=link.source,
        reason=link.reason,
        text=later.text if later else None,
        previous=target.text,
        previous_id=view.id(target.position),
        undone=why_not not in (None, NO_AUTHORITY),
        link_id=view.id(link.position),
        relation=link.relation,
    )


def _retractions(view: View, link: StoredLink, position: int, of_link: Change) -> Iterator[Change]:
    for each in view.amendments.retractions.get(position, ()):
        if view.cut.sees(each.position, each.at):
            erased = each.erased or link.erased
            yield replace(
                of_link,
                kind="retracted" if each.authorised else "disputed",
                at=each.at,
                position=each.position,
                cause=Retracted.topic + (ERASED if erased else ""),
                recorded=view.recorded(each.position),
                record_id=view.id(position),
                actor=None if erased else each.actor,
                source=each.source,
                reason=None if erased else each.reason,
                text=None,
                undoes="link" if position == of_link.position else "retraction",
                undone=view.retraction(each.position) is not None,
            )
            yield from _retractions(view, link, each.position, of_link)


def link_disputes(view: View) -> Iterator[Dispute]:
    """An update without the authority is open while both of its records still say something."""
    for link in view.all_links.rows.values():
        if link.relation != "updates" or link.erased or view.links.fault(link) != NO_AUTHORITY:
            continue
        later, target = view.links.latest(link.record), view.find_record(link.target)
        if not (later and target) or view.links.are_unrelated(later, target):
            continue
        challenge, standing = view.serves(later), view.serves(target)
        is_accepted = any(heir.origin == later.origin for heir in view.links.heirs(target))
        if challenge and standing and not is_accepted:
            yield Dispute(
                kind="link",
                record_id=view.id(target.position),
                challenger_ids=(view.id(link.position),),
                opened=link.at,
                standing=standing,
                challenge=challenge,
                source=link.source,
                actor=link.actor,
                reason=NO_AUTHORITY,
            )


def reach_of_links(view: View, memory: str) -> tuple[list[StoredRecord], list[StoredLink]]:
    """Every record that was ever joined to a memory, and every link that bears on one of them."""
    stored = view.all_links
    found: list[StoredRecord] = []
    links: dict[int, StoredLink] = {}
    seen, waiting = {memory}, [memory] if stored.rows else []
    while waiting:
        own = [record for record in view.own_records(waiting.pop()) if not view.expired(record)]
        found += own
        for link in links_of(view, own):
            links[link.position] = link
            for end in (link.record, link.target) if link.relation == "restates" else ():
                for version in filter(None, (view.find_record(end), view.links.latest(end))):
                    if version.memory not in seen:
                        seen.add(version.memory)
                        waiting.append(version.memory)
    return found, list(links.values())


def is_settled(view: View, later: StoredRecord, earlier: StoredRecord) -> bool:
    """Whether a standing link leaves nothing to suggest for this pair."""
    if not view.all_links.rows:
        return False
    if view.memory_of(later) == view.memory_of(earlier):
        return True
    if any(heir.memory == later.memory for heir in view.links.heirs(earlier)):
        return True
    return view.links.are_unrelated(later, earlier)

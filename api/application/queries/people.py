"""`about`: every event that is by a person, names them, or replies to them."""

from functools import cache
from typing import Any, NamedTuple

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import Arguments
from mnemolog.api.application.queries.listings import logged
from mnemolog.domain.commands.erasures import About
from mnemolog.domain.events import Entry
from mnemolog.domain.ids import event_of
from mnemolog.domain.people import Names, places_in
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.records import Mention, Mentions
from mnemolog.infrastructure.event_store.log import Log, events_with
from mnemolog.projections.queries import cascade
from mnemolog.projections.queries.replies import replies_to
from mnemolog.projections.recall.traces import fate
from mnemolog.projections.state.view import View

REPLY = "reply"


class Named(NamedTuple):
    """An event, and the fields of it that hold a name."""

    entry: Entry
    places: list[str]


class PersonSearch:
    """Looks through one log for names. Asked again, it reads only the events that are new."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._stream: str | None = None
        self._known = 0
        self._found: dict[int, Named] = {}

    def events(self, view: View, log: Log) -> dict[int, Named]:
        """By position. It includes what has expired and is not yet erased."""
        if view.stream != self._stream or view.cut.known < self._known:
            self._stream, self._known, self._found = view.stream, 0, {}
        for opened in events_with(log, self._names.might_be_in, self._known, view.cut.known):
            entry = log.mapper.decode(opened)
            if places := places_in(entry.event, self._names):
                self._found[entry.position] = Named(entry, places)
        self._known = view.cut.known
        is_erased = view.is_erased
        return {position: each for position, each in self._found.items() if not is_erased(position)}


def replies(view: View, named: dict[int, Named]) -> set[int]:
    """The positions of the replies to the turns that the person took."""
    found: set[int] = set()
    for position, (_, places) in named.items():
        turn = view.find_record(position)
        if turn and "actor" in places:
            found.update(reply.position for reply in replies_to(view, turn))
    return found


def about(access: Access, question: About, which: Arguments, *, newest_first: bool) -> Mentions:
    names = Names(question.names)
    with access.read() as reading:
        view, log = reading.view, reading.log
        named, turns = _named_events(view, log, names)
        answers = {reply.position for turn in turns for reply in replies_to(view, turn)}
        # The words of an insight or of a corrected version come from other events.
        derived = set()
        for record in view.records():
            if (record.kind == "insight" or record.corrects) and names.are_in(record.text):
                derived.add(event_of(record.position))
        expired = cascade.events_resting_on(view, view.expired_content())
        found = sorted((named | answers | derived) - expired, reverse=newest_first)

        shown = found[which.offset :][: which.limit]
        entries, mentions = log.at(shown), []
        for position in shown:
            matched = places_in(entries[position].event, names) if position in named else []
            if position in answers:
                matched.append(REPLY)
            mentions.append(_mention(view, entries[position], matched or ["text"]))
        return Mentions(mentions, len(found))


def _named_events(view: View, log: Log, names: Names) -> tuple[set[int], list[StoredRecord]]:
    """The positions of the events that hold a name, and the turns that the person took."""
    named, turns, is_theirs = set(), [], cache(names.are_in)
    decode = log.mapper.decode
    for opened in events_with(log, names.might_be_in, 0, view.cut.known):
        position = opened.originator_version
        if view.is_erased(position):
            continue
        record = view.find_record(position)
        note = record if record and record.kind == "note" else None
        # To decode an event costs far more than to look at its record.
        if note and note.actor and is_theirs(note.actor):
            turns.append(note)
            named.add(position)
        elif (note and names.are_in(note.verbatim)) or places_in(decode(opened).event, names):
            named.add(position)
    return named, turns


def _mention(view: View, entry: Entry, matched: list[str]) -> Mention:
    data = logged(entry).data
    record, author = view.find_record(entry.position), view.authors.of(entry.position)
    return Mention(
        id=view.id(entry.position),
        position=entry.position,
        topic=entry.topic,
        at=entry.at,
        recorded=entry.recorded,
        actor=record.actor if record else author.actor,
        matched=tuple(matched),
        text=record.text if record else _main_text(data),
        data=data,
        changed=fate(view, record, record.text) if record else None,
    )


def _main_text(data: dict[str, Any]) -> str | None:
    title = (data.get("changes") or {}).get("title")
    return title or data.get("query") or data.get("block") or data.get("reason")

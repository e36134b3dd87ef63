"""Which replies and queries repeat the words that are to be erased?

A record is known again by its *traces*: its codes, names, numbers and the values of its facts, and
any four of its words in a row. A trace that someone also wrote in a record that stays is no longer
the erased record's alone. What repeats it goes with the last such record.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator

from mnemolog.domain import people
from mnemolog.domain.ids import event_of
from mnemolog.domain.people import Phrase, Phrases, as_phrase
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.replies import is_reply, replies_to
from mnemolog.projections.state.receipts import last
from mnemolog.projections.state.view import View


class Repeats:
    """Finds what repeats some records. Asked again, it reads only what the log has gained."""

    def __init__(self, view: View, erased: Collection[StoredRecord], *, replies: bool) -> None:
        self._erased = {record.position: record for record in erased}
        self._takes_replies = replies
        self._known = 0
        self._found = set(_own_recalls(view, erased))
        self._codes: set[Phrase] = set()
        self._has_phones = False
        traces: set[Phrase] = set()
        for record in erased:
            phones = people.phone_digits(record.text)
            self._has_phones |= bool(phones)
            self._codes.update(phones, map(as_phrase, people.identifiers(record.text)))
            traces.update(_values(view, record), people.telling_runs(record.text))
        self._traces = Phrases(traces | self._codes)
        self._written_elsewhere: set[Phrase] = set()
        self._heard: dict[Phrase, set[str | None]] = defaultdict(set)
        """For each trace, the sessions in which it was said or handed out."""

    def positions(self, view: View, going: Container[int | str]) -> set[int]:
        """Of the replies and the receipts. Queries that are `going` anyway are not read."""
        if self._takes_replies:
            self._found.update(self._direct_replies(view))
        if self._traces.keys:
            self._read_records(view)
            self._read_queries(view, going)
        self._known = view.cut.known
        return self._found

    def _direct_replies(self, view: View) -> Iterator[int]:
        for turn in self._erased.values():
            for reply in replies_to(view, turn):
                if people.takes_up(_all_words(reply), turn.text):
                    yield reply.position

    def _read_records(self, view: View) -> None:
        for position in view.record_order[
            bisect_right(view.record_order, self._known, key=event_of) :
        ]:
            if not view.cut.knows(position):
                break
            record = view.record(position)
            if record.kind == "insight" or position in self._found:
                continue
            traces = self._traces_in(_all_words(record))
            if not traces:
                continue
            if position in self._erased:
                self._note_speech(view, record, traces)
            elif not is_reply(record):
                self._written_elsewhere.update(traces)
            elif self._takes_replies and any(self._repeats(record, each) for each in traces):
                self._found.add(position)

    def _note_speech(self, view: View, record: StoredRecord, traces: set[Phrase]) -> None:
        """An assistant that goes on with its own words repeats nobody."""
        if record.source == "assistant" or not self._takes_replies:
            return
        sessions = {record.session}
        for recall in view.reuse.by_memory.get(record.memory, ()):
            sessions.add(view.erased_turns.session_of(recall))
        for trace in traces:
            self._heard[trace].update(sessions)

    def _repeats(self, reply: StoredRecord, trace: Phrase) -> bool:
        """A value such as "Leeds" counts where it was heard, and an assistant's code anywhere."""
        if trace not in self._heard or trace in self._written_elsewhere:
            return False
        is_anywhere = reply.source == "assistant" and trace in self._codes
        return is_anywhere or reply.session in self._heard[trace]

    def _read_queries(self, view: View, going: Container[int | str]) -> None:
        reuse = view.reuse
        for position in reuse.receipts[bisect_right(reuse.receipts, self._known) :]:
            if position > view.cut.known:
                break
            if position in going:
                continue
            if self._traces_in(reuse.rows[position].query) - self._written_elsewhere:
                self._found.add(position)

    def _traces_in(self, text: str) -> set[Phrase]:
        traces = self._traces.found_in(text)
        if self._has_phones:
            traces.update(self._codes.intersection(people.phone_digits(text)))
        return traces


def _values(view: View, record: StoredRecord) -> Iterator[Phrase]:
    values = [claim.statement.value for claim in view.claims(record)]
    values += people.names_and_numbers(record.text)
    return map(as_phrase, people.telling_values(values))


def _own_recalls(view: View, records: Iterable[StoredRecord]) -> Iterator[int]:
    """The recall that was made for a turn just before it was stored, however short the turn is."""
    reuse = view.reuse
    for turn in records:
        for session in {turn.session, None}:
            for position in last(reuse.by_session.get(session, []), 1, event_of(turn.position)):
                asked = set(as_phrase(reuse.rows[position].query))
                if asked and asked.issubset(as_phrase(turn.text)):
                    yield position


def _all_words(record: StoredRecord) -> str:
    """An adapter keeps the arguments of a tool's call in the metadata."""
    if record.metadata and "json" in record.metadata:
        return f"{record.text}\n{record.metadata['json']}"
    return record.text

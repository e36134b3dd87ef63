"""Which replies and queries repeat the words that are to be erased?

A record is known again by its *traces*: its codes, names, numbers and the values of its facts, and
any four of its words in a row. A trace that someone also wrote in a record that stays is no longer
the erased record's alone. What repeats it goes with the last such record.
"""

from bisect import bisect_right
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from math import inf

from mnemolog.domain import people
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.people import Phrase, Phrases, as_phrase
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.replies import is_reply, replies_to
from mnemolog.projections.state.receipts import last
from mnemolog.projections.state.view import View


class Repeats:
    """Finds what repeats some records. Asked again, it reads only what the log has gained."""

    def __init__(
        self, view: View, erased: Collection[StoredRecord], with_replies: Collection[StoredRecord]
    ) -> None:
        self._erased = {record.position for record in erased}
        self._with_replies = {record.position: record for record in with_replies}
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
        self._heard: dict[Phrase, set[str | None]] = {}
        """For each trace, the sessions in which it was said or handed out."""
        self._sessions: set[str | None] = set()
        """Those of all the traces."""

    def positions(self, view: View, going: Container[int | str]) -> set[int]:
        """Of the replies and the receipts. Queries that are `going` anyway are left out."""
        self._found.update(self._direct_replies(view))
        if self._traces.keys:
            replies = self._replies(view) if self._with_replies else {}
            queries = self._queries(view, going)
            written = self._first_written(view, set().union(*replies.values(), *queries.values()))
            for position, traces in replies.items():
                if any(written.get(trace, inf) > log_order(position) for trace in traces):
                    self._found.add(position)
            self._found.update(at for at, traces in queries.items() if traces - written.keys())
        self._known = view.cut.known
        return self._found

    def _direct_replies(self, view: View) -> Iterator[int]:
        for turn in self._with_replies.values():
            for reply in replies_to(view, turn):
                if people.takes_up(_all_words(reply), turn.text):
                    yield reply.position

    def _replies(self, view: View) -> dict[int, set[Phrase]]:
        """Those that have a trace after it was heard, each with its traces."""
        found = {}
        first = min(map(event_of, self._erased))
        for record in view.records(after=max(self._known, first - 1)):
            if record.position in self._found or record.kind == "insight":
                continue
            if record.position in self._erased:
                self._note_speech(view, record)
            elif is_reply(record) and (self._codes or record.session in self._sessions):
                traces = self._traces_in(_all_words(record))
                if traces := {trace for trace in traces if self._repeats(record, trace)}:
                    found[record.position] = traces
        return found

    def _note_speech(self, view: View, record: StoredRecord) -> None:
        """An assistant that goes on with its own words repeats nobody."""
        if record.source == "assistant" or record.position not in self._with_replies:
            return
        sessions = {record.session}
        for recall in view.reuse.by_memory.get(record.memory, ()):
            sessions.add(view.erased_turns.session_of(recall))
        self._sessions.update(sessions)
        for trace in self._traces_in(_all_words(record)):
            self._heard.setdefault(trace, set()).update(sessions)

    def _repeats(self, reply: StoredRecord, trace: Phrase) -> bool:
        """A value such as "Leeds" counts where it was heard, and an assistant's code anywhere."""
        if trace not in self._heard:
            return False
        is_anywhere = reply.source == "assistant" and trace in self._codes
        return is_anywhere or reply.session in self._heard[trace]

    def _queries(self, view: View, going: Container[int | str]) -> dict[int, set[Phrase]]:
        """The receipts whose queries have a trace, each with its traces."""
        reuse, found = view.reuse, {}
        if self._known:
            new = reuse.receipts[bisect_right(reuse.receipts, self._known) :]
            queries = list({reuse.rows[position].query for position in new})
        else:
            queries = list(reuse.by_query)
        for place, traces in self._sifted(queries, self._traces):
            for position in reuse.by_query.get(queries[place], ()):
                is_settled = position in going or position in self._found
                if self._known < position <= view.cut.known and not is_settled:
                    found[position] = traces
        return found

    def _first_written(self, view: View, traces: set[Phrase]) -> dict[Phrase, int]:
        """Where someone first wrote each of these in a record that stays, as a `log_order`."""
        records = []
        for record in view.records() if traces else ():
            is_own_words = not is_reply(record) and record.kind != "insight"
            if is_own_words and record.position not in self._erased:
                records.append(record)
        first: dict[Phrase, int] = {}
        for place, found in self._sifted(list(map(_all_words, records)), Phrases(traces)):
            for trace in found:
                first.setdefault(trace, log_order(records[place].position))
            if traces <= first.keys():
                break
        return first

    def _sifted(self, texts: Sequence[str], wanted: Phrases) -> Iterator[tuple[int, set[Phrase]]]:
        """The place and the traces of each text that may have one of those wanted."""
        for place in range(len(texts)) if self._has_phones else wanted.worth_searching(texts):
            if traces := self._traces_in(texts[place]):
                yield place, traces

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

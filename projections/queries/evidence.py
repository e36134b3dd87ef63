"""What counts as evidence for a memory?"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import compress
from typing import NamedTuple

from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.ids import event_id, event_of
from mnemolog.domain.language.cues import cued_sentences
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import content_words
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.memory import strength
from mnemolog.domain.memory.confidence import Evidence, Occurrence
from mnemolog.domain.memory.strength import DIGITS, Outcome
from mnemolog.domain.memory.uncertainty import assess
from mnemolog.domain.policy import INSIGHT, OBSERVED, STATED
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.work.rule import Pattern
from mnemolog.projections.state.signals import Reaction, StoredSignal
from mnemolog.projections.state.view import CROWD, View

_CHARACTERS_READ = 1000
_WORTH_OF_A_WORD, _ENOUGH_WORDS = 0.05, 5
"""A terse remark, such as "not the aisle", leaves out what it is about."""


def best_first(view: View, records: Iterable[StoredRecord]) -> list[StoredRecord]:
    """Trusted before untrusted and whole before partly replaced; then the clearest, and latest."""

    clarities: dict[int, float] = view.memo.setdefault("clarities", {})

    def rank(record: StoredRecord) -> tuple[bool, bool, float]:
        if record.position not in clarities:
            clarities[record.position] = _clarity(record)
        return not record.trusted, view.text(record) != record.text, -clarities[record.position]

    latest_first = sorted(records, key=lambda record: (record.said_at, record.origin), reverse=True)
    return sorted(latest_first, key=rank)


def _clarity(record: StoredRecord) -> float:
    """How plainly it reads as a lasting statement and names its subject, less its uncertainty."""
    cued = cued_sentences(Parse(record.text[:_CHARACTERS_READ]), record.voice)
    plainness = max((len(range(*each.span)) for each in cued), default=0) / len(record.text)
    words = len(set(content_words(record.text[:_CHARACTERS_READ])))
    detail = _WORTH_OF_A_WORD * min(words, _ENOUGH_WORDS)
    doubt = assess(record.traits, record.source, disputed=False, corroborations=0)
    return round(plainness + detail - doubt.value, DIGITS)


def still_said(view: View, records: list[StoredRecord]) -> list[StoredRecord]:
    """Those of a memory's records that are evidence for it.

    A record that a link updates is not, nor is a restatement of which a part was replaced. If
    that leaves none, the last one stands for all.
    """
    if not view.all_links.rows or len(records) < 2:
        return records
    if len(view.joined(records[0].memory)) > 1:
        unchanged = [record for record in records if view.text(record) == record.text]
    else:
        unchanged = [record for record in records if not view.updates(record)]
    return records if len(unchanged) == len(records) else unchanged or records[-1:]


def has_given_way(view: View, record: StoredRecord) -> bool:
    """Whether a record that a link bears on says nothing any more, and so leaves its memory."""
    if view.text(record) is not None:
        return False
    return bool(view.updates(record)) or len(view.joined(record.memory)) > 1


# Which recalls, feedback and signals still count for a memory?
#
# What rests on an expired record ends when the record does, and not when a sweep erases it.


def recalls_of(view: View, memory: str) -> Sequence[int]:
    """The recalls that handed it out, in any of its wordings, oldest first."""
    wordings = view.joined(memory)
    if len(wordings) == 1:
        return _recalls_of_wording(view, memory)
    return sorted({recall for each in wordings for recall in _recalls_of_wording(view, each)})


def _recalls_of_wording(view: View, memory: str) -> Sequence[int]:
    recalls = view.reuse.by_memory.get(memory, [])
    recalls = recalls[: bisect_right(recalls, view.happened)]
    if recalls and _may_have_lost_some(view, memory):
        return [recall for recall in recalls if handed_out(view, recall, memory)]
    return recalls


def handed_out(view: View, recall: int, memory: str) -> bool:
    if memory not in view.reuse.memories.get(recall, ()):
        return False
    # An erased receipt still names its records, but not its patterns.
    if memory not in view.twins:
        return not view.has_lapsed(recall)
    handed = (view.record(position) for position in view.reuse.handed[recall])
    return any(record.memory == memory and not view.expired(record) for record in handed)


def last_recalls(view: View, session: str | None, count: int) -> list[int]:
    """A session's last recalls, nearest first."""
    recalls, found = view.reuse.by_session.get(session, []), list[int]()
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
    outcomes = view.outcomes
    given = [each for each in outcomes.by_memory.get(memory, ()) if each.position <= view.happened]
    if not given or not _may_have_lost_some(view, memory):
        return given
    found = []
    for each in given:
        feedback = outcomes.rows[each.position]
        for distance, recall in enumerate(feedback.recalls):
            if handed_out(view, recall, memory):
                reach = strength.reach(distance, trusted=feedback.trusted)
                found.append(each._replace(reach=reach))
                break
    return found


def signals_for(view: View, memory: str) -> Iterator[StoredSignal]:
    """Those that have been given, from any source and whether or not they were retracted."""
    for wording in view.joined(memory):
        for signal in view.signals.by_memory.get(wording, ()):
            if not view.cut.sees(signal.position, signal.at):
                continue
            if all(map(view.has_lapsed, signal.rests_on or (signal.position,))):
                continue
            if not signal.via or _is_carried_over(view, signal.via, wording):
                yield signal


def _is_carried_over(view: View, correction: int, memory: str) -> bool:
    for position in view.versions[view.record(correction).call]:
        version = view.record(position)
        lasts = version.memory == memory and not view.has_lapsed(position)
        if lasts and view.status(version) in ("live", "corrected"):
            return True
    return False


def _may_have_lost_some(view: View, memory: str) -> bool:
    if not view.may_expire:
        return False
    twins = view.twins.get(memory)
    return not twins or any(map(view.has_lapsed, twins))


_RULES = {"observation": OBSERVED, "insight": INSIGHT}


class Live:
    """The records of one memory that count. Reads may share it, so it never changes."""

    def __init__(self, view: View, twins: list[StoredRecord]) -> None:
        self.records = [record for record in twins if view.status(record) == "live"]
        if view.all_links.rows:
            self.records = [each for each in self.records if not has_given_way(view, each)]
        self.counted = still_said(view, self.records)
        self._stream = view.stream
        self.trusted_first = self.records
        self.occurrences: list[Occurrence] | None = None
        """Worked out beforehand for a crowd in which more than the latest record may count."""
        if len(self.records) > 1:
            self.trusted_first = in_order_of_wording(view, self.records)
        if len(self.records) >= CROWD:
            first = self.trusted_first[0]
            if first.trusted or first.memory in view.signals.by_memory:
                self.occurrences = _occurrences(view, self.counted)

    @lazy_property
    def ids(self) -> tuple[str, ...]:
        return tuple([event_id(self._stream, record.position) for record in self.records])


class Group(NamedTuple):
    """The live records of one memory, and the one whose words stand for it."""

    records: list[StoredRecord]
    shown: StoredRecord
    text: str
    live: Live | None = None
    """What is already worked out about exactly these records."""

    @property
    def rule(self) -> str:
        return _RULES.get(self.shown.kind, STATED)


def in_order_of_wording(view: View, records: list[StoredRecord]) -> list[StoredRecord]:
    """A memory's records, from the one that should stand for it to the one that least should."""
    if len(view.joined(records[0].memory)) > 1:
        return best_first(view, records)
    if view.all_links.updates:
        records = sorted(records, key=lambda record: bool(view.updates(record)))
    return sorted(records, key=lambda record: not record.trusted)


def group(view: View, memory: str) -> Group | None:
    """None if the memory has no record that still says anything."""
    live = _live(view, memory)
    for record in live.trusted_first:
        if text := view.text(record):
            return Group(live.records, record, text, live)
    return None


def _live(view: View, memory: str) -> Live:
    positions = view.twins.get(memory, ())
    if len(positions) < CROWD or len(view.joined(memory)) > 1:
        return Live(view, view.records_of(memory))
    known = bisect_right(positions, view.cut.known, key=event_of)
    return view.shared(memory, known, lambda: Live(view, view.own_records(memory)[:known]))


def record_ids(view: View, found: Group) -> tuple[str, ...]:
    if found.live:
        return found.live.ids
    return tuple(view.id(record.position) for record in found.records)


def signals(view: View, memory: str) -> list[datetime]:
    return [signal.at for signal in given_signals(view, memory)]


def given_signals(view: View, memory: str) -> list[StoredSignal]:
    """Those from a trusted source that stand, however old."""
    counted = {}
    for signal in signals_for(view, memory):
        retracted = view.retraction(signal.position)
        if signal.source in TRUSTED and not retracted:
            counted[signal.position] = signal
    if counted and (dismissed := dismissal(view, memory)):
        return [signal for signal in counted.values() if signal.at > dismissed.at]
    return list(counted.values())


_CORRECTIONS_THAT_DISMISS = 3


class Dismissal(NamedTuple):
    at: datetime
    position: int


def dismissal(view: View, memory: str) -> Dismissal | None:
    """When a pattern was last retracted, or got `corrected` feedback three times running.

    Feedback on a recall that also handed out records may be about those, and does not count.
    """
    if memory in view.twins:
        return None
    found, running = [], 0
    for each in view.amendments.dismissals.get(memory, ()):
        has_ended = view.retraction(each.position) or view.has_lapsed(each.position)
        if view.cut.sees(each.position, each.at) and not has_ended:
            found.append(Dismissal(each.at, each.position))
    for reaction in _reactions_to_wording(view, memory):
        feedback = view.outcomes.rows[reaction.position]
        latest = feedback.recalls[0]
        is_alone = handed_out(view, latest, memory) and not view.reuse.rows[latest].records
        if feedback.trusted and is_alone:
            running = running + 1 if reaction.outcome == "corrected" else 0
            if running >= _CORRECTIONS_THAT_DISMISS:
                found.append(Dismissal(view.recorded(reaction.position), reaction.position))
    return max(found, default=None)


def still_counted(view: View, memory: str, pattern: Pattern) -> Pattern | None:
    """Of a dismissed pattern only what came later, and None while no occurrence has."""
    if not (dismissed := dismissal(view, memory)):
        return pattern
    occurrences = [each for each in pattern.occurrences if each.at > dismissed.at]
    is_new = [at > dismissed.at for at in pattern.signals]
    signals = list(compress(pattern.signals, is_new))
    ids = list(compress(pattern.signal_ids, is_new))
    later = replace(pattern, occurrences=occurrences, signals=signals, signal_ids=ids)
    return later if occurrences else None


def of_pattern(view: View, memory: str, pattern: Pattern) -> Evidence:
    return Evidence(pattern.occurrences, [*pattern.signals, *signals(view, memory)])


def of_group(view: View, found: Group) -> Evidence:
    """Only trusted records count. Without any, or for junk, the latest one stands for all."""
    shown, live = found.shown, found.live
    vouched = signals(view, shown.memory)
    if shown.kind == "insight":
        # As old as its oldest record, so that it is never surer than that one.
        oldest = min(view.record(leaf).at for leaf in shown.leaves)
        return Evidence([Occurrence(oldest, (), tuple(map(view.id, shown.leaves)))], vouched)
    records = live.counted if live else still_said(view, found.records)
    if len(records) == 1:
        return Evidence([_occurrence(view, records[0])], vouched)
    is_junk = shown.kind != "observation" and shown.traits.junk
    if is_junk or not (vouched or any(record.trusted for record in records)):
        latest = max(records, key=lambda record: (record.trusted, record.at, record.position))
        return Evidence([_occurrence(view, latest)], vouched)
    if live and live.occurrences:
        return Evidence(live.occurrences, vouched)
    return Evidence(_occurrences(view, records), vouched)


def _occurrences(view: View, records: list[StoredRecord]) -> list[Occurrence]:
    counted: dict[int, StoredRecord] = {}
    for record in records:
        if record.trusted:
            # To correct many untrusted twins at once is to say the new text once.
            was_trusted = view.record(record.origin).trusted
            counted[record.position if was_trusted else record.call] = record
    return [_occurrence(view, record) for record in counted.values() or records]


def _occurrence(view: View, record: StoredRecord) -> Occurrence:
    context = record.context or record.session
    # A correction says the text anew once. The twins that it reaches keep their own dates.
    at = record.at if record.call in (0, record.position) else record.said_at
    return Occurrence(at, (context,) if context else (), (view.id(record.position),))

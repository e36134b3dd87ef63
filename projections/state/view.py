"""A state as it stood at one cut: which records count, and which of their words still hold."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar, cast

from mnemolog.domain.events import Authored, Ending, FeedbackGiven, Forgotten, Signalled
from mnemolog.domain.ids import event_id, event_of, log_order
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import content_words
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.memory.strength import DIGITS
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.work.items import Item
from mnemolog.domain.work.rule import Rule
from mnemolog.projections.state.amendments import Amendment
from mnemolog.projections.state.authors import Author
from mnemolog.projections.state.catalog import Documents
from mnemolog.projections.state.claims import HOLDS, Claim, Slot, Value, Verdict, judge, value_of
from mnemolog.projections.state.cut import END_OF_TIME, Cut
from mnemolog.projections.state.dependants import Dependant
from mnemolog.projections.state.items import ItemKey
from mnemolog.projections.state.ledger import Ledger, from_micros, micros
from mnemolog.projections.state.links import Edge, Joined, StoredLink, Update, join
from mnemolog.projections.state.novelty import Sharing
from mnemolog.projections.state.receipts import Echo
from mnemolog.projections.state.records import Totals
from mnemolog.projections.state.registry import State

Status = Literal["live", "unseen", "retracted", "corrected", "refused", "expired", "fallen"]
"""`refused` is a correction without the authority, and `fallen` an insight that does not stand."""

_REMARKS = (Authored.topic, FeedbackGiven.topic, Signalled.topic)
"""Events that hold a name or a reason, and may rest on no record that would take them along."""
_NO_ERROR = timedelta(0)
_WORD = re.compile(r"\w")
_Value = TypeVar("_Value")

CROWD = 50
"""Fewer records than this are quick to go through."""
_CROWDS_KEPT = 64


class Judgement(NamedTuple):
    """How one slot stands: the claims that do not hold, and the latest that does."""

    verdicts: dict[Claim, Verdict]
    holding: Claim | None


class _Kept(NamedTuple):
    """What was worked out about a crowd, and the views for which it holds."""

    size: int
    edition: Hashable
    start: datetime
    end: datetime
    value: Any


class View:
    """For one read: it remembers its answers, and is valid until something is erased.

    Its methods answer as of its cut. The indexes that it names for queries to go through may go
    on beyond the cut, so whoever reads one asks `cut.knows` or `cut.sees` of what they find.
    """

    def __init__(self, state: State, cut: Cut, rules: Mapping[str, Rule]) -> None:
        self._state = state
        self.stream = state.stream
        self.rules = rules
        self.consent = state.consents.at(cut.known)
        self.policy = state.policies.at(cut.known)
        self.times = state.ledger.times(cut.known, cut.now)
        self.happened = cut.known
        """The last position that is both known and recorded by `now`."""
        if cut.now < cut.read_at:
            self.happened = self.times.known_at(micros(cut.now))
        self.last_early = self.times.last_ahead(self.happened)
        """The last event that has happened though its writer's clock says otherwise, or 0."""
        self._horizon = _Horizon(state.ledger, self.last_early)
        self.cut = cut._replace(is_early=self._horizon.is_early)
        self._judgements: dict[Slot, Judgement] = {}
        self._latest: dict[int, StoredRecord] = {}
        self._texts: dict[int, str | None] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._novelties: dict[str, float] = {}
        self._falls: dict[int, str | None] = {}
        self._sharing: dict[str, Sharing | None] = {}
        self._later: View | None = None
        self.memo = state.memo

        # The indexes.
        self.all_records = state.records.by_position
        self.record_order = state.records.order
        self.twins = state.records.twins
        self.sessions = state.records.sessions
        self.versions = state.records.versions
        self.expiring = state.records.expiring
        self.copies = state.copies
        self.proposals = state.insights.rows
        self.amendments = state.amendments
        self.revised = state.revisions.targets
        self.pin_changes = state.pins.changes
        self.all_claims = state.claims
        self.all_links = state.links
        self.all_items = state.items
        self.item_changes = state.items.changes
        self.titles = state.titles
        self.vector_indexes = (state.catalog, state.titles)
        self.signals = state.signals
        self.outcomes = state.outcomes
        self.reuse = state.reuse
        self.erased_turns = state.erased_turns
        self.model_runs = state.model_runs
        self.authors = state.authors
        self.policies = state.policies
        self.consent_decisions = state.consents.rows

    @property
    def now(self) -> datetime:
        return self.cut.now

    def has_come(self, moment: datetime) -> bool:
        """Read the clock by this or by `cut.sees`, so that `shared` knows when to forget."""
        if moment <= self.now:
            return True
        self._horizon.note(moment)
        return False

    @lazy_property
    def edition(self) -> Hashable:
        """Equal for views that judge a record alike, but for the moments that come between them.

        None for a view that is like no other.
        """
        cut = self.cut
        if self.times.is_doubtful or self.last_early or cut.tie < cut.known or self._later:
            return None
        return self._state.revisions.count(cut.known), self.retained_after

    def shared(self, name: Hashable, size: int, work_out: Callable[[], _Value]) -> _Value:
        """What `work_out` gives for the first `size` records of a crowd. It must not be changed.

        Later reads get the same value while it holds. A memory that was said thousands of times
        would otherwise be gone through by every search that touches it.
        """
        if size < CROWD or self.edition is None:
            return work_out()
        crowds: dict[Hashable, _Kept] = self.memo.get("crowds", {})
        kept = crowds.get(name)
        is_alike = kept and (kept.size, kept.edition) == (size, self.edition)
        if kept and is_alike and kept.start <= self.now and not self.has_come(kept.end):
            return cast("_Value", kept.value)
        value = work_out()
        kept = _Kept(size, self.edition, self.now, self._horizon.until, value)
        others = [pair for pair in crowds.items() if pair[0] != name]
        self.memo["crowds"] = dict([*others[-_CROWDS_KEPT:], (name, kept)])
        return value

    def moved(self, cut: Cut) -> "View":
        return View(self._state, cut, self.rules)

    def looking_back(self, cut: Cut) -> "View":
        """An earlier view, but without what rests on records that have expired since."""
        earlier = self.moved(cut)
        earlier._later = self
        return earlier

    def id(self, position: int) -> str:
        return event_id(self.stream, position)

    def topic(self, position: int) -> str:
        """The kind of event that is there."""
        return self._state.ledger.topic(position)

    def recorded(self, position: int) -> datetime:
        """When an event was written, by its writer's clock."""
        return self._state.ledger.recorded(position)

    def is_erased(self, position: int) -> bool:
        """An erasure holds at every cut, earlier ones too."""
        return self._state.ledger.is_erased(position)

    def record(self, position: int) -> StoredRecord:
        """The record that an index says is there."""
        return self.all_records[position]

    def find_record(self, position: int) -> StoredRecord | None:
        """None if what is there is no record, was erased or is not yet known."""
        return self.all_records.get(position) if self.cut.knows(position) else None

    def own_records(self, memory: str) -> list[StoredRecord]:
        """The records that have a memory's own wording, known or not."""
        return self._state.records.of(memory)

    def totals(self) -> Totals:
        """How many records are known, and their size."""
        return self._state.records.totals(self.cut.known)

    def retraction(self, position: int) -> Amendment | None:
        """The retraction of an event that is in force."""
        return self.amendments.retraction(position, self.cut)

    def corrections_of(self, position: int) -> list[Amendment]:
        """The corrections of a record that are in force."""
        return self.amendments.corrections_of(position, self.cut)

    def is_pinned(self, record: StoredRecord) -> bool:
        return self._state.pins.holds(record, self.cut.known)

    def echoes(self, record: StoredRecord) -> Sequence[Echo]:
        """The blocks of a prompt that were lifted out of its text."""
        return self._state.echoes.by_record.get(record.position, ())

    def checks(self, receipt: int) -> list[int]:
        """Where the delivery of a recall was checked."""
        return [at for at in self._state.deliveries.checks.get(receipt, ()) if at <= self.happened]

    def dependants(self, after: int = 0) -> list[Dependant]:
        """The known events that are erased along with others, in the order of the log."""
        return self._state.dependants.between(after, self.cut.known)

    def item(self, key: ItemKey) -> Item | None:
        return self.all_items.get(key, self.cut)

    @property
    def item_revision(self) -> int:
        """How many changes to items are known."""
        return self.all_items.revision(self.cut.known)

    @lazy_property
    def documents(self) -> Documents:
        """The search index, which may go on beyond the cut."""
        return self._state.catalog.documents

    @lazy_property
    def links(self) -> "Linkage":
        return Linkage(self)

    def joined(self, memory: str) -> tuple[str, ...]:
        """The memories that links make one with this. The first gives the whole its id."""
        if not (restated := self.all_links.restated):
            return (memory,)
        twins = self.twins.get(memory, ())
        if len(twins) == 1 and self.all_records[twins[0]].origin not in restated:
            return (memory,)
        return self.links.joined(memory).memories

    def memory_of(self, record: StoredRecord) -> str:
        """The id of the memory that a record counts in."""
        return self.joined(record.memory)[0]

    def records_of(self, memory: str) -> list[StoredRecord]:
        """A memory's records in all its wordings, in log order and whatever their status."""
        wordings = self.joined(memory)
        if len(wordings) == 1:
            return self.own_records(memory)
        records = [record for each in wordings for record in self.own_records(each)]
        return sorted(records, key=lambda record: log_order(record.position))

    def updates(self, record: StoredRecord) -> list[Update]:
        """What links take out of a record."""
        return self.links.updates(record) if self.all_links.updates else []

    @lazy_property
    def retained_after(self) -> int:
        """Events up to this position have outlived a consent's retention, unless `spared`."""
        limit = self._retention_limit
        return 0 if limit is None else self.times.known_at(limit)

    @lazy_property
    def spared(self) -> set[int]:
        """The few events that may be younger than their place in the log suggests."""
        limit = self._retention_limit
        return set() if limit is None else self.times.younger_than(limit, self.retained_after)

    @lazy_property
    def _retention_limit(self) -> int | None:
        return self._state.consents.expired_until(self.cut, self.times)

    def outlived(self, position: int) -> bool:
        """Whether an event is older than a consent's retention allows."""
        return position <= self.retained_after and position not in self.spared

    def records(self, after: int = 0) -> list[StoredRecord]:
        """Every known record of a later event than `after`, in log order, whatever its status."""
        order = self.record_order
        start, end = (bisect_right(order, each, key=event_of) for each in (after, self.cut.known))
        return list(map(self.all_records.__getitem__, order[start:end]))

    def items(self) -> list[Item]:
        """Each tracked item as it stands, unless it has expired."""
        items, expired = self._state.items, self.expired_items
        found = (items.get(key, self.cut) for key in items.changes if key not in expired)
        return [item for item in found if item]

    @lazy_property
    def expired_items(self) -> frozenset[ItemKey]:
        """An item is kept or lost whole, so a retention runs from its latest change."""
        items, expired = self._state.items, set()
        for key in items.changed_between(0, items.revision(self.retained_after)):
            known = filter(self.cut.knows, (change.position for change in items.changes[key]))
            if all(map(self.outlived, known)):
                expired.add(key)
        return frozenset(expired)

    def author(self, position: int) -> Author:
        """Who made a write and why, unless that has expired."""
        if self.retained_after and self._is_expired_remark(self.authors.place_of(position)):
            return Author(erased=self.authors.of(position).erased)
        return self.authors.of(position)

    def expired_content(self) -> set[int]:
        """The positions of all that has expired, but for what only goes with it."""
        state, found = self._state, self._expired_records()
        if not self.retained_after:
            return found
        for key in self.expired_items:
            found.update(change.position for change in state.items.changes[key])
        # A query is as personal as the records that it asks about.
        found.update(filter(self.outlived, list(state.reuse.receipts)))
        for position in range(1, self.retained_after + 1):
            if not state.ledger.is_erased(position) and self._is_expired_remark(position):
                found.add(position)
        return set(filter(self.cut.knows, found))

    def _is_expired_remark(self, position: int) -> bool:
        """The settings and the consent in force stay, since the space is run by them."""
        if not self.outlived(position):
            return False
        topic = self.topic(position)
        if topic == Forgotten.topic:
            return self.authors.of(position).reason is not None
        if topic in self._state.consents.topics:
            return position != self._state.consents.in_force(self.cut.known)
        amendment = self.amendments.made_by.get(position)
        return topic in _REMARKS or bool(amendment and amendment.pattern)

    def _expired_records(self) -> set[int]:
        """The first versions and corrections."""
        found = {at for at in self.expiring.copy() if self.cut.knows(at)}
        if self.retained_after:
            found.update(each.position for each in self.records() if self.outlived(each.origin))
        return {position for position in found if self.expired(self.all_records[position])}

    def expired(self, record: StoredRecord) -> bool:
        if record.kind == "insight":
            return self.may_expire and any(map(self.expired, self.material(record)))
        if record.expires is not None and self.has_come(record.expires + self.clock_error(record)):
            return True
        return self.outlived(record.origin)

    @property
    def may_expire(self) -> bool:
        """False where nothing can have expired, which spares most spaces the checks."""
        return bool(self.retained_after or self.expiring)

    def material(self, insight: StoredRecord) -> list[StoredRecord]:
        """What an insight is erased with: its sources, and all else that its model was shown."""
        dependant = self._state.dependants.rows.get(insight.position)
        targets = dependant.rests_on if dependant else ()
        positions = {each for each in targets if isinstance(each, int)}
        return [record for record in map(self._state.records.get, positions) if record]

    def has_lapsed(self, position: int) -> bool:
        """Whether expiry has ended this record or receipt, so that a sweep will erase it."""
        if self._later:
            return self._later.has_lapsed(position)
        if not self.may_expire:
            return False
        records = self._state.records
        if record := records.get(position):
            return self.expired(record)
        receipt = self._state.dependants.rows.get(position)
        for target in receipt.rests_on if receipt else ():
            if isinstance(target, int) and (record := records.get(target)) and self.expired(record):
                return True
            change = self._state.items.rows.get(target) if isinstance(target, int) else None
            if change and (change.kind, change.id) in self.expired_items:
                return True
        return self.outlived(position)

    def clock_error(self, record: StoredRecord) -> timedelta:
        """How much later a record was said than its date, if that came from a wrong clock."""
        shift = self.times.shifts.get(record.origin)
        if shift and record.said_at == self.recorded(record.origin):
            return timedelta(microseconds=shift)
        return _NO_ERROR

    def order(self, claim: Claim) -> tuple[datetime, int, int, int]:
        """What sorts claims as they were said, whatever their writers' clocks."""
        said_at, origin, *rest = claim.order
        if not self.times.is_doubtful or said_at != self.recorded(origin):
            return claim.order
        return from_micros(self.times.likeliest(origin)), origin, rest[0], rest[1]

    def novelty(self, text: str) -> float:
        """The share of its words that no second memory has used."""
        if text not in self._novelties:
            self._novelties[text] = self._novelty(self.words(text))
        return self._novelties[text]

    def words(self, text: str) -> frozenset[str]:
        """Its distinct content words."""
        if text not in self._words:
            self._words[text] = frozenset(content_words(text))
        return self._words[text]

    def _novelty(self, words: frozenset[str]) -> float:
        sharing_of = self._sharing_unexpired if self.may_expire else self._state.novelty.shared.get
        known, now, shared = self.cut.known, self.now, 0
        for sharing in filter(None, map(sharing_of, words)):
            position, at = sharing.second.position, sharing.second.at
            # The first test settles nearly all, without a call.
            shared += (position <= known and at < now) or self.cut.sees(position, at)
        return round(1 - shared / len(words), DIGITS) if words else 0.0

    def _sharing_unexpired(self, word: str) -> Sharing | None:
        if word not in self._sharing:
            self._sharing[word] = self._state.novelty.shared_among(word, self._is_unexpired)
        return self._sharing[word]

    def _is_unexpired(self, record: StoredRecord) -> bool:
        return not self.expired(record)

    def status(self, record: StoredRecord) -> Status:
        position, amendments = record.position, self.amendments
        if not self.cut.sees(position, record.at):
            return "unseen"
        if position in amendments.retractions and amendments.retraction(position, self.cut):
            return "retracted"
        if position in amendments.corrections and self._lost_spans(record) is None:
            return "corrected"
        if record.corrects and not amendments.made_by[position].authorised:
            return "refused"
        if record.corrects and amendments.is_overtaken(position, self.cut):
            return "corrected"
        if self.expired(record):
            return "expired"
        return "fallen" if record.kind == "insight" and self.fall(record) else "live"

    def _lost_spans(self, record: StoredRecord) -> list[Span] | None:
        """What erased corrections took out of a record, or None if another version replaces it."""
        lost: list[Span] = []
        for each in self.amendments.corrections_of(record.position, self.cut):
            if not (each.erased and each.spans) or self.corrections_of(each.position):
                return None
            lost += each.spans
        return lost

    def successor(self, record: StoredRecord) -> StoredRecord | None:
        """The latest version of a record that was corrected."""
        if record.position not in self.amendments.corrections:
            return None
        latest, passed = record, []
        while latest.position not in self._latest:
            passed.append(latest.position)
            corrections = self.corrections_of(latest.position)
            following = self.all_records.get(corrections[-1].position) if corrections else None
            if following is None:
                break
            latest = following
        latest = self._latest.get(latest.position, latest)
        self._latest.update(dict.fromkeys(passed, latest))
        return None if latest is record else latest

    def claims(self, record: StoredRecord) -> list[Claim]:
        claims = self.all_claims.by_record.get(record.position)
        return list(filter(self._known, claims)) if claims else []

    def _known(self, claim: Claim) -> bool:
        if claim.position > self.cut.known:
            return False
        if claim.basis == "proposed":
            return self._proposal_stands(claim.position)
        return claim.basis != "extracted" or self.policy.extract_facts

    def _proposal_stands(self, position: int) -> bool:
        """A model's fact can be withdrawn, and expires with any record that it has words of."""
        borrowed = (self.record(at) for at in self.all_claims.borrowed.get(position, ()))
        is_withdrawn = self.retraction(position) is not None
        return not is_withdrawn and not any(map(self.expired, borrowed))

    def verdict(self, claim: Claim) -> Verdict:
        """How a claim of a live record stands."""
        if self._over(claim):
            return Verdict("ended")
        if self.ending(claim) or self._lost(claim):
            return Verdict("replaced")
        if claim.slot not in self.all_claims.contested:
            return HOLDS
        return self.verdicts(claim.slot).get(claim, HOLDS)

    def verdicts(self, slot: Slot) -> dict[Claim, Verdict]:
        """Of the claims in a slot that do not hold."""
        return self._judged(slot).verdicts

    def holding(self, slot: Slot) -> Claim | None:
        """The latest claim of a slot that holds."""
        return self._judged(slot).holding

    def _judged(self, slot: Slot) -> Judgement:
        if slot not in self._judgements:
            claims = self.all_claims.by_slot[slot]
            known = claims[: bisect_right(claims, self.cut.known, key=attrgetter("position"))]
            self._judgements[slot] = self.shared(slot, len(known), lambda: self._judge(known))
        return self._judgements[slot]

    def _judge(self, claims: list[Claim]) -> Judgement:
        in_order = sorted(filter(self.takes_part, claims), key=self.order)
        verdicts = judge(in_order, self._lasts, self._spares)
        for claim in reversed(in_order):
            if claim not in verdicts and self._lasts(claim):
                return Judgement(verdicts, claim)
        return Judgement(verdicts, None)

    def takes_part(self, claim: Claim) -> bool:
        """Only a retraction takes back what a claim did to earlier ones."""
        if not self._known(claim) or self._over(claim):
            return False
        return self.status(self.record(claim.record)) in ("live", "expired", "corrected")

    def _lasts(self, claim: Claim) -> bool:
        live = self.status(self.record(claim.record)) == "live"
        return live and not (self.ending(claim) or self._lost(claim))

    def _spares(self, claim: Claim) -> set[Value]:
        is_corrected = claim.record in self.amendments.corrections
        if is_corrected and (latest := self.successor(self.record(claim.record))):
            return {value_of(c) for c in self.claims(latest) if c.slot == claim.slot}
        return set()

    def _over(self, claim: Claim) -> bool:
        return claim.until is not None and self.has_come(claim.until)

    def _lost(self, claim: Claim) -> bool:
        if claim.record not in self.amendments.corrections and not self.all_links.rows:
            return False
        lost = self._taken_out(self.record(claim.record))
        if lost is None:
            return True
        return any(spans.overlap(span, mention) for span in lost for mention in claim.mentions)

    def _taken_out(self, record: StoredRecord) -> list[Span] | None:
        """What links and erased corrections took out of a record, or None if that is all of it."""
        lost = []
        if record.position in self.amendments.corrections:
            lost = self._lost_spans(record) or []
        for update in self.updates(record):
            if not update.spans:
                return None
            lost += update.spans
        return lost

    def ending(self, claim: Claim) -> Ending | None:
        """How a record that was since erased had replaced this claim."""
        for ending in self.all_claims.endings.get(claim.lineage, ()):
            lasting = ending.until is None or not self.has_come(ending.until)
            if lasting and self.cut.sees(ending.by, ending.at):
                return ending
        return None

    def stale(self, record: StoredRecord) -> list[Claim]:
        return [c for c in self.claims(record) if self.verdict(c).kind in ("ended", "replaced")]

    def disputed(self, record: StoredRecord) -> bool:
        return "disputed" in [self.verdict(claim).kind for claim in self.claims(record)]

    def text(self, record: StoredRecord) -> str | None:
        """What a live record still says, or None if all of it was replaced."""
        if record.position not in self._texts:
            is_replaced = self.all_links.restated and self.links.replaced_claims(record)
            self._texts[record.position] = None if is_replaced else self.own_text(record)
        return self._texts[record.position]

    def own_text(self, record: StoredRecord) -> str | None:
        """As `text`, whatever facts have replaced its restatements."""
        stale, lost = self.stale(record), self._taken_out(record)
        if lost is None:
            return None
        if not stale and not lost:
            return record.text or None
        current = [claim for claim in self.claims(record) if claim not in stale]
        gone = [claim.statement.span for claim in stale] + lost
        if not current and not _WORD.search(spans.substitute(record.text, [(s, "") for s in gone])):
            return None
        kept = {mention for claim in current for mention in claim.mentions}
        values = [m for claim in stale for m in claim.mentions if m not in kept] + lost
        text = spans.substitute(record.text, [(span, spans.REPLACED) for span in values])
        unmarked = [c.statement.attribute for c in stale if kept.issuperset(c.mentions)]
        return f"{text} [since replaced: {', '.join(unmarked)}]" if unmarked else text

    def serves(self, record: StoredRecord) -> str | None:
        """The text that may be handed out for a record of any status."""
        return self.text(record) if self.status(record) == "live" else None

    def fall(self, insight: StoredRecord) -> str | None:
        """Why an insight does not stand. It needs every source live, whole and undisputed."""
        if insight.position not in self._falls:
            proposal = self.proposals[insight.position]
            faults = map(self._fault, (self.record(each) for each in proposal.sources))
            self._falls[insight.position] = proposal.flaw or next(filter(None, faults), None)
        return self._falls[insight.position]

    def _fault(self, source: StoredRecord) -> str | None:
        status: str = self.status(source)
        if status == "live" and self.text(source) != source.text:
            status = "replaced"
        elif status == "live" and self.disputed(source):
            status = "disputed"
        return None if status == "live" else f"its source {self.id(source.position)} is {status}"


class _Horizon:
    """Notes the nearest moment that a view asked about and that is still to come.

    Until then, the clock alone changes none of that view's answers.
    """

    def __init__(self, ledger: Ledger, last_early: int) -> None:
        self._ledger = ledger
        self._last_early = last_early
        self.until = END_OF_TIME

    def note(self, moment: datetime) -> None:
        self.until = min(self.until, moment)

    def is_early(self, position: int, at: datetime) -> bool:
        """Of an event dated after now: it has happened, and is dated so only by a fast clock."""
        self.note(at)
        return position <= self._last_early and at <= self._ledger.recorded(position)


NO_AUTHORITY = "an untrusted source cannot link a trusted record"


class Linkage:
    """The links of one view. Like the view, it remembers its answers."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._links = view.all_links
        self._records = view._state.records
        self._faults: dict[int, str | None] = {}
        self._joined: dict[str, Joined] = {}
        self._updates: dict[int, list[Update]] = {}
        self._replaced: dict[str, list[tuple[Claim, tuple[datetime, int]]]] = {}
        self._shared_updates: dict[str, list[tuple[StoredLink, str | None]]] = {}

    def fault(self, link: StoredLink) -> str | None:
        """Why a link does not stand, taken by itself."""
        if link.position not in self._faults:
            self._faults[link.position] = self._fault(link)
        return self._faults[link.position]

    def _fault(self, link: StoredLink) -> str | None:
        view = self._view
        if not view.cut.sees(link.position, link.at):
            return "it has not taken effect"
        if view.retraction(link.position):
            return "it was retracted"
        if not self._has_authority(link):
            return NO_AUTHORITY
        if link.relation == "unrelated":
            return None
        if self._is_overruled(link):
            return "the two were declared unrelated"
        if link.relation == "updates":
            return "the later record was retracted" if self._is_taken_back(link) else None
        return self._fault_of_restatement(link)

    def _has_authority(self, link: StoredLink) -> bool:
        """An update changes only its target. The other relations are about both records."""
        ends = [link.target] if link.relation == "updates" else [link.target, link.record]
        return link.trusted or not any(
            each and each.trusted for each in map(self._records.get, ends)
        )

    # The next two ask nothing about the later record itself, so erasing it changes neither answer.

    def _is_overruled(self, link: StoredLink) -> bool:
        """An `unrelated` link overrules any of a model, and an earlier one of a person."""
        for other in self._links.by_origin[link.origins[0]]:
            if other.relation != "unrelated" or set(other.origins) != set(link.origins):
                continue
            has_the_say = other.trusted or not link.trusted
            is_the_last_word = link.model or other.position > link.position
            if has_the_say and is_the_last_word and self._is_in_force(other.position, other.at):
                return True
        return False

    def _is_taken_back(self, link: StoredLink) -> bool:
        """Whether the later record was retracted, by a source that could retract the link too."""
        amendments = self._view.amendments
        for each in amendments.retractions.get(link.record, ()):
            has_the_say = amendments.trusted(each.position) or not link.trusted
            if has_the_say and self._is_in_force(each.position, each.at):
                return True
        return False

    def _is_in_force(self, position: int, at: datetime) -> bool:
        return self._view.cut.sees(position, at) and not self._view.retraction(position)

    def _fault_of_restatement(self, link: StoredLink) -> str | None:
        ends = self.ends(link)
        if link.erased or ends is None:
            return "it was erased"
        for end in ends:
            status = "expired" if self._view.has_lapsed(end.position) else self._view.status(end)
            if status != "live":
                return f"one of its records is {status}"
        later, earlier = ends
        is_as_linked = (later.position, earlier.position) == (link.record, link.target)
        if not is_as_linked and not (later.call and later.call == earlier.call):
            return "one of its records was corrected without the other"
        return None

    def ends(self, link: StoredLink) -> tuple[StoredRecord, StoredRecord] | None:
        """The latest versions of its record and its target, or None if either was erased."""
        later, earlier = self.latest(link.record), self.latest(link.target)
        return (later, earlier) if later and earlier else None

    def latest(self, position: int) -> StoredRecord | None:
        record = self._records.get(position)
        return record and (self._view.successor(record) or record)

    def touching(self, memory: str) -> Iterator[StoredLink]:
        """Every link that has a version of one of this memory's own records at an end."""
        for position in self._records.twins.get(memory, ()):
            yield from self._links.by_origin.get(self._records[position].origin, ())

    def joined(self, memory: str) -> Joined:
        """This memory, and those that restatements make one with it."""
        if memory not in self._joined:
            self._joined[memory] = Joined((memory,), ())
            if self._links.restated and (edges := self._edges_from(memory)):
                memories = {each for edge in edges for each in edge.memories}
                trusted, apart = set(), []
                if not all(edge.link.trusted for edge in edges):
                    trusted = set(filter(self._is_trusted, memories))
                if any(edge.link.model for edge in edges):
                    apart = [pair for each in memories for pair in self._unrelated_pairs(each)]
                self._joined.update(join(edges, trusted, apart))
        return self._joined[memory]

    def _edges_from(self, start: str) -> list[Edge]:
        """The restatements that can be reached from a memory."""
        edges: dict[int, Edge] = {}
        seen, waiting = {start}, [start]
        while waiting:
            memory = waiting.pop()
            for link in self.touching(memory):
                if link.relation != "restates" or link.position in edges or self.fault(link):
                    continue
                ends = self.ends(link)
                assert ends, "it stands"
                edge = Edge(link, (ends[0].memory, ends[1].memory))
                if memory in edge.memories:
                    edges[link.position] = edge
                    waiting += [each for each in edge.memories if each not in seen]
                    seen.update(edge.memories)
        return list(edges.values())

    def _is_trusted(self, memory: str) -> bool:
        view = self._view
        return any(r.trusted and view.status(r) == "live" for r in self._records.of(memory))

    def _unrelated_pairs(self, memory: str) -> Iterator[tuple[str, str]]:
        for link in self.touching(memory):
            ends = self.ends(link) if link.relation == "unrelated" else None
            if ends and not self.fault(link) and not any(map(self._view.expired, ends)):
                yield ends[0].memory, ends[1].memory

    def are_unrelated(self, one: StoredRecord, other: StoredRecord) -> bool:
        """Whether an `unrelated` link stands between their memories, in any of their wordings."""
        own, theirs = (self.joined(each.memory).memories for each in (one, other))
        for memory in own:
            for first, second in self._unrelated_pairs(memory):
                if (first in own and second in theirs) or (second in own and first in theirs):
                    return True
        return False

    def updates(self, record: StoredRecord) -> list[Update]:
        """What standing links take out of a record, directly or through a restatement of it."""
        if record.position not in self._updates:
            found = [*self._own_updates(record), *self._updates_of_restatements(record)]
            first = {update.link.position: update for update in reversed(found)}
            self._updates[record.position] = [first[position] for position in sorted(first)]
        return self._updates[record.position]

    def _own_updates(self, record: StoredRecord) -> Iterator[Update]:
        """An update follows its target through corrections, while the words are still there."""
        version: StoredRecord | None = record
        was_rewritten = False
        while version:
            for link, places in self._links.updates.get(version.position, ()):
                if self.fault(link) or (record.trusted and not link.trusted):
                    continue
                if version is record:
                    yield Update(link, places)
                elif not places and not was_rewritten:
                    yield Update(link, ())
                elif places and (
                    moved := spans.mentions(record.text, version.text[slice(*places[0])])
                ):
                    yield Update(link, moved)
            if version.corrects and not self._view.amendments.made_by[version.position].spans:
                was_rewritten = True
            version = self._records.get(version.corrects)

    def _updates_of_restatements(self, record: StoredRecord) -> Iterator[Update]:
        memories = self.joined(record.memory).memories
        if len(memories) == 1:
            return
        if memories[0] not in self._shared_updates:
            self._shared_updates[memories[0]] = list(self._updates_among(memories))
        for link, words in self._shared_updates[memories[0]]:
            since = (link.said_at or link.at, link.origins[0])
            if (record.said_at, record.origin) >= since or (record.trusted and not link.trusted):
                continue
            places = spans.mentions(record.text, words) if words else ()
            if places or not words:
                yield Update(link, places)

    def _updates_among(self, memories: tuple[str, ...]) -> Iterator[tuple[StoredLink, str | None]]:
        """Each with the words that it replaces, or None if it replaces a whole record."""
        view = self._view
        for memory in memories:
            for record in self._records.of(memory):
                if view.status(record) == "live" and not view.has_lapsed(record.position):
                    for link, places in self._own_updates(record):
                        yield link, record.text[slice(*places[0])] if places else None

    def replaced_claims(self, record: StoredRecord) -> list[Claim]:
        """The claims of its restatements that later facts replaced, if they said nothing else."""
        memories = self.joined(record.memory).memories
        if len(memories) == 1:
            return []
        if memories[0] not in self._replaced:
            self._replaced[memories[0]] = list(self._replaced_among(memories[0]))
        found = []
        for claim, since in self._replaced[memories[0]]:
            if (record.said_at, record.origin) < since and (claim.trusted or not record.trusted):
                found.append(claim)
        return found

    def _replaced_among(self, memory: str) -> Iterator[tuple[Claim, tuple[datetime, int]]]:
        """Each with the time and place of the statement that replaced it."""
        view = self._view
        for record in view.records_of(memory):
            stale = view.stale(record)
            is_replaced = stale and view.status(record) == "live" and not view.own_text(record)
            for claim in stale if is_replaced else ():
                if ending := view.ending(claim):
                    yield claim, (ending.at, ending.by)
                elif by := view.verdict(claim).by:
                    yield claim, (self._records[by.record].at, by.position)

    def heirs(self, record: StoredRecord) -> list[StoredRecord]:
        """The later records that update this one, in their latest versions."""
        found = (self.latest(update.link.record) for update in self._view.updates(record))
        return [heir for heir in found if heir]

"""What a report concludes, and the events that it has to disclose for that."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import chain, repeat
from typing import Any

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.arguments import Arguments
from mnemolog.api.application.queries import receipts
from mnemolog.api.report.page import Commentary, Report
from mnemolog.domain.errors import Busy, NotFound
from mnemolog.domain.events import Forgotten, Recalled
from mnemolog.domain.ids import event_of
from mnemolog.domain.results.recalls import Trace
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import SALT_BYTES
from mnemolog.projections.queries import changes, evidence, lookup
from mnemolog.projections.queries.appraisal import Weighed
from mnemolog.projections.queries.cascade import events_resting_on
from mnemolog.projections.queries.evidence import Group
from mnemolog.projections.queries.patterns import FoundPattern, items_behind
from mnemolog.projections.state.items import ItemKey
from mnemolog.projections.state.view import View

Json = dict[str, Any]


def make_report(access: Access, id: str) -> Report:
    with access.view() as view:
        position = lookup.position(view, id, Recalled.topic)
        is_recall = position and not view.is_erased(position)
    trace = None
    if is_recall:
        ranked = receipts.one(access, id).ranked
        trace = receipts.trace(access, Arguments(id=id, limit=len(ranked)))
    with access.read() as reading:
        view, log, head = reading.view, reading.log, reading.log.head
        shown = _Disclosure(view)
        commentary = Commentary(access.name)
        if gone := _gone(reading, id, shown):
            conclusion = gone
        elif trace:
            conclusion = _recall(reading, trace, shown)
        else:
            memory = lookup.memory(view, id)
            conclusion = _memory(view, memory, shown)
            stages = [point for point in changes.course(view, memory.id) if point.why]
            commentary = Commentary(access.name, memory.text, memory.standing, stages)
        data = {
            "mnemolog_report": 1,
            "head": f"{head.stream}:{head.position}:{head.hash.hex()}",
            "known": view.cut.known,
            "now": _utc(view.now),
            **({"ahead": view.last_early} if view.last_early else {}),
            "conclusion": conclusion,
            **_events(log, shown.positions),
        }
        entries = log.exactly(sorted(shown.positions))
        log.refresh()
    if log.head.erased != head.erased:
        raise Busy("Records were erased while the report was made. Try again.")
    return Report(data, entries, commentary)


def _events(log: Log, disclosed: set[int]) -> Json:
    events, links = {}, []
    for stored in log.stored():
        ref_hash = getattr(stored, "ref_hash", None) or b""
        links.append([stored.topic, ref_hash.hex(), stored.state.decode()])
        if stored.originator_version in disclosed:
            salted = log.mapper.opened(stored).content or b""
            content = {"salt": salted[:SALT_BYTES].hex(), "content": salted[SALT_BYTES:].decode()}
            events[str(stored.originator_version)] = content
    return {"events": events, "chain": links}


class _Disclosure:
    """The events whose content goes into the report. What has expired or was erased never does."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.expired = events_resting_on(view, view.expired_content())
        self.positions: set[int] = set()

    def add(self, position: int) -> None:
        """With its author, and with what retracted it and undid that."""
        view, event = self._view, event_of(position)
        for each in (event, view.authors.place_of(event)):
            if not (view.is_erased(each) or each in self.expired):
                self.positions.add(each)
        for retraction in view.amendments.retractions.get(position, ()):
            if view.cut.sees(retraction.position, retraction.at):
                self.add(retraction.position)

    def add_records(self, positions: Iterable[int]) -> None:
        """With the versions that they correct, and for an insight its sources."""
        waiting = list(positions)
        while waiting:
            if record := self._view.find_record(waiting.pop()):
                self.add(record.position)
                waiting.append(record.corrects)
                if proposal := self._view.proposals.get(record.position):
                    waiting += proposal.sources

    def add_item(self, key: ItemKey, known: int) -> None:
        for change in self._view.item_changes[key]:
            if change.position <= known and self._view.cut.sees(change.position, change.at):
                self.add(change.position)


def _gone(reading: Reading, id: str, shown: _Disclosure) -> Json | None:
    view = reading.view
    if not (position := lookup.position(view, id)):
        return None
    if view.is_erased(position):
        erasures = [at for at, author in view.authors.rows.items() if author.erased is not None]
        for entry in reading.log.exactly([at for at in erasures if position < at]):
            if isinstance(entry.event, Forgotten) and position in entry.event.positions:
                shown.add(entry.position)
                return {"kind": "gone", "id": id, "state": "erased", "by": entry.position}
    if position in shown.expired:
        raise NotFound(f"{id} has expired, so nothing of it can be disclosed")
    if view.find_record(position) and (retraction := view.retraction(position)):
        shown.add_records([position])
        return {"kind": "gone", "id": id, "state": "retracted", "by": retraction.position}
    return None


def _recall(reading: Reading, trace: Trace, shown: _Disclosure) -> Json:
    view, receipt = reading.view, trace.receipt
    for position in (receipt.position, *view.checks(receipt.position)):
        shown.add(position)
    steps = {step.record_id: step for step in trace.steps if step.rank}
    blocks = []
    for handed in receipt.blocks:
        id = handed.record_id
        position, since = lookup.position(view, id) or 0, None
        if title := view.titles.by_position.get(position):
            shown.add_item((title.kind, title.id), receipt.known)
        shown.add_records([position])
        for each in view.corrections_of(position):
            if each.call > receipt.position and not view.retraction(each.position):
                since = since if each.erased and each.spans else "corrected"
        if (retraction := view.retraction(position)) and retraction.position > receipt.position:
            since = "retracted"
        models = {each.model for each in receipt.deliveries if id in each.submitted}
        blocks.append({"text": steps[id].block, "submitted_to": sorted(models), "since": since})
    return {"kind": "recall", "id": receipt.id, "query": receipt.query, "blocks": blocks}


def _memory(view: View, memory: Weighed, shown: _Disclosure) -> Json:
    for position in view.policies.rows:
        if position <= view.cut.known:
            shown.add(position)
    oldest = view.now - timedelta(days=view.policy.settings(memory.rule).window_days)
    occurrences, signals, vouched_for = [], [], set[int]()
    for each in memory.evidence.occurrences:
        piece = _piece(each.at, each.ids, each.ongoing or each.at >= oldest)
        occurrences.append(
            piece | {"contexts": sorted(set(each.contexts)), "ongoing": each.ongoing}
        )
    for given in evidence.given_signals(view, memory.id):
        piece = _piece(given.at, [view.id(given.position)], given.at >= oldest)
        signals.append(piece | {"event": given.position})
        shown.add(given.position)
        vouched_for.update(each for each in given.rests_on if not view.has_lapsed(each))

    if isinstance(basis := memory.basis, Group):
        subject = _of_records(view, memory, basis, vouched_for, shown)
    else:
        subject = _of_pattern(view, memory, basis, vouched_for, shown)
        named = chain(basis.pattern.signal_ids, repeat(None))
        for at, id in zip(basis.pattern.signals, named, strict=False):
            signals.append(_piece(at, [id] if id else [], at >= oldest))
    standing = memory.standing
    return subject | {
        "rule": memory.rule,
        "confidence": standing.confidence,
        "stage": standing.stage,
        "recency": standing.recency,
        "occurrences": sorted(occurrences, key=_in_order),
        "signals": sorted(signals, key=_in_order),
    }


def _of_records(
    view: View, memory: Weighed, group: Group, vouched_for: set[int], shown: _Disclosure
) -> Json:
    counted = (lookup.position(view, id) for each in memory.evidence.occurrences for id in each.ids)
    positions = {group.shown.position, *filter(None, counted), *vouched_for}
    shown.add_records(positions)
    for position in view.links.joined(memory.id).links:
        link = view.all_links.rows[position]
        if {event_of(link.record), event_of(link.target)} <= shown.positions:
            shown.add(position)
    # An insight that no model worded is a quotation of its sources, which no event holds.
    is_quotation = group.shown.kind == "insight" and not view.proposals[group.shown.position].model
    return {
        "kind": "memory",
        "id": view.id(group.shown.position),
        "text": None if is_quotation else group.text,
        "records": [view.id(position) for position in sorted(positions)],
    }


def _of_pattern(
    view: View, memory: Weighed, found: FoundPattern, recalls: set[int], shown: _Disclosure
) -> Json:
    for item in items_behind(view, found):
        shown.add_item((item.kind, item.id), view.cut.known)
    for position in recalls:
        shown.add(position)
    subject: Json = {"kind": "pattern", "id": memory.id, "dismissed": None}
    if dismissal := evidence.dismissal(view, memory.id):
        shown.add(dismissal.position)
        subject["dismissed"] = dismissal.position
    return subject | {"team": found.name.team, "title": found.name.title}


def _piece(at: datetime, ids: Iterable[str], counts: bool) -> Json:
    return {"at": _utc(at), "ids": sorted(ids), "counts": counts}


def _in_order(piece: Json) -> tuple[datetime, list[str]]:
    return datetime.fromisoformat(piece["at"]), piece["ids"]


def _utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat()

"""Receipts, and how far each record got in the recall that a receipt is of."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from typing import NamedTuple

from msgspec import Struct

from mnemolog.domain.events import DeliveryChecked, Entry, Omission, Recalled, Target
from mnemolog.domain.filters import Condition, conditions
from mnemolog.domain.ids import event_id, event_of, target_id
from mnemolog.domain.language.terms import finder_of_words
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.recalls import Delivery, HandedOut, Hit, Receipt, Step, Trace
from mnemolog.domain.results.records import Fate
from mnemolog.domain.text.blocks import block_hash, estimate_tokens, find_blocks
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.queries.scope import Scope, undisturbed_documents
from mnemolog.projections.recall import item_hits
from mnemolog.projections.recall.candidates import CopyCounts
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.packer import Packer
from mnemolog.projections.recall.repeats import served, withheld_replies
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.view import View

FURTHER_RANKS = 200
"""How many places past its `k` a trace follows a recall."""
_ORDER = ("submitted", "admitted", "recalled", "eligible", "stored")


def as_receipt(entry: Entry, checks: Sequence[Entry] = ()) -> Receipt:
    event, stream = entry.event, entry.stream
    assert isinstance(event, Recalled)
    handed: Sequence[Target] = event.handed if entry.erased else [b.target for b in event.blocks]
    admitted = tuple(target_id(stream, target) for target in handed)
    arguments = event.model_dump(
        include={"kind", "query", "k", "budget", "session", "context", "where", "known", "embedder"}
    )
    return Receipt(
        id=event_id(stream, entry.position),
        position=entry.position,
        recorded=entry.recorded,
        erased=entry.erased,
        **arguments,
        now=event.now or entry.recorded,
        ranked=tuple(target_id(stream, target) for target in event.ranked),
        admitted=admitted,
        blocks=tuple(
            HandedOut(record_id=target_id(stream, block.target), span=block.span, hash=block.hash)
            for block in event.blocks
        ),
        deliveries=tuple(as_delivery(check, admitted) for check in checks if not check.erased),
        brought={target_id(stream, hit): target_id(stream, by) for hit, by in event.brought or ()},
        outdated={
            target_id(stream, old): target_id(stream, new) for old, new in event.outdated or ()
        },
        profile=event.profile,
        style=event.style,
        joint=event.joint is not None,
        entries={target_id(stream, target): kind for target, kind in event.entries},
        rules={each.name.rule: each.rule_version for each in event.patterns},
    )


def as_delivery(entry: Entry, admitted: Sequence[str]) -> Delivery:
    event = entry.event
    assert isinstance(event, DeliveryChecked)
    submitted = tuple(target_id(entry.stream, target) for target in event.submitted)
    return Delivery(
        recall_id=event_id(entry.stream, event.recall),
        model=event.model,
        checked=entry.recorded,
        submitted=submitted,
        missing=tuple(id for id in admitted if id not in submitted),
    )


def ranked_again(scope: Scope, receipt: Recalled) -> list[Hit]:
    """The hits of a receipt, without a search and so without their scores."""
    view, hits = scope.view, []
    brought = {hit: target_id(view.stream, match) for hit, match in receipt.brought or ()}
    copies, kinds = dict(receipt.copies), dict(receipt.entries)
    outdated = {old: target_id(view.stream, new) for old, new in receipt.outdated or ()}
    for target in receipt.ranked:
        id = target_id(view.stream, target)
        record = lookup.record(view, id)
        hit = _hit(scope, record, id, text_served(view, id))
        if hit is None or not hit.text:
            continue
        hit = replace(
            hit,
            copies=copies.get(target, 1),
            outdated_by=outdated.get(target),
            profile=kinds.get(target),
            brought_by=brought.get(target),
        )
        hits.append(hit)
    return hits


def _hit(scope: Scope, record: StoredRecord | None, id: str, text: str) -> Hit | None:
    """Of a record, an item or a pattern."""
    if item := item_hits.named(scope.view, id):
        hit = plain_hit(scope, item_hits.weighed(scope.view, item), None, text)
        return replace(hit, source="item")
    found = weighed(scope.view, record.memory if record else id)
    return plain_hit(scope, found, record, text) if found else None


def text_served(view: View, id: str) -> str:
    """Of a record, an item or a pattern."""
    if record := lookup.record(view, id):
        return served(view, record) or record.text
    if item := item_hits.named(view, id):
        return item.text
    found = patterns(view).get(id)
    return found.pattern.text if found else ""


_NOT_SERVED = {
    "unseen": "it had not happened yet",
    "retracted": "it was retracted",
    "corrected": "it was corrected",
    "refused": "it is a correction without the authority",
    "expired": "it had expired",
    "fallen": "it is an insight that did not stand",
    "live": "its value was replaced",
}
_REPEATS = "it repeats a value that was replaced"
_DISMISSED = "it was dismissed"
_FILTERED_OUT = "it failed the filter"


class _Stored(Struct, gc=False):
    """A record, an item or a pattern that a recall knew of."""

    id: str
    text: str
    why_not: str | None
    """Why it was not eligible."""
    record: StoredRecord | None = None
    item_id: str | None = None


def _records(scope: Scope) -> Iterator[_Stored]:
    view = scope.view
    positions = view.documents["position"]
    whole = set(positions[undisturbed_documents(view)].tolist())
    in_scope = set(positions[scope.mask].tolist())
    records = list(view.records())
    plain = (record for record in records if record.position in whole)
    others = [record for record in records if record.position not in whole]
    find_withheld = partial(withheld_replies, view, plain, others)
    withheld = view.shared(("withheld replies", view.now), view.cut.known, find_withheld)
    for record in records:
        if record.position not in whole:
            reason = _why_not_served(view, record)
        else:
            reason = _REPEATS if record.position in withheld else None
        if reason is None and record.position not in in_scope:
            reason = _why_out_of_scope(scope, record)
        yield _Stored(view.id(record.position), record.text, reason, record)


def _items(view: View, where: Sequence[Condition]) -> Iterator[_Stored]:
    titles = view.titles.up_to(view.cut.known)
    titled = [each for title in titles if (each := item_hits.shown(view, title.position))]
    passed = item_hits.passing(view, [each.item for each in titled], where)
    for each, passes in zip(titled, passed, strict=True):
        yield _Stored(each.id, each.text, None if passes else _FILTERED_OUT, item_id=each.item.id)
    for key, changes in list(view.item_changes.items()):
        if (item := view.item(key)) and not item.title and key not in view.expired_items:
            id, text = view.id(changes[0].position), f"{item.kind.capitalize()} {item.id}"
            yield _Stored(id, text, "it had no title to be found by", item_id=item.id)


def _patterns(scope: Scope) -> Iterator[_Stored]:
    for id, found in patterns(scope.view).items():
        why_not = _FILTERED_OUT if scope.filtered else None
        yield _Stored(id, found.pattern.text, why_not if weighed(scope.view, id) else _DISMISSED)


def _why_not_served(view: View, record: StoredRecord) -> str | None:
    if not record.text:
        return "it only repeats recalled blocks"
    if served(view, record):
        return None
    return _REPEATS if view.serves(record) else _NOT_SERVED[view.status(record)]


def _why_out_of_scope(scope: Scope, record: StoredRecord) -> str:
    if scope.needs_consent(record):
        return "it is of another session, and consent did not stand"
    if record.kind == "insight":
        return "one of its sources was not eligible"
    return _FILTERED_OUT


_IN_ITS_THREAD = "a match in its thread"
_OMITTED = {
    "reply": "it matched, and is a reply that adds nothing to its turn",
    "displaced": "it matched, and gave its place to a statement in another match's thread",
}


class Rerun(NamedTuple):
    """What the code that made a recall says of it, having ranked the same hits again."""

    hits: Sequence[Hit]
    text: str
    further: Sequence[Hit] | None = None
    """The hits of the same recall with a larger `k`."""
    omitted: Sequence[tuple[Target, Omission]] = ()
    """The matches that this longer recall left out."""


class Tracer:
    """One recall, in the space as it was then. `today` says what has happened since."""

    def __init__(self, today: View, event: Recalled, receipt: Receipt, rerun: Rerun | None) -> None:
        self._today, self._event, self._receipt, self._rerun = today, event, receipt, rerun
        self._then = then = today.moved(Cut.present(receipt.known, receipt.now))
        self._where = conditions(receipt.where, lambda: then.policy.tzinfo)
        self._scope = Scope(then, receipt.session, self._where)
        self._copies = CopyCounts(self._scope)
        self._over_budget = {target_id(then.stream, each) for each in event.over_budget}
        idle = [each for each in rerun.omitted if each[1] == "reply"] if rerun else []
        self._omitted = {target_id(then.stream, id): why for id, why in (*idle, *event.omitted)}

        hits = rerun.hits if rerun else ranked_again(self._scope, event)
        self._hits = {hit.record_id: hit for hit in hits}
        self._ranks = {id: rank for rank, id in enumerate(receipt.ranked, 1)}
        self._stand_ins: dict[str, tuple[str, str]] = {}
        """By a memory's id or a key of copies: the hit that stands for it, and as what."""
        for hit in hits:
            self._note_stand_in(hit)
        rank = max(len(receipt.ranked), receipt.k)
        self._further = rerun.further if rerun else None
        self._ran_out = sum(h.relevant for h in self._further or ()) < receipt.k + FURTHER_RANKS
        self._brought_further: dict[str, str | None] = {}
        for hit in self._further or ():
            if hit.relevant and hit.memory.id not in self._stand_ins:
                self._ranks[hit.record_id] = rank = rank + 1
                self._brought_further[hit.record_id] = hit.brought_by
                self._note_stand_in(hit)

    def _note_stand_in(self, hit: Hit) -> None:
        keys = {hit.memory.id: "a twin", **dict.fromkeys(hit.memory.related, "a near duplicate")}
        record = lookup.record(self._then, hit.record_id)
        if hit.copies > 1 and record and (copies := self._copies.of(record)):
            keys[copies[0]] = "one of the copies"
        for key, relation in keys.items():
            self._stand_ins.setdefault(key, (hit.record_id, relation))

    def trace(self, limit: int | None, containing: str | None, damage: Mapping[int, str]) -> Trace:
        """`damage` says what is wrong with those of `events_behind` that fail their hashes."""
        then, receipt = self._then, self._receipt
        stored = [*_records(self._scope), *_items(then, self._where), *_patterns(self._scope)]
        ranked = self._ranked_steps(damage)
        unranked = [each for each in stored if each.id not in ranked]
        counts = Counter[str](step.state for step in ranked.values())
        counts.update("stored" if each.why_not else "eligible" for each in unranked)
        blocks = [ranked[id].block for id in receipt.admitted]
        text = self._rerun.text if self._rerun and not receipt.joint else ""
        is_as_sent = text and blocks == [block for _, block in find_blocks(text)]
        if containing:
            found = {each.id for each in filter(self._finder(containing), stored)}
            ranked = {id: step for id, step in ranked.items() if id in found}
            unranked = [each for each in unranked if each.id in found]
        steps = sorted(ranked.values(), key=lambda step: _ORDER.index(step.state))[:limit]
        unranked.sort(key=lambda each: (bool(each.why_not), self._ranks.get(each.id, inf)))
        room = None if limit is None else min(limit, counts.total()) - len(steps)
        steps += map(self._unranked_step, islice(unranked, room))
        return Trace(
            receipt=receipt,
            steps=tuple(steps),
            counts={state: counts[state] for state in _ORDER},
            text=text if is_as_sent else None,
            damage=dict(damage),
        )

    def _finder(self, typed: str) -> Callable[[_Stored], bool]:
        has_words, name = finder_of_words(typed), typed.strip()
        named = {record.position for record in lookup.records(self._then, name)}

        def is_found(each: _Stored) -> bool:
            if (record := each.record) is None:
                return name == each.id or has_words(self._text(each))
            if record.position in named:
                return True
            # A match would tell what an expired record said.
            refs = (record.ref, self._then.record(record.origin).ref)
            return (name in refs or has_words(record.text)) and bool(self._text(each))

        return is_found

    def _text(self, each: _Stored) -> str:
        """Nothing that has expired since."""
        if each.record:
            return "" if self._today.may_expire and self._today.expired(each.record) else each.text
        item = item_hits.named(self._then, each.id)
        is_gone = item and (item.item.kind, item.item.id) in self._today.expired_items
        return "" if is_gone else each.text

    def _ranked_steps(self, damage: Mapping[int, str]) -> dict[str, Step]:
        today, then, receipt = self._today, self._then, self._receipt
        texts = {}
        for id in receipt.ranked:
            record = lookup.record(then, id)
            texts[id] = self._text(_Stored(id, text_served(then, id), None, record))
        spans = {each.record_id: each.span for each in receipt.blocks}
        blocks = self._exact_blocks(texts)
        reworded = self._restore_patterns(texts, blocks)
        threads = {id: hit.thread for id, hit in self._hits.items() if hit.thread}
        for id, match in receipt.brought.items():
            threads.setdefault(id, threads.setdefault(match, match))
        sizes = Counter(threads[id] for id in receipt.ranked if id in threads)

        steps = {}
        for id, target in zip(receipt.ranked, self._event.ranked, strict=True):
            step = _reached(receipt, id, texts[id], self._ranks[id], id in self._over_budget)
            record, item = lookup.record(today, id), item_hits.named(then, id)
            changed = fate(today, record, step.text) if record else None
            if item and text_served(today, id) != item.text:
                changed = "replaced" if step.text else "expired"
            if id in reworded:
                changed = "replaced"
            if receipt.position in damage or not damage.keys().isdisjoint(_events(then, target)):
                changed, step = "damaged", replace(step, reason="the log no longer proves its text")
            steps[id] = replace(
                step,
                reason="; ".join([step.reason, *self._company(id)]),
                brought_by=receipt.brought.get(id),
                outdated_by=receipt.outdated.get(id),
                thread=threads[id] if sizes[threads.get(id, "")] > 1 else None,
                span=spans.get(id),
                block=blocks.get(id),
                changed=changed,
                item_id=item.item.id if item else None,
            )
        return steps

    def _restore_patterns(self, texts: dict[str, str], blocks: dict[str, str]) -> set[str]:
        """Puts in the words that the receipt kept. Gives those that their rule words anew."""
        kept, reworded = {each.name: each for each in self._event.patterns}, set()
        for name in (each.target for each in self._event.blocks):
            if isinstance(name, int):
                continue
            if (id := target_id(self._then.stream, name)) not in blocks:
                reworded.add(id)
                texts[id] = ""
            if name in kept and not self._today.has_lapsed(self._receipt.position):
                texts[id], blocks[id] = kept[name].text, kept[name].block
        return reworded

    def _company(self, id: str) -> Iterator[str]:
        """What other statements had to do with how far a hit got."""
        receipt, hit = self._receipt, self._hits.get(id)
        thread = hit.thread if hit and not hit.profile else None
        if match := receipt.brought.get(id):
            yield f"it came with {match}, {hit.reason if hit and hit.reason else _IN_ITS_THREAD}"
        elif thread != id and id in receipt.admitted and thread in receipt.admitted:
            yield f"it matched too, and seems to be in one thread with {thread}"
        if brought := [each for each, match in receipt.brought.items() if match == id]:
            yield f"it brought {', '.join(brought)}"
        if later := receipt.outdated.get(id):
            yield f"it is probably outdated by {later}"
        if earlier := [each for each, later in receipt.outdated.items() if later == id]:
            yield f"it probably outdates {', '.join(earlier)}"

    def _exact_blocks(self, texts: dict[str, str]) -> dict[str, str]:
        """The blocks written again, less any that lacks the hash that the receipt holds.

        Most need no search, so neither another embedder nor another token counter changes them.
        """
        receipt = self._receipt
        zone = self._then.policy.tzinfo
        packer = Packer("", None, estimate_tokens, zone, receipt.style, receipt.joint)
        handed = [each for each in receipt.blocks if texts.get(each.record_id)]
        admitted = []
        for each in handed:
            if hit := self._hits.get(each.record_id):
                admitted.append(packer.excerpt(hit, each.span))
        hashes = {each.hash for each in handed}
        written = [each.block for each in packer.as_recorded(admitted, hashes)]
        written += [block for _, block in find_blocks(self._rerun.text if self._rerun else "")]
        by_hash = {block_hash(block): block for block in written}
        return {each.record_id: by_hash[each.hash] for each in handed if each.hash in by_hash}

    def _unranked_step(self, each: _Stored) -> Step:
        hit = None
        if each.why_not:
            reason = each.why_not
        elif stand_in := self._stand_in(each):
            hit, relation = stand_in
            reason = f"it is {relation} of {hit}, which stood for it at rank {self._ranks[hit]}"
        elif each.id in self._omitted:
            reason = _OMITTED[self._omitted[each.id]]
        elif each.id in self._over_budget:
            reason = "it belongs in the profile, which had no room for it"
        else:
            reason = self._passed_over(each.id)
        return Step(
            record_id=each.id,
            text=self._text(each),
            state="stored" if each.why_not else "eligible",
            reason=reason,
            rank=None if each.why_not else self._ranks.get(each.id),
            folded_into=hit,
            item_id=each.item_id,
        )

    def _stand_in(self, each: _Stored) -> tuple[str, str] | None:
        if each.record is None or each.id in self._ranks:
            return None
        copies = self._copies.of(each.record)
        of_copies = self._stand_ins.get(copies[0]) if copies else None
        return self._stand_ins.get(self._then.memory_of(each.record), of_copies)

    def _passed_over(self, id: str) -> str:
        receipt = self._receipt
        not_an_entry = "not among the needs, rules, facts and preferences that the profile took"
        if receipt.kind == "profile":
            return f"it was {not_an_entry}"
        if receipt.kind == "surface":
            return "it was not a reusable memory"
        reason = f"it was not in the top {receipt.k}"
        if receipt.joint:
            reason += " of the spaces together"
        elif match := self._brought_further.get(id):
            reason += f", though a longer recall brings it with {match}"
        elif self._further is not None and id not in self._ranks:
            if self._ran_out:
                reason = "it was not among the relevant matches"
            else:
                reason += f", nor in the next {FURTHER_RANKS}"
        return f"{reason}, and {not_an_entry}" if receipt.profile else reason


def erased_trace(receipt: Receipt, damage: Mapping[int, str]) -> Trace:
    return Trace(receipt=receipt, steps=(), counts=dict.fromkeys(_ORDER, 0), damage=dict(damage))


def events_behind(view: View, entry: Entry) -> set[int]:
    """The positions of a receipt, of its checks, and of the words that it ranked."""
    found = {entry.position, *view.checks(entry.position)}
    for target in entry.event.rests_on():
        found.update(_events(view, target))
    return found


def _events(view: View, target: Target | str) -> set[int]:
    """A corrected record has words from each version before it."""
    found = set()
    position = target if isinstance(target, int) else None
    while position:
        found.add(event_of(position))
        record = view.find_record(position)
        position = record.corrects if record else None
    return found


def _reached(receipt: Receipt, id: str, text: str, rank: int, over_budget: bool) -> Step:
    if id not in receipt.admitted:
        reason = "it did not fit the budget" if over_budget else "it was not relevant enough"
        return Step(record_id=id, text=text, state="recalled", reason=reason, rank=rank)
    step = partial(Step, record_id=id, text=text, rank=rank)
    if models := [each.model for each in receipt.deliveries if id in each.submitted]:
        reason = "its exact block was seen in a request"
        return step(state="submitted", reason=reason, check="confirmed", models=_distinct(models))
    if models := [each.model for each in receipt.deliveries]:
        reason = "its block was cut, altered or absent in every request that was checked"
        return step(state="admitted", reason=reason, check="missing", models=_distinct(models))
    return step(state="admitted", reason="no request was checked", check="unchecked")


def _distinct(models: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(models))


def fate(today: View, record: StoredRecord, served: str) -> Fate | None:
    """What has become of a record since it was served in these words."""
    if today.expired(record):
        return "expired"
    status = today.status(record)
    if status in ("corrected", "retracted", "fallen"):
        return status
    return "replaced" if status == "live" and today.text(record) != served else None

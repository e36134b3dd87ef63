"""Receipts, and how far each record got in the recall that a receipt is of."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from mnemolog.domain.events import DeliveryChecked, Entry, Recalled, Target
from mnemolog.domain.filters import conditions
from mnemolog.domain.ids import event_id, target_id
from mnemolog.domain.language.terms import finder_of_words
from mnemolog.domain.results.recalls import (
    Delivery,
    Fate,
    HandedOut,
    Hit,
    Receipt,
    State,
    Step,
    Trace,
)
from mnemolog.domain.text.blocks import block_hash, estimate_tokens
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.queries.scope import Scope, undisturbed_documents
from mnemolog.projections.recall import item_hits
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.packer import Packer
from mnemolog.projections.recall.repeats import served, withheld_replies
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View

# Which records could a recall have handed out, and why not the others?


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


class Eligibility(NamedTuple):
    """The records that a view knows, in two lists in the order of the log."""

    eligible: list[StoredRecord]
    stored: list[StoredRecord]
    reasons: list[str]
    """Why each of `stored` was not eligible."""

    def only(self, is_wanted: Callable[[StoredRecord], bool]) -> "Eligibility":
        found = Eligibility(list(filter(is_wanted, self.eligible)), [], [])
        for record, reason in zip(self.stored, self.reasons, strict=True):
            if is_wanted(record):
                found.stored.append(record)
                found.reasons.append(reason)
        return found


def sort_out(scope: Scope, leaving_out: Container[int]) -> Eligibility:
    view, found = scope.view, Eligibility([], [], [])
    positions = view.documents["position"]
    whole = set(positions[undisturbed_documents(view)].tolist())
    in_scope = set(positions[scope.mask].tolist())
    records = list(view.records())
    others = [record for record in records if record.position not in whole]
    withheld = withheld_replies(view, (each for each in records if each.position in whole), others)
    for record in records:
        if record.position in leaving_out:
            continue
        if record.position not in whole:
            reason = _why_not_served(view, record)
        else:
            reason = _REPEATS if record.position in withheld else None
        if reason is None and record.position in in_scope:
            found.eligible.append(record)
        else:
            found.stored.append(record)
            found.reasons.append(reason or _why_out_of_scope(scope, record))
    return found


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
    return "it failed the filter"


_OMITTED = {
    "reply": "it matched, and is a reply that adds nothing to its turn",
    "displaced": "it matched, and gave its place to what a better match brought",
}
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


def trace(
    today: View, entry: Entry, receipt: Receipt, limit: int | None, containing: str | None = None
) -> Trace:
    if receipt.erased:
        return Trace(receipt=receipt, steps=(), counts=dict.fromkeys(_ORDER, 0))
    assert isinstance(entry.event, Recalled)
    view = today.moved(Cut.present(receipt.known, receipt.now))
    scope = Scope(view, receipt.session, conditions(receipt.where, lambda: view.policy.tzinfo))
    over_budget = {target_id(entry.stream, target) for target in entry.event.over_budget}
    ranked = list(_ranked_steps(today, view, receipt, over_budget))
    ranked.sort(key=lambda step: _ORDER.index(step.state))
    others = sort_out(scope, {each for each in entry.event.ranked if isinstance(each, int)})
    counts = Counter[str](step.state for step in ranked)
    counts.update(eligible=len(others.eligible), stored=len(others.stored))
    if containing:
        has_words = finder_of_words(containing)
        # A match would tell what an expired record said.
        others = others.only(lambda record: has_words(record.text) and not today.expired(record))
    # A step is made only for a record within the limit.
    reasons = dict.fromkeys(over_budget, "it belongs in the profile, which had no room for it")
    reasons |= {target_id(entry.stream, each): _OMITTED[why] for each, why in entry.event.omitted}
    steps = chain(ranked, _other_steps(today, view, receipt, others, reasons))
    return Trace(
        receipt=receipt,
        steps=tuple(islice(steps, limit if limit is None else min(limit, counts.total()))),
        counts={state: counts[state] for state in _ORDER},
    )


def text_served(view: View, id: str) -> str:
    """Of a record, an item or a pattern."""
    if record := lookup.record(view, id):
        return served(view, record) or record.text
    if item := item_hits.named(view, id):
        return item.text
    found = patterns(view).get(id)
    return found.pattern.text if found else ""


def _ranked_steps(
    today: View, view: View, receipt: Receipt, over_budget: set[str]
) -> Iterator[Step]:
    for rank, id in enumerate(receipt.ranked, 1):
        record = lookup.record(view, id)
        text = "" if record and today.expired(record) else text_served(view, id)
        yield _with_change(receipt, _ranked(receipt, id, text, rank, id in over_budget))


def _other_steps(
    today: View, view: View, receipt: Receipt, others: Eligibility, reasons: dict[str, str]
) -> Iterator[Step]:
    """Of the records that were not ranked, the eligible ones first."""
    recalled: set[str] = set()
    for record in filter(None, (lookup.record(view, id) for id in receipt.ranked)):
        recalled.update(view.joined(record.memory))
    may_expire, passed_over = today.may_expire, _passed_over(receipt)

    def step(record: StoredRecord, state: State, reason: str) -> Step:
        text = "" if may_expire and today.expired(record) else record.text
        return Step(record_id=view.id(record.position), text=text, state=state, reason=reason)

    for record in others.eligible:
        reason = passed_over
        if record.memory in recalled:
            reason = "a twin of it was recalled"
        elif reasons:
            reason = reasons.get(view.id(record.position), reason)
        yield step(record, "eligible", reason)
    for record, reason in zip(others.stored, others.reasons, strict=True):
        yield step(record, "stored", reason)


def _with_change(receipt: Receipt, step: Step) -> Step:
    """Adds what another statement had to do with how far a record got."""
    if match := receipt.brought.get(step.record_id):
        reason = f"{step.reason}; it came with {match}, a match in its thread"
        return replace(step, reason=reason, brought_by=match)
    if later := receipt.outdated.get(step.record_id):
        reason = f"{step.reason}; it is probably outdated by {later}"
        return replace(step, reason=reason, outdated_by=later)
    earlier = [id for id, later in receipt.outdated.items() if later == step.record_id]
    if earlier:
        return replace(step, reason=f"{step.reason}; it probably outdates {', '.join(earlier)}")
    return step


def _passed_over(receipt: Receipt) -> str:
    not_an_entry = "not among the needs, rules, facts and preferences that the profile took"
    if receipt.kind == "profile":
        return f"it was {not_an_entry}"
    below = f"it was not in the top {receipt.k}"
    if receipt.joint:
        below += " of the spaces together"
    return f"{below}, and {not_an_entry}" if receipt.profile else below


def _ranked(receipt: Receipt, id: str, text: str, rank: int, over_budget: bool) -> Step:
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


# What a recall handed out of each ranked record, and what has become of the record since.


def with_blocks(today: View, trace: Trace) -> Trace:
    """Fills in `span`, `block` and `changed`."""
    receipt = trace.receipt
    spans = {each.record_id: each.span for each in receipt.blocks}
    texts = {step.record_id: step.text for step in trace.steps if step.rank}
    blocks = _written(today, receipt, texts)
    steps = list(trace.steps)
    for index, step in enumerate(steps):
        if step.rank is None:
            break
        record = lookup.record(today, step.record_id)
        step = replace(step, span=spans.get(step.record_id), block=blocks.get(step.record_id))
        steps[index] = replace(step, changed=fate(today, record, step.text) if record else None)
    return replace(trace, steps=tuple(steps))


def _written(today: View, receipt: Receipt, texts: dict[str, str]) -> dict[str, str]:
    """The blocks written again, less any that lacks the hash that the receipt holds.

    It needs no search, so neither another embedder nor another token counter changes it.
    """
    scope = Scope(today.moved(Cut.present(receipt.known, receipt.now)), receipt.session, [])
    zone = scope.view.policy.tzinfo
    packer = Packer("", None, estimate_tokens, zone, receipt.style, receipt.joint)
    admitted = []
    for handed in receipt.blocks:
        id = handed.record_id
        if texts.get(id) and (hit := _hit(scope, lookup.record(today, id), id, texts[id])):
            hit = replace(hit, outdated_by=receipt.outdated.get(id))
            admitted.append(packer.excerpt(hit, handed.span))
    hashes = {handed.record_id: handed.hash for handed in receipt.blocks}
    exact = {}
    for hit, _, block in packer.as_recorded(admitted, set(hashes.values())):
        if block_hash(block) == hashes.get(hit.record_id):
            exact[hit.record_id] = block
    return exact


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


def fate(today: View, record: StoredRecord, served: str) -> Fate | None:
    if today.expired(record):
        return "expired"
    status = today.status(record)
    if status in ("corrected", "retracted", "fallen"):
        return status
    return "replaced" if status == "live" and today.text(record) != served else None

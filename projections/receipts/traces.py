"""Receipts, and how far each record got in the recall that a receipt is of."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from mnemolog.domain.events import DeliveryChecked, Entry, Recalled, Target
from mnemolog.domain.filters import conditions
from mnemolog.domain.ids import event_id, target_id
from mnemolog.domain.results.recalls import Delivery, HandedOut, Receipt, State, Step, Trace
from mnemolog.projections.change.repeats import served
from mnemolog.projections.cut import Cut
from mnemolog.projections.receipts.eligibility import Eligibility, sort_out
from mnemolog.projections.records import lookup
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.scope import Scope
from mnemolog.projections.search.text.words import finder_of_words
from mnemolog.projections.view import View
from mnemolog.projections.work import item_hits
from mnemolog.projections.work.patterns import patterns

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
    steps = chain(ranked, _other_steps(today, view, receipt, others, over_budget))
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
    today: View, view: View, receipt: Receipt, others: Eligibility, over_budget: set[str]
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
        elif over_budget and view.id(record.position) in over_budget:
            reason = "it belongs in the profile, which had no room for it"
        yield step(record, "eligible", reason)
    for record, reason in zip(others.stored, others.reasons, strict=True):
        yield step(record, "stored", reason)


def _with_change(receipt: Receipt, step: Step) -> Step:
    """Adds what a later statement had to do with how far a record got."""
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

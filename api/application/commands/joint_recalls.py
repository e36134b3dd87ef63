"""A recall over several spaces, and the `confirm` and `feedback` that reach them all."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from mnemolog.api.application.access import Access
from mnemolog.api.application.commands import amendments, recalls
from mnemolog.api.application.queries.answers import Answer, most_entries, profile_budget, share
from mnemolog.api.application.queries.receipts import replayed
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.unit_of_work import Writing
from mnemolog.domain.commands.receipts import (
    GiveFeedback,
    MakeJointRecall,
    ReceiptPlace,
    joint_id,
    receipt_places,
)
from mnemolog.domain.errors import Busy, NotFound
from mnemolog.domain.events import Entry, Recalled
from mnemolog.domain.results.recalls import Delivery, Hits, JointRecall
from mnemolog.domain.text.blocks import SEPARATOR, find_blocks
from mnemolog.infrastructure.event_store.directory import get_head
from mnemolog.projections.recall.joint import best_first, choose
from mnemolog.projections.recall.packer import ended, shortfall

_Result = TypeVar("_Result")
_LOCK_SECONDS = 0.1
"""The longest that one space's lock is kept while another's is waited for."""


def recall(runtime: Runtime, via: str | None, spaces: object, **given: Any) -> JointRecall:
    """`given` holds the arguments of `Space.recall`."""
    command = Access(runtime, "").parse(MakeJointRecall, spaces=spaces, **given)
    accesses = {name: Access(runtime, name, via=via) for name in command.spaces}
    recalls.check_may_append(runtime)
    draft, drafts = command.draft(), command.drafts()
    for _ in range(recalls.TRIES):
        found = _answers(accesses, draft)
        entries, are_new = _patiently(runtime, partial(_append, accesses, drafts, found))
        if not entries:
            continue
        if not are_new:
            found = {name: replayed(accesses[name], e, draft.query) for name, e in entries.items()}
        return _together(runtime, found, entries)
    raise Busy(recalls.ERASED_MEANWHILE)


def _answers(accesses: dict[str, Access], draft: Recalled) -> dict[str, Answer]:
    shares = {name: share(access, draft) for name, access in accesses.items()}
    offers = [each.offer for each in shares.values()]
    choice = choose(offers, draft.k, most_entries(draft), profile_budget(draft))
    return {name: recalls.with_patterns(accesses[name], shares[name].of(choice)) for name in shares}


def _append(
    accesses: dict[str, Access], drafts: dict[str, Recalled], found: dict[str, Answer]
) -> tuple[dict[str, Entry], bool]:
    """Every space gets its receipt, or none does. Gives them, and whether they are new."""
    runtime = next(iter(accesses.values())).runtime
    database = runtime.database
    wait = None if database.is_sqlite else _LOCK_SECONDS
    with database.transaction(wait) as connection, ExitStack() as held:
        # In one order everywhere, so that two such recalls cannot deadlock.
        writings = {
            name: Writing(runtime, name, connection, held, accesses[name].via)
            for name in sorted(accesses)
        }
        earlier = {}
        for name, draft in drafts.items():
            if entry := writings[name].earlier(draft):
                earlier[name] = entry
        if earlier:
            return earlier, False
        if not all(recalls.is_whole(found[name], writings[name].log) for name in accesses):
            return {}, False
        entries = {}
        for name, draft in drafts.items():
            asked = {"query": draft.query, "call": draft.call}
            [entries[name]] = writings[name].append(found[name].receipt.model_copy(update=asked))
        return entries, True


def _patiently(runtime: Runtime, write: Callable[[], _Result]) -> _Result:
    """Lets go of every lock between tries, so one busy space does not hold up the others."""
    deadline = time.monotonic() + runtime.database.lock_timeout
    while True:
        try:
            return write()
        except Busy:
            if time.monotonic() + _LOCK_SECONDS >= deadline:
                raise
        time.sleep(_LOCK_SECONDS)


def _together(runtime: Runtime, found: dict[str, Answer], entries: dict[str, Entry]) -> JointRecall:
    places = {name: ReceiptPlace(entry.stream, entry.position) for name, entry in entries.items()}
    parts = {name: found[name].as_recall(place.id) for name, place in places.items()}
    placed: list[tuple[int, str, str]] = []
    notices: list[str] = []
    for name, part in parts.items():
        blocks = (block for _, block in find_blocks(part.text))
        placed += zip(found[name].receipt.joint or (), part.admitted, blocks, strict=True)
        notices += (f"{name}: {notice}" for notice in part.notices)
    placed.sort()
    text = SEPARATOR.join(block for _, _, block in placed)
    hits = {hit.record_id: hit for part in parts.values() for hit in part.hits}
    in_profile = [hits[id] for _, id, _ in placed if hits[id].profile]
    others = best_first([hit for hit in part.hits if not hit.profile] for part in parts.values())
    admitted, call = tuple(id for _, id, _ in placed), next(iter(found.values())).receipt
    line = shortfall(in_profile + others, admitted, call.k)
    text = ended(text, line, call.budget, runtime.count_tokens)
    return JointRecall(
        id=joint_id(places.values()),
        hits=Hits(in_profile + others, notices),
        admitted=admitted,
        text=text,
        tokens=runtime.count_tokens(text) if text else 0,
        notices=tuple(notices),
        parts=parts,
    )


def receipts_of(runtime: Runtime, recall_id: str) -> dict[str, str]:
    """The id of each receipt by its space's name, less the spaces that were erased since."""
    receipts = {}
    places = receipt_places(recall_id)
    with runtime.connection() as connection:
        for place in places:
            head = get_head(connection, place.stream)
            if head and (name := runtime.directory.name_of(connection, head)):
                receipts[name] = place.id
    return receipts


def confirm(
    runtime: Runtime,
    via: str | None,
    recall_id: str,
    request: object,
    model: str | None,
    ref: str | None,
) -> Delivery:
    check = partial(recalls.confirm, request=request, model=model, ref=ref)
    checks = _in_each(runtime, via, recall_id, check)
    return replace(
        checks[0],
        recall_id=recall_id,
        submitted=tuple(id for each in checks for id in each.submitted),
        missing=tuple(id for each in checks for id in each.missing),
    )


def feedback(runtime: Runtime, via: str | None, recall_id: str, **given: Any) -> list[str]:
    def give(access: Access, id: str) -> list[str]:
        return amendments.feedback(access, access.parse(GiveFeedback, recall=id, **given))

    return [memory for each in _in_each(runtime, via, recall_id, give) for memory in each]


def _in_each(
    runtime: Runtime, via: str | None, recall_id: str, report: Callable[[Access, str], _Result]
) -> Sequence[_Result]:
    """A receipt that was erased does not keep the report from the others."""
    results = []
    missing = NotFound("No space of this recall is in the store. They may have been erased.")
    for name, id in receipts_of(runtime, recall_id).items():
        try:
            results.append(report(Access(runtime, name, via=via), id))
        except NotFound as error:
            missing = error
    if not results:
        raise missing
    return results

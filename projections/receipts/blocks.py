"""What a recall handed out of each ranked record, and what has become of the record since."""

from dataclasses import replace

from mnemolog.domain.events import Recalled
from mnemolog.domain.ids import target_id
from mnemolog.domain.results.recalls import Fate, Hit, Receipt, Trace
from mnemolog.domain.text.blocks import block_hash
from mnemolog.domain.text.tokens import estimate_tokens
from mnemolog.projections.cut import Cut
from mnemolog.projections.memories.appraisal import weighed
from mnemolog.projections.prompts.packer import Packer
from mnemolog.projections.receipts.traces import text_served
from mnemolog.projections.records import lookup
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.hits import plain_hit
from mnemolog.projections.search.scope import Scope
from mnemolog.projections.view import View
from mnemolog.projections.work import item_hits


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
        steps[index] = replace(step, changed=_fate(today, record, step.text) if record else None)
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
    for hit, _, block in packer.finished(admitted):
        if block_hash(block) == hashes.get(hit.record_id):
            exact[hit.record_id] = block
    return exact


def ranked_again(scope: Scope, receipt: Recalled, packer: Packer) -> list[Hit]:
    """The hits of a receipt, without a search and so without their scores."""
    view, hits = scope.view, []
    blocks = {block.target: block for block in receipt.blocks}
    copies, kinds = dict(receipt.copies), dict(receipt.entries)
    outdated = {old: target_id(view.state.stream, new) for old, new in receipt.outdated or ()}
    for target in receipt.ranked:
        id = target_id(view.state.stream, target)
        record = lookup.record(view, id)
        hit = _hit(scope, record, id, text_served(view, id))
        if hit is None or not hit.text:
            continue
        hit = replace(
            hit,
            copies=copies.get(target, 1),
            outdated_by=outdated.get(target),
            profile=kinds.get(target),
        )
        block = blocks.get(target)
        if record and block and block_hash(packer.excerpt(hit, block.span).block) != block.hash:
            # A question about the past is also given the words that have been replaced since.
            whole = replace(hit, text=record.text, replaced=True, disputed=False)
            if block_hash(packer.excerpt(whole, block.span).block) == block.hash:
                hit = whole
        hits.append(hit)
    return hits


def _hit(scope: Scope, record: StoredRecord | None, id: str, text: str) -> Hit | None:
    """Of a record, an item or a pattern."""
    if item := item_hits.named(scope.view, id):
        hit = plain_hit(scope, item_hits.weighed(scope.view, item), None, text)
        return replace(hit, source="item")
    found = weighed(scope.view, record.memory if record else id)
    return plain_hit(scope, found, record, text) if found else None


def _fate(today: View, record: StoredRecord, served: str) -> Fate | None:
    if today.expired(record):
        return "expired"
    status = today.status(record)
    if status in ("corrected", "retracted", "fallen"):
        return status
    return "replaced" if status == "live" and today.text(record) != served else None

"""`recall`, `surface` and `compact`, which append a receipt, and `confirm`, which checks one."""

from collections.abc import Mapping
from dataclasses import replace

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.answers import Answer, answer
from mnemolog.api.application.queries.receipts import receipt_entry, replay_entry
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.unit_of_work import locked
from mnemolog.domain.commands.base import Command
from mnemolog.domain.commands.receipts import Confirm, decide_delivery
from mnemolog.domain.errors import Busy, InvalidInput
from mnemolog.domain.events import Forgotten, Recalled
from mnemolog.domain.ids import event_id, target_id
from mnemolog.domain.results.recalls import Delivery, Recall, Recommendations
from mnemolog.domain.text import blocks
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.projections.queries.patterns import patterns, worded
from mnemolog.projections.recall.traces import as_delivery, as_receipt
from mnemolog.projections.state.cut import Cut

TRIES = 5
ERASED_MEANWHILE = "Records were erased during each of several tries to recall. Try again."


def check_may_append(runtime: Runtime) -> None:
    runtime.database.check_writable()
    if runtime.caller is not None:
        raise InvalidInput(
            "A receipt would hold the space's lock until your transaction ends. "
            "Use search() here, or recall on the store itself."
        )


def recall(access: Access, command: Command[Recalled]) -> Recall:
    check_may_append(access.runtime)
    draft = command.draft()
    for _ in range(TRIES):
        found = with_patterns(access, answer(access, draft))
        with locked(access) as writing:
            earlier = writing.earlier(draft)
            if not earlier and is_whole(found, writing.log):
                [entry] = writing.append(found.receipt)
                return found.as_recall(event_id(entry.stream, entry.position))
        if earlier:
            return replay_entry(access, earlier)
    raise Busy(ERASED_MEANWHILE)


def with_patterns(access: Access, found: Answer) -> Answer:
    """Puts the words of its patterns in the receipt. Those of a record are in the log already."""
    receipt = found.receipt
    handed = [block for block in receipt.blocks if not isinstance(block.target, int)]
    if not handed or not receipt.now:
        return found
    texts = {blocks.block_hash(text): text for _, text in blocks.find_blocks(found.recall.text)}
    kept = []
    with access.at(found.stream, Cut.present(receipt.known, receipt.now)).view() as view:
        for block in handed:
            # It is missing only if its items were erased meanwhile, which `is_whole` will see.
            if pattern := patterns(view).get(target_id(found.stream, block.target)):
                kept.append(worded(view, pattern, texts[block.hash]))
    return found._replace(receipt=receipt.model_copy(update={"patterns": tuple(kept)}))


def is_whole(found: Answer, log: Log) -> bool:
    """What was erased while the answer was being found must not be handed out."""
    known, ranked = found.receipt.known, set(found.receipt.rests_on())
    if not known or (log.head.stream == found.stream and log.head.erased <= known):
        return True
    if log.head.stream != found.stream:
        return False
    for entry in log.entries(after=known):
        erasure = entry.event
        if not isinstance(erasure, Forgotten):
            continue
        # An erased item can be in the text of any pattern.
        if erasure.items or not ranked.isdisjoint(erasure.positions + erasure.versions):
            return False
    return True


def surface(access: Access, command: Command[Recalled]) -> Recommendations:
    handed = recall(access, command)
    # The reuse that this call has just added is part of what it reports.
    memories = (replace(hit.memory, reuses=hit.memory.reuses + 1) for hit in handed.hits)
    return Recommendations(memories, handed.id, handed.text)


def confirm(
    access: Access, recall_id: str, request: object, model: str | None, ref: str | None
) -> Delivery:
    body = blocks.decoded(request)
    if model is None and isinstance(body, Mapping):
        model = body.get("model")
    command = access.parse(Confirm, model=model, ref=ref)
    seen = blocks.block_hashes(body)
    with locked(access) as writing:
        receipt = receipt_entry(writing.log, recall_id, writing.last_position)
        event = decide_delivery(command, receipt, seen)
        entry = writing.earlier(event) or writing.append(event)[0]
    return as_delivery(entry._replace(event=event), as_receipt(receipt).admitted)

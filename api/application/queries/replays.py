"""Works a past recall out again, from its receipt and the log as it was then."""

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.answers import Answer, answer
from mnemolog.api.application.queries.shares import share
from mnemolog.domain.events import Entry, Recalled
from mnemolog.domain.ids import event_id
from mnemolog.domain.results.recalls import Hits, Recall
from mnemolog.projections.cut import Cut

_ERASED = "This recall was erased, so it cannot be replayed."
_DIFFERS = (
    "This differs from what was handed out, which the receipt shows. Since then something "
    "was erased, or the rules, the embedder or the token counter changed."
)


def replay_entry(access: Access, entry: Entry) -> Recall:
    return replayed(access, entry).as_recall(event_id(entry.stream, entry.position))


def replayed(access: Access, entry: Entry, query: str = "") -> Answer:
    """`query` is for the receipt of a joint recall that does not hold it."""
    receipt = entry.event
    assert isinstance(receipt, Recalled)
    if entry.erased:
        notices = (_ERASED,)
        empty = Recall(
            id="", hits=Hits((), notices), admitted=(), text="", tokens=0, notices=notices
        )
        return Answer(entry.stream, receipt, empty)
    then = access.at(entry.stream, Cut.present(receipt.known, receipt.now or entry.recorded))
    by_words, may_mark = receipt.embedder is None, receipt.outdated is not None
    if receipt.joint is None:
        again = answer(then, receipt, by_words=by_words, may_mark=may_mark)
    else:
        call = receipt.model_copy(update={"query": receipt.query or query})
        again = share(then, call, by_words=by_words, may_mark=may_mark).as_recorded(receipt)
    if again.receipt.blocks == receipt.blocks:
        return again
    return again._replace(recall=again.as_recall("", _DIFFERS))

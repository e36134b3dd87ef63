"""The likely changes in a whole space."""

from collections.abc import Iterator

import numpy as np

from mnemolog.domain.change import model
from mnemolog.domain.change.wording import sentence_spans
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.results.links import Suggestion
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.detector import Detector, LikelyChange
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.texts import text_reader
from mnemolog.projections.state.index.vectors import cosines

MOST_JUDGED = 1000
"""In a larger space, only this many records are looked at as the earlier of a pair."""


def suggested_changes(
    conversation: Conversation, embedder: str | None, most: int = MOST_JUDGED, skip: int = 0
) -> list[Suggestion]:
    """One for each turn that a later one probably changes, the likeliest first."""
    view, found = conversation.view, []
    for change in likely_changes(conversation, embedder, most, skip):
        later, earlier = view.id(change.later.position), view.id(change.earlier.position)
        found.append(
            Suggestion(
                id=later,
                relation="updates",
                target=earlier,
                score=change.score,
                why=change.why,
                replaces=_sentence_changed(conversation.scope, change),
            )
        )
    return sorted(found, key=lambda suggestion: -suggestion.score)


def _sentence_changed(scope: Scope, change: LikelyChange) -> str | None:
    """The sentence that has most in common with the later record, or None if it is all there is."""
    text, read = served(scope.view, change.earlier) or "", text_reader(scope.view)
    sentences = list(sentence_spans(text))
    judged = [each for each in sentences if spans.overlap(each, change.pair.old.span)]
    if len(sentences) < 2 or not judged:
        return None

    def bearing(span: Span) -> int:
        said, later = read(text[slice(*span)]).whole, change.pair.new
        return len(said.terms & later.terms) + len(said.topics & later.topics)

    sentence = text[slice(*max(judged, key=bearing))]
    return max(sentence.split(spans.REPLACED), key=len).strip() or None


def likely_changes(
    conversation: Conversation, embedder: str | None, most: int = MOST_JUDGED, skip: int = 0
) -> Iterator[LikelyChange]:
    for doc in _worth_judging(conversation, embedder, most, skip):
        exchange = conversation.exchange(doc)
        if exchange is None or exchange.docs[0] != doc:
            continue
        is_last_twin = conversation.last_twin(conversation.record(doc)) == doc
        if is_last_twin and (change := Detector(conversation, [doc], embedder).change(exchange)):
            yield change


def _worth_judging(
    conversation: Conversation, embedder: str | None, most: int, skip: int
) -> list[int]:
    """Those whose vectors most surely state a value, or else the latest, less the first `skip`."""
    docs, fitted = conversation.scope.mask.nonzero()[0], model.FITTED
    index = conversation.view.documents.index
    if len(docs) > most and fitted.reads(embedder, index.dimension):
        rows = index.corpus["first_passage"].take(docs)
        stating = cosines(
            index.vectors.rows[rows], index.vectors.inverse[rows], fitted.probes[0, :-1]
        )
        docs = docs[np.argsort(stating, kind="stable")]
    return sorted(docs[::-1][skip : skip + most].tolist())

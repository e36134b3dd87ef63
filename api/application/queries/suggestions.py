"""`suggestions`: likely links, which are worked out when they are asked for."""

from math import ceil

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import Arguments
from mnemolog.api.application.queries.searches import whole_space
from mnemolog.domain.results.suggestions import Suggestion, Suggestions
from mnemolog.projections.change.conversation import Conversation
from mnemolog.projections.change.suggestions import suggested_changes
from mnemolog.projections.links.restatements import suggested_restatements

BATCH = 100
"""How many records a batch judges: few enough for a page to wait for."""


def suggestions(access: Access, which: Arguments) -> Suggestions:
    """The likeliest first, with one relation for each pair."""
    with whole_space(access) as search:
        conversation = Conversation(search.scope, with_vectors=search.embedder is not None)
        batches = max(1, ceil(int(search.scope.mask.sum()) / BATCH))
        if which.batch is None:
            found = suggested_changes(conversation, search.embedder)
            found += suggested_restatements(conversation, search.embedder)
        else:
            skip = (which.batch - 1) * BATCH
            found = suggested_changes(conversation, search.embedder, BATCH, skip)
            batch = slice(skip, skip + BATCH)
            found += suggested_restatements(conversation, search.embedder, batch=batch)
    likeliest: dict[tuple[str, str], Suggestion] = {}
    for each in sorted(found, key=lambda suggestion: -suggestion.score):
        likeliest.setdefault((each.id, each.target), each)
    return Suggestions(list(likeliest.values())[which.offset :][: which.limit], batches)

"""`suggestions`: likely links, which are worked out when they are asked for."""

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.searches import whole_space
from mnemolog.domain.results.suggestions import Suggestion
from mnemolog.projections.change.conversation import Conversation
from mnemolog.projections.change.suggestions import suggested_changes
from mnemolog.projections.links.restatements import suggested_restatements


def suggestions(access: Access, among: int) -> list[Suggestion]:
    """The likeliest first, with one relation for each pair."""
    with whole_space(access) as search:
        conversation = Conversation(search.scope, with_vectors=search.embedder is not None)
        found = suggested_changes(conversation, search.embedder, among)
        found += suggested_restatements(conversation, search.embedder, most=among)
    likeliest: dict[tuple[str, str], Suggestion] = {}
    for each in sorted(found, key=lambda suggestion: -suggestion.score):
        likeliest.setdefault((each.id, each.target), each)
    return list(likeliest.values())

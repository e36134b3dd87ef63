"""What is handed out without being asked for: reusable memories, and a session's last turns."""

from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries.appraisal import all_weighed, last_turns, surest_first, weighed
from mnemolog.projections.queries.evidence import Group, in_order_of_wording
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.state.view import View

_QUERY_CHARACTERS = 2000


def reusable(scope: Scope, context: str | None) -> list[Hit]:
    """Those already seen in this context come first. The others have shown that they travel."""
    view = scope.view
    found = sorted(all_weighed(view, "reusable"), key=surest_first)
    found.sort(key=lambda each: not any(context in o.contexts for o in each.evidence.occurrences))
    hits = []
    for each in found:
        if not isinstance(each.basis, Group):
            hits.append(plain_hit(scope, each, None, each.basis.pattern.text))
            continue
        for record in in_order_of_wording(view, each.basis.records):
            if scope.allows(record) and (text := view.text(record)):
                hits.append(plain_hit(scope, each, record, text))
                break
    return hits


def latest_turns(scope: Scope, session: str) -> list[Hit]:
    """Latest first, each as it stands now."""
    view, hits = scope.view, []
    for turn in last_turns(view, session, view.policy.working_turns):
        record = view.successor(turn) or turn
        if (text := served(view, record)) and (found := weighed(view, record.memory)):
            hits.append(plain_hit(scope, found, record, text))
    return hits


def last_words(view: View, session: str) -> str:
    turns = last_turns(view, session, view.policy.working_turns)
    texts = (view.serves(view.successor(turn) or turn) for turn in turns)
    return next(filter(None, texts), "")[:_QUERY_CHARACTERS]

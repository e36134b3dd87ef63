"""What is handed out without being asked for: reusable memories, and a session's last turns."""

from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.reads.evidence import Group
from mnemolog.projections.reads.finding import plain_hit
from mnemolog.projections.reads.memories import all_weighed, surest_first, weighed
from mnemolog.projections.reads.scope import Scope
from mnemolog.projections.reads.working import last_turns
from mnemolog.projections.view import View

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
        for said in sorted(each.basis.records, key=lambda said: not said.trusted):
            if scope.allows(said) and (text := view.text(said)):
                hits.append(plain_hit(scope, each, said, text))
                break
    return hits


def latest_turns(scope: Scope, session: str) -> list[Hit]:
    """Latest first, each as it stands now."""
    view, hits = scope.view, []
    for turn in last_turns(view, session, view.policy.working_turns):
        said = view.successor(turn) or turn
        if (text := view.serves(said)) and (found := weighed(view, said.memory)):
            hits.append(plain_hit(scope, found, said, text))
    return hits


def last_words(view: View, session: str) -> str:
    turns = last_turns(view, session, view.policy.working_turns)
    texts = (view.serves(view.successor(turn) or turn) for turn in turns)
    return next(filter(None, texts), "")[:_QUERY_CHARACTERS]

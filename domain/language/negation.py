"""Which words of a text are asserted and which are denied, clause by clause."""

import re
from collections.abc import Sequence

from mnemolog.domain.language.words import STOP_WORDS, WordStems, lower, word_set, words

Clause = dict[str, bool]
"""From the stem of each content word to whether it is denied."""

_NOT = word_set("""
    cannot cant didnt doesnt dont isnt neither never no nobody none nor not nothing wasnt without
    jamais não nem nenhum nenhuma ninguém nunca sem
""")
# These deny what follows, and "not" undoes them: "I don't hate it", "I never stopped running".
_AGAINST = word_set("""
    avoid avoided avoids dislike disliked dislikes hate hated hates quit quits refuse refused
    refuses stopped unable detesta detesto odeia odeio parei parou
""")
NEGATORS = _NOT | _AGAINST

_DENIES_NOTHING = re.compile(
    r"\b(?:(?:can't|cannot|couldn't) (?:wait|believe)|not (?:only|just)|stopped (?:by|at)"
    r"|no (?:doubt|matter|wonder|worries)|nothing (?:beats|like|better)|não só"
    r")\b"
)
_PORTUGUESE = word_set("não uma que com para eu ele ela meu minha em é de da na mora moro trabalha")
_CLAUSE_END = re.compile(
    r"[.,;:!?](?!\w)|[\n()\[\]—–]| - "
    r"|\b(?:and|but|because|although|though|while|whereas|since|when|which|e|mas|porque)\b"
)


def clauses(text: str, stems: WordStems) -> list[Clause]:
    text = _DENIES_NOTHING.sub(" ", lower(text))
    if not _PORTUGUESE.isdisjoint(words(text)):
        text = re.sub(r"\bno\b(?! longer)", " ", text)  # In Portuguese it means "in the".
    return [clause for part in _CLAUSE_END.split(text) if (clause := _clause(part, stems))]


def flips(claim: Clause, sources: Sequence[Clause]) -> bool:
    """Whether the source clauses closest to a claim all disagree with it about a denial."""
    denied = {stem for stem in claim if claim[stem]}
    if denied and not any(source.get(stem) for source in sources for stem in denied):
        return True
    overlaps = [len(claim.keys() & source.keys()) for source in sources]
    most = max(overlaps, default=0)
    closest = (source for source, overlap in zip(sources, overlaps, strict=True) if overlap == most)
    return most > 0 and not any(_agree(claim, source) for source in closest)


def _agree(claim: Clause, source: Clause) -> bool:
    shared = claim.keys() & source.keys()
    return any(claim[stem] for stem in shared) == any(source[stem] for stem in shared)


def _clause(text: str, stems: WordStems) -> Clause:
    clause: Clause = {}
    negated = opposed = False
    for word in words(text):
        if word in _NOT or word.endswith("n't"):
            negated = True
        elif word in _AGAINST:
            opposed = True
        elif word not in STOP_WORDS:
            clause.setdefault(stems[word.removesuffix("'s")], negated != opposed)
    return clause

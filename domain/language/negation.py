"""Which words of a text are asserted and which are denied, clause by clause."""

import re
from collections.abc import Sequence

from mnemolog.domain.language.lexicons import in_any_language, said_in_any_language
from mnemolog.domain.language.terms import WordStems
from mnemolog.domain.language.words import STOP_WORDS, lower, word_set, words
from mnemolog.domain.lazy import regex

Clause = dict[str, bool]
"""From the stem of each content word to whether it is denied."""

_NOT = in_any_language(lambda lexicon: lexicon.negations)
_AGAINST = in_any_language(lambda lexicon: lexicon.opposing)
NEGATORS = _NOT | _AGAINST

_DENIES_NOTHING = said_in_any_language(lambda lexicon: lexicon.denies_nothing)
_PORTUGUESE = word_set("não uma que com para eu ele ela meu minha em é de da na mora moro trabalha")
_CONJUNCTIONS = "|".join(sorted(in_any_language(lambda lexicon: lexicon.conjunctions)))
_CLAUSE_END = regex(rf"[.,;:!?](?!\w)|[\n()\[\]—–]| - |\b(?:{_CONJUNCTIONS})\b")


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
        if word in _NOT:
            negated = True
        elif word in _AGAINST:
            opposed = True
        elif word not in STOP_WORDS:
            clause.setdefault(stems[word.removesuffix("'s")], negated != opposed)
    return clause

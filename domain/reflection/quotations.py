"""The default insight: a count and a few quotations. It concludes nothing of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mnemolog.domain.language.parse import quotable_sentences
from mnemolog.domain.language.terms import WordStems
from mnemolog.domain.language.words import content_words, match_key
from mnemolog.domain.lazy import regex

MAX_THEME_WORDS = 4
MAX_WORD_CHARS = 40
MAX_QUOTES = 3
MAX_INSIGHT_CHARS = 800
MAX_SPEAKER_CHARS = 60
TELLING_WORDS = 6
"""A sentence with this many content words says enough; beyond it, shorter is better."""

# Curly quotes belong to the template, so that a source cannot end its quotation and forge another.
_STRAIGHTEN = str.maketrans("“”", '""')
_CLOSING_NOTE = regex(r"\s\[[^\[\]]*\]$")


def without_closing_note(text: str) -> str:
    """What stands last in square brackets is an annotation, and no part of what was said."""
    return _CLOSING_NOTE.sub("", text)


class _Candidate(NamedTuple):
    source: int
    speaker: str | None
    sentence: str
    merit: tuple[int, ...]


def quote_insight(
    words: Sequence[str], quotes: Sequence[tuple[str | None, str]], *, total: int
) -> str:
    """Say how many records mention `words`, and quote whole sentences of `quotes` that do.

    `quotes` are (speaker, full text). A sentence that does not fit is left out, never cut.
    """
    topic = ", ".join(match_key(word)[:MAX_WORD_CHARS] for word in words[:MAX_THEME_WORDS])
    text = f"{total} {'record' if total == 1 else 'records'}{f' on {topic}' if topic else ''}."
    chosen = _choose(list(_candidates(words, quotes)), room=MAX_INSIGHT_CHARS - len(text))
    return text + "".join(map(_quotation, sorted(chosen, key=lambda one: one.source)))


def _candidates(
    words: Sequence[str], quotes: Sequence[tuple[str | None, str]]
) -> Iterator[_Candidate]:
    stems = WordStems()
    theme = {stems[word] for word in content_words(" ".join(words))}
    for source, (speaker, text) in enumerate(quotes):
        for sentence in quotable_sentences(without_closing_note(text)):
            said = {stems[word] for word in content_words(sentence)}
            if said & theme:
                merit = (
                    not sentence.endswith("?"),
                    len(said & theme),
                    min(len(said), TELLING_WORDS),
                    -len(sentence),
                )
                yield _Candidate(source, speaker, sentence, merit)


def _choose(candidates: list[_Candidate], room: int) -> list[_Candidate]:
    """The best sentences, one per source; between equally apt ones, a speaker not yet heard."""
    chosen: list[_Candidate] = []
    while len(chosen) < MAX_QUOTES:
        candidates = [one for one in candidates if len(_quotation(one)) <= room]
        if not candidates:
            break
        heard = Counter(one.speaker for one in chosen)
        best = max(candidates, key=lambda one: (one.merit[:-1], -heard[one.speaker], one.merit))
        chosen.append(best)
        room -= len(_quotation(best))
        said = match_key(best.sentence)
        candidates = [
            c for c in candidates if c.source != best.source and match_key(c.sentence) != said
        ]
    return chosen


def _quotation(candidate: _Candidate) -> str:
    speaker = " ".join((candidate.speaker or "").split())[:MAX_SPEAKER_CHARS].translate(_STRAIGHTEN)
    lead = f"{speaker} said" if speaker else "One says"
    return f" {lead}: “{candidate.sentence.translate(_STRAIGHTEN)}”"

"""Whether a model's proposal stays within its sources.

The checks read words, not meaning. They catch what is invented, denied or given to the wrong
speaker; they do not catch the same words put in a misleading order.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mnemolog.domain.reflection.negation import NEGATORS, clauses, flips
from mnemolog.domain.reflection.numbers import NUMBER_WORDS, numbers
from mnemolog.domain.reflection.sentences import sentences
from mnemolog.domain.reflection.stems import Stems
from mnemolog.domain.reflection.topic_words import MAX_WORD_CHARS
from mnemolog.domain.words import STOP_WORDS, compose, content_words, lower, word_set, words

MIN_PERCENT_FOUND = 60
"""Of each sentence's content words. The rest is room for paraphrase."""

# A summary needs these to speak about its sources, so they need not be in them.
_FRAMING = word_set("""
    according additionally although believes considers currently describes described despite
    discuss discussed discusses enjoy enjoyed enjoys especially express expressed expresses feel
    feels felt finds frequently generally however including lately like liked likes longer love
    loved loves meanwhile mention mentioned mentions notes often one overall people prefer prefers
    recently regularly reports said say says seems several shared shares since someone sometimes
    speaker still talk talked talks thinks together told user usually values yet
    ambas ambos diz disse gosta gostam menciona
""")
_NO_CLAIM = _FRAMING | NEGATORS | NUMBER_WORDS
_ALSO_NAMES = word_set("will us it who")
_ADDRESSING = word_set("you your yours you're you've we we're we've our us você seu sua nós")
_TOKEN = re.compile(r"\w+(?:'\w+)*")


class _Source(NamedTuple):
    speaker: frozenset[str]
    words: frozenset[str]
    """Folded, and with the speaker's."""
    stems: frozenset[str]


def unsupported(text: str, sources: Sequence[str]) -> str | None:
    """Why `text` does not stand on `sources`, each given as "speaker: text"; None if it does."""
    if not sources:
        return "it cites no source"
    stems = Stems()
    read = [_read(source, stems) for source in sources]
    return (
        _new_name(text, sources, read, stems)
        or _new_number(text, sources, stems)
        or _too_few_words(text, read, stems)
        or _flipped(text, sources, read, stems)
    )


def _read(source: str, stems: Stems) -> _Source:
    speaker, colon, _ = source.partition(": ")
    said = frozenset(word.removesuffix("'s") for word in words(source))
    names = frozenset(content_words(speaker) if colon else ())
    return _Source(names, said, frozenset(stems[word] for word in said))


def _new_name(text: str, sources: Sequence[str], read: list[_Source], stems: Stems) -> str | None:
    known = {word for source in read for word in source.words}
    # "Painting" may open a sentence for "paints", but "Julie" is not "July", stems aside.
    common = {stems[word] for word in _TOKEN.findall(compose(" ".join(sources))) if word.islower()}
    for name, opens_sentence in _capitalised(text):
        word = lower(name)
        is_ordinary = opens_sentence and (word in _NO_CLAIM or stems[word] in common)
        if not is_ordinary and not known.issuperset(words(word)):
            return f'it names "{name[:MAX_WORD_CHARS]}", which its sources do not'
    return None


def _capitalised(text: str) -> Iterator[tuple[str, bool]]:
    for sentence in sentences(compose(text)):
        for place, token in enumerate(_TOKEN.findall(sentence)):
            name = token.removesuffix("'s")
            word = lower(name)
            is_named = name == "Will" or (word in _ALSO_NAMES and name.isupper())
            if name != name.lower() and (is_named or word not in STOP_WORDS):
                yield name, place == 0


def _new_number(text: str, sources: Sequence[str], stems: Stems) -> str | None:
    stated = [number for source in sources for number in numbers(source)]
    for number in numbers(text):
        unit = number.unit and stems[number.unit]
        # Where the sources count the same thing, a number borrowed from elsewhere will not do.
        alike = [other for other in stated if other.unit and stems[other.unit] == unit]
        if all(other.value != number.value for other in alike or stated):
            written = f"{number.written} {number.unit}" if alike else number.written
            return f'it states the number "{written[:MAX_WORD_CHARS]}", which its sources do not'
    return None


def _too_few_words(text: str, read: list[_Source], stems: Stems) -> str | None:
    speakers = {word for source in read for word in source.speaker}
    claims = 0
    for sentence in sentences(text):
        said = set(content_words(sentence))
        claimed = {stems[word] for word in said - speakers - _NO_CLAIM if not word.isdigit()}
        claims += len(claimed)
        if shortfall := _shortfall(claimed, read):
            return f"{shortfall} are in its sources"
        for name in sorted(said & speakers):
            about = [source for source in read if _may_be_about(name, source)]
            if len(said & speakers) == 1 and (shortfall := _shortfall(claimed, about)):
                return f'{shortfall} were said by or about "{name[:MAX_WORD_CHARS]}"'
    return None if claims else "it states nothing that can be checked"


def _may_be_about(name: str, source: _Source) -> bool:
    return name in source.words or not _ADDRESSING.isdisjoint(source.words)


def _shortfall(claimed: set[str], read: list[_Source]) -> str | None:
    found = sum(any(stem in source.stems for source in read) for stem in claimed)
    if 100 * found >= MIN_PERCENT_FOUND * len(claimed):
        return None
    return f"only {found} of {len(claimed)} content words in a sentence"


def _flipped(text: str, sources: Sequence[str], read: list[_Source], stems: Stems) -> str | None:
    speakers = {stems[word] for source in read for word in source.speaker}
    for claim in clauses(text, stems):
        named = speakers & claim.keys()
        # One speaker's "I don't" is no evidence on what another does.
        own = [source for source, one in zip(sources, read, strict=True) if named & one.stems]
        said = [clause for source in own or sources for clause in clauses(source, stems)]
        if flips({stem: claim[stem] for stem in claim.keys() - named}, said):
            return "it flips a negation: it denies what its sources state, or the reverse"
    return None

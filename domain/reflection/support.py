"""Whether a model's proposal stays within its sources."""

from collections.abc import Iterator, Sequence

from mnemolog.domain.language.lexicons import in_any_language
from mnemolog.domain.language.negation import NEGATORS, clauses, flips
from mnemolog.domain.language.numbers import NUMBER_WORDS, numbers
from mnemolog.domain.language.parse import quotable_sentences
from mnemolog.domain.language.terms import WordStems
from mnemolog.domain.language.words import (
    STOP_WORDS,
    WORD,
    compose,
    content_words,
    lower,
    word_set,
    words,
)
from mnemolog.domain.lazy import regex
from mnemolog.domain.reflection.quotations import MAX_WORD_CHARS

_SELF = in_any_language(lambda lexicon: lexicon.speaker)
_LISTENER = in_any_language(lambda lexicon: lexicon.listener)
_CALLED = regex(r"\b\w+[,!]")


class Cited:
    """Made from "speaker: text". Its words include the speaker's name."""

    def __init__(self, source: str, stems: WordStems) -> None:
        speaker, colon, text = source.partition(": ")
        self._sentences = quotable_sentences(text if colon else source)
        self.speaker = frozenset(words(speaker) if colon else ())
        self.tokens = frozenset(token.removesuffix("'s") for token in WORD.findall(compose(source)))
        self.words = _words(source)
        self.stems = frozenset(stems[word] for word in self.words)
        self.numbers = list(numbers(source))

    def about(self, name: str | None) -> list[str]:
        """The sentences that may be about `name`: not what someone else says only of themselves."""
        if name is None or name in self.speaker:
            return self._sentences
        return [one for one in self._sentences if not _is_about_speaker_alone(one, name)]


def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("'s") for word in words(text))


def _is_about_speaker_alone(sentence: str, name: str) -> bool:
    said = _words(sentence)
    # In "Hey Ana, I moved", Ana only listens.
    is_spoken_of = name in _words(_CALLED.sub(" ", lower(sentence)))
    return not _SELF.isdisjoint(said) and _LISTENER.isdisjoint(said) and not is_spoken_of


# The checks read words, not meaning. They catch what is invented, denied or given to the wrong
# speaker. They miss one plain word swapped for another, and the same words in a misleading order.


MIN_PERCENT_FOUND = 60
"""Of each sentence's content words. The rest is room for paraphrase."""

# A summary needs these to speak about its sources, so they need not be in them.
_FRAMING = word_set("""
    according additionally although believes considers currently describes described despite
    discuss discussed discusses enjoy enjoyed enjoys especially express expressed expresses feel
    feels felt finds frequently generally however including interest interested lately like liked
    likes longer love loved loves meanwhile mention mentioned mentions notes often one overall
    people prefer prefers recently regularly reports said say says seems several share shared
    shares since someone sometimes speaker still talk talked talks thinks together told user
    usually values yet ambas ambos diz disse gosta gostam menciona
""")
_NO_CLAIM = _FRAMING | NEGATORS | NUMBER_WORDS
# Stop words, but for their capitals.
_NAMES_BY_CASE = word_set("Will US IT WHO")


def unsupported(text: str, sources: Sequence[str]) -> str | None:
    """Why `text` does not stand on `sources`, each given as "speaker: text"; None if it does."""
    if not sources:
        return "it cites no source"
    stems = WordStems()
    cited = [Cited(source, stems) for source in sources]
    for check in (_new_name, _new_number, _too_few_words, _wrong_speaker, _flipped):
        if reason := check(text, cited, stems):
            return reason
    return None


def _new_name(text: str, cited: list[Cited], stems: WordStems) -> str | None:
    known = {word for source in cited for word in source.words}
    tokens = {token for source in cited for token in source.tokens | source.speaker}
    # "Painting" may open a sentence for "paints", but "Julie" is not "July", stems aside.
    ordinary = {stems[token] for token in tokens if token.islower()}
    for name, opens_sentence in _capitalised(text):
        word = lower(name)
        if name in _NAMES_BY_CASE:
            is_known = name in tokens or word in _speakers(cited)
        else:
            is_ordinary = opens_sentence and (word in _NO_CLAIM or stems[word] in ordinary)
            is_known = is_ordinary or word.removesuffix("s") in known or known >= set(words(word))
        if not is_known:
            return f'it names "{name[:MAX_WORD_CHARS]}", which its sources do not'
    return None


def _capitalised(text: str) -> Iterator[tuple[str, bool]]:
    """Each word that may be a name, and whether it opens its sentence."""
    for sentence in quotable_sentences(compose(text)):
        for place, token in enumerate(WORD.findall(sentence)):
            name = token.removesuffix("'s")
            if name in _NAMES_BY_CASE or (name != name.lower() and lower(name) not in STOP_WORDS):
                yield name, place == 0


def _new_number(text: str, cited: list[Cited], stems: WordStems) -> str | None:
    stated = [number for source in cited for number in source.numbers]
    for number in numbers(text):
        unit = number.unit and stems[number.unit]
        # Where the sources count the same thing, a number borrowed from elsewhere will not do.
        alike = [other for other in stated if other.unit and stems[other.unit] == unit]
        if all(other.value != number.value for other in alike or stated):
            written = f"{number.written} {number.unit}" if alike else number.written
            return f'it states the number "{written[:MAX_WORD_CHARS]}", which its sources do not'
    return None


def _too_few_words(text: str, cited: list[Cited], stems: WordStems) -> str | None:
    claims = [_claimed(sentence, cited, stems) for sentence in quotable_sentences(text)]
    if not any(claims):
        return "it states nothing that can be checked"
    known = {stem for source in cited for stem in source.stems}
    for claim in claims:
        if not _is_covered(claim, known):
            found = f"{len(claim & known)} of {len(claim)} in one sentence"
            return f"too few of its content words are in its sources: {found}"
    return None


def _wrong_speaker(text: str, cited: list[Cited], stems: WordStems) -> str | None:
    for sentence in quotable_sentences(text):
        if name := _only(_speakers(cited).intersection(content_words(sentence))):
            known = {stems[word] for one in _about(name, cited) for word in content_words(one)}
            if not _is_covered(_claimed(sentence, cited, stems), known):
                return f'it says of "{name[:MAX_WORD_CHARS]}" what its sources say of someone else'
    return None


def _flipped(text: str, cited: list[Cited], stems: WordStems) -> str | None:
    speakers = _speakers(cited)
    for claim in clauses(text, stems):
        named = {name for name in speakers if stems[name] in claim}
        for name in named:
            claim.pop(stems[name], None)
        said = [clause for one in _about(_only(named), cited) for clause in clauses(one, stems)]
        if flips(claim, said):
            return "it flips a negation: it denies what its sources state, or the reverse"
    return None


def _only(names: set[str]) -> str | None:
    """With two people named, words alone cannot tell who did what."""
    return min(names) if len(names) == 1 else None


def _about(name: str | None, cited: list[Cited]) -> list[str]:
    return [sentence for source in cited for sentence in source.about(name)]


def _claimed(sentence: str, cited: list[Cited], stems: WordStems) -> set[str]:
    said = set(content_words(sentence)) - _speakers(cited) - _NO_CLAIM
    return {stems[word] for word in said if not word.isdigit()}


def _is_covered(claim: set[str], known: set[str]) -> bool:
    return 100 * len(claim & known) >= MIN_PERCENT_FOUND * len(claim)


def _speakers(cited: list[Cited]) -> set[str]:
    return {name for source in cited for name in source.speaker}

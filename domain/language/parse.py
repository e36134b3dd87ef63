"""A text, cut once into the words and sentences that every judge of it reads."""

from itertools import pairwise

from msgspec import Struct

from mnemolog.domain.language import passages
from mnemolog.domain.language.lexicons import in_any_language
from mnemolog.domain.language.words import words
from mnemolog.domain.lazy import lazy_property, regex

_ABBREVIATIONS = in_any_language(lambda lexicon: lexicon.abbreviations)
_STOPS = ".!?…。！？｡؟۔।॥։።។"
_CLOSERS = "\"'”’»)]」』）"
_QUESTION_MARKS = frozenset("?？؟")
_ENCLOSING = regex(r'["“”)]|(?<!:)\(')  # The bracket of ":(" opens nothing.
_INITIAL = regex(r"(?:^|[ .])[^\W\d]\.$")


class Sentence(Struct, gc=False):
    """A sentence or a line, without the space around it."""

    start: int
    end: int
    """Before the closing punctuation."""
    stop: int
    """After it."""
    ending: str
    asks: bool = False


class Parse:
    """Each part is worked out when it is first asked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @lazy_property
    def words(self) -> list[str]:
        return words(self.text)

    @lazy_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    @lazy_property
    def sentences(self) -> list[Sentence]:
        return _sentences(self.text)

    def statements_and_questions(self) -> list[tuple[str, bool]]:
        """All the words of the text in consecutive parts, each with whether it asks something."""
        if not self.has_sign(_QUESTION_MARKS):
            return [(self.text, False)]
        return [(self.text[each.start : each.stop], each.asks) for each in self.sentences]

    def has_any(self, wanted: frozenset[str]) -> bool:
        """Far quicker than a pattern, so ask this first."""
        return not wanted.isdisjoint(self.vocabulary)

    def has_sign(self, signs: frozenset[str]) -> bool:
        """Whether the text has one of a few characters."""
        return any(map(self.text.__contains__, signs))

    def of(self, text: str) -> "Parse":
        """The parse of a text that was made from this one, and may be the same."""
        return self if text == self.text else Parse(text)


def _sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    runs_on = False
    for start, stop in passages.sentences(text, (0, len(text))):
        first = found.pop().start if runs_on and text[found[-1].end : start] == " " else start
        written = text[start:stop]
        unclosed = written.rstrip(_CLOSERS)
        body = unclosed.rstrip(_STOPS)
        runs_on = written[-1] == "." and written.rpartition(" ")[2].lower() in _ABBREVIATIONS
        end = stop if runs_on or body == unclosed else start + len(body.rstrip())
        ending = text[end:stop]
        found.append(Sentence(first, end, stop, ending, not _QUESTION_MARKS.isdisjoint(ending)))
    return found


def quotable_sentences(text: str) -> list[str]:
    """The sentences, each on one line. A quotation, a bracket or a name is never cut."""
    cuts = [0]
    quoted = bracketed = False
    for sentence, following in pairwise(Parse(text).sentences):
        written = text[sentence.start : sentence.stop]
        for sign in _ENCLOSING.findall(written):
            quoted = {'"': not quoted, "“": True, "”": False}.get(sign, quoted)
            bracketed = {"(": True, ")": False}.get(sign, bracketed)
        # After a line break, a pause or a closing quote, a small letter carries the sentence on.
        runs_on = text[following.start].islower() and sentence.ending not in (".", "!", "?")
        if not (quoted or bracketed or runs_on or _INITIAL.search(written[-3:])):
            cuts.append(following.start)
    pieces = (" ".join(text[start:end].split()) for start, end in pairwise([*cuts, len(text)]))
    return [piece for piece in pieces if piece]

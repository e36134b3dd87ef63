"""Cuts a text into the clauses that its speaker seriously states."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.language.lexicon import Form, Grammar, LazyPattern
from mnemolog.domain.language.words import word_set

# Nobody states a plain fact at greater length, and the bound keeps every later pattern linear.
LONGEST_SENTENCE = 400

# A pattern that opens with one set of characters is searched for much faster than a choice.
_END = re.compile(r"[.!?;…\n](?:(?<=\n)|[.!?…]*+[\"”')\]]?(?:(?=\s)|$)|(?<!;)[.!?…]*+)")
_ABBREVIATIONS = word_set("dr dra mr mrs ms sr sra st prof av mt vs e.g i.e approx")
_LONGEST_ABBREVIATION = max(map(len, _ABBREVIATIONS))
_BULLET = re.compile(r"\s*(?:[-*•] +)?")
_SHOUT = LazyPattern(r"""
    ^\W*(?:u+gh+|a+r+gh+|grr+|wtf|ffs|damn|aff+|porra|raios|que raiva)\b|!!!
    |(?-i:\b(?:HATE|STAND|ODEIO|DETESTO)\b)""")


class Sentence(NamedTuple):
    start: int
    end: int
    """Before the closing punctuation."""
    ending: str

    @property
    def asks(self) -> bool:
        return "?" in self.ending


def sentences(text: str) -> Iterator[Sentence]:
    start = 0
    for stop in _END.finditer(text):
        if _ends_sentence(text, stop):
            if stop.start() > start + 1:
                yield _trimmed(text, start, stop.start(), stop[0])
            start = stop.end()
    if start < len(text):
        yield _trimmed(text, start, len(text), "")


def is_outburst(text: str, sentence: Sentence) -> bool:
    """A shout must not replace a settled liking."""
    return bool(_SHOUT.regex.search(text[sentence.start : sentence.end] + sentence.ending))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    ending, (at, after) = stop[0], stop.span()
    if ending != "\n" and text[after : after + 1].strip():
        return False
    if ending != ".":
        return True
    word = text[max(0, at - _LONGEST_ABBREVIATION - 1) : at].rpartition(" ")[2]
    return word.lower() not in _ABBREVIATIONS


def _trimmed(text: str, start: int, end: int, ending: str) -> Sentence:
    if bullet := _BULLET.match(text, start, end):
        start = bullet.end()
    return Sentence(start, start + len(text[start:end].rstrip()), ending)


# Cuts a sentence into clauses, each with the markers that govern it.


class Clause(NamedTuple):
    text: str
    """The whole record. The offsets below point into it."""
    language: Grammar
    start: int
    """Where its joint ("and") or opener ("Actually,") begins."""
    body: int
    end: int
    reach: int
    """The end of the verbless phrases that follow it, such as the rest of a list."""
    forms: tuple[Form, ...]

    @property
    def opener(self) -> str:
        return self.text[self.start : self.body]

    @property
    def words(self) -> str:
        return self.text[self.body : self.end]

    @property
    def is_keyed(self) -> bool:
        return ": " in self.words


def stated_clauses(text: str, sentence: Sentence, language: Grammar) -> list[Clause]:
    """The clauses that have a known verb or a key, and are neither asked nor framed."""
    pieces = list(_pieces(text, sentence, language))
    if sentence.asks:
        pieces = _before_question(pieces)
    clauses: list[Clause] = []
    for piece in pieces:
        if piece.forms or piece.is_keyed:
            clauses.append(piece)
        elif clauses:
            clauses[-1] = _followed_by(clauses[-1], piece)
        elif language.frame.regex.match(text, piece.body, piece.end):
            break
    return clauses


def _followed_by(clause: Clause, piece: Clause) -> Clause:
    """An afterthought such as ", actually" joins the clause. Anything else only trails it."""
    is_afterthought = clause.language.closer.regex.fullmatch(clause.text, clause.end, piece.end)
    return clause._replace(end=piece.end if is_afterthought else clause.end, reach=piece.end)


def _pieces(text: str, sentence: Sentence, language: Grammar) -> Iterator[Clause]:
    start = position = sentence.start
    while position < sentence.end:
        opener = language.opener.regex.match(text, position, sentence.end)
        body = opener.end() if opener else position
        joint = language.joint.regex.search(text, body, sentence.end)
        end, position = joint.span() if joint else (sentence.end, sentence.end)
        yield Clause(text, language, start, body, end, end, _forms(text[body:end], language))
        start = end


def _forms(words: str, language: Grammar) -> tuple[Form, ...]:
    by_trigger = language.forms_by_trigger
    found = [form for word in words.lower().split() for form in by_trigger.get(word, ())]
    # "Is" is also an auxiliary ("is living in"), so the more particular forms go first.
    return tuple(sorted(dict.fromkeys(found), key=lambda form: form.reading == "property"))


def _before_question(pieces: list[Clause]) -> list[Clause]:
    """In "I moved to Ghent, where can I swim?" only the second clause is asked."""
    for index, piece in enumerate(pieces):
        if piece.language.question.regex.match(piece.text, piece.body, piece.end):
            return pieces[:index]
    return []

"""Cuts a text into the clauses that its speaker seriously states."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from mnemolog.domain.language.lexicon import Form, Grammar, any_case
from mnemolog.domain.language.parse import Parse, Sentence
from mnemolog.domain.language.words import words
from mnemolog.domain.lazy import regex

# Nobody states a plain fact at greater length, and the bound keeps every later pattern linear.
LONGEST_SENTENCE = 400

_BULLET = regex(r"\s*(?:(?:[-*•]|\d{1,3}[.)]) +)?")
_SEMICOLON = regex(r";(?:\s+|$)")
_SHOUT = any_case(r"""
    ^\W*(?:u+gh+|a+r+gh+|grr+|wtf|ffs|damn|aff+|porra|raios|que raiva)\b|!!!
    |(?-i:\b(?:HATE|STAND|ODEIO|DETESTO)\b)""")


def statements_of(parse: Parse) -> Iterator[Sentence]:
    """The sentences without their bullets. Each side of a semicolon stands by itself."""
    text = parse.text
    for sentence in parse.sentences:
        bullet = _BULLET.match(text, sentence.start, sentence.end)
        position = bullet.end() if bullet else sentence.start
        for semicolon in _SEMICOLON.finditer(text, position, sentence.end):
            yield Sentence(position, semicolon.start(), semicolon.start() + 1, ";")
            position = semicolon.end()
        yield replace(sentence, start=position)


def is_outburst(text: str, sentence: Sentence) -> bool:
    """A shout must not replace a settled liking."""
    return bool(_SHOUT.search(text[sentence.start : sentence.stop]))


class Clause(Struct, frozen=True, gc=False):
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
        if piece.is_keyed and piece is not pieces[0] and not clauses:
            break  # A key opens its sentence, or follows another claim.
        if piece.forms or piece.is_keyed:
            clauses.append(piece)
        elif clauses:
            clauses[-1] = _followed_by(clauses[-1], piece)
        elif language.frame.match(text, piece.body, piece.end):
            break
    return clauses


def _followed_by(clause: Clause, piece: Clause) -> Clause:
    """An afterthought such as ", actually" joins the clause. Anything else only trails it."""
    is_afterthought = clause.language.closer.fullmatch(clause.text, clause.end, piece.end)
    return replace(clause, end=piece.end if is_afterthought else clause.end, reach=piece.end)


def _pieces(text: str, sentence: Sentence, language: Grammar) -> Iterator[Clause]:
    start = position = sentence.start
    while position < sentence.end:
        opener = language.opener.match(text, position, sentence.end)
        body = opener.end() if opener else position
        joint = language.joint.search(text, body, sentence.end)
        end, position = joint.span() if joint else (sentence.end, sentence.end)
        yield Clause(text, language, start, body, end, end, _forms(text[body:end], language))
        start = end


def _forms(clause: str, language: Grammar) -> tuple[Form, ...]:
    by_trigger = language.forms_by_trigger
    found = [form for word in words(clause) if word in by_trigger for form in by_trigger[word]]
    if not found:
        return ()
    # A holding is triggered by its noun, which may as well be an item of a list.
    found = [form for form in found if not form.value or form.verb.search(clause)]
    # "Is" is also an auxiliary ("is living in"), so the more particular forms go first.
    return tuple(sorted(dict.fromkeys(found), key=lambda form: form.reading == "property"))


def _before_question(pieces: list[Clause]) -> list[Clause]:
    """In "I moved to Ghent, where can I swim?" only the second clause is asked."""
    for index, piece in enumerate(pieces):
        if piece.language.question.match(piece.text, piece.body, piece.end):
            return pieces[:index]
    return []

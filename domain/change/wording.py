"""Reads a text, sentence by sentence, for what the detector of changes looks at."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from mnemolog.domain.change import cues as tables
from mnemolog.domain.change.topics import CHOICES, TOPIC_OF_VALUE, TOPIC_OF_WORD
from mnemolog.domain.change.values import TypedValue, find_values
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import STOP_WORDS, normalize, words

Stem = Callable[[str], str]
Terms = frozenset[str]

_NONE: frozenset[Any] = frozenset()
_LONGEST_TEXT = 4000
_ONE_PART = 110
_LONGEST_SENTENCE = 600
_DENIAL_REACH = 7
_LONGEST_SUBJECT = 4
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\bProf\.)[\"”)]{0,2}\s+|[\n。！？]"
)
_NO = re.compile(r"\s*(?:no|nope|nah|not any|none|n[aã]o)\b", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_TOKEN = re.compile(r"[^\W_]+(?:'[a-z]+)?|[,;:.!?()—–]")
_ASKS = re.compile(
    r"(?:what|whats|which|who|whos|where|when|why|how|is|are|does|do (?:i|you|we|u)"
    r"|did|can (?:i|u)|should|qual|quanto|quantos|quando|como|onde|quem|o que)\b(?!\w)"
)
_ASIDE = re.compile(r"\bspeaking of [^,.;!?]{1,60},")
_SUPPOSES = re.compile(
    r"(?:(?:and|but|so|what) )?(?:if|suppose|should (?:i|we)|(?:i|we) (?:might|may|wish)|maybe)\b"
)
_CLAUSE_ENDS = tables.TURNING | set(",;:.!?()—–")
_EMPTY = STOP_WORDS | tables.COMMON | tables.LINKING | _CLAUSE_ENDS
_DOERS = frozenset({"", "i", "we", "just", "recently"})
_SIGNALS = frozenset({"change", "end", "now", "add", "like", "dislike", "adjust", "noted"})


class Wording(NamedTuple):
    """What one or more sentences hold."""

    terms: Terms = frozenset()
    """The stems of the words that say what it is about."""
    names: Terms = frozenset()
    """The terms that are written as names."""
    denied: Terms = frozenset()
    """The terms and values that it denies or says are over."""
    held: Terms = frozenset()
    """The terms and values that it states, outside any question or denial."""
    values: frozenset[tuple[str, str]] = frozenset()
    """Each typed value, as its kind and its plain form."""
    measures: frozenset[tuple[str, str]] = frozenset()
    """Each value with a word beside it: ("seat", "40") or ("rent", "750")."""
    phrases: frozenset[tuple[str, str]] = frozenset()
    """Terms that follow each other."""
    owners: Terms = frozenset()
    """Whom it is about, if not the speaker: a relative, or the name in "Anna's birthday"."""
    opening: Terms = frozenset()
    """The first term of a sentence in which no "I", "we" or "you" comes before it."""
    subject: Terms = frozenset()
    """The terms before a clause's "is": "team" and "meeting" in "the team meeting is at 10"."""
    measured: Terms = frozenset()
    """What its values are values of: "lunch" in "I spend $80 a week on lunch"."""
    numbered: frozenset[tuple[str, str]] = frozenset()
    """Things that a number identifies: ("invoice", "204")."""
    topics: Terms = frozenset()
    choices: frozenset[tuple[str, str]] = frozenset()
    """Each topic that it gives a value to, with that value: ("car", "yaris")."""
    cues: Terms = frozenset()


NOTHING = Wording()


class Text(NamedTuple):
    """A text that has been read."""

    whole: Wording
    parts: tuple[tuple[Span, Wording], ...]
    """Its sentences, or all of a short text as one part."""
    told: Wording
    """Its sentences that are not questions."""
    asked: Wording
    """The question that it ends with, if any."""
    length: int
    says_no: bool


def joined(*parts: Wording) -> Wording:
    """What the parts hold between them."""
    listed = [part for part in parts if part is not NOTHING]
    if len(listed) < 2:
        return listed[0] if listed else NOTHING
    fields = zip(*listed, strict=True)
    return Wording._make([_NONE.union(*each) if any(each) else _NONE for each in fields])


def read_text(text: str, stem: Stem) -> Text:
    """Of a very long text, only the start is read."""
    sentences = []
    for start, end in sentence_spans(text[:_LONGEST_TEXT]):
        sentence = text[start : min(end, start + _LONGEST_SENTENCE)]
        sentences.append(((start, end), _read(plain(sentence), stem)))
    wordings = [wording for _, wording in sentences]
    whole = told = joined(*wordings)
    if "asks" in whole.cues:
        told = joined(*[wording for wording in wordings if "tells" in wording.cues])
    asked = wordings[-1] if wordings and text.rstrip().endswith("?") else NOTHING
    if len(text) <= _ONE_PART or not sentences:
        sentences = [((0, len(text)), whole)]
    return Text(whole, tuple(sentences), told, asked, len(text), bool(_NO.match(text)))


def sentence_spans(text: str) -> list[Span]:
    spans, start = [], 0
    for end in [*(cut.end() for cut in _SENTENCE_END.finditer(text)), len(text)]:
        if sentence := text[start:end].strip():
            first = text.index(sentence[0], start)
            spans.append((first, first + len(sentence)))
        start = end
    return spans


def plain(text: str) -> str:
    """The text without accents, and with straight apostrophes."""
    return text if text.isascii() else _ACCENT.sub("", normalize("NFD", text.replace("’", "'")))


class _Token(NamedTuple):
    word: str
    capital: bool = False
    possessive: bool = False
    value: TypedValue | None = None


def _read(sentence: str, stem: Stem) -> Wording:
    lowered = sentence.lower()
    tokens = _tokens(sentence, lowered)
    cues, signals, denials = _cues([token.word for token in tokens])
    cues.add("asks" if "?" in sentence[-3:] or _ASKS.match(lowered) else "tells")
    if _SUPPOSES.match(lowered):
        cues.add("supposes")
    reader, before = _SentenceReader(stem), ""
    for place, token in enumerate(tokens):
        word = token.word
        reader.denial -= 1
        if place in denials:
            reader.deny(denials[place])
        if token.value:
            reader.value(token.value, before)
        elif word in _EMPTY:
            reader.small_word(word)
        elif place not in signals and len(word) > 1 and not _is_greeted(tokens, place):
            reader.term(token, before)
            if _is_past(word, before):
                cues.add("past")
        if word in TOPIC_OF_WORD:
            reader.topic(word)
        before = word
    return reader.wording(cues)


def _is_greeted(tokens: list[_Token], place: int) -> bool:
    """Whether it is the name in "Hey Ana!" or "Thanks, Ana.", which the sentence is not about."""
    opens_so = 0 < place <= 2 and tokens[place].capital and tokens[0].word in tables.GREETINGS
    return opens_so and all(token.word in _CLAUSE_ENDS for token in tokens[place + 1 : place + 2])


def _is_past(word: str, before: str) -> bool:
    """Whether it is a verb such as "called", and no description as in "is called"."""
    return word.endswith("ed") and not word.endswith("eed") and len(word) > 4 and before in _DOERS


class _SentenceReader:
    """Collects a sentence's wording, one token after another."""

    def __init__(self, stem: Stem) -> None:
        self._stem = stem
        self.denial = 0
        """For how many more tokens a denial holds."""
        self._topics: set[str] = set()
        self._choices: set[tuple[str, str]] = set()
        self._terms: set[str] = set()
        self._names: set[str] = set()
        self._denied: set[str] = set()
        self._owners: set[str] = set()
        self._subject: set[str] = set()
        self._values: set[tuple[str, str]] = set()
        self._measures: set[tuple[str, str]] = set()
        self._phrases: set[tuple[str, str]] = set()
        self._numbered: set[tuple[str, str]] = set()
        self._clause: list[str] = []
        self._measured: set[str] = set()
        self._measurable: list[str] = []
        self._opening: set[str] = set()
        self._own_clause = 0
        """How many of those terms are this clause's. With none, it borrows from the one before."""
        self._started = self._clause_has_value = self._opens_with_relative = False
        self._last_term = self._last_value = ""

    def deny(self, cue: str) -> None:
        # "I used to dislike jazz" is for jazz.
        undone = cue == "dislike" and self.denial > _DENIAL_REACH - 4
        self.denial = 0 if undone else _DENIAL_REACH

    def small_word(self, word: str) -> None:
        if word in _CLAUSE_ENDS:
            self.end_clause()
        elif word == "to":
            self.end_measure()
        elif word in tables.LINKING:
            self.end_subject()
        elif word in tables.SPEAKERS:
            self._started = True

    def value(self, value: TypedValue, word_before: str) -> None:
        if value.kind == "number" and word_before in tables.NUMBERED:
            self._numbered.add((word_before, value.text))
            return
        is_hour = word_before == "at" and value.text.isdecimal() and int(value.text) <= 12
        self._values.add(("time" if is_hour else value.kind, value.text))
        self._clause_has_value = True
        if self._own_clause:
            self._measurable = self._measurable[-self._own_clause :]
        if topic := TOPIC_OF_VALUE.get(value.kind):
            self._topics.add(topic)
            self._choices.add((topic, value.text))
        if self._last_term:
            self._measures.add((self._last_term, value.text))
        if self.denial > 0:
            self._denied.add(value.text)
        self._last_term, self._last_value = "", value.text

    def topic(self, word: str) -> None:
        self._topics.add(TOPIC_OF_WORD[word])
        if word in CHOICES:
            self._choices.add((TOPIC_OF_WORD[word], self._stem(word)))

    def term(self, token: _Token, word_before: str) -> None:
        term = self._stem(token.word)
        self._terms.add(term)
        self._clause.append(term)
        if token.word not in tables.MEASURING:
            self._measurable.append(term)
            self._own_clause += 1
        is_name = token.capital and (token.possessive or word_before not in ("", ":"))
        if is_name or token.word in CHOICES:
            self._names.add(term)
        if self.denial > 0:
            self._denied.add(term)
        if self._last_term:
            self._phrases.add((self._last_term, term))
        if self._last_value:
            self._measures.add((term, self._last_value))
        is_relative = token.word.removesuffix("s") in tables.RELATIVES and word_before != "the"
        if is_relative or (token.possessive and token.capital):
            self._owners.add(term)
        if not self._started:
            self._started = True
            self._opening.add(term)
            self._opens_with_relative = is_relative
        self._last_term, self._last_value = term, ""

    def end_subject(self) -> None:
        if len(self._clause) <= _LONGEST_SUBJECT:
            self._subject.update(self._clause)
        self._clause = []

    def end_measure(self) -> None:
        """What follows "to" after a value is its purpose: "under $80 to save money"."""
        if self._clause_has_value:
            self._measured.update(self._measurable[-_LONGEST_SUBJECT:])
            self._measurable, self._clause_has_value = [], False

    def end_clause(self) -> None:
        self.end_measure()
        self._own_clause = 0
        self._clause, self._last_term, self._last_value, self.denial = [], "", "", 0

    def wording(self, cues: set[str]) -> Wording:
        self.end_clause()
        if self._opens_with_relative:
            cues.add("relative")
        stated = self._terms | {text for _, text in self._values}
        return Wording(
            terms=_frozen(self._terms),
            names=_frozen(self._names),
            denied=_frozen(self._denied),
            held=_frozen(stated - self._denied) if "tells" in cues else _NONE,
            values=_frozen(self._values),
            measures=_frozen(self._measures),
            phrases=_frozen(self._phrases),
            owners=_frozen(self._owners),
            opening=_frozen(self._opening),
            subject=_frozen(self._subject),
            measured=_frozen(self._measured),
            numbered=_frozen(self._numbered),
            topics=_frozen(self._topics),
            choices=_frozen(self._choices),
            cues=_frozen(cues),
        )


def _frozen(found: set[Any]) -> frozenset[Any]:
    return frozenset(found) if found else _NONE


def _tokens(sentence: str, lowered: str) -> list[_Token]:
    """Words and punctuation. A value is one token, and a lead-in such as "speaking of" is none."""
    if not lowered.isascii() and len(lowered) != len(sentence):
        sentence = lowered
    matches = list(_TOKEN.finditer(lowered))
    waiting = find_values(lowered, [match[0] for match in matches])[::-1]
    aside = _ASIDE.search(lowered)
    tokens, covered = [], 0
    for match in matches:
        start, word = match.start(), match[0]
        if waiting and waiting[-1].start < match.end():
            value = waiting.pop()
            tokens.append(_Token(word, value=value))
            covered = value.end
        if match.end() <= covered or (aside and aside.start() <= start < aside.end()):
            continue
        # What is left of "20GB" after its number is a word.
        word = word[max(covered - start, 0) :]
        possessive = word.endswith("'s") and word[:-2] not in _EMPTY
        word = word[:-2] if possessive else word.replace("'", "")
        capital = sentence[start].isupper()
        for part in [word] if word.isascii() else words(word) or [","]:
            tokens.append(_Token(part or ",", capital, possessive))
    return tokens


def _cues(spoken: list[str]) -> tuple[set[str], set[int], dict[int, str]]:
    """The cues, the places of the words that only signal, and the places where a denial starts."""
    cues, signals, denials = set[str](), set[int](), dict[int, str]()
    for place, word in enumerate(spoken):
        if word == "too" and not "".join(spoken[place + 1 : place + 2]).isalnum():
            cues.add("add")  # As in "I like tea too", and not in "too early".
        is_accustomed = word == "used" and place and spoken[place - 1] in tables.ACCUSTOMED
        if word not in tables.CUE_WORDS or is_accustomed:
            continue
        longest = tables.LONGEST_CUE if word in tables.CUE_OPENINGS else 1
        for length in range(1, longest + 1):
            phrase = tuple(spoken[place : place + length])
            if phrase in tables.DISOWNING:
                denials[place + 1] = "end"
            if found := tables.CUES.get(phrase):
                cues.update(found)
                if not _SIGNALS.isdisjoint(found):
                    signals.update(range(place, place + length))
                for cue in ("dislike", "not", "end"):
                    if cue in found:
                        denials[place] = cue
    return cues, signals, denials

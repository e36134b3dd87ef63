"""The built-in extractor of plain statements. It prefers missing a fact to inventing one.

The speaker's own words are cut into `clauses`. The `Reader` finds a known verb or a key in each,
and `forms` or `holdings` reads the `subjects` and `values` around it. The words themselves are in
the `grammar` of each lexicon.

Both the old and the new value stand where a change is not certain: after "also", for a move with a
year, for a place that may lie inside or around the old one, and for a subject that may be someone
else this time, such as "my friend".
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import compress, count, islice
from typing import NamedTuple

from msgspec.structs import replace

from mnemolog.domain.facts import forms, holdings, subjects
from mnemolog.domain.facts.attributes import LANGUAGES
from mnemolog.domain.facts.clauses import (
    LONGEST_SENTENCE,
    Clause,
    is_outburst,
    stated_clauses,
    statements_of,
)
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.facts.forms import Keys, Verb, find_verb
from mnemolog.domain.facts.subjects import Identity, Subject, read_marks, read_person
from mnemolog.domain.language.lexicon import Form, Grammar
from mnemolog.domain.language.parse import Parse, Sentence
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.language.words import normalize, words
from mnemolog.domain.lazy import regex

MOST_SENTENCES_READ = 500
"""Of those with a known verb or a key. It bounds what one huge record adds to every rebuild."""
LONGEST_NOTE = 400
"""In characters. A longer text is prose, unless it opens with a paragraph of keys."""

_TRIGGERS = frozenset[str]().union(*(language.triggers for language in LANGUAGES))
_KEY_IN_LINE = r"(?:[^\[\n:]++|:(?! )|\[\[|\[[^\]\n]*+\])*+: "
_OPENS_WITH_KEYS = regex(rf"(?:(?=.{{0,80}}?: ){_KEY_IN_LINE}.*+\n?)++(?=\s|\Z)")
_HAS_KEY = regex(rf"^{_KEY_IN_LINE}", re.MULTILINE)
_CODE = regex(r"[{}]| = |==|=>|\(\)|</|^(?://|[#$|] )")
_LIST_ITEM = regex(r"[ \t]|[-*•] |\d{1,3}[.)] ")


def extract(parse: Parse, speaker: str) -> tuple[Statement, ...]:
    """The claims that a text makes about the present, in order. `speaker` is who "I" is."""
    with_keys = _has_keys(parse.text)
    tidied = Tidied(parse.text)
    parse = parse.of(tidied.text)
    if not with_keys and _language_of_verbs(parse.text, parse.words) is None:
        return ()
    parse = parse.of(own_words(parse, speaker).rstrip(BLANK))
    reader = Reader(parse.text, speaker, with_keys=with_keys)
    found = []
    for sentence, language in islice(_candidates(parse, with_keys), MOST_SENTENCES_READ):
        for statement in reader.read(sentence, language):
            statement = subjects.claimed(parse.text, speaker, statement)
            is_own = statement.subject.partition("'s ")[0] == speaker
            if is_own or not _is_listed(parse.text, sentence):
                found.append(tidied.in_original(statement))
    return tuple(found)


def _has_keys(text: str) -> bool:
    """A colon in prose introduces a title or an example, and gives no value."""
    if ": " not in text:
        return False
    keyed = _HAS_KEY.search(text) if len(text) <= LONGEST_NOTE else _OPENS_WITH_KEYS.match(text)
    return keyed is not None


def _is_listed(text: str, sentence: Sentence) -> bool:
    """Whether it stands in a list or an indented block, whose lines lean on a heading."""
    line_start = text.rfind("\n", 0, sentence.start) + 1
    return "\n" in text and _LIST_ITEM.match(text, line_start) is not None


def _candidates(parse: Parse, with_keys: bool) -> Iterator[tuple[Sentence, Grammar]]:
    for sentence in statements_of(parse):
        written = parse.text[sentence.start : sentence.end]
        if len(written) <= LONGEST_SENTENCE:
            language = _language_of(written, with_keys)
            if language and not _CODE.search(written):
                yield sentence, language


def _language_of(sentence: str, with_keys: bool) -> Grammar | None:
    """The language to read a sentence in, or None if it has no known verb and no key."""
    said = words(sentence)
    if language := _language_of_verbs(sentence, said):
        return language
    if not with_keys or ": " not in sentence:
        return None
    return max(LANGUAGES, key=lambda language: len(language.telltales.intersection(said)))


def _language_of_verbs(text: str, said: list[str]) -> Grammar | None:
    """The language of the first known verb. This keeps most text from any closer reading."""
    tried = set()
    for place in compress(count(), map(_TRIGGERS.__contains__, said)):
        word, before = said[place], said[place - 1] if place else ""
        for language in LANGUAGES if word not in tried else ():
            if word in language.triggers and _may_follow(word, before, language):
                tried.add(word)
                for form in language.forms_by_trigger[word]:
                    if _has_verb(text, form, language):
                        return language
    return None


def _has_verb(text: str, form: Form, language: Grammar) -> bool:
    if form.verb.search(text):
        return True
    may_be_by_speaker = form.reading == "property" and form.marks_change
    return may_be_by_speaker and bool(language.changed_by_speaker.search(text))


def _may_follow(verb: str, before: str, language: Grammar) -> bool:
    """Most of what chat says with these verbs is "it is" or "sounds like"."""
    if verb in language.speaker_verbs and not language.drops_subject:
        return before in language.before_speaker_verbs
    return before not in language.never_before_verbs


# A heading such as "Correction." may stand on a line of its own, this far before its sentence.
_HEADING_REACH = 24


class Reader:
    """Reads the sentences of one record, in order."""

    def __init__(self, text: str, speaker: str, *, with_keys: bool) -> None:
        self._with_keys = with_keys
        self._text = text
        self._speaker = speaker
        self._caseless = text.islower()
        self._keys = Keys(speaker)
        self._heading = ""
        self._opens_with_speaker = False
        self._about_unwritten_owner = False
        self._person: Subject | None = None
        """Whom the clause before was about, for "and works at Acme"."""

    def read(self, sentence: Sentence, language: Grammar) -> list[Statement]:
        sentence = self._with_lone_opener(sentence, language)
        clauses = stated_clauses(self._text, sentence, language)
        if not clauses:
            return []
        self._person = None
        self._about_unwritten_owner = False
        first_word = self._text[sentence.start : sentence.end].partition(" ")[0]
        self._opens_with_speaker = first_word.lower() in language.speaker
        self._heading = self._heading_of(sentence, language)
        found = [statement for clause in clauses for statement in self._read_clause(clause)]
        if not found or language.unreal.search(self._text, sentence.start, clauses[-1].reach):
            return []
        if self._about_unwritten_owner:
            found = [statement._replace(guessed=True) for statement in found]
        if is_outburst(self._text, sentence):
            return [statement for statement in found if statement.attribute != "likes"]
        return found

    def _with_lone_opener(self, sentence: Sentence, language: Grammar) -> Sentence:
        if 0 < sentence.start <= _HEADING_REACH and language.opener.fullmatch(
            self._text, 0, sentence.start
        ):
            return replace(sentence, start=0)
        return sentence

    def _heading_of(self, sentence: Sentence, language: Grammar) -> str:
        opener = language.opener.match(self._text, sentence.start, sentence.end)
        heading = language.heading.search(opener[0]) if opener and opener[0] else None
        return heading[0] if heading else ""

    def _read_clause(self, clause: Clause) -> list[Statement]:
        if clause.start < self._keys.quoted_until:
            return []
        if clause.is_keyed:
            return self._keys.read(clause, self._heading) if self._with_keys else []
        for form in clause.forms:
            verb = find_verb(clause, form)
            if verb and (found := self._read_form(clause, form, verb)):
                return found
        self._person = None
        return []

    def _read_form(self, clause: Clause, form: Form, verb: Verb) -> list[Statement]:
        clause = replace(clause, start=verb.claim_start)
        if form.reading == "property":
            self._person = None
            return forms.read(clause, form, verb, self._speaker, self._heading)
        subject = self._subject(clause, verb)
        if subject is None and not verb.subject and subjects.is_left_out(clause, form):
            subject = Subject(subjects.name_for(self._speaker), Identity.CERTAIN)
            self._about_unwritten_owner = True
        if subject and form.value:
            marks = read_marks(
                clause, self._heading, f"{verb.helpers} {verb.words}", verb.value_start
            )
            held = holdings.read(clause, form, verb, subject, marks)
            self._person = subject if held else self._person
            return held
        values = forms.read_values(clause, form, verb, self._caseless) if subject else []
        if subject is None or not values:
            return []
        self._person = subject
        # The "not" of "cannot stand" is the form's own, and does not turn it round.
        helpers = verb.helpers if form.negated else f"{verb.helpers} {verb.words}"
        marks = read_marks(clause, self._heading, helpers, verb.value_start)
        return forms.about_person(clause, form, subject, values, marks)

    def _subject(self, clause: Clause, verb: Verb) -> Subject | None:
        language = clause.language
        said = f"{verb.helpers} {verb.words}".lower().split()
        first_person = not language.speaker_verbs.isdisjoint(said)
        if not verb.subject:
            # "I switched jobs and now work at Globex", but not "I want to move and work at Globex".
            carried = self._opens_with_speaker and language.change.search(clause.opener)
            if first_person and (language.drops_subject or said[0] in language.speaker or carried):
                return Subject(self._speaker, Identity.CERTAIN)
            # In "I'm allergic, like really allergic", nothing is liked.
            is_aside = first_person and clause.opener.strip() == ","
            return None if is_aside else self._person
        if clause.body == 0 and subjects.is_named(verb.subject):
            return Subject(subjects.name_for(self._speaker), Identity.CERTAIN)
        head = verb.subject.lower().rpartition(" ")[2]
        takes_form = head in language.speaker or head in language.plural_subjects
        if first_person and not takes_form and language.third_person_helpers.isdisjoint(said):
            return None  # "Cities like Porto".
        return read_person(verb.subject, self._speaker, language, self._caseless)


_UNTIDY = regex(
    r"\[\[(?:[^\[\]|\n]{1,200}\|)?(?P<link>[^\[\]|#\n]{1,200})(?:#[^\[\]|\n]{0,200})?\]\]"
    r"|(?<!!)\[(?P<label>[^\[\]\n]{1,200})\]\([^\s()]{1,2000}\)"
    "|[ \t\xa0]{2,}|[\t\xa0]|[^\u0300-\u036f][\u0300-\u036f]{1,4}"
)
_MAY_BE_UNTIDY = regex("[\t\xa0\u0300-\u036f[]")


class _Edit(NamedTuple):
    tidy: Span
    original: Span


_NO_EDIT = _Edit((-1, -1), (-1, -1))


class Tidied:
    """Lets the forms assume composed accents, single spaces and no links, and maps spans back."""

    def __init__(self, original: str) -> None:
        self._edits = [_NO_EDIT]
        self.text = original.replace("’", "'")
        if "  " in original or _MAY_BE_UNTIDY.search(original):
            self.text = _UNTIDY.sub(self._tidy, self.text)

    def in_original(self, statement: Statement) -> Statement:
        return statement._replace(
            span=self._span(statement.span), value_span=self._span(statement.value_span)
        )

    def _tidy(self, found: re.Match[str]) -> str:
        shown = found["link"] or found["label"] or found[0]
        tidy = " " if shown.isspace() else normalize("NFC", shown)
        last = self._edits[-1]
        start = last.tidy[1] + found.start() - last.original[1]
        self._edits.append(_Edit((start, start + len(tidy)), found.span()))
        return tidy

    def _span(self, span: Span) -> Span:
        """A span that starts or ends within an edit takes in all of it."""
        start, end = span
        first = self._edits[bisect_right(self._edits, start, key=lambda edit: edit.tidy[0]) - 1]
        last = self._edits[bisect_left(self._edits, end, key=lambda edit: edit.tidy[0]) - 1]
        past_first, past_last = start - first.tidy[1], end - last.tidy[1]
        start = first.original[0] if past_first < 0 else first.original[1] + past_first
        return start, last.original[1] + max(past_last, 0)

"""Reads one record clause by clause, keeping what a clause passes on to the next."""

import re
from typing import NamedTuple

from mnemolog.domain.extraction import attributes, people, properties
from mnemolog.domain.extraction.clauses import Clause, stated_clauses
from mnemolog.domain.extraction.language import Form, Language
from mnemolog.domain.extraction.marks import read_marks
from mnemolog.domain.extraction.places import PLACES
from mnemolog.domain.extraction.sentences import Sentence, is_outburst
from mnemolog.domain.extraction.subjects import (
    Identity,
    Subject,
    Topic,
    part_of,
    read_person,
    read_topic,
)
from mnemolog.domain.extraction.values import read_list, read_phrase, read_typed
from mnemolog.domain.statement import Statement
from mnemolog.domain.words import fold

_CONTRACTED = re.compile(r"'(?:m|ve|re|s)$", re.IGNORECASE)
_NEXT_WORD = re.compile(r" +(\S+)")
_THIRD_PERSON_HELPERS = frozenset({"does", "doesn't", "doesnt"})


class Verb(NamedTuple):
    subject: str
    words: str
    helpers: str
    value_start: int


class Reader:
    def __init__(self, text: str, speaker: str) -> None:
        self._text = text
        self._speaker = speaker
        self._caseless = text.islower()
        self._heading = ""
        self._person: Subject | None = None
        """Whom the clause before was about, for "and works at Acme"."""
        self._first_key: Topic | None = None
        self._quoted_until = 0
        """The end of a line that began "Ana:"."""

    def read(self, sentence: Sentence, language: Language) -> list[Statement]:
        clauses = stated_clauses(self._text, sentence, language)
        self._person = None
        self._heading = self._heading_of(sentence, language)
        found = [statement for clause in clauses for statement in self._read_clause(clause)]
        if not found or language.unreal.regex.search(self._text, sentence.start, clauses[-1].reach):
            return []
        if is_outburst(self._text, sentence):
            return [statement for statement in found if statement.attribute != "likes"]
        return found

    def _heading_of(self, sentence: Sentence, language: Language) -> str:
        opener = language.opener.regex.match(self._text, sentence.start, sentence.end)
        heading = language.heading.regex.search(opener[0]) if opener and opener[0] else None
        return heading[0] if heading else ""

    def _read_clause(self, clause: Clause) -> list[Statement]:
        if clause.start < self._quoted_until:
            return []
        if clause.is_keyed:
            return self._read_keyed(clause)
        for form in clause.forms:
            if verb := _find_verb(clause, form):
                read = self._read_property if form.reading == "property" else self._read_person
                if statements := read(clause, form, verb):
                    return statements
        self._person = None
        return []

    def _read_person(self, clause: Clause, form: Form, verb: Verb) -> list[Statement]:
        subject = self._subject(clause, verb)
        if subject is None:
            return []
        values = people.read_values(clause, form, verb.value_start, self._caseless)
        if not values:
            return []
        # "We moved to Snowflake" is what a team says of its tools.
        if form.reading == "place" and form.marks_change and verb.subject.lower() == "we":
            values = [value for value in values if fold(value.text) in PLACES]
        self._person = subject
        # The "not" of "cannot stand" is the form's own, and does not turn it round.
        helpers = verb.helpers if form.negated else f"{verb.helpers} {verb.words}"
        marks = read_marks(clause, self._heading, helpers, verb.value_start)
        return people.about_person(clause, form, subject, values, marks) if values else []

    def _subject(self, clause: Clause, verb: Verb) -> Subject | None:
        language = clause.language
        words = f"{verb.helpers} {verb.words}".lower().split()
        first_person = not language.speaker_verbs.isdisjoint(words)
        if not verb.subject:
            if first_person and (language.drops_subject or words[0] == "i'm"):
                return Subject(self._speaker, Identity.CERTAIN)
            return self._person
        subject = read_person(verb.subject, self._speaker, language, self._caseless)
        agrees = (
            not first_person
            or verb.subject.lower() in language.speaker
            or verb.subject.lower().endswith(" parents")
            or not _THIRD_PERSON_HELPERS.isdisjoint(words)
        )
        return subject if agrees else None

    def _read_property(self, clause: Clause, form: Form, verb: Verb) -> list[Statement]:
        topic = read_topic(verb.subject, self._speaker, clause.language)
        if topic is None:
            return []
        helpers, start = _skip_helpers(clause, verb.value_start)
        values = read_typed(clause, start, clause.end)
        if not values or _is_qualified(clause, values[-1].end):
            return []
        if form.many and values[0].kind in {"name", "plain"}:
            values = [item._replace(kind=values[0].kind) for item in read_list(clause, start)]
        marks = read_marks(clause, self._heading, f"{verb.helpers} {verb.words} {helpers}", start)
        if form.marks_change:
            if marks.negated:
                return []
            marks = marks._replace(changed=True)
        return properties.about_topic(clause, topic, values, marks, many=form.many)

    def _read_keyed(self, clause: Clause) -> list[Statement]:
        key, _, rest = clause.words.partition(": ")
        start = clause.end - len(rest.lstrip())
        clause = clause._replace(end=clause.reach)
        topic = read_topic(key, self._speaker, clause.language)
        values = read_typed(clause, start, clause.end) if topic else []
        if topic is None or not values:
            line_end = self._text.find("\n", clause.end)
            if topic is None or not attributes.is_property(topic.attribute):
                self._quoted_until = len(self._text) if line_end < 0 else line_end
            return []
        if self._first_key is None:
            self._first_key = topic
            if topic.owner is None and topic.attribute in attributes.SUBJECT_KEYS:
                self._first_key = topic._replace(owner=_named_by(clause, topic, start))
        else:
            topic = self._under_first_key(topic, key, self._first_key)
        if topic.owner is None:
            return []
        marks = read_marks(clause, self._heading, "", start)
        return properties.about_topic(clause, topic, values, marks, many=False)

    def _under_first_key(self, topic: Topic, key: str, first: Topic) -> Topic:
        """A later key belongs to the subject of the first, unless it names one of its own."""
        if topic.owner and (
            topic.owner.identity is Identity.CERTAIN or topic.attribute == first.attribute
        ):
            self._first_key = topic
            return topic
        attribute = attributes.canonical(key)
        if first.owner is None:
            return Topic(topic.thing, None, attribute)
        return Topic(part_of(first.owner, attribute), first.owner, attribute)


def _named_by(clause: Clause, topic: Topic, start: int) -> Subject | None:
    """The subject that "Project: Harbour" or "Ticket: 12" gives to the keys after it."""
    value = read_phrase(clause, start, clause.end)
    if value is None:
        return None
    name = value.text if value.text[0].isalpha() else f"{topic.attribute} {value.text}"
    return Subject(name, Identity.CERTAIN)


def _find_verb(clause: Clause, form: Form) -> Verb | None:
    found = form.verb.regex.search(clause.text, clause.body, clause.end)
    if found is None or not (following := _NEXT_WORD.match(clause.text, found.end(), clause.end)):
        return None
    before = clause.text[clause.body : found.start()].split()
    cut = len(before)
    while cut and before[cut - 1].lower() in clause.language.helpers:
        cut -= 1
    subject = _CONTRACTED.sub("", " ".join(before[:cut]))
    return Verb(subject, found[0], " ".join(before[cut:]), following.start(1))


def _skip_helpers(clause: Clause, start: int) -> tuple[str, int]:
    """The "now" or "no longer" after "is", and where the value starts."""
    position = start
    for word in clause.text[start : clause.end].split(" ")[:-1]:
        if word.lower() not in clause.language.helpers:
            break
        position += len(word) + 1
    return clause.text[start:position], position


def _is_qualified(clause: Clause, value_end: int) -> bool:
    """Whether what follows limits the value, as "on Tuesday or Thursday" does."""
    language = clause.language
    if language.restriction.regex.search(clause.text, value_end, clause.end):
        return True
    joint = language.list_joint.regex.match(clause.text, clause.end, clause.reach)
    if joint is None or joint[0] == ", ":
        return False
    return bool(language.kinds["day"].regex.match(clause.text, joint.end(), clause.reach))

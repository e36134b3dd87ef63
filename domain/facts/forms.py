"""The forms of statement that the extractor reads."""

import re
from itertools import takewhile
from typing import NamedTuple

from mnemolog.domain.facts import attributes
from mnemolog.domain.facts.attributes import ONE_VALUE
from mnemolog.domain.facts.clauses import Clause
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.facts.subjects import (
    Identity,
    Marks,
    Subject,
    Topic,
    about_topic,
    part_of,
    read_marks,
    read_topic,
)
from mnemolog.domain.facts.values import (
    COUNTRIES,
    PLACES,
    PRODUCTS,
    REGIONS,
    STREETS,
    Value,
    read_list,
    read_name,
    read_phrase,
    read_typed,
    value_end,
    with_whole_value,
)
from mnemolog.domain.language.lexicon import Form, Grammar
from mnemolog.domain.language.words import STOP_WORDS, match_key
from mnemolog.domain.lazy import regex

_CONTRACTED = regex(r"'(?:m|ve|re|s)$", re.IGNORECASE)
_NEXT_WORD = regex(r" +(\S)")


class Verb(NamedTuple):
    subject: str
    helpers: str
    words: str
    value_start: int
    claim_start: int
    """The start of the clause, or the end of an aside inside the verb."""


def find_verb(clause: Clause, form: Form) -> Verb | None:
    """A form's verb in a clause, with the subject before it and the helpers around it."""
    found = form.verb.search(clause.text, clause.body, clause.end)
    if found is None:
        return _changed_by_speaker(clause) if form.reading == "property" else None
    following = _NEXT_WORD.match(clause.text, found.end(), clause.end)
    if following is None:
        return None
    before = clause.text[clause.body : found.start()].split()
    cut = len(before)
    while cut and before[cut - 1].lower() in clause.language.helpers:
        cut -= 1
    return Verb(
        subject=_CONTRACTED.sub("", " ".join(before[:cut])),
        helpers=" ".join(before[cut:]),
        words=found[0],
        value_start=following.start(1),
        claim_start=found.end("aside") if found.groupdict().get("aside") else clause.start,
    )


def with_later_helpers(clause: Clause, verb: Verb) -> Verb:
    """Take in the "now" or "no longer" that follows "is"."""
    position = verb.value_start
    for word in clause.text[position : clause.end].split(" ")[:-1]:
        if word.lower() not in clause.language.helpers:
            break
        position += len(word) + 1
    helpers = f"{verb.helpers} {verb.words} {clause.text[verb.value_start : position]}"
    return verb._replace(helpers=helpers, value_start=position)


def _changed_by_speaker(clause: Clause) -> Verb | None:
    found = clause.language.changed_by_speaker.match(clause.text, clause.body, clause.end)
    return Verb(found["topic"], "", "", found.end(), clause.start) if found else None


# Statements whose verb names the attribute: where someone lives or works, what they like.


_ARTICLE = regex(r"(?:an?|the) (?=[a-z])")


def read_values(clause: Clause, form: Form, verb: Verb, caseless: bool) -> list[Value]:
    start = verb.value_start
    if form.reading == "things":
        things = read_list(clause, start)
        if form.attribute == "likes":
            if len(things) == 1 and _may_be_an_adjective(things[0], clause):
                return []
            return list(takewhile(lambda thing: _is_a_taste(thing, clause.language), things))
        return things
    if _is_restricted(clause, start):
        return []
    if form.reading == "preference":
        value = _read_preference(clause, start)
    elif form.reading == "phrase":
        value = _read_short_phrase(clause, start)
    else:
        value = read_name(clause, start, caseless)
    if value is None or _is_one_of_several(clause, value):
        return []
    # "We moved to Snowflake" is what a team says of its tools.
    by_group = form.reading == "place" and form.marks_change and verb.subject.lower() == "we"
    if by_group and match_key(value.text) not in PLACES:
        return []
    return [] if _is_misplaced(match_key(value.text), form) else [value]


def about_person(
    clause: Clause, form: Form, subject: Subject, values: list[Value], marks: Marks
) -> list[Statement]:
    if marks.negated and (form.negated or form.marks_change):
        return []  # "I don't hate jazz" is no liking, and "I never moved to Oslo" no move.
    marks = marks._replace(negated=marks.negated or form.negated)
    displaces = not form.many and _displaces(clause, form, subject, values[0], marks)
    in_a_country = form.attribute in ONE_VALUE and match_key(values[0].text) in COUNTRIES
    sole = in_a_country and not form.marks_change and marks.displace(subject, one_value=True)
    unmarked = not (form.marks_change or marks.changed or marks.corrected)
    may_be_no_name = values[0].text.islower() and match_key(values[0].text) not in PLACES
    guessed = unmarked and form.reading in {"place", "organisation"} and may_be_no_name
    starts = [clause.start, *(value.end for value in values)]
    return [
        Statement(
            subject.name,
            form.attribute or f"preferred {match_key(value.text).rpartition(' ')[2]}",
            value.text,
            span=(start, value.end),
            value_span=value.span,
            displaces=displaces,
            many=form.many,
            negated=marks.negated,
            negated_attribute="dislikes" if marks.negated and form.attribute == "likes" else None,
            rivals=COUNTRIES if sole else frozenset(),
            guessed=guessed,
        )
        for start, value in zip(starts, values, strict=False)
    ]


def _is_a_taste(thing: Value, language: Grammar) -> bool:
    """Not "the template" or "number 2", which lean on the conversation, nor "looking out".

    What opens with a small word, as "to keep busy" does, is mostly a wish or a passing remark.
    """
    first, *rest = match_key(thing.text).split()
    capitals = [word[0].isupper() for word in thing.text.split()]
    if first in language.articles:
        return bool(rest) and capitals[1] and capitals[-1]
    if thing.kind == "name" or capitals[-1]:
        return True
    if first in language.function_words:
        return False
    return not rest or not (rest[-1] in STOP_WORDS or rest[-1].isdigit())


def _may_be_an_adjective(thing: Value, clause: Clause) -> bool:
    """As the first of "warm, crusty bread" is."""
    text, small_words = clause.text, clause.language.function_words
    if not (thing.text.isalpha() and thing.text.islower() and text.startswith(", ", thing.span[1])):
        return False
    following = text[thing.span[1] + 1 : clause.reach].partition(",")[0].split()
    is_plain = all(word.islower() and word not in small_words for word in following)
    return len(following) == 2 and is_plain


def _displaces(clause: Clause, form: Form, subject: Subject, value: Value, marks: Marks) -> bool:
    if form.marks_change:
        # A move in 2010 may have been followed by others.
        if clause.language.long_ago.search(clause.text, value.span[1], clause.reach):
            return False
        marks = marks._replace(changed=True)
    may_contain_the_other = form.reading == "place" and match_key(value.text) in REGIONS
    one_value = form.attribute in ONE_VALUE and not may_contain_the_other
    return marks.displace(subject, one_value=one_value)


def _read_short_phrase(clause: Clause, start: int) -> Value | None:
    """The "nurse" of "a nurse in Leeds"."""
    sequel = clause.language.sequel.search(clause.text, start, clause.end)
    if sequel and not clause.language.closer.match(clause.text, sequel.start() - 1, clause.end):
        return read_phrase(clause, start, max(start, sequel.start() - 1))
    return read_phrase(clause, start, clause.end)


def _read_preference(clause: Clause, start: int) -> Value | None:
    """Only "aisle seats" says among what it is preferred. "Tea" alone does not."""
    if article := _ARTICLE.match(clause.text, start, clause.end):
        start = article.end()
    value = read_phrase(clause, start, clause.end)
    words = match_key(value.text).split() if value else []
    return value if len(words) == 2 and clause.language.function_words.isdisjoint(words) else None


def _is_misplaced(name: str, form: Form) -> bool:
    """A product or a street is no town, and a town is no employer."""
    if form.reading == "place":
        return name in PRODUCTS or name.rpartition(" ")[2] in STREETS
    return form.reading == "organisation" and name in PLACES


def _is_restricted(clause: Clause, start: int) -> bool:
    """As in "in Oslo on weekends" and "in Oslo, but only until June"."""
    text, language = clause.text, clause.language
    if language.restriction.search(text, start, clause.end):
        return True
    joint = language.joint.match(text, clause.end, clause.reach)
    return bool(joint and language.restriction.match(text, joint.end(), clause.reach))


def _is_one_of_several(clause: Clause, value: Value) -> bool:
    """As in "I live in Porto and Lisbon"."""
    joint = clause.language.list_joint.match(clause.text, value.span[1], clause.reach)
    if joint is None or joint[0] == ", ":
        return False
    following = clause.text[joint.end() : clause.reach].split()[:2]
    return any(word[0].isupper() and word.partition("'")[0] != "I" for word in following)


# Statements whose noun names the attribute: "my Y is Z", "X's Y is Z".


def read(clause: Clause, form: Form, verb: Verb, speaker: str, heading: str) -> list[Statement]:
    """The statements of a clause with "is" or "changed to"."""
    if verb.words.istitle():
        return []  # It is part of a title.
    verb = with_later_helpers(clause, verb)
    topic, values = _read_inverted(clause, verb, speaker) or (None, [])
    if topic is None:
        topic = read_topic(verb.subject, speaker, clause.language)
        if topic is None:
            return []
        if not form.many:
            is_address = topic.attribute.endswith("address")
            clause = with_whole_value(clause, verb.value_start, commas=is_address)
        values = _read_values(clause, form, topic, verb.value_start)
    marks = read_marks(clause, heading, verb.helpers, verb.value_start)
    if form.marks_change and marks.negated:
        return []
    marks = marks._replace(changed=marks.changed or form.marks_change)
    return about_topic(clause, topic, values, marks, many=form.many)


def _read_values(clause: Clause, form: Form, topic: Topic, start: int) -> list[Value]:
    values = read_typed(clause, start, clause.end)
    if not values or _is_qualified(clause, values[-1].end):
        return []
    first = values[0]
    if form.many and first.kind in {"name", "plain"}:
        return [item._replace(kind=first.kind) for item in read_list(clause, start)]
    is_place = match_key(first.text) in PLACES and not attributes.is_property(topic.attribute)
    if form.marks_change and is_place:
        return [first._replace(kind="location")]
    return values


def _read_inverted(clause: Clause, verb: Verb, speaker: str) -> tuple[Topic, list[Value]] | None:
    """As in "Priya is my manager now" and "Green is my favourite colour"."""
    text, language = clause.text, clause.language
    if language.possessives.isdisjoint(text[verb.value_start : clause.end].split()[:2]):
        return None
    phrase = text[verb.value_start : value_end(clause, verb.value_start, clause.end)]
    topic = read_topic(phrase, speaker, language)
    if topic is None or topic.attribute not in attributes.INVERTIBLE:
        return None
    start = clause.body
    article, _, rest = verb.subject.partition(" ")
    if rest and language.drops_subject and article.lower() in language.articles:
        start += len(article) + 1
    values = read_typed(clause, start, clause.body + len(verb.subject))
    if len(values) != 1 or language.function_words.issuperset(match_key(values[0].text).split()):
        return None
    return topic, [values[0]._replace(end=clause.end)]


def _is_qualified(clause: Clause, end: int) -> bool:
    """Whether what follows limits the value, as in "on Tuesday or Thursday"."""
    language = clause.language
    if language.restriction.search(clause.text, end, clause.end):
        return True
    joint = language.list_joint.match(clause.text, clause.end, clause.reach)
    if joint is None or joint[0] == ", ":
        return False
    return bool(language.kinds["day"].match(clause.text, joint.end(), clause.reach))


class Keys:
    """Reads the `Key: value` clauses of one record, which share the subject of the first."""

    def __init__(self, speaker: str) -> None:
        self._speaker = speaker
        self._first: Topic | None = None
        self.quoted_until = 0
        """The end of a line that began with a label, such as "Ana:", and not with a key."""

    def read(self, clause: Clause, heading: str) -> list[Statement]:
        key, _, rest = clause.words.partition(": ")
        start = clause.end - len(rest.lstrip())
        clause = with_whole_value(clause, start, commas=True)
        topic = read_topic(key, self._speaker, clause.language)
        values = read_typed(clause, start, clause.end) if topic else []
        if topic and values:
            topic = self._placed(topic, key, values[0])
            if topic.owner and (_has_named_owner(topic) or _names_a_field(topic, clause)):
                return about_topic(clause, topic, values, read_marks(clause, heading, "", start))
        if topic is None or not _is_known_key(topic.attribute):
            line_end = clause.text.find("\n", clause.end)
            self.quoted_until = len(clause.text) if line_end < 0 else line_end
        return []

    def _placed(self, topic: Topic, key: str, value: Value) -> Topic:
        """A later key belongs to the subject of the first, unless it names one of its own."""
        first = self._first
        names_subject = topic.owner is None and topic.attribute in attributes.SUBJECT_KEYS
        if first is None or topic.attribute == first.attribute or _has_named_owner(topic):
            self._first = topic._replace(owner=_named(topic, value)) if names_subject else topic
            return topic
        attribute = attributes.canonical(key)
        if first.owner is None:
            return Topic(topic.thing, None, attribute)
        return Topic(part_of(first.owner, attribute), first.owner, attribute)


def _names_a_field(topic: Topic, clause: Clause) -> bool:
    """Otherwise a key may be a name ("Greta Holm: Pancakes"), or a line of a log."""
    head = topic.attribute.rpartition(" ")[2]
    if attributes.is_property(topic.attribute) or head in attributes.FIELD_NAMES:
        return True
    owner, *field = clause.words.partition(": ")[0].split()
    return owner[0].isupper() and all(word.isalpha() and word.islower() for word in field)


def _is_known_key(attribute: str) -> bool:
    return attributes.is_property(attribute) or attribute in attributes.SUBJECT_KEYS


def _has_named_owner(topic: Topic) -> bool:
    return topic.owner is not None and topic.owner.identity is Identity.CERTAIN


def _named(topic: Topic, value: Value) -> Subject:
    """The subject that "Project: Harbour" or "Ticket: 12" gives to the keys after it."""
    name = value.text if value.text[0].isalpha() else f"{topic.attribute} {value.text}"
    return Subject(name, Identity.CERTAIN)

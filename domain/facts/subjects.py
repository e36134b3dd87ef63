"""Who or what a clause is about, and which of its attributes a value belongs to."""

from enum import Enum, auto
from typing import NamedTuple

from mnemolog.domain.facts import attributes
from mnemolog.domain.facts.attributes import CLASSIFIER, FAVOURITE, canonical
from mnemolog.domain.facts.clauses import Clause
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.facts.values import NOT_NAMES, REGIONS, Value, is_description, value_end
from mnemolog.domain.language.lexicon import Form, Grammar, any_case
from mnemolog.domain.language.words import match_key, word_set
from mnemolog.domain.lazy import regex

# Notes that other memory systems write about their owner: "User works at Acme", "Likes jazz".


_NOT_PEOPLE = word_set("assistant tool system web")
_THE_USER = any_case(r"(?:the )?user|(?:[oa] )?(?:usuári[oa]|utilizadora?)")
_OPENS_WITH_THE_USER = any_case(r"(?:the )?user(?:['’]s)? ")
_THIRD_PERSON = any_case(r"""
    (?:(?:now|currently|also|no longer) )?(?:lives|resides|works|likes|loves|enjoys|hates|dislikes
    |prefers|drives|rides|has|owns|weighs|earns|takes|is|does not|doesn't|allergic
    |mora|trabalha|gosta|adora|odeia|conduz|dirige) """)


def name_for(speaker: str) -> str:
    """Who the owner is in a record by `speaker`. An assistant's note is not about itself."""
    return "user" if match_key(speaker) in _NOT_PEOPLE else speaker


def is_named(subject: str) -> bool:
    return bool(_THE_USER.fullmatch(subject))


def is_left_out(clause: Clause, form: Form) -> bool:
    """Whether a note opens with a verb that lacks its "he" or "she": "Lives in Leeds"."""
    is_first = clause.body == 0
    return is_first and form.attribute != "version" and bool(_THIRD_PERSON.match(clause.words))


def claimed(text: str, speaker: str, statement: Statement) -> Statement:
    """The statement, given to the owner if it is "User's email" or a bare "Favourite colour"."""
    subject = match_key(statement.subject)
    is_users = subject == "user" and _OPENS_WITH_THE_USER.match(text)
    if is_users and "'s " in text[: statement.value_span[0]].replace("’", "'"):
        return statement._replace(subject=name_for(speaker))
    if subject.startswith(f"{FAVOURITE} ") and text[:3].lower() == "fav":
        return statement._replace(subject=name_for(speaker), attribute=subject, guessed=True)
    return statement


LONGEST_NAME = 3
LONGEST_NOUN_PHRASE = 5

_NOUN = regex(r"[^\W_][\w.&/-]*(?:'(?!s$)\w+)?|#\d+")
_POSSESSIVE = regex(r"(?P<owner>.+)(?:'s|(?<=s)') (?P<attribute>.+)")


class Identity(Enum):
    """How surely two mentions of a subject mean the same one."""

    CERTAIN = auto()
    """The speaker, a name, "my mother"."""
    LIKELY = auto()
    """Only a marked change is taken to be about the same one: "the meeting", "my sister"."""
    UNKNOWN = auto()
    """It may always be another: "my friend"."""


class Subject(NamedTuple):
    name: str
    identity: Identity


class Topic(NamedTuple):
    """A noun phrase, read both as a thing and as an attribute of its owner."""

    thing: Subject
    owner: Subject | None
    attribute: str
    is_new: bool = False


def read_person(phrase: str, speaker: str, language: Grammar, caseless: bool) -> Subject | None:
    """The subject of "lives in" or "likes": the speaker, a name or a relative."""
    if phrase.lower() in language.speaker:
        return Subject(speaker, Identity.CERTAIN)
    words, mine, _ = _determined(phrase, language)
    if not _are_nouns(words, language) or len(words) > LONGEST_NAME:
        return None
    if canonical(words[0]) in attributes.RELATIVES:
        return _relative(words, speaker) if mine or phrase == words[0] else None
    if mine or words[0].lower() in NOT_NAMES:
        return None
    # English puts no article before a person's name; Portuguese does.
    if phrase.split() != words and not language.drops_subject:
        return None
    if _is_name(words) or (caseless and len(words) == 1 and len(words[0]) > 2):
        return Subject(" ".join(words), Identity.CERTAIN)
    return None


def read_topic(phrase: str, speaker: str, language: Grammar) -> Topic | None:
    """What stands before "is" or a colon."""
    words, mine, is_new = _determined(phrase, language)
    bare = " ".join(words)
    attribute = canonical(bare)
    if attribute not in attributes.PROPERTIES:
        if owned := _POSSESSIVE.fullmatch(phrase) or language.genitive.fullmatch(phrase):
            return _owned(owned["owner"], owned["attribute"], speaker, language)
        if not _are_nouns(words, language) or words[0].isdigit():
            return None
    if mine:
        thing = _relative(words, speaker) or Subject(f"{speaker}'s {attribute}", Identity.LIKELY)
        return Topic(thing, Subject(speaker, Identity.CERTAIN), attribute, is_new)
    if words[-1].isdigit():
        return Topic(Subject(bare, Identity.LIKELY), None, attribute)  # "Step 6", "Room 4".
    if len(words) == 1 or attribute in attributes.PROPERTIES - {"wifi password"}:
        return Topic(Subject(bare, Identity.LIKELY), None, attribute, is_new)
    return _compound(words, named=phrase != bare and words[0][0].isupper())._replace(is_new=is_new)


def _owned(owner_phrase: str, wording: str, speaker: str, language: Grammar) -> Topic | None:
    owner, mine, _ = _determined(owner_phrase, language)
    words, _, is_new = _determined(wording, language)
    attribute = canonical(" ".join(words))
    if not _are_nouns(owner, language):
        return None
    if attribute not in attributes.PROPERTIES and not _are_nouns(words, language):
        return None
    is_project = CLASSIFIER in map(canonical, owner)
    if mine or canonical(owner[0]) in attributes.RELATIVES:
        thing = f"{speaker}'s {canonical(' '.join(owner))}"
        subject = _relative(owner, speaker) or Subject(thing, Identity.LIKELY)
    elif _is_name(owner) and not is_project:
        subject = Subject(" ".join(owner), Identity.CERTAIN)
    elif len(words) == 1 or attributes.is_property(attribute) or is_project:
        return _compound([*owner, attribute], named=False)._replace(is_new=is_new)
    else:
        return None
    attribute = attribute.removeprefix(CLASSIFIER + " ")
    return Topic(part_of(subject, attribute), subject, attribute, is_new)


def part_of(owner: Subject, attribute: str) -> Subject:
    """An attribute seen as a thing with attributes of its own: "Noor's car"."""
    return Subject(f"{owner.name}'s {attribute}", Identity.LIKELY)


def _compound(words: list[str], named: bool) -> Topic:
    """Split "Harbour project reference" in the same place however it is capitalised."""
    kept = [word for word in words[:-1] if canonical(word) != CLASSIFIER] + words[-1:]
    if len(kept) == 1:
        kept = words
    cut = 1
    while cut < len(kept) - 1 and _continues_name(kept, cut):
        cut += 1
    named = named or len(kept) < len(words) or any(map(_is_numbered, kept[:cut]))
    name = " ".join(kept[:cut])
    if canonical(name) == "wifi":
        name, named = "wifi", False
    owner = Subject(name, Identity.CERTAIN if named else Identity.LIKELY)
    attribute = canonical(" ".join(kept[cut:])).removeprefix(CLASSIFIER + " ")
    thing = part_of(owner, attribute) if named else Subject(" ".join(kept), Identity.LIKELY)
    return Topic(thing, owner, attribute)


def _continues_name(words: list[str], index: int) -> bool:
    if canonical(" ".join(words[index:])) in attributes.PROPERTIES:
        return False
    word = words[index]
    return (
        word[0].isupper()
        or _is_numbered(word)
        or match_key(words[index - 1]) in attributes.MODIFIERS
    )


def _relative(words: list[str], speaker: str) -> Subject | None:
    relation = canonical(words[0])
    if relation not in attributes.RELATIVES:
        return None
    if len(words) > 1:
        return Subject(" ".join(words[1:]), Identity.CERTAIN) if _is_name(words[1:]) else None
    name = f"{speaker}'s {relation}"
    if relation in attributes.ONLY_RELATIVES:
        return Subject(name, Identity.CERTAIN)
    close = relation in attributes.CLOSE_RELATIVES
    return Subject(name, Identity.LIKELY if close else Identity.UNKNOWN)


def _determined(phrase: str, language: Grammar) -> tuple[list[str], bool, bool]:
    """The words without their determiners; whether those said "my"; whether they said "new"."""
    words = phrase.split()
    mine = is_new = False
    if len(words) > 1 and words[0].lower() in language.articles:
        del words[0]
    if len(words) > 1 and words[0].lower() in language.possessives:
        mine = bool(words.pop(0))
    # "New York" is not a new York.
    if len(words) > 1 and words[0].lower() in language.current and words[1].islower():
        is_new = bool(words.pop(0))
    return words, mine, is_new


def _are_nouns(words: list[str], language: Grammar) -> bool:
    return 0 < len(words) <= LONGEST_NOUN_PHRASE and all(
        (word.lower() not in language.function_words or (index and word == "A"))
        and _NOUN.fullmatch(word)
        for index, word in enumerate(words)
    )


def _is_name(words: list[str]) -> bool:
    return all(word[0].isupper() for word in words)


def _is_numbered(word: str) -> bool:
    return any(map(str.isdigit, word))


class Marks(NamedTuple):
    """What the small words around a claim do to it."""

    negated: bool
    changed: bool
    corrected: bool
    added: bool

    def displace(self, subject: Subject, *, one_value: bool) -> bool:
        if self.negated or self.added or subject.identity is Identity.UNKNOWN:
            return False
        return (
            self.changed or self.corrected or (one_value and subject.identity is Identity.CERTAIN)
        )


def read_marks(clause: Clause, heading: str, helpers: str, value_start: int) -> Marks:
    """Only words in a marker's own position count: "now" inside a value marks nothing."""
    text, language = clause.text, clause.language
    closers = text[value_end(clause, value_start, clause.end) : clause.end]
    markers = f"{heading} {clause.opener} {helpers} {closers}"
    contrast = language.contrast.search(text, value_start, clause.reach)
    return Marks(
        negated=not language.negations.isdisjoint(helpers.lower().split()),
        changed=bool(language.change.search(markers)),
        corrected=bool(
            language.correction.search(markers) or (contrast and contrast.start() <= clause.end)
        ),
        added=bool(language.addition.search(f"{helpers} {closers}")),
    )


_FEWEST_PHONE_DIGITS = 6
_LONGEST_REMARK = 160
_ASPECTS = frozenset({"day", "time", "location", "colour"})
"""Kinds of value that a thing has side by side, so that each gets a slot of its own."""


class Slot(NamedTuple):
    """Which subject and attribute a value belongs to."""

    subject: Subject
    attribute: str


def about_topic(
    clause: Clause, topic: Topic, values: list[Value], marks: Marks, *, many: bool = False
) -> list[Statement]:
    statements: list[Statement] = []
    start = clause.start
    for value in values:
        slot = _slot(clause, topic, value)
        if slot is None:
            break
        adds_up = slot.attribute in attributes.MANY_VALUES or (many and value.kind not in _ASPECTS)
        statements.append(
            Statement(
                slot.subject.name,
                slot.attribute,
                value.text,
                span=(start, value.end),
                value_span=value.span,
                displaces=not adds_up and _displaces(topic, slot, value, marks),
                many=adds_up,
                negated=marks.negated,
            )
        )
        start = value.end
    return statements


def _slot(clause: Clause, topic: Topic, value: Value) -> Slot | None:
    attribute, digits = topic.attribute, sum(map(str.isdigit, value.text))
    if attribute in {"phone", "mobile"} and digits >= _FEWEST_PHONE_DIGITS:
        attribute = "phone number"  # A phone may be a number or a Pixel.
    is_property = attributes.is_property(attribute)
    if is_property and _fits(clause, attribute, value):
        return _property_slot(topic, attribute, value)
    if topic.owner and attribute == value.kind:
        return Slot(topic.owner, attribute)
    if value.kind in _ASPECTS:
        return Slot(topic.thing, value.kind)
    if is_property:
        return None
    if value.kind == "amount" and attribute in attributes.RELATIVES:
        return Slot(topic.thing, value.kind)
    if topic.owner is None:
        return Slot(topic.thing, value.kind) if value.kind == "amount" else None
    # Of an unknown attribute, plain words are mostly a remark: "my coffee table is modern".
    if value.kind == "plain" and not clause.is_keyed:
        return None
    # In prose, a thing without a name belongs to what is being described: "the bin width is 2".
    is_anybodys = topic.owner.identity is not Identity.CERTAIN and "'s " not in topic.owner.name
    if is_anybodys and not clause.is_keyed and len(clause.text) > _LONGEST_REMARK:
        return None
    return Slot(topic.owner, attribute)


def _property_slot(topic: Topic, attribute: str, value: Value) -> Slot | None:
    # "Friday at 5pm" is one deadline, whose hour must not displace its day.
    is_hour = value.kind == "time" and "day" in attributes.kinds_of(attribute)
    if topic.owner:
        return Slot(topic.owner, f"{attribute} time" if is_hour else attribute)
    # There is one rent to speak of, but "the status" could be that of anything.
    if attribute in {"status", "name", "type", "priority"}:
        return None
    return Slot(topic.thing._replace(name=attribute), "time" if is_hour else "value")


def _fits(clause: Clause, attribute: str, value: Value) -> bool:
    if clause.is_keyed:
        return True
    if attribute == "home" and value.kind == "location":
        return value.text[0].isupper()
    if value.kind not in attributes.kinds_of(attribute):
        return False
    if value.kind != "plain":
        return True
    if attribute.startswith(attributes.FAVOURITE):
        # "Hiking" and "fried rice" look like descriptions and are favourites.
        first = value.text.removeprefix("the ").split()[0]
        return first.endswith(("ing", "ed")) or not is_description(
            value._replace(text=first), clause.language
        )
    if attribute.rpartition(" ")[2] in attributes.STATES:
        return " " not in value.text or not is_description(value, clause.language)
    return not is_description(value, clause.language)


def _displaces(topic: Topic, slot: Slot, value: Value, marks: Marks) -> bool:
    known = attributes.is_property(topic.attribute)
    if topic.is_new and (known or value.kind not in _ASPECTS):
        marks = marks._replace(changed=True)
    if f"{match_key(slot.subject.name)} {slot.attribute}" in attributes.ONE_VALUE:
        return marks.displace(slot.subject._replace(identity=Identity.CERTAIN), one_value=True)
    one_value = slot.attribute in attributes.ONE_VALUE and match_key(value.text) not in REGIONS
    return marks.displace(slot.subject, one_value=one_value)

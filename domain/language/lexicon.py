"""The shape of a lexicon: all that is known of one language. The lexicons are in `lexicons/`."""

import re
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from mnemolog.domain.lazy import lazy_property, regex

Reading = Literal[
    "place", "organisation", "things", "phrase", "preference", "property",
    "plan", "count", "named", "measure",
]  # fmt: skip
"""What follows a verb. With "property", the words before the verb name the attribute.
With "preference", the last word does: "dark mode" is a "preferred mode". The last four are
read by `holdings`.
"""
Kind = Literal["day", "time", "location", "colour", "amount", "name", "plain"]
"""What sort of value something is."""


# Parts of patterns that are the same in every language.
NAME = r"[^\W_][\w+.-]*(?: [^\W_][\w+.-]*){0,2}"
MONEY = r"(?:R?[$€£] ?)?\d[\d.,]*k?(?: (?:euros|pounds|dollars|reais))?"
DOSE = r"(?P<value>\d[\d.,]* ?(?:mg|mcg|ml))"

_LAYOUT = re.compile(r"\n *")


def word_set(words: str) -> frozenset[str]:
    """A table written as words with spaces between them."""
    return frozenset(words.split())


def numbered(table: str, start: int, step: int = 1) -> dict[str, int]:
    """Read names in order of number. Semicolons part the numbers, and commas the names of one."""
    return {
        " ".join(name.split()): start + step * place
        for place, names in enumerate(table.split(";"))
        for name in names.split(",")
        if name.strip()
    }


def any_case(source: str, template: str = "{}") -> re.Pattern[str]:
    """A pattern that ignores case. Line breaks, with the indentation after them, are layout."""
    return regex(template.replace("{}", _LAYOUT.sub("", source)), re.IGNORECASE)


def phrases(alternatives: str) -> re.Pattern[str]:
    """Any one of the alternatives, as whole words. Each must start with a letter or a digit."""
    return any_case(alternatives, r"\b(?:{})(?![\w']|-\w)")


def openers(alternatives: str) -> re.Pattern[str]:
    """A run of the alternatives, each with the punctuation that follows it."""
    return any_case(alternatives, r"(?:(?:{})(?![\w']|-\w)[\s,:!.–—-]*){0,6}")


def closers(alternatives: str) -> re.Pattern[str]:
    """A run of the alternatives that ends a clause."""
    return any_case(alternatives, r"(?:,? (?:{})){1,3}$")


class Form(Struct, frozen=True, eq=False):
    """One way of saying one thing: a subject, this verb, then a value."""

    triggers: str
    """The pattern is tried only on a clause that holds one of these words. Choose rare ones."""
    verb: re.Pattern[str]
    """A group `aside` holds content that is no part of the claim: "moved *from Porto* to"."""
    reading: Reading
    attribute: str = ""
    many: bool = False
    marks_change: bool = False
    negated: bool = False
    value: re.Pattern[str] | None = None
    """For `holdings`: all that follows the verb, with the groups `value` and perhaps `of`."""


class Grammar(Struct, frozen=True, eq=False, dict=True):
    """What the extractor needs to read facts in a language."""

    forms: tuple[Form, ...]
    telltales: frozenset[str]
    """Words that give the language away in a `Key: value`, which has no verb."""

    joint: re.Pattern[str]
    """Where one clause may end and another begin."""
    opener: re.Pattern[str]
    helpers: frozenset[str]
    """Auxiliaries and adverbs that may stand around the verb."""
    closer: re.Pattern[str]
    negations: frozenset[str]
    change: re.Pattern[str]
    correction: re.Pattern[str]
    heading: re.Pattern[str]
    """A marker that governs its whole sentence and not just its clause."""
    addition: re.Pattern[str]
    """Words like "also", with which even a home or an employer displaces nothing."""
    contrast: re.Pattern[str]
    """What may follow a value to reject another: "Thursday, not Tuesday"."""

    unreal: re.Pattern[str]
    """Doubt, condition and report: the sentence states nothing."""
    frame: re.Pattern[str]
    """Opens a phrase that confines what follows it to some other time or place."""
    question: re.Pattern[str]
    """Opens a clause that asks something by itself, leaving the clauses before it stated."""
    restriction: re.Pattern[str]
    """After a value: it holds only at times, or no longer, or not yet."""
    long_ago: re.Pattern[str]
    sequel: re.Pattern[str]
    """What may follow a name without changing what it names."""

    speaker: frozenset[str]
    speaker_verbs: frozenset[str]
    """Verb forms that cannot have a name as their subject."""
    drops_subject: bool
    """Those verb forms mean the speaker even when no pronoun is written."""
    never_before_verbs: frozenset[str]
    """After these, a trigger is not worth a closer look."""
    plural_subjects: frozenset[str]
    """Relatives who take the speaker's verb forms: "my parents live"."""
    third_person_helpers: frozenset[str]
    """With these, anyone takes those forms: "Ivo doesn't work"."""
    possessives: frozenset[str]
    articles: frozenset[str]
    genitive: re.Pattern[str]
    """Splits "the reference of Harbour" into the groups `attribute` and `owner`."""
    function_words: frozenset[str]
    """Words that are no part of a subject or an attribute."""
    pointers: frozenset[str]
    """Words that make a value depend on the conversation, or turn it into a clause."""
    current: frozenset[str]
    """Adjectives, like "new", that mark a change and are no part of the attribute."""
    descriptive: re.Pattern[str]
    """A word that comments on a thing without giving its value."""
    counted: Mapping[str, str]
    """Nouns of which a person has one total, to their canonical plurals."""
    list_joint: re.Pattern[str]
    changed_by_speaker: re.Pattern[str]
    """Matches "I changed my email to ", with the group `topic`."""
    kinds: Mapping[Kind, re.Pattern[str]]
    """Each has a group `value`, which leaves out the preposition."""
    attributes: Mapping[str, str]
    """Wordings of attributes and relatives, to their canonical names."""

    @lazy_property
    def forms_by_trigger(self) -> Mapping[str, tuple[Form, ...]]:
        return {
            word: tuple(form for form in self.forms if word in word_set(form.triggers))
            for word in self.triggers
        }

    @lazy_property
    def before_speaker_verbs(self) -> frozenset[str]:
        joints = word_set("and but")
        return self.speaker | self.helpers | self.plural_subjects | joints

    @lazy_property
    def triggers(self) -> frozenset[str]:
        return word_set(" ".join(form.triggers for form in self.forms))


def aliases(table: str) -> dict[str, str]:
    """Read entries of the form `canonical = wording, wording;`."""
    entries = (entry.split("=") for entry in table.split(";") if entry.strip())
    return {
        " ".join(wording.split()): canonical.strip()
        for canonical, wordings in entries
        for wording in wordings.split(",")
    }


class Calendar(Struct, frozen=True, eq=False):
    """The words of dates. They are matched without their accents, and each language by itself."""

    months: Mapping[str, int] = {}
    """January is 1."""
    short_months: Mapping[str, int] = {}
    """Read only beside a day or a year."""
    column_months: Mapping[str, int] = {}
    """Short forms that are also ordinary words, so are read only where a date must stand."""
    weekdays: Mapping[str, int] = {}
    """Monday is 0."""
    seasons: Mapping[str, int] = {}
    """The month in which each begins."""
    units: Mapping[str, str] = {}
    """To "day", "week", "weekend", "month" or "year"."""
    near_days: Mapping[str, int] = {}
    """Days from today: "yesterday" is -1."""
    steps: Mapping[str, int] = {}
    """Before a unit, weekday or season: "last" is -1, "this" 0 and "next" 1."""
    steps_after: Mapping[str, int] = {}
    """The same, where they follow it: "semana passada"."""
    a_few: str = ""
    """This and the fields below are alternatives of a pattern, written without accents."""
    one: str = ""
    """The articles that count: "*a* week ago"."""
    of: str = ""
    """Joins a day, a month and a year."""
    during: str = ""
    """Shows that a lone month or year is a date."""
    in_season: str = ""
    on_weekday: str = ""
    ago_before: str = ""
    """As in "*há* dois dias"."""
    ago_after: str = ""
    """As in "two days *ago*". It holds plain words only."""


class Questions(Struct, frozen=True, eq=False):
    """How questions are put. All but the samples are in lower case, without accents."""

    function_words: frozenset[str] = frozenset()
    """They tell which language a question is in, and not what it is about."""
    particles: str = ""
    """The same, as a pattern, where spaces do not set them apart."""
    talk_words: frozenset[str] = frozenset()
    """With a time and nothing else, they ask for the conversation itself."""
    last_time: str = ""
    """A pattern for the conversation before this one."""
    whole_list: str = ""
    """A pattern for a request that only all the matching records can answer."""
    samples: tuple[str, ...] = ()
    """Sentences about nothing much, which show how near an embedder puts unrelated texts."""


class Voice(Struct, frozen=True, eq=False):
    """How a speaker hands over to other words than their own. Each `str` is a pattern."""

    cues: frozenset[str] = frozenset()
    """`points_at_writing` is tried only on a text that has one of these words."""
    points_at_writing: str = ""
    """Wherever it stands, a paste follows: "this email"."""
    names_writing: str = ""
    """Before a colon, a dash or the end of a line, a paste follows: "Tom wrote"."""
    asks_to_edit: str = ""
    """Opens a request that a paste follows after a colon or on the next line."""
    names_other_words: str = ""
    """Before a colon, it shows that an "I" after the colon is someone else."""
    points: str = ""
    """A request with it is about what follows."""
    points_back: str = ""
    about_oneself: str = ""
    """Introduces the speaker's own words."""
    salutation: str = ""
    stages: str = ""
    """Opens a sentence that sets up a fiction, a supposition or a text to work on."""
    casts: str = ""
    """Opens a sentence that gives the listener a role, unless it is praise."""
    plays: str = ""
    """Wherever it stands, the speaker takes a role."""
    jokes: str = ""
    playful: frozenset[str] = frozenset()
    """`plays` and `jokes` are tried only on a text that has one of these words."""
    thanks: frozenset[str] = frozenset()
    handing: frozenset[str] = frozenset()
    """Small words with which a label offers something or asks for it: "Here you go:"."""


class Cues(Struct, frozen=True, eq=False):
    """How needs, rules and tastes are put. Each `str` is a pattern, without capitals or accents."""

    allergies: frozenset[str] = frozenset()
    conditions: frozenset[str] = frozenset()
    diets: frozenset[str] = frozenset()
    owns: str = ""
    """Shortly before a word of those three, it shows that someone has it."""
    possessive: str = ""
    """The same, but not for a diet: "my vegan soup"."""
    triggers: frozenset[str] = frozenset()
    """The next five patterns are tried only beside one of these words. Choose rare ones."""
    impaired: str = ""
    """A safety need in words that have other senses too."""
    unable: str = ""
    rules: str = ""
    orders: str = ""
    """Opens a sentence that is a rule in a short note, and a task's terms in a long text."""
    prefers: str = ""
    supposing: str = ""
    passing: str = ""
    """The clause is about one occasion, the past or what was just said."""
    contrast: str = ""
    fillers: frozenset[str] = frozenset()
    """Two wordings of one rule may differ in these."""
    leans_back: str = ""
    """Opens a sentence whose subject is in the one before."""
    secret: str = ""


class Lexicon(Struct, frozen=True, eq=False):
    """Every field may be left out. A judge then knows nothing of that in this language."""

    stop_words: frozenset[str] = frozenset()
    """Words that carry no subject matter."""
    abbreviations: frozenset[str] = frozenset()
    """Their full stop ends no sentence."""
    conjunctions: frozenset[str] = frozenset()
    """Each opens a clause, and so ends the reach of a negation."""
    speaker: frozenset[str] = frozenset()
    listener: frozenset[str] = frozenset()
    pointers: frozenset[str] = frozenset()
    """Pronouns that lean on something said before."""

    negations: frozenset[str] = frozenset()
    opposing: frozenset[str] = frozenset()
    """These deny what follows, and a negation undoes them: "I don't hate it"."""
    denies_nothing: str = ""
    """As "can't wait". Every `str` here is a choice of patterns, in lower case."""

    calendar: Calendar = Calendar()
    numbers: Mapping[str, int] = {}
    ordinals: Mapping[str, int] = {}
    scales: Mapping[str, int] = {}
    """These multiply the number before them."""
    rough_numbers: frozenset[str] = frozenset()

    greetings: frozenset[str] = frozenset()
    """Pleasantries that a name may follow."""
    pleasantries: frozenset[str] = frozenset()
    chatter: frozenset[str] = frozenset()
    """Small talk when nothing else is said ("have a good night"), but ordinary words in a note."""
    courtesies: str = ""
    """Greetings that are made of such words."""
    answers: frozenset[str] = frozenset()
    """Small talk that may still settle a question."""

    hedges: frozenset[str] = frozenset()
    hedging: str = ""
    """Hedges of several words."""
    wishes: frozenset[str] = frozenset()
    """Words of condition and wish."""
    swearing: frozenset[str] = frozenset()
    shouted: frozenset[str] = frozenset()
    """In capitals, these show strong feeling."""
    asking: str = ""
    """Opens a question, which may then lack its mark."""

    questions: Questions = Questions()
    cues: Cues = Cues()
    voice: Voice = Voice()
    grammar: Grammar | None = None

"""The built-in extractor of plain statements. It prefers missing a fact to inventing one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from mnemolog.domain.facts import attributes, forms, holdings, subjects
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
from mnemolog.domain.facts.values import PLACES, is_common_noun
from mnemolog.domain.language.lexicon import Form, Grammar, LazyPattern
from mnemolog.domain.language.parse import Parse, Sentence
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.voice import BLANK, own_words, without_quotations
from mnemolog.domain.language.words import match_key, normalize, word_set, words

# Lets the tables assume composed accents and single spaces, and maps spans back.


_UNTIDY = re.compile("[ \t\xa0]{2,}|[\t\xa0]|[^\u0300-\u036f][\u0300-\u036f]{1,4}")


def is_tidy(text: str) -> bool:
    return text.isascii() and "  " not in text and "\t" not in text


class Tidied:
    def __init__(self, original: str) -> None:
        self._ends = [0]
        self._losses = [0]
        """How many characters tidying had removed by each of `_ends`."""
        self.text = _UNTIDY.sub(self._tidy, original.replace("’", "'"))

    def in_original(self, statement: Statement) -> Statement:
        return statement._replace(
            span=self._span(statement.span), value_span=self._span(statement.value_span)
        )

    def _tidy(self, found: re.Match[str]) -> str:
        tidy = " " if found[0].isspace() else normalize("NFC", found[0])
        lost = self._losses[-1] + len(found[0]) - len(tidy)
        self._ends.append(found.end() - lost)
        self._losses.append(lost)
        return tidy

    def _span(self, span: Span) -> Span:
        start, end = (at + self._losses[bisect_right(self._ends, at) - 1] for at in span)
        return start, end


# The cheap checks that keep most text away from the patterns.


_TRIGGERS = frozenset[str]().union(*(language.triggers for language in LANGUAGES))


def may_state(parse: Parse) -> bool:
    return ": " in parse.text or _triggered(parse.words) is not None


def language_of(sentence: str) -> Grammar | None:
    """The language to read a sentence in, or None if it has no known verb and no key."""
    said = words(sentence)
    language = _triggered(said)
    if language and any(
        form.verb.regex.search(sentence)
        or (form.marks_change and language.changed_by_speaker.regex.search(sentence))
        for word in language.triggers.intersection(said)
        for form in language.forms_by_trigger[word]
    ):
        return language
    if ": " not in sentence:
        return None
    return max(LANGUAGES, key=lambda language: len(language.telltales.intersection(said)))


def _triggered(words: list[str]) -> Grammar | None:
    if _TRIGGERS.isdisjoint(words):
        return None
    for index in [index for index, word in enumerate(words) if word in _TRIGGERS]:
        word, before = words[index], words[index - 1] if index else ""
        for language in LANGUAGES:
            if word in language.triggers and _may_follow(word, before, language):
                return language
    return None


def _may_follow(verb: str, before: str, language: Grammar) -> bool:
    """Most of what chat says with these verbs is "it is" or "sounds like"."""
    if verb in language.speaker_verbs and not language.drops_subject:
        return before in language.before_speaker_verbs
    return before not in language.never_before_verbs


# Drops statements that have the shape of a fact and make no sense as one.


_NOT_SUBJECTS = word_set("""
    dear try see use add check please u ur ya hes shes theyre youre thats its lol ppl uma um
""")
_SUBJECT_OF_A_LOG = re.compile(r"\d+|[a-z]{2,}[^e]ed")
_NOT_AN_ATTRIBUTE = re.compile(r"[#/]|^[\d.]+$|\b(?:[a-z]{2,}[^e]ed|got|gets)$")
_UNFINISHED_LIKING = LazyPattern(r"""
    (?:\w+ing|to \w+) (?:.+ )?(?:out|up|off|in|on|at|to|for|with|about|over|back|around)
    |the (?:sound|idea|look|way|thought|fact)\b.*|(?:things|stuff) .*""")
_WHOLE_PASTIMES = word_set("working eating going hanging dining dressing sleeping chilling staying")
_LIKE_AS_A_FILLER = LazyPattern(r", like ")
_WHERE_IT_IS_NOTED = LazyPattern(
    r"(?:in|on) (?:the|my|our) (?:calendar|diary|agenda|budget|road)\b"
)
_ABOUT_A_JOB = word_set("""
    great good fine ok okay boring stressful hard tough easy fun awful terrible amazing awesome busy
    demanding exhausting tiring rewarding interesting safe secure done over removed finished
""")
_A_NAME_AND_A_PLACE = word_set("home employer")


def makes_sense(text: str, speaker: str, statement: Statement) -> bool:
    """Whether a statement that was read from `text` is worth keeping as a fact."""
    value = match_key(statement.value)
    if statement.subject != speaker and match_key(statement.subject) in _NOT_SUBJECTS:
        return False
    if statement.attribute in _A_NAME_AND_A_PLACE:
        return not statement.value.islower() or value in PLACES or not is_common_noun(value)
    if statement.attribute == "likes":
        return _is_a_liking(text, statement, value)
    if statement.attribute == "occupation":
        return value not in _ABOUT_A_JOB
    if statement.attribute == "location":
        return not _WHERE_IT_IS_NOTED.regex.match(value)
    return attributes.is_property(statement.attribute) or _names_an_attribute(text, statement)


def _is_a_liking(text: str, statement: Statement, value: str) -> bool:
    """Neither "I like looking out" nor "allergic, like epipen allergic" names a thing liked."""
    if _LIKE_AS_A_FILLER.regex.match(text, statement.span[0]):
        return False
    words = value.split()
    is_pastime = len(words) == 2 and words[0] in _WHOLE_PASTIMES
    return is_pastime or not _UNFINISHED_LIKING.regex.fullmatch(value)


def _names_an_attribute(text: str, statement: Statement) -> bool:
    """An unknown attribute may be a piece of a name, or of a line from a log."""
    attribute = statement.attribute
    if _SUBJECT_OF_A_LOG.fullmatch(statement.subject) or _NOT_AN_ATTRIBUTE.search(attribute):
        return False
    first, _, rest = attribute.partition(" ")
    if rest and first in attributes.RELATIVES and statement.value.islower():
        return False  # "My boyfriend Tom is veggie".
    # In "Greta Holm: Pancakes" the name runs on. In "Harbour Venue: Town Hall" it does not.
    before = text[statement.span[0] : statement.value_span[0]]
    if attribute.rpartition(" ")[2] in attributes.FIELD_NAMES:
        return True
    if f"{statement.subject} {attribute.title()}" in before:
        return False
    if rest and f"{attribute.title()}: " in before:
        return False  # The next name of a list.
    is_all_words = statement.value.replace(" ", "").isalpha()
    return not (is_all_words and f"{statement.subject} {attribute}: " in before and text.islower())


# Reads one record clause by clause, keeping what a clause passes on to the next.


# A heading such as "Correction." may stand on a line of its own, this far before its sentence.
_HEADING_REACH = 24


class Reader:
    """Reads the sentences of one record, in order."""

    def __init__(self, text: str, speaker: str) -> None:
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
        if not found or language.unreal.regex.search(self._text, sentence.start, clauses[-1].reach):
            return []
        if self._about_unwritten_owner:
            found = [statement._replace(guessed=True) for statement in found]
        if is_outburst(self._text, sentence):
            return [statement for statement in found if statement.attribute != "likes"]
        return found

    def _with_lone_opener(self, sentence: Sentence, language: Grammar) -> Sentence:
        if 0 < sentence.start <= _HEADING_REACH and language.opener.regex.fullmatch(
            self._text, 0, sentence.start
        ):
            return sentence._replace(start=0)
        return sentence

    def _heading_of(self, sentence: Sentence, language: Grammar) -> str:
        opener = language.opener.regex.match(self._text, sentence.start, sentence.end)
        heading = language.heading.regex.search(opener[0]) if opener and opener[0] else None
        return heading[0] if heading else ""

    def _read_clause(self, clause: Clause) -> list[Statement]:
        if clause.start < self._keys.quoted_until:
            return []
        if clause.is_keyed:
            return self._keys.read(clause, self._heading)
        for form in clause.forms:
            verb = find_verb(clause, form)
            if verb and (found := self._read_form(clause, form, verb)):
                return found
        self._person = None
        return []

    def _read_form(self, clause: Clause, form: Form, verb: Verb) -> list[Statement]:
        clause = clause._replace(start=verb.claim_start)
        if form.reading == "property":
            self._person = None
            return forms.read(clause, form, verb, self._speaker, self._heading)
        subject = self._subject(clause, verb)
        if subject is None and self._leaves_out_owner(clause, form, verb):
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

    def _leaves_out_owner(self, clause: Clause, form: Form, verb: Verb) -> bool:
        """As a note that opens with "Lives in Leeds" does."""
        return clause.body == 0 and not verb.subject and subjects.is_left_out(clause.words, form)

    def _subject(self, clause: Clause, verb: Verb) -> Subject | None:
        language = clause.language
        words = f"{verb.helpers} {verb.words}".lower().split()
        first_person = not language.speaker_verbs.isdisjoint(words)
        if not verb.subject:
            # "I switched jobs and now work at Globex", but not "I want to move and work at Globex".
            carried = self._opens_with_speaker and language.change.regex.search(clause.opener)
            if first_person and (language.drops_subject or words[0] in language.speaker or carried):
                return Subject(self._speaker, Identity.CERTAIN)
            return self._person
        if clause.body == 0 and subjects.is_named(verb.subject):
            return Subject(subjects.name_for(self._speaker), Identity.CERTAIN)
        head = verb.subject.lower().rpartition(" ")[2]
        takes_form = head in language.speaker or head in language.plural_subjects
        if first_person and not takes_form and language.third_person_helpers.isdisjoint(words):
            return None  # "Cities like Porto".
        return read_person(verb.subject, self._speaker, language, self._caseless)


# The built-in extractor of plain statements. It prefers missing a fact to inventing one.
#
# A text is cut into `sentences` and `clauses`. The `reader` finds a known verb or a key in each,
# and `people`, `properties` or `keys` reads the `subjects`, `values` and `marks` around it. The
# words themselves are in `english` and `portuguese`. `holdings` reads plans, counts and vehicles,
# and `doubts` drops what makes no sense.


MOST_SENTENCES_READ = 500
"""Of those with a known verb or a key. It bounds what one huge record adds to every rebuild."""


def extract(parse: Parse, speaker: str) -> tuple[Statement, ...]:
    """The claims that `text` makes about the present, in order. `speaker` is who "I" is."""
    return sensible(parse.text, speaker, read_statements(parse, speaker))


def sensible(text: str, speaker: str, read: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """The statements that are the speaker's own and make sense, with "User" taken for the owner."""
    own = own_words(text, speaker) if read else text
    kept = []
    for statement in read:
        is_own = own[statement.value_span[0]] != BLANK
        if is_own and makes_sense(text, speaker, statement):
            kept.append(statement)
    return tuple(subjects.claimed(text, speaker, statement) for statement in kept)


def read_statements(parse: Parse, speaker: str) -> tuple[Statement, ...]:
    """All that has the shape of a claim, outside quotations, before `sensible` weeds it."""
    if not may_state(parse):
        return ()
    if is_tidy(parse.text):
        return _extract(parse, speaker)
    tidied = Tidied(parse.text)
    return tuple(map(tidied.in_original, _extract(parse.of(tidied.text), speaker)))


def _extract(parse: Parse, speaker: str) -> tuple[Statement, ...]:
    parse = parse.of(without_quotations(parse.text))
    reader = Reader(parse.text, speaker)
    found: list[Statement] = []
    for sentence, language in islice(_candidates(parse), MOST_SENTENCES_READ):
        found += reader.read(sentence, language)
    return tuple(found)


def _candidates(parse: Parse) -> Iterator[tuple[Sentence, Grammar]]:
    for sentence in statements_of(parse):
        is_short = sentence.end - sentence.start <= LONGEST_SENTENCE
        if is_short and (language := language_of(parse.text[sentence.start : sentence.end])):
            yield sentence, language

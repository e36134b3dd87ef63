"""A quick look at a text, which spares most ordinary chat a full reading."""

import re
from typing import NamedTuple

from mnemolog.domain.change.topics import CHOICES, TOPIC_OF_WORD
from mnemolog.domain.change.values import VALUE_WORDS
from mnemolog.domain.change.wording import plain
from mnemolog.domain.language.words import word_set

_SHORT = 90
_LONGEST_TEXT = 4000
_SEPARATORS = str.maketrans(dict.fromkeys(",;:.!?()\"'-/", " "))
_DIGITS_OR_EMAIL = re.compile(r"\d+|(?<= )\w{1,64}@\w+")
_VALUE_WORDS = (VALUE_WORDS | CHOICES) - {"one", "once", "may"}
_CHANGE_WORDS = word_set("""
    instead actually meant switch switched switching swapped moved relocated migrated replaced
    rescheduled postponed upgraded downgraded promoted transferred renamed anymore cancel cancelled
    canceled quit stopped sold ditched scrapped retired resigned fired sacked divorced nowadays
    currently hate dislike mudei mudou troquei cancelei parei agora
""")
_CHANGE_PHRASE = re.compile(
    r" (?:no longer|used to|from now|these days|g[ai]ven? up|gone off|broke up|changed (?:to|my)"
    r"|tak(?:ing|en) over|(?:is|are|m|re|i|we) now|back to|(?:my|our) (?:new|next)|lost my job"
    r"|laid off|left (?:my|the)|has left|next up) "
)
_STATEMENT = re.compile(
    r" (?:(?:my|our) \w+ (?:\w+ )?(?:is|are)|(?:i|we) (?:use|work|keep|own|prefer|take|go)) "
)


class Signs(NamedTuple):
    """What a text seems to hold."""

    short: bool
    values: frozenset[str]
    """Its numbers, days, months and addresses, and the likes of a make of car."""
    topics: frozenset[str]
    states: bool
    """It has words such as "my plumber is" or "we use"."""
    announces: bool
    personal: bool
    """It has an "I" or a "my"."""

    @property
    def may_state_a_value(self) -> bool:
        return self.short or self.states or bool(self.values or self.topics)

    def may_change(self, earlier: "Signs") -> bool:
        """Whether there is any sign that this text changes an earlier one."""
        if self.announces or (self.states and earlier.states) or (self.short and earlier.short):
            return True
        if earlier.values and self.values - earlier.values:
            return True
        is_plain = self.short or earlier.short or self.states or earlier.states
        return is_plain and not self.topics.isdisjoint(earlier.topics)


def find_signs(text: str) -> Signs:
    words = plain(text[:_LONGEST_TEXT]).lower().translate(_SEPARATORS).split()
    spaced = f" {' '.join(words)} "
    announces = not _CHANGE_WORDS.isdisjoint(words) or _CHANGE_PHRASE.search(spaced)
    return Signs(
        short=len(text) <= _SHORT,
        values=_VALUE_WORDS.intersection(words).union(_DIGITS_OR_EMAIL.findall(spaced)),
        topics=frozenset(map(TOPIC_OF_WORD.__getitem__, TOPIC_OF_WORD.keys() & words)),
        states=_STATEMENT.search(spaced) is not None,
        personal=" i " in spaced or " my " in spaced,
        announces=bool(announces),
    )

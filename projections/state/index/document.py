"""What the index keeps of a text."""

from datetime import datetime, tzinfo

from msgspec import Struct

from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.language.cues import CueKind
from mnemolog.domain.language.dates import NUMBERS, UNITS, mentions
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.passages import passages
from mnemolog.domain.language.terms import FIRST_PERSON, inner_words, search_form, words
from mnemolog.domain.lazy import regex

ASKS = 1
ENDS_ASKING = 2
SPEAKS_OF_SELF = 4
ADDRESSES_SOMEONE = 8
HAS_DATE = 16
HAS_DURATION = 32
HAS_NAME = 64
HAS_NUMBER = 128
IS_TRUSTED = 256
BY_ASSISTANT = 512
CUED: dict[CueKind, int] = {"safety": 4096, "need": 8192, "rule": 16384, "preference": 32768}
"""The traits of a trusted text that has a sentence with such a cue."""

_FULL_STOP = regex(r"[.!。！](?:\s|$)")
_NAME = regex(r' (?:(?<=[a-zà-ÿ] )[A-ZÀ-Ý]\w|["“]\w)')
# A capitalised word that stands alone before a pause, as in "Thanks, Ana!" or "Hi Bo, ...".
_ADDRESS = regex(
    r"[A-ZÀ-Ý](?:(?<=^.)|(?<=[,.!?] .)|(?<=\b[HhOo]i .)|(?<=[Hh]ey .)|(?<=ello .)|(?<=anks .)"
    r"|(?<=you .)|(?<=[Ww]ow .)|(?<=[Oo]l[aá] .))\w+(?: ?[,.!?]| -|$)"
)
_DIGIT = regex(r"\d")
_NUMBER_WORDS = frozenset(name for name, number in NUMBERS.items() if 2 <= number <= 12)
_UNIT_WORDS = frozenset(UNITS)


def traits(text: str, words: list[str], source: str, *, dated: bool) -> int:
    last_question = max(text.rfind("?"), text.rfind("？"), text.rfind("؟"))
    asks = last_question >= 0
    said = set(words)
    return (
        ASKS * asks
        | ENDS_ASKING * (asks and not _FULL_STOP.search(text, last_question))
        | SPEAKS_OF_SELF * (not FIRST_PERSON.isdisjoint(said))
        | ADDRESSES_SOMEONE * bool(_ADDRESS.search(text))
        | HAS_DATE * dated
        | HAS_DURATION * (not _UNIT_WORDS.isdisjoint(said))
        | HAS_NAME * bool(_NAME.search(text))
        | HAS_NUMBER * (not _NUMBER_WORDS.isdisjoint(said) or bool(_DIGIT.search(text)))
        | IS_TRUSTED * (source in TRUSTED)
        | BY_ASSISTANT * (source == "assistant")
    )


class Passage(Struct, array_like=True, gc=False):
    """A part of a text that is short enough to embed."""

    start: int
    end: int
    parts: list[tuple[str, bool]]
    """Its words in runs, with spaces between them, and whether each run is in a question."""


class Document(Struct, array_like=True, gc=False):
    """Days are ordinals of the calendar."""

    passages: list[Passage]
    day: int
    dates: list[tuple[int, int]]
    """The first and last day of each period that it mentions."""
    traits: int


def read_document(parse: Parse, day: int, source: str) -> Document:
    """Relative dates count from `day`."""
    text = parse.text
    all_words: list[str] = []
    found = []
    for start, end in passages(text):
        parts = []
        for part, asks in parse.of(text[start:end]).statements_and_questions():
            part_words = words(search_form(part))
            all_words += part_words
            parts.append((" ".join(part_words + inner_words(part)), asks))
        found.append(Passage(start, end, parts))
    dates: dict[tuple[int, int], None] = {}
    for mention in mentions(search_form(text), all_words, day, any_year=False):
        dates.update(dict.fromkeys(mention.readings))
    return Document(found, day, list(dates), traits(text, all_words, source, dated=bool(dates)))


def local_day(moment: datetime, zone: tzinfo) -> int:
    """The ordinal of the calendar day in that zone."""
    try:
        return (moment.astimezone(zone) if moment.tzinfo else moment).toordinal()
    except OverflowError:  # The first or last day that Python can count.
        return moment.toordinal()

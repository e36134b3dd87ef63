"""The prompt with which a model reads a stretch, and the reading of its answer."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

import orjson
from pydantic import Field, ValidationError

from mnemolog.domain.proposals.sheet import (
    Findings,
    FoundEnding,
    FoundFact,
    FoundLink,
    Line,
    Sheet,
)
from mnemolog.infrastructure.models.answers import DATA_ONLY, ModelAnswer, misfit, read_answer
from mnemolog.infrastructure.models.answers import Sentence as AnySentence
from mnemolog.infrastructure.models.answers import ShortName as AnyName

MOST_FACTS = 20
MOST_ENDINGS = 8
MOST_LINKS = 40
_VOICE_CHARS = 40

INSTRUCTIONS = f"""You keep a memory up to date. {DATA_ONLY}
"text" has new messages, "earlier" has older ones, and "known" has facts that hold. Each line \
starts with its id in brackets. Report only what the messages in "text" plainly say. Questions, \
guesses, wishes and hearsay say nothing. Most messages need no entry, and a list may be empty.
In every entry, id is a message in "text", and quote is a few of its words, copied exactly.

facts: lasting facts.
- subject: who or what it is about, or "I" for the message's speaker.
- attribute: a short noun, the same as in "known" if it is there. Use "home" for where someone \
lives, "employer" for where they work and "likes" for what they like.
- value: as it is written in the quote.
- many: true if several values can hold at once, as with likes.
- replaces: true only if the message marks a change from an earlier value.

endings: a message says that a fact is over, as in "I sold the van". fact is its id in "known".

links: a message bears on an older message, whose id is target.
- "updates": something in the target is no longer true. target_quote is just the outdated words. \
Give a link for each message that has the old value, replies too. One more of something, a \
one-off, or the same about someone else is no update.
- "restates": the same speaker gives the same preference, habit or complaint again. target_quote \
is the target's words for it."""

_ID, _FLAG = {"type": "integer"}, {"type": "boolean"}
# Without a limit, a small model copies the whole transcript into each quote until it is cut off.
_WORDS = {"type": "string", "maxLength": 160}
_NOUN = {"type": "string", "maxLength": 60}


def _list_of(most: int, **fields: object) -> dict[str, object]:
    # The quote comes early so that the model writes the rest with its evidence in view.
    properties = {"id": _ID, "quote": _WORDS, **fields}
    item = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "array", "maxItems": most, "items": item}


SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "facts": _list_of(
            MOST_FACTS, subject=_NOUN, attribute=_NOUN, value=_WORDS, many=_FLAG, replaces=_FLAG
        ),
        "endings": _list_of(MOST_ENDINGS, fact=_ID),
        "links": _list_of(
            MOST_LINKS,
            relation={"type": "string", "enum": ["updates", "restates"]},
            target=_ID,
            target_quote=_WORDS,
        ),
    },
    "required": ["facts", "endings", "links"],
}
"""Written out, because it is sent with every call and pydantic's is twice as long."""

_Name = Annotated[AnyName, Field(min_length=1, pattern=r"^[^\x00-\x1f]+$")]
_Sentence = Annotated[AnySentence, Field(min_length=1)]


class _Fact(ModelAnswer):
    id: int | None = None
    quote: _Sentence
    subject: _Name
    attribute: _Name
    value: _Sentence
    many: bool = False
    replaces: bool = False


class _Ending(ModelAnswer):
    id: int
    quote: _Sentence
    fact: int


class _Link(ModelAnswer):
    id: int
    quote: _Sentence
    relation: Literal["updates", "restates"]
    target: int
    target_quote: _Sentence


class _Lists(ModelAnswer):
    """Its items are checked one by one, so that a bad one does not cost the others."""

    facts: list[Any] | None = None
    endings: list[Any] | None = None
    links: list[Any] | None = None


_Item = TypeVar("_Item", bound=ModelAnswer)


def material(sheet: Sheet) -> str:
    """As JSON strings, stored text cannot close its quotes and pose as part of the prompt."""
    known = []
    for fact in sheet.facts:
        known.append(_one_line(f"[{fact.id}] {fact.subject}, {fact.attribute}: {fact.value}"))
    shown = {
        "earlier": _transcript(sheet.earlier),
        "known": "\n".join(known),
        # A model that reads only `speaker` and `text` gets each message's own speaker this way.
        "speaker": "I",
        "text": _transcript(sheet.messages),
    }
    return orjson.dumps(shown).decode()


def read_findings(answer: str) -> Findings:
    """Raises `UnusableAnswer` unless it has one of the lists, with a sound item or with none."""
    lists = read_answer(answer, _Lists)
    if not lists.model_fields_set:
        raise misfit("missing")
    facts = [FoundFact(**vars(each)) for each in _sound(lists.facts, _Fact, MOST_FACTS)]
    endings = [FoundEnding(**vars(each)) for each in _sound(lists.endings, _Ending, MOST_ENDINGS)]
    links = [FoundLink(**vars(each)) for each in _sound(lists.links, _Link, MOST_LINKS)]
    given = sum(len(each or ()) for each in (lists.facts, lists.endings, lists.links))
    sound = len(facts) + len(endings) + len(links)
    if given and not sound:
        raise misfit("no entry is whole")
    return Findings(tuple(facts), tuple(endings), tuple(links), given - sound)


def _sound(items: list[Any] | None, shape: type[_Item], most: int) -> list[_Item]:
    found = []
    for item in (items or [])[:most]:
        try:
            found.append(shape.model_validate(item))
        except ValidationError:
            continue
    return found


def _transcript(lines: Iterable[Line]) -> str:
    """A line for each message, under a date wherever the day or the session changes."""
    written, heading = [], None
    for line in lines:
        if heading != (line.day, line.session):
            heading = (line.day, line.session)
            written.append(f"{line.day:%a} {line.day.isoformat()}")
        voice = line.voice[:_VOICE_CHARS]
        role = "" if line.source in ("user", voice) else f"({line.source}) "
        written.append(_one_line(f"[{line.id}] {role}{voice}: {line.text}"))
    return "\n".join(written)


def _one_line(text: str) -> str:
    """Stored text never starts a line, so it cannot pose as another message."""
    return " ".join(text.split())

"""Which parts of a text are in its speaker's own voice?

Only those may give the speaker a fact, a need or a rule. The rest is stored and searched like any
other text, so a doubt is settled against the speaker: that costs a fact, and hides nothing.

Other words come in two shapes. A quotation has marks at both ends. A paste has a start, such as an
introduction or a mail's header, and nothing says where it ends, so it takes the rest of the text.
"""

import re
from collections.abc import Callable, Iterator

from mnemolog.domain.language.lexicon import Voice, any_case
from mnemolog.domain.language.lexicons import in_any_language, said_in_any_language
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import STOP_WORDS, words
from mnemolog.domain.lazy import regex

BLANK = "\0"
"""What stands for each character that is not the speaker's own."""

_LINES_OF_A_DOCUMENT = 20
_LONGEST_INTRODUCTION = 300
_PRAISE_REACH = 30
_DASHES = ("-", "–", "—")


def _worded(wordings: Callable[[Voice], str], template: str = r"\b(?:{})\b") -> re.Pattern[str]:
    """One of the patterns of `Voice`, in any language."""
    return said_in_any_language(lambda lexicon: wordings(lexicon.voice), template)


_QUOTATION = any_case(r"""(?m)
    (?P<fence>```|~~~|"{3}|'{3})(?s:.*?)(?:(?P=fence)|\Z)|^>.*|(?<!\[)\[[^\[\]\n]{0,400}\]
    |"[^"]{0,2000}"|“[^“”]{0,2000}”|«[^«»]{0,2000}»|‘[^‘\n]{0,2000}[.!?]’
    |(?<!\S)'(?=\w)(?:[^'\n]|'(?=\w)){0,2000}?[.!?]'(?!\w)""")
_MAY_QUOTE = regex(r"""["“‘«\[>`~'](?:(?<!')|(?<=['.!?]'))""")
_INNER_END = regex(r"[.!?;…,]\s|\n")

# Layout that nobody uses for their own turn in a conversation.
_LAYOUT = any_case(r"""(?m)
    ^[ \t*]{0,8}(?:
    (?:from|subject|de|assunto):.*\n[ \t*]{0,8}[\w-]{2,12}:|(?:fwd?|subject|assunto):
    |[-=_]{2,20} ?\w[\w ]{0,40}[-=_]{2}|(?:begin )?forwarded\b[\w ]{0,30}:?\r?$
    |<[a-z][\w-]{0,40}(?: [^<>\n]{0,200})?>|[★☆⭐]{3}|\d[\d/., -]{5,12}\d:\d\d.{0,6} - .{1,40}:
    )|^\*[a-z]+s [^*\n]{1,200}\*(?!\*)""")
_RULE = any_case(r"(?m)^[-=_*]{3,}\r?$")
_GREETING = _worded(lambda voice: voice.salutation, r"(?m)^(?:{})\b.{0,30}[,!]\r?$")
_SIGNATURE = regex(
    r"^(?:[A-Z]\w+(?: \w+){0,2},\s{1,4}|[-–—]{1,2} ?)(?P<name>[A-Z]\w+(?: [A-Z][\w.]*)?)\r?$",
    re.MULTILINE,
)
_BARE_SIGNATURE = regex(r"[.!?]\r?\n\s*(?P<name>[A-Z][a-zß-ÿ]+(?: [A-Z][a-zß-ÿ]*)?)\s*\Z")
_LINE_OF_VERSE = regex(r"[,;]\r?\n(?=[A-Z])")
_SPEAKERS_LABEL = regex(r"^[\0 ]{0,40}(?P<name>[A-Z]\w+(?: [A-Z]\w+)?): (?P<said>.*)", re.M)
_FIRST_PERSON = regex(r"\b(?:I|[Ee]u)\b")
_ITEM = regex(r"\s*(?:[-*•] |\d+[.)] |[\w ]{1,30}: )")

# An introduction has no layout of its own, so it is known by a few words.
_CUES = in_any_language(lambda lexicon: lexicon.voice.cues)
_PLAYFUL = in_any_language(lambda lexicon: lexicon.voice.playful)
_POINTS_AT_WRITING = _worded(lambda voice: voice.points_at_writing)
_NAMES_WRITING = _worded(lambda voice: voice.names_writing)
_ASKS_TO_EDIT = _worded(lambda voice: voice.asks_to_edit)
_NAMES_OTHER_WORDS = _worded(lambda voice: voice.names_other_words)
_POINTS = _worded(lambda voice: voice.points)
_POINTS_BACK = _worded(lambda voice: voice.points_back)
_ABOUT_ONESELF = _worded(lambda voice: voice.about_oneself)
_STAGES = _worded(lambda voice: voice.stages, r"[-*• ]{0,4}(?:{})(?![\w'’]|-\w)")
_CASTS = _worded(lambda voice: voice.casts, r"[-*• ]{0,4}(?:{}) ")
_PLAYS = _worded(lambda voice: voice.plays)
_JOKES = _worded(lambda voice: voice.jokes)
_REQUEST = any_case(r"\?\s*\Z|\A(?!(?:i|we|my|our|eu)\b)")
_THANKS = in_any_language(lambda lexicon: lexicon.voice.thanks)
_GREETINGS = in_any_language(lambda lexicon: lexicon.greetings)
_SMALL_TALK = (
    _GREETINGS
    | STOP_WORDS
    | in_any_language(lambda lexicon: lexicon.pleasantries | lexicon.chatter)
)
_HANDING = in_any_language(lambda lexicon: lexicon.pointers | lexicon.voice.handing)
_PIECE = regex(r"(\S(?:[^.!?:;…\n–— ]++|[.!?:;…](?=\S)| (?!-+ ))*+(?:[.!?:;…–—]| -+)?)(\s*)")
"""Words up to the end of a sentence or a line, a colon or a dash; and the space after them."""


def own_words(parse: Parse, speaker: str = "") -> str:
    """The text, as long as before, with `BLANK` for all that is not in the speaker's own voice."""
    text = _without_quotations(parse.text)
    end = min(_starts_of_pastes(parse, text, speaker), default=len(text))
    return text[:end].ljust(len(text), BLANK)


def _without_quotations(text: str) -> str:
    """The text with its quotations blanked. A few words in quotes are a title or a value."""
    if not _MAY_QUOTE.search(text):
        return text
    return _QUOTATION.sub(_blank, text)


def _blank(quotation: re.Match[str]) -> str:
    quoted = quotation[0]
    is_short = quoted[0] in '"“«' and not quotation["fence"] and not _INNER_END.search(quoted)
    return quoted if is_short else BLANK * len(quoted)


def _starts_of_pastes(parse: Parse, text: str, speaker: str) -> Iterator[int]:
    if parse.has_any(_PLAYFUL):
        if _JOKES.search(text):
            yield 0
        if role := _PLAYS.search(text):
            yield role.start()
    has_lines = "\n" in text
    if layout := _LAYOUT.search(text) if has_lines else _LAYOUT.match(text):
        yield layout.start()
    yield from _introduced(text, may_point=parse.has_any(_CUES))
    if has_lines:
        yield from _letter(text, speaker)
        yield from _dialogue(text)
        yield from _document(text)


def _introduced(text: str, *, may_point: bool) -> Iterator[int]:
    """The first sentence that stages a fiction, or the end of the first that hands over."""
    for piece in _PIECE.finditer(text):
        sentence, ends_line = piece[1][-_LONGEST_INTRODUCTION:], "\n" in piece[2]
        if _STAGES.match(text, piece.start()) or _casts(piece[1], text, piece.start()):
            yield piece.start()
            return
        following = text[piece.end() : piece.end() + _LONGEST_INTRODUCTION]
        if not following or following[0] == BLANK:
            continue  # Where a quotation ends is known.
        points = may_point and _POINTS_AT_WRITING.search(sentence)
        if points or _hands_over(sentence, ends_line, following):
            yield piece.end(1)
            return


def _casts(sentence: str, text: str, start: int) -> bool:
    """Praise ("You are a star!") is exclaimed, or comes with thanks. A role is given plainly."""
    if not _CASTS.match(sentence) or sentence.endswith("!"):
        return False
    return _THANKS.isdisjoint(words(text[max(0, start - _PRAISE_REACH) : start] + sentence))


def _hands_over(sentence: str, ends_line: bool, following: str) -> bool:
    is_label = sentence.endswith(":")
    if not (ends_line or is_label):
        return sentence.endswith(_DASHES) and bool(_NAMES_WRITING.search(sentence))
    if _ABOUT_ONESELF.search(sentence):
        return False
    if _NAMES_WRITING.search(sentence) or _ASKS_TO_EDIT.match(sentence):
        return True
    points = bool(_POINTS.search(sentence))
    if not is_label:
        return points and bool(_REQUEST.search(sentence))
    names_other_words = points or bool(_NAMES_OTHER_WORDS.search(sentence))
    if not ends_line:
        # "Email: ana@example.org" is a key with its value.
        return names_other_words and " " in sentence and bool(_FIRST_PERSON.search(following))
    return names_other_words or not (_ITEM.match(following) or _is_a_remark(sentence))


def _is_a_remark(label: str) -> bool:
    """As "Good to know:" and "One more thing:", which name nothing and ask for nothing."""
    said = words(label)
    return len(said) > 1 and _SMALL_TALK.issuperset(said) and _HANDING.isdisjoint(said)


def _letter(text: str, speaker: str) -> Iterator[int]:
    """A greeting in mid-text starts a letter. So does the top, if someone else signs it."""
    greeting = _GREETING.search(text)
    if greeting and text[: greeting.start()].strip():
        yield greeting.start()
        return
    signature = _SIGNATURE.search(text, text.index("\n"))
    signature = signature or _BARE_SIGNATURE.search(text[-_LONGEST_INTRODUCTION:])
    if signature and (greeting or not _ITEM.match(signature[0])):
        name = set(words(signature["name"]))
        if name.isdisjoint(words(speaker)) and not _SMALL_TALK.issuperset(name):
            yield 0


def _dialogue(text: str) -> Iterator[int]:
    """Lines that start with a name are a transcript, if two of the names say "I"."""
    starts: dict[str, int] = {}
    for label in _SPEAKERS_LABEL.finditer(text):
        if _FIRST_PERSON.search(label["said"]) and not _ABOUT_ONESELF.search(label["name"]):
            starts.setdefault(label["name"], label.start())
    if len(starts) > 1:
        yield min(starts.values())


def _document(text: str) -> Iterator[int]:
    """Verse, a long listing, what follows a rule, and what a closing request points back at."""
    lines = [line for line in text.splitlines() if line.strip(f"{BLANK} \t")]
    if not lines or _ABOUT_ONESELF.search(lines[0]):
        return
    if rule := _RULE.search(text):
        yield rule.start()
    is_verse = len(_LINE_OF_VERSE.findall(text)) > 1 and not _GREETING.search(text)
    if is_verse:
        yield 0
    if len(lines) >= _LINES_OF_A_DOCUMENT:
        yield text.index(lines[0]) + len(lines[0])
    last = lines[-1].strip()
    if len(lines) > 1 and len(last) <= _LONGEST_INTRODUCTION and _REQUEST.search(last):
        points_back = _POINTS_BACK.search(last) or _POINTS_AT_WRITING.search(last)
        if points_back and BLANK not in text:
            yield 0

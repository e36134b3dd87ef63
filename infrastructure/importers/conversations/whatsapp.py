"""A chat that WhatsApp exported as text. A message runs on until the next line with a time.

A message is known by its minute, speaker and text. Times are read in the space's zone. Android's
notes for a deleted message are recognised in English only. A chat whose lines start in an unknown
way is refused, and `--format lines` stores it undated.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import TEXT_BYTES
from mnemolog.domain.language.words import normalize
from mnemolog.infrastructure.importers.conversations.turns import identified
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    KIB,
    BadRow,
    Finding,
    Refs,
    Skipped,
    fingerprint,
    guarded,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import TEXT_SUFFIXES, Format, Sample

# The line that starts a WhatsApp message. The phone's kind and language decide how it looks.
#
#   Android       14/03/2023, 09:05 - Ines: Hello
#   iPhone        [14/03/2023, 09:05:11] Ines: Hello
#   Web           [09:05, 14/03/2023] Ines: Hello
#   Older iPhone  14/03/2023 09:05:11: Ines: Hello


MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
"""Invisible marks of writing direction, which WhatsApp puts around names and its own words."""
WITHOUT_MARKS = dict.fromkeys(map(ord, MARKS))

_WORD = r"[^\W\d]{3,10}\.?"
_GAP = r"[./-] ?[\u200e\u200f]?"
_NUMERIC_DATE = rf"\d{{1,4}}\u200f?{_GAP}\d\d?\u200f?{_GAP}\d{{1,4}}"
_NAMED_DATE = rf"\d\d?[ -]{_WORD}[ -]\d{{2,4}}|{_WORD} \d\d?,? \d{{4}}"
_DATE = rf"(?P<date>{_NUMERIC_DATE}|{_NAMED_DATE})\.?"
_PERIOD = r"[^\W\d][^\d\]\[,:–-]{0,15}?"
_TIME = (
    rf"(?P<before>{_PERIOD})?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"\s?(?P<after>{_PERIOD})?"
)
_START = f"[{MARKS}\\s]{{0,8}}"
LAYOUTS = (
    re.compile(rf"{_START}{_DATE}(?P<comma>[,،])?\s{_TIME}\s[-–]\s"),
    re.compile(rf"{_START}\[{_DATE}(?P<comma>[,،])?\s{_TIME}\]\s"),
    re.compile(rf"{_START}\[{_TIME}(?P<comma>,)\s{_DATE}\]\s"),
    re.compile(rf"{_START}{_DATE}(?P<comma>[,،])?\s{_TIME}:\s"),
)
_UNKNOWN_LAYOUT = re.compile(
    r"(?!\W{0,3}\d{4}-)(?=.{0,20}\d\D{1,3}\d\d?\D{1,3}\d\d).{0,40}\d[:.]\d\d\D[^\d:]{0,8}?"
    r"(?P<name>\w[^:]{0,40}): "
)
"""A date that is not ISO's, a time and a name, in any arrangement."""
# A notice has no speaker, but may quote a group's name that has a colon in it.
_SPEAKER = re.compile(r'(?P<name>[^:"“„«]{1,100}|[^:"]{1,50}"[^:"]{1,50}"[^:"]{0,50}):(?:\s|$)')

_MORNING = ("am", "vorm", "damanhã", "damadrugada", "上午", "凌晨", "午前", "오전", "ص")
_AFTERNOON = ("pm", "nachm", "datarde", "danoite", "下午", "晚上", "午後", "오후", "م")
_FILLERS = ("", "at", "klo", "kl", "à", "às", "um", "uhr", "h")


class Header(NamedTuple):
    """A message's first line. A notice of the app has no speaker."""

    time: str
    speaker: str | None
    text: str
    has_media: bool = False


def header_of(line: str, layout: re.Pattern[str]) -> Header | None:
    match = layout.match(line)
    if match is None:
        return None
    rest = line[match.end() :]
    speaker = _SPEAKER.match(rest)
    if speaker is None:
        return Header(_time(match), None, rest)
    # An iPhone writes "~ " before the name of someone who is not a contact.
    name = " ".join(speaker["name"].translate(WITHOUT_MARKS).removeprefix("~").split())
    return Header(_time(match), name, rest[speaker.end() :], line.startswith(_APPS_OWN_WORDS))


def _time(match: re.Match[str]) -> str:
    """The time in a spelling that the importer's dates take, or else as it was written."""
    date = match["date"].translate(WITHOUT_MARKS)
    clock = f"{int(match['hour'])}:{int(match['minute']):02}:{int(match['second'] or 0):02}"
    written = f"{match['before'] or ''}{match['after'] or ''}"
    period = re.sub(r"[\s.]", "", written).lower()
    if period in _FILLERS:
        return f"{date} {clock}"
    if period in _MORNING or period in _AFTERNOON:
        return f"{date} {clock} {'am' if period in _MORNING else 'pm'}"
    return f"{date} {written.strip()} {clock}"


_APPS_OWN_WORDS = "\u200e"
"""An iPhone starts every notice and placeholder with this mark, in any language."""
_PLACEHOLDER = re.compile(
    r"<[^\W\d][^\W\d]*(?: [^\W\d]+){1,4}>|null|Waiting for this message\.?"
    r"|(?:This message was|You) deleted(?: this message)?\.?|(?:\w+ omitted)",
    re.IGNORECASE,
)
_ATTACHED_FILE = re.compile(
    r"\u200e?(?:[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.{1,40}\)|.{1,200} \(file attached\))(?:\n|$)"
)
_TRAILING_NOTE = re.compile(
    r"(?:\u200e<[^<>\n]{1,200}>|\u200e\w+ omitted|<This message was edited>)$"
)
_MEDIA_NOTE = re.compile(
    r"(?:^[^\n]{1,255}\.(?:\w{2,5} •|pdf|docx?|xlsx?|pptx?|zip|txt|csv|vcf) )?"
    r"\u200e[^\n]{1,300}\Z"
)
"""What an iPhone writes after a caption or a file's name, such as its pages, in any language."""
_CHAT_NAME = re.compile(r"WhatsApp Chat (?:with|-) (.+?)(?: \(\d+\))?(?:\.txt|\.zip)?(?:/|$)")
_LOG_LEVELS = frozenset({"trace", "debug", "info", "notice", "warn", "warning", "error", "fatal"})
_LINES_ABOVE = 5
"""The most lines of a title that someone may have typed above the first message."""


class _Chat:
    """Reads one file as one session."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._dates = FileDates(file.options.day_first, self._every_date)
        self._refs = Refs("whatsapp")
        named = _CHAT_NAME.search(file.name)
        self._session = f"whatsapp:{named[1]}" if named else None

    def read(self) -> Iterator[Finding]:
        for place, header, text in self._messages():
            if header is None:
                yield Skipped(place, "text above the first message")
            elif header.speaker is None:
                yield Skipped(place, "a notice of the app, such as someone joining")
            else:
                yield from guarded(place, self._message(place, header, text))

    def _messages(self) -> Iterator[tuple[str, Header | None, str]]:
        """Each message with its continued lines. The first one settles the layout."""
        layout, header, first, lines, size = None, None, 1, list[str](), 0
        for number, line in enumerate(self._file.lines(), 1):
            layout = layout or _layout_of(line)
            if layout and (found := header_of(line, layout)):
                if size <= TEXT_BYTES and (header or "".join(lines).strip()):
                    yield self._file.place(first), header, "".join(lines)
                header, first, lines, size = found, number, [found.text], len(found.text)
            elif size <= TEXT_BYTES:
                lines.append(line)
                size += len(line)
            else:
                continue
            if size > TEXT_BYTES:  # It is refused now, and its further lines are passed over.
                yield self._file.place(first), header, "".join(lines)
        if header is None:
            raise InvalidInput(
                f"{self._file.name} has no line such as '14/03/2023, 09:05 - Ines: Hello'; "
                "export the chat from WhatsApp again, or pass --format lines to store it undated"
            )
        if size <= TEXT_BYTES:
            yield self._file.place(first), header, "".join(lines)

    def _message(self, place: str, header: Header, written: str) -> Iterator[Finding]:
        if len(written) > TEXT_BYTES:
            raise BadRow(f"the message is over the limit of {TEXT_BYTES // KIB} KiB, so split it")
        text = _words_of(_MEDIA_NOTE.sub("", written.strip()) if header.has_media else written)
        if not text:
            yield Skipped(place, "media, a deleted message or a notice of the app")
            return
        at = self._dates.read(place, "the time", header.time)
        # Android gives no seconds, so without them a chat reads the same from either phone.
        minute = at.replace(second=0) if isinstance(at, datetime) else at
        identity = [minute, normalize("NFC", f"{header.speaker}: {_words_of(written)}")]
        self._session = self._session or f"whatsapp:{fingerprint(identity)}"
        fields = {"text": text, "actor": header.speaker, "at": at, "session": self._session}
        fields |= {"source": self._file.options.source, "ref": self._refs.next_for(identity)}
        yield from identified(place, fields)

    def _every_date(self) -> Iterator[tuple[str, object]]:
        return ((place, header.time) for place, header, _ in self._messages() if header)


def _words_of(written: str) -> str:
    """What the person wrote, which for a picture is its caption."""
    text = written.strip()
    if attached := _ATTACHED_FILE.match(text):
        text = text[attached.end() :]
    elif text.startswith(_APPS_OWN_WORDS):
        return ""
    text = _TRAILING_NOTE.sub("", text).translate(WITHOUT_MARKS).strip()
    first_line, _, caption = text.partition("\n")
    if _PLACEHOLDER.fullmatch(first_line.strip()):
        text = caption
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


def _layout_of(line: str) -> re.Pattern[str] | None:
    return next((layout for layout in LAYOUTS if layout.match(line)), None)


def _is_whatsapp(sample: Sample) -> bool:
    """A program's log or a diary can have such lines too, so there must be a sign of a chat."""
    is_text = sample.file.suffix in (*TEXT_SUFFIXES, "")
    opening = [line for line in sample.lines[: _LINES_ABOVE + 1] if _layout_of(line)]
    if not is_text:
        return False
    if not opening or (layout := _layout_of(opening[0])) is None:
        return _has_unknown_layout(sample)  # Reading it says so.
    headers = [header for line in sample.lines if (header := header_of(line, layout))]
    speakers = {header.speaker.lower() for header in headers if header.speaker}
    if not speakers or not speakers.isdisjoint(_LOG_LEVELS):
        return False
    name = sample.file.name.lower()
    if (
        "whatsapp" in name
        or name.endswith("_chat.txt")
        or any(mark in sample.start for mark in MARKS)
    ):
        return True
    match = layout.match(opening[0])
    is_iso = bool(match and not match["comma"] and re.match(r"\d{4}-", match["date"]))
    spoken = sum(1 for header in headers if header.speaker)
    return not is_iso and spoken * 2 >= len(headers)


def _has_unknown_layout(sample: Sample) -> bool:
    names = [
        found["name"].lower() for line in sample.lines if (found := _UNKNOWN_LAYOUT.match(line))
    ]
    if names and _CHAT_NAME.search(sample.file.path.name):
        return True
    return 2 * len(names) > len(sample.lines) > 1 and _LOG_LEVELS.isdisjoint(names)


WHATSAPP = Format(
    name="whatsapp",
    read=lambda file: _Chat(file).read(),
    suffixes=TEXT_SUFFIXES,
    matches_file=_is_whatsapp,
    main_files=re.compile(r"(^|/)_chat\.txt$"),
)

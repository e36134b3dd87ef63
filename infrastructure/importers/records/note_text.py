"""Notes in plain text or Markdown: one record for each paragraph, list item or line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from itertools import accumulate, islice, pairwise, takewhile
from typing import NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import TEXT_BYTES, YEARS
from mnemolog.domain.text.messages import without_encoded_data
from mnemolog.infrastructure.importers.dates import FileDates, as_datetime, calendar_day
from mnemolog.infrastructure.importers.entries import (
    KIB,
    BadRow,
    Finding,
    Moment,
    Notice,
    RecordEntry,
    Refs,
    Skipped,
    guarded,
)
from mnemolog.infrastructure.importers.files.text import Bundle, InputFile, printable
from mnemolog.infrastructure.importers.formats import TEXT_SUFFIXES, Format, Sample
from mnemolog.infrastructure.importers.records.building import RecordBuilder
from mnemolog.infrastructure.importers.spelling import keyword, name_key

# The YAML at the top of a Markdown note, between lines of three hyphens.


_MOST_LINES = 200
_MOST_CHARACTERS = 32 * KIB
_DEEPEST = 32
"""The parser takes seconds over a thousand open brackets."""
_BRACKET = re.compile(r"[][{}]")
_OPENING, _CLOSINGS = "---", ("---", "...")
_FIRST_KEY = re.compile(r"[\w-]+:")
_DATE_KEYS = ("date", "created", "datecreated", "createdat", "creationdate")


class FrontMatter(NamedTuple):
    """What is used of it. A note without any has the length 0."""

    length: int
    """In lines."""
    date: str | None
    title: str
    problem: str | None
    is_drawing: bool


def front_matter(file: InputFile) -> FrontMatter:
    """A tool that adds its own block puts it above the note's, so there can be several."""
    lines = [line[:_MOST_CHARACTERS].rstrip() for line in islice(file.lines(), _MOST_LINES)]
    length, problem = 0, None
    values: dict[str, str] = {}
    while block := _next_block(lines, length):
        start, end = block
        parsed = _parse("\n".join(lines[start:end]))
        if parsed is None:
            if length or not _FIRST_KEY.match(lines[start]):
                break  # It is text between two rules.
            problem = "its front matter is not valid YAML, or is too large"
        values |= parsed or {}
        length = end + 1
    date = next((values[key] for key in _DATE_KEYS if values.get(key)), None)
    title, is_drawing = values.get("title", ""), "excalidrawplugin" in values
    return FrontMatter(length, date, title, None if date else problem, is_drawing)


def _next_block(lines: list[str], at: int) -> tuple[int, int] | None:
    """The first and the closing line of a block that follows `at`, but for blank lines."""
    while at < len(lines) and not lines[at]:
        at += 1
    if lines[at : at + 1] != [_OPENING] or lines[at + 1 : at + 2] == [""]:
        return None
    ends = (end for end in range(at + 2, len(lines)) if lines[end] in _CLOSINGS)
    return next(((at + 1, end) for end in ends), None)


def _parse(text: str) -> dict[str, str] | None:
    """The plain values of a YAML mapping, by keyword. Aliases are never expanded."""
    import yaml

    parsed = None
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(text))
    if len(text) < _MOST_CHARACTERS and max(depths, default=0) <= _DEEPEST:
        # The base loader builds only strings, lists and dicts, and leaves the dates to us.
        with suppress(yaml.YAMLError, RecursionError, ValueError, OverflowError):
            parsed = yaml.load(text, yaml.BaseLoader)
    if not isinstance(parsed, dict):
        return None
    return {
        keyword(key): " ".join(value.split()).removeprefix("[[").removesuffix("]]")
        for key, value in parsed.items()
        if isinstance(value, str)
    }


_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_CLOSING_HASHES = re.compile(r"\s#+$")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r"([-*_=] ?){3,}")
_BULLET = re.compile(r"([-*+•]|\d{1,3}[.)])\s+(?=\S)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


class TextBlock(NamedTuple):
    line: int
    text: str
    level: int = 0
    """The depth of a heading; 0 for anything else."""


def blocks(lines: Iterable[tuple[int, str]], *, markdown: bool) -> Iterator[TextBlock]:
    """Cutting lines of text into paragraphs, list items, headings and fenced code."""
    pending = _Pending()
    fence = ""
    for number, raw in lines:
        line = raw.rstrip()
        if fence:
            pending.add(number, line)
            fence = "" if line.lstrip().startswith(fence) else fence
        elif markdown and (opening := _FENCE.match(line)):
            pending.add(number, line)
            fence = opening[1]
        elif markdown and (heading := _HEADING.match(line)):
            yield from pending.flush()
            yield TextBlock(number, _CLOSING_HASHES.sub("", heading[2]).strip(), len(heading[1]))
        elif markdown and pending.can_be_heading and _UNDERLINE.fullmatch(line):
            yield from pending.flush(level=1 if line[0] == "=" else 2)
        elif not line or _RULE.fullmatch(line):
            yield from pending.flush()
        else:
            yield from pending.add_prose(number, line)
    yield from pending.flush()


def without_bullet(line: str) -> str:
    """The marker is dropped, so that renumbering a list does not make its items new."""
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line


class _Pending:
    """The lines of the block that is being read."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._first = 0
        self._size = 0
        self._is_item = False

    @property
    def can_be_heading(self) -> bool:
        return len(self._lines) == 1 and not self._is_item

    def add(self, number: int, line: str) -> None:
        if not self._lines:
            self._first = number
        # Past the limit the block is refused anyway, so the rest need not be held.
        if self._size <= 2 * TEXT_BYTES:
            self._lines.append(line)
            self._size += len(without_encoded_data(line)) + 1

    def add_prose(self, number: int, line: str) -> Iterator[TextBlock]:
        if _BULLET.match(line):
            yield from self.flush()
            self._is_item = True
        self.add(number, without_bullet(line))

    def flush(self, level: int = 0) -> Iterator[TextBlock]:
        if self._lines:
            yield TextBlock(self._first, "\n".join(self._lines).strip(), level)
        self._lines, self._size, self._is_item = [], 0, False


_MARKDOWN_SUFFIXES = (".md", ".markdown")
_WRAPPED_LINE_LENGTH = 60
_LONGEST_NAME = 255
_NOTION_ID = re.compile(r" [0-9a-f]{32}$")
_DATE_LINE = re.compile(r"[-*_ ]{0,4}date[*_ ]{0,3}:[*_ ]*(\S.{0,60})", re.I)
_LINES_OF_HEADING = 12
_EMPTY_ITEM = re.compile(r"\[[ xX]?\]|[-*+]")
_DRAWING_DATA = re.compile(r"#+ (Drawing|Element Links|Embedded Files)\s*", re.I)
_DRAWING_MARKUP = re.compile(r"^(==⚠.*|%%|#+ Excalidraw Data|#+ Text Elements)\s*$| \^[\w-]{8}$")
_DAILY_NOTE = re.compile(r"\d{4}([-_])\d\d\1\d\d(?!\d)")


def read_lines(file: InputFile) -> Iterator[Finding]:
    lines = enumerate(map(str.strip, file.lines()), 1)
    found = (TextBlock(number, without_bullet(line)) for number, line in lines if line)
    return _Note(file).records(found)


def read_text(file: InputFile) -> Iterator[Finding]:
    return _Note(file).records(blocks(enumerate(file.lines(), 1), markdown=False))


def read_markdown(file: InputFile) -> Iterator[Finding]:
    front = front_matter(file)
    if front.length:
        yield Skipped(file.place(1), "front matter")
    at, problem = _date_of(file, front)
    lines: Iterator[tuple[int, str]] = islice(enumerate(file.lines(), 1), front.length, None)
    if front.is_drawing:
        yield Skipped(file.name, "the shapes of an Excalidraw drawing")
        words = takewhile(lambda line: not _DRAWING_DATA.fullmatch(line[1]), lines)
        lines = ((number, _DRAWING_MARKUP.sub("", line)) for number, line in words)
    stated = None
    if not (at or problem):
        stated, problem = _stated_date(file, front)
    if problem:
        yield Notice(file.place(1), f"the note is not dated: {problem}")
    yield from _Note(file, at, front.title, stated).records(blocks(lines, markdown=True))


class _Note:
    """One file's records. Among other files, the file's name is the heading above them all.

    Each record is built both with that heading and without it, so that a note which was imported
    in one way is known when it is imported in the other.
    """

    def __init__(
        self,
        file: InputFile,
        at: Moment | None = None,
        title: str = "",
        stated: Moment | None = None,
    ) -> None:
        """`at` is the date in the front matter, and `stated` the one in the text."""
        self._file = file
        shared_refs = file.bundle.refs if file.bundle else file.shared_refs
        self._is_named = shared_refs is not None
        names = [_NOTION_ID.sub("", file.path.stem), title]
        self._names = _distinct([printable(name[:_LONGEST_NAME]).strip() for name in names])
        self._at, self._at_if_named, self._stated = at, at or _day_in_name(file), stated
        self._plain_builder = RecordBuilder(file.options.source)
        self._named_builder = RecordBuilder(file.options.source)
        self._plain_refs = Refs("import")
        self._named_refs = shared_refs or Refs("import")

    def records(self, found: Iterator[TextBlock]) -> Iterator[Finding]:
        headings: list[TextBlock] = []
        bare = False
        for block in found:
            if block.level:
                if bare and block.level <= headings[-1].level:
                    yield from self._record(headings[:-1], headings[-1])
                headings = [*(above for above in headings if above.level < block.level), block]
            else:
                yield from self._record(headings, block)
            bare = bool(block.level)
        if bare:  # A heading with nothing under it is a note itself.
            yield from self._record(headings[:-1], headings[-1])

    def _record(self, headings: list[TextBlock], block: TextBlock) -> Iterator[Finding]:
        # "It opens at nine" is found, and understood in a prompt, only with its heading.
        trail = [heading.text for heading in headings]
        place = self._file.place(block.line)
        if _EMPTY_ITEM.fullmatch(block.text) or not without_encoded_data(block.text).strip():
            yield Skipped(place, "no text, such as an empty tick box or encoded data")
            return
        named_trail = _distinct([*self._names, *trail[:1]]) + trail[1:]
        *plain_notices, plain = _built(self._plain_builder, place, trail, block)
        *named_notices, named = _built(self._named_builder, place, named_trail, block)
        yield from named_notices if self._is_named else plain_notices
        if isinstance(plain, RecordEntry) and isinstance(named, RecordEntry):
            yield self._identified(plain, named)
        else:
            yield named if self._is_named else plain

    def _identified(self, plain: RecordEntry, named: RecordEntry) -> RecordEntry:
        # Version 0.1 passed over dates, so a note that it stored has the undated ref.
        undated = plain.fields["ref"]
        plain_ref = self._plain_refs.next_for([undated, self._at]) if self._at else undated
        named_ref = self._named_refs.next_for([named.fields["ref"], self._at_if_named])
        if self._is_named:
            entry = replace(named, known_as=(), known_in_file_as=(plain_ref, undated))
            ref, at = named_ref, self._at_if_named or self._stated
        else:
            entry = replace(plain, known_as=(undated,), known_in_file_as=(named_ref,))
            ref, at = plain_ref, self._at or self._stated
        fields = {**entry.fields, "ref": ref}
        # A note about a day to come was written earlier, and should be found before that day.
        if at and calendar_day(at) <= datetime.now(UTC).date():
            fields["at"] = as_datetime(at)
        return replace(entry, fields=fields)


def _built(
    builder: RecordBuilder, place: str, trail: list[str], block: TextBlock
) -> Iterator[Finding]:
    text = f"{' > '.join(trail)}\n{block.text}" if trail else block.text
    fields = {"text": text, "context": trail[-1] if trail else None}
    return guarded(place, builder.build(place, fields))


def _distinct(names: list[str]) -> list[str]:
    first_spelling: dict[str, str] = {}
    for name in filter(None, names):
        first_spelling.setdefault(name_key(name), name)
    return list(first_spelling.values())


def _date_of(file: InputFile, front: FrontMatter) -> tuple[Moment | None, str | None]:
    """The date that the front matter gives, or else what is wrong with it."""
    if front.date is None:
        return None, front.problem
    bundle = file.bundle
    if bundle is None:
        return _lone_date(file, front.date)
    bundle.dates = bundle.dates or FileDates(file.options.day_first, partial(_every_date, bundle))
    try:
        return bundle.dates.read(file.place(1), "its date", front.date), None
    except BadRow as fault:  # A template has "{{date}}" there.
        return None, str(fault)


def _stated_date(file: InputFile, front: FrontMatter) -> tuple[Moment | None, str | None]:
    """The date in a line such as "Date: 2019-02-12" under the title, as decision records have."""
    lines = enumerate(islice(file.lines(), front.length, None))
    dated = [(n, found[1].strip("*_ ")) for n, line in lines if (found := _DATE_LINE.match(line))]
    if len(dated) != 1 or dated[0][0] >= _LINES_OF_HEADING:
        return None, None  # With several, it is a journal, and none of them dates the whole.
    return _lone_date(file, dated[0][1])


def _lone_date(file: InputFile, text: str) -> tuple[Moment | None, str | None]:
    """One note can seldom show its order of day and month, and is worth having undated."""
    dates = FileDates(file.options.day_first, lambda: [(file.name, text)])
    try:
        return dates.read(file.name, "its date", text), None
    except InvalidInput as doubt:
        return None, str(doubt).removeprefix(f"{file.name}: ")


def _every_date(bundle: Bundle) -> Iterator[tuple[str, object]]:
    for file in bundle.files.values():
        if file.suffix in _MARKDOWN_SUFFIXES:
            with suppress(InvalidInput):  # It is reported as skipped.
                yield file.name, front_matter(file).date


def _day_in_name(file: InputFile) -> Moment | None:
    """A daily note is named after its day."""
    if named := _DAILY_NOTE.match(file.path.stem):
        with suppress(ValueError):
            day = date.fromisoformat(named[0].replace("_", "-"))
            return day if day.year in YEARS else None
    return None


def _is_plain_text(sample: Sample) -> bool:
    return bool(sample.lines) and sample.file.suffix in (*TEXT_SUFFIXES, "")


def _has_paragraphs(sample: Sample) -> bool:
    if not _is_plain_text(sample):
        return False
    pairs = pairwise(sample.lines)
    return any(not below.strip() or _runs_on(above, below) for above, below in pairs)


def _runs_on(above: str, below: str) -> bool:
    """Whether a sentence was wrapped from one line to the next."""
    is_wrapped = len(above) >= _WRAPPED_LINE_LENGTH and not above.rstrip().endswith(tuple(".!?"))
    return is_wrapped and below[0].islower() and not above[0].islower()


MARKDOWN = Format(
    name="markdown",
    read=read_markdown,
    suffixes=_MARKDOWN_SUFFIXES,
    matches_file=lambda sample: bool(sample.start) and sample.file.suffix in _MARKDOWN_SUFFIXES,
    is_edited=True,
)
TEXT = Format(
    name="text",
    read=read_text,
    suffixes=TEXT_SUFFIXES,
    matches_file=_has_paragraphs,
    is_edited=True,
)
LINES = Format(
    name="lines",
    read=read_lines,
    suffixes=TEXT_SUFFIXES,
    matches_file=_is_plain_text,
    is_edited=True,
)

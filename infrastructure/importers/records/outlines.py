"""Outlines and mind maps: a record for each node, or a plan with its tasks."""

import re
from collections.abc import Callable, Iterator
from html import unescape
from typing import NamedTuple
from xml.parsers import expat

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    MAX_LINE_CHARACTERS,
    MAX_OUTLINE_DEPTH,
    Finding,
    ItemEntry,
    Moment,
    Refs,
    Skipped,
    guarded,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import Format, Sample
from mnemolog.infrastructure.importers.records.building import RecordBuilder
from mnemolog.infrastructure.importers.spelling import name_key, truth

_STYLE = re.compile(r"</?(?:b|i|u|s|em|strong|code|mark|span|time|a)(?:\s[^<>]{0,2000})?>", re.I)
_LINK = re.compile(r'<a href="([^"<>]{1,2000})">([^<>]{0,2000})</a>')
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|nbsp|#39);")
_LONGEST_TITLE = 1000


class Node(NamedTuple):
    """One `outline` element. Depth 0 is the document's own title, and 1 a node at the top."""

    place: str
    depth: int
    attributes: dict[str, str]

    @property
    def text(self) -> str:
        return _plain(self.attributes.get("text") or self.attributes.get("title", ""))

    @property
    def note(self) -> str:
        return _plain(self.attributes.get("_note") or self.attributes.get("note", ""))


def _opml_nodes(file: InputFile) -> Iterator[Node]:
    parser = _Parser(file)
    for number, chunk in enumerate(file.chunks()):
        yield from parser.feed(chunk if number else chunk.lstrip("\ufeff \t\n"))
    yield from parser.feed("", is_last=True)


def _plain(html: str) -> str:
    """OPML lets a node's text be HTML, and outliners use that for styles and links."""
    linked = _LINK.sub(lambda a: a[1] if a[1] == a[2] else f"{a[2]} ({a[1]})", html)
    text = _ESCAPE.sub(lambda escape: unescape(escape[0]), _STYLE.sub("", linked))
    return text.replace("\xa0", " ").replace("\r\n", "\n").strip()


class _Parser:
    """Drives expat, which is given text and so pays no heed to the encoding that a file names."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._expat = expat.ParserCreate()
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._characters
        self._expat.EntityDeclHandler = self._declaration
        self._expat.AttlistDeclHandler = self._declaration
        self._open: list[str] = []
        self._title = ""
        self._found: list[Node] = []
        self._since_element = 0

    def feed(self, chunk: str, *, is_last: bool = False) -> list[Node]:
        self._found = []
        if self._since_element > MAX_LINE_CHARACTERS:
            raise self._refusal(f"one node is over {MAX_LINE_CHARACTERS:,} characters; split it")
        self._since_element += len(chunk)
        try:
            self._expat.Parse(chunk, is_last)
        except expat.ExpatError as error:
            problem = expat.ErrorString(error.code)
            raise self._refusal(f"not valid XML ({problem}); mend it, or export it again") from None
        return self._found

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._since_element = 0
        self._open.append(name.lower())
        if self._open[0] != "opml":
            raise self._refusal(f"it starts with <{name:.40}>, so it is not OPML")
        if len(self._open) > MAX_OUTLINE_DEPTH:
            raise self._refusal(f"it is nested over {MAX_OUTLINE_DEPTH} deep; flatten it")
        if self._open[-1] == "outline":
            lowered = {key.lower(): value for key, value in attributes.items()}
            self._found.append(Node(self._place, self._open.count("outline"), lowered))

    def _characters(self, text: str) -> None:
        if self._open == ["opml", "head", "title"]:
            self._title = (self._title + text)[:_LONGEST_TITLE]

    def _end(self, name: str) -> None:
        if self._open == ["opml", "head", "title"]:
            self._found.append(Node(self._place, 0, {"text": self._title}))
        self._open.pop()

    def _declaration(self, *_: object) -> None:
        raise self._refusal("it declares XML entities or defaults, which can swell; remove them")

    @property
    def _place(self) -> str:
        return self._file.place(self._expat.CurrentLineNumber)

    def _refusal(self, problem: str) -> InvalidInput:
        return InvalidInput(f"{self._place}: {problem}")


XML_PROLOGUE = r"(?:<[?!][^<>]*>\s*)*+"
_OPML_START = re.compile(rf"{XML_PROLOGUE}<opml\b", re.I)
_TICKS = ("_complete", "complete", "checked")
_LONGEST_HEADING = 120


class Outline:
    """Walks the nodes, and keeps the path from the document's title to the present one."""

    def __init__(self, file: InputFile, nodes_of: Callable[[InputFile], Iterator[Node]]) -> None:
        self._file = file
        self._nodes_of = nodes_of
        self._builder = RecordBuilder(file.options.source)
        self._dates = FileDates(file.options.day_first, self._every_date)
        self._ids = Refs("outline")
        self._headings: dict[int, str] = {}
        self._items: dict[int, str] = {}

    def read(self) -> Iterator[Finding]:
        as_plan = self._file.options.as_plan
        plan_depth = self._plan_depth() if as_plan else 0
        for node in self._nodes():
            self._headings = {d: text for d, text in self._headings.items() if d < node.depth}
            self._items = {d: id for d, id in self._items.items() if d < node.depth}
            if as_plan and node.text and node.depth >= plan_depth:
                yield from guarded(node.place, self._item(node))
            if node.depth and not (node.text or node.note):
                yield Skipped(node.place, "no text")
            elif node.depth and (node.note or not as_plan):
                yield from guarded(node.place, self._record(node))
            if node.text:
                self._headings[node.depth] = _heading(node.text)

    def _nodes(self) -> Iterator[Node]:
        """A plan needs a name, so for one the file's stands in for a missing title."""
        needs_title = self._file.options.as_plan
        for node in self._nodes_of(self._file):
            if needs_title and node.depth:
                yield Node(self._file.place(1), 0, {"text": self._file.path.stem})
            needs_title = needs_title and not (node.depth or node.text)
            yield node

    def _plan_depth(self) -> int:
        """The title names the plan, unless it is missing or repeats a mind map's central topic."""
        title, tops = "", []
        for node in self._nodes_of(self._file):
            if node.depth == 0:
                title = name_key(node.text)
            elif node.depth == 1:
                tops.append(name_key(node.text))
            if len(tops) > 1:
                return 0
        return 1 if tops and tops[0] and title in ("", tops[0]) else 0

    def _record(self, node: Node) -> Iterator[Finding]:
        trail = list(dict.fromkeys(self._headings.values()))
        address = node.attributes.get("url") or node.attributes.get("xmlurl")
        lines = [" > ".join(trail), node.text, node.note, address]
        fields = {
            "text": "\n".join(filter(None, lines)),
            "context": trail[-1] if trail else None,
            "at": self._created(node),
        }
        yield from self._builder.build(node.place, fields)

    def _item(self, node: Node) -> Iterator[Finding]:
        parent = next(reversed(self._items.values()), None)
        title = " ".join(node.text.split())
        self._items[node.depth] = self._ids.next_for([parent, name_key(title)])
        is_ticked = any(truth(node.attributes.get(name, "")) for name in _TICKS)
        is_done = is_ticked or node.attributes.get("_status") == "checked"
        yield ItemEntry(
            place=node.place,
            kind="task" if parent else "plan",
            id=self._items[node.depth],
            title=title,
            context=self._headings[min(self._items)] if parent else _heading(title),
            parent=parent,
            status="done" if is_done else "open",
            created=self._created(node),
            untold=frozenset({"team", "due"}),
        )

    def _created(self, node: Node) -> Moment | None:
        return self._dates.read(node.place, "created", node.attributes.get("created"))

    def _every_date(self) -> Iterator[tuple[str, object]]:
        return ((node.place, node.attributes.get("created")) for node in self._nodes())


def _heading(text: str) -> str:
    """A node can be a whole paragraph, and it is repeated in every record below it."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_HEADING else line[: _LONGEST_HEADING - 3] + "..."


def _is_opml(sample: Sample) -> bool:
    return sample.file.suffix == ".opml" or bool(_OPML_START.match(sample.start))


OPML = Format(
    name="opml", read=lambda file: Outline(file, _opml_nodes).read(), suffixes=(".opml",), matches_file=_is_opml, is_edited=True
)

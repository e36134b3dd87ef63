"""Outlines and mind maps: a record for each node, or a plan with its tasks.

A record holds its node's path, text, note and address. In a plan, a ticked node is done, and a task
is known by its path, so renaming or moving it makes a new item.
"""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    MAX_OUTLINE_DEPTH,
    MIB,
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
_MOST_BYTES = 32 * MIB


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


def xml_root(file: InputFile) -> Element:
    """The parser is given text, and so pays no heed to the encoding that a file names."""
    if file.size > _MOST_BYTES:
        raise InvalidInput(f"{file.name} is over {_MOST_BYTES // MIB} MiB; split the outline")
    # FreeMind writes this entity of HTML, which XML lacks.
    text = "".join(file.chunks()).lstrip("\ufeff \t\n").replace("&nbsp;", " ")
    if "<!ENTITY" in text or "<!ATTLIST" in text:
        raise InvalidInput(
            f"{file.name} declares XML entities or defaults, which can swell; remove them"
        )
    try:
        return fromstring(text)
    except ParseError as error:
        raise InvalidInput(
            f"{file.name} is not valid XML ({error}); mend it, or export it again"
        ) from None


def nodes_under(
    file: InputFile, root: Element, tag: str, attributes_of: Callable[[Element], dict[str, str]]
) -> list[Node]:
    """The elements with this tag, in the order of the file."""
    nodes: list[Node] = []
    waiting = [(0, root)]
    while waiting:
        depth, element = waiting.pop()
        if element.tag.lower() == tag:
            depth += 1
            nodes.append(Node(f"{file.name}, node {len(nodes) + 1}", depth, attributes_of(element)))
        if depth > MAX_OUTLINE_DEPTH:
            raise InvalidInput(f"{file.name} is nested over {MAX_OUTLINE_DEPTH} deep; flatten it")
        waiting += [(depth, child) for child in reversed(element)]
    return nodes


def _read_opml(file: InputFile) -> Iterator[Finding]:
    root = xml_root(file)
    for element in root.iter():
        element.tag = element.tag.lower()
    if root.tag != "opml":
        raise InvalidInput(f"{file.name} starts with <{root.tag:.40}>, so it is not OPML")
    nodes = nodes_under(file, root, "outline", lambda e: {k.lower(): v for k, v in e.items()})
    return Outline(file, nodes, root.findtext("head/title", "")).read()


def _plain(html: str) -> str:
    """OPML lets a node's text be HTML, and outliners use that for styles and links."""
    linked = _LINK.sub(lambda a: a[1] if a[1] == a[2] else f"{a[2]} ({a[1]})", html)
    text = _ESCAPE.sub(lambda escape: unescape(escape[0]), _STYLE.sub("", linked))
    return text.replace("\xa0", " ").replace("\r\n", "\n").strip()


XML_PROLOGUE = r"(?:<[?!][^<>]*>\s*)*+"
_OPML_START = re.compile(rf"{XML_PROLOGUE}<opml\b", re.I)
_TICKS = ("_complete", "complete", "checked")
_LONGEST_HEADING = 120


class Outline:
    """Walks the nodes, and keeps the path from the document's title to the present one."""

    def __init__(self, file: InputFile, nodes: list[Node], title: str = "") -> None:
        self._file = file
        self._nodes = nodes
        self._title = title
        self._builder = RecordBuilder(file.options.source)
        self._dates = FileDates(
            file.options.day_first, lambda: ((n.place, n.attributes.get("created")) for n in nodes)
        )
        self._ids = Refs("outline")
        self._headings: dict[int, str] = {}
        self._items: dict[int, str] = {}

    def read(self) -> Iterator[Finding]:
        as_plan = self._file.options.as_plan
        plan_depth = self._plan_depth() if as_plan else 0
        # A plan needs a name, so for one the file's stands in for a missing title.
        title = self._title if _plain(self._title) or not as_plan else self._file.path.stem
        for node in [Node(self._file.name, 0, {"text": title}), *self._nodes]:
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

    def _plan_depth(self) -> int:
        """The title names the plan, unless it is missing or repeats a mind map's central topic."""
        title = name_key(_plain(self._title))
        tops = [name_key(node.text) for node in self._nodes if node.depth == 1]
        return 1 if len(tops) == 1 and tops[0] and title in ("", tops[0]) else 0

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


def _heading(text: str) -> str:
    """A node can be a whole paragraph, and it is repeated in every record below it."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_HEADING else line[: _LONGEST_HEADING - 3] + "..."


def _is_opml(sample: Sample) -> bool:
    return sample.file.suffix == ".opml" or bool(_OPML_START.match(sample.start))


OPML = Format(
    name="opml", read=_read_opml, suffixes=(".opml",), matches_file=_is_opml, is_edited=True
)


# A mind map of FreeMind or Freeplane, which is read as an outline.


_MAP_START = re.compile(rf"{XML_PROLOGUE}<map[\s>]")
_LINE_ENDS = ("p", "br", "li", "tr", "div")
_TICK_ICONS = ("button_ok", "checked")


def _read_freemind(file: InputFile) -> Iterator[Finding]:
    return Outline(file, nodes_under(file, xml_root(file), "node", _as_in_opml)).read()


def _as_in_opml(node: Element) -> dict[str, str]:
    rich = {part.get("TYPE"): _plain_of_element(part) for part in node.findall("richcontent")}
    text = node.get("TEXT") or node.get("LOCALIZED_TEXT") or rich.get("NODE", "")
    note = "\n".join(filter(None, (rich.get("DETAILS"), rich.get("NOTE"))))
    is_ticked = any(icon.get("BUILTIN") in _TICK_ICONS for icon in node.findall("icon"))
    return {
        "text": escape(text, quote=False),
        "note": escape(note, quote=False),
        "url": node.get("LINK", ""),
        "created": node.get("CREATED", ""),
        "checked": str(is_ticked),
    }


def _plain_of_element(html: Element) -> str:
    """Line ends in HTML are only layout, so a character that XML forbids marks the real ones."""
    for element in html.iter():
        if element.tag in _LINE_ENDS:
            element.tail = "\0" + (element.tail or "")
        elif element.tag == "head":
            element.clear()
    lines = (" ".join(line.split()) for line in "".join(html.itertext()).split("\0"))
    return "\n".join(filter(None, lines))


FREEMIND = Format(
    name="freemind",
    read=_read_freemind,
    suffixes=(".mm",),
    matches_file=lambda sample: bool(_MAP_START.match(sample.start)),
    is_edited=True,
)

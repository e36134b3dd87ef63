"""A mind map of FreeMind or Freeplane, which is read as an outline."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree import ElementTree

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import MAX_OUTLINE_DEPTH, MIB
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import Format
from mnemolog.infrastructure.importers.records.outlines import XML_PROLOGUE, Node, Outline

_MOST_BYTES = 32 * MIB
_START = re.compile(rf"{XML_PROLOGUE}<map[\s>]")
_LINE_ENDS = ("p", "br", "li", "tr", "div")
_TICKS = ("button_ok", "checked")


def _nodes(file: InputFile) -> Iterator[Node]:
    if file.size > _MOST_BYTES:
        raise InvalidInput(f"{file.name} is a map of over {_MOST_BYTES // MIB} MiB; split it")
    # FreeMind writes this entity of HTML, which XML lacks.
    text = "".join(file.chunks()).lstrip("\ufeff \t\n").replace("&nbsp;", " ")
    if "<!DOCTYPE" in text:
        raise InvalidInput(f"{file.name} declares a document type, which can swell; remove that")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InvalidInput(f"{file.name} is not valid XML ({error}); save it again") from None
    waiting = [(1, top) for top in reversed(root.findall("node"))]
    number = 0
    while waiting:
        depth, element = waiting.pop()
        if depth > MAX_OUTLINE_DEPTH:
            raise InvalidInput(f"{file.name} is nested over {MAX_OUTLINE_DEPTH} deep; flatten it")
        number += 1
        yield Node(f"{file.name}, node {number}", depth, _as_in_opml(element))
        waiting += [(depth + 1, child) for child in reversed(element.findall("node"))]


def _as_in_opml(node: ElementTree.Element) -> dict[str, str]:
    rich = {part.get("TYPE"): _plain(part) for part in node.findall("richcontent")}
    text = node.get("TEXT") or node.get("LOCALIZED_TEXT") or rich.get("NODE", "")
    note = "\n".join(filter(None, (rich.get("DETAILS"), rich.get("NOTE"))))
    is_ticked = any(icon.get("BUILTIN") in _TICKS for icon in node.findall("icon"))
    return {
        "text": escape(text, quote=False),
        "note": escape(note, quote=False),
        "url": node.get("LINK", ""),
        "created": node.get("CREATED", ""),
        "checked": str(is_ticked),
    }


def _plain(html: ElementTree.Element) -> str:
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
    read=lambda file: Outline(file, _nodes).read(),
    suffixes=(".mm",),
    matches_file=lambda sample: bool(_START.match(sample.start)),
    is_edited=True,
)

"""A mind map of FreeMind or Freeplane, which is read as an outline."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree import ElementTree

from mnemolog.infrastructure.importers.entries import Finding
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import Format
from mnemolog.infrastructure.importers.records.outlines import (
    XML_PROLOGUE,
    Outline,
    nodes_under,
    xml_root,
)

_START = re.compile(rf"{XML_PROLOGUE}<map[\s>]")
_LINE_ENDS = ("p", "br", "li", "tr", "div")
_TICKS = ("button_ok", "checked")


def _read(file: InputFile) -> Iterator[Finding]:
    return Outline(file, nodes_under(file, xml_root(file), "node", _as_in_opml)).read()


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
    read=_read,
    suffixes=(".mm",),
    matches_file=lambda sample: bool(_START.match(sample.start)),
    is_edited=True,
)

"""The knowledge graph of the Model Context Protocol's reference memory server.

Each observation becomes a record that starts with its entity, which is also its context. Each
relation becomes a sentence, such as "Ada Voss coaches at Quay".
"""

from collections.abc import Iterator
from functools import partial

from mnemolog.domain.fields import Source
from mnemolog.infrastructure.importers.entries import BadRow, Finding, guarded
from mnemolog.infrastructure.importers.files.json_files import JsonObject, read_object, read_objects
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format
from mnemolog.infrastructure.importers.records.building import RecordBuilder

_DEFAULT_SOURCE: Source = "assistant"
"""A model wrote the graph through the server's tools."""
_LISTS = ("entities", "relations")
"""The file has a line for each of these. The server's `read_graph` gives two lists."""


def read_graph(file: InputFile) -> Iterator[Finding]:
    builder = RecordBuilder(file.options.source or _DEFAULT_SOURCE)
    return read_objects(file, partial(_line, builder))


def _line(builder: RecordBuilder, place: str, data: JsonObject) -> Iterator[Finding]:
    if not _is_whole_graph(data):
        yield from _node(builder, place, data)
        return
    for key in _LISTS:
        for number, node in enumerate(data[key], 1):
            yield from read_object(f"{place}, {key} {number}", node, partial(_node, builder))


def _node(builder: RecordBuilder, place: str, data: JsonObject) -> Iterator[Finding]:
    if "relationType" in data:
        subject, relation, target = (_words(data, key) for key in ("from", "relationType", "to"))
        fields = {"text": f"{subject} {relation} {target}", "context": subject}
        yield from builder.build(place, fields)
        return
    name = _words(data, "name")
    heading = f"{name} ({_words(data, 'entityType')})" if data.get("entityType") else name
    observations = data.get("observations") or []
    if not isinstance(observations, list):
        raise BadRow.value("observations", observations, "write a list of strings")
    if not observations:
        yield from builder.build(place, {"text": heading, "context": name})
    for number, observation in enumerate(observations, 1):
        inner = f"{place}, observation {number}"
        is_said = isinstance(observation, str) and observation.strip()
        text = f"{heading}\n{observation.strip()}" if is_said else observation
        yield from guarded(inner, builder.build(inner, {"text": text, "context": name}))


def _words(data: JsonObject, key: str) -> str:
    """Models write names such as "Lena_Brandt" and "works_at"."""
    value = data.get(key)
    if not isinstance(value, str) or not value.strip():
        raise BadRow.value(key, value, "every entity and relation needs that, as a string")
    return " ".join(value.replace("_", " ").split()) or value


def _is_whole_graph(data: JsonObject) -> bool:
    return data.keys() == set(_LISTS) and all(isinstance(data[key], list) for key in _LISTS)


def _is_graph(data: JsonObject) -> bool:
    is_node = {"name", "entityType"} <= data.keys() or {"from", "relationType"} <= data.keys()
    return (is_node and "text" not in data) or _is_whole_graph(data)


MCP_MEMORY = Format(
    name="mcp-memory",
    read=read_graph,
    suffixes=JSON_SUFFIXES,
    matches_object=_is_graph,
    is_edited=True,
)

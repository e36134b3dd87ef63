"""Every format that can be imported. A new one is a module with a `Format`, and a line here."""

from importlib import import_module

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.formats import Format

# The first that matches a file reads it, so the particular ones stand before the general.
_DECLARED_AT = (
    "records.note_text:MARKDOWN",
    "conversations.whatsapp:WHATSAPP",
    "conversations.claude_code:CLAUDE_CODE",
    "conversations.codex:CODEX",
    "conversations.slack:SLACK",
    "conversations.claude:CLAUDE",
    "records.outlines:OPML",
    "records.mcp_memory:MCP_MEMORY",
    "tasks.trello:TRELLO",
    "tasks.todoist:TODOIST",
    "records.chat:CHAT",
    "records.native:EXPORT",
    "conversations.chatgpt:CHATGPT",
    "records.native:NATIVE",
    "records.mem0:MEM0",
    "tasks.task_table:TASKS",
    "records.note_table:NOTES",
    "records.note_text:TEXT",
    "records.note_text:LINES",
)


def _load(location: str) -> Format:
    module, _, name = location.partition(":")
    declared: Format = getattr(import_module(f"{__package__}.{module}"), name)
    return declared


FORMATS = {each.name: each for each in map(_load, _DECLARED_AT)}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InvalidInput(f"unknown format {name!r}; use one of {', '.join(sorted(FORMATS))}")
    return FORMATS[name]

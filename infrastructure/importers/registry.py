"""Every format that can be imported. A new one is a module with a `Format`, and a line here."""

from mnemolog.infrastructure.importers.conversations.chatgpt import CHATGPT
from mnemolog.infrastructure.importers.conversations.claude import CLAUDE
from mnemolog.infrastructure.importers.conversations.claude_code import CLAUDE_CODE
from mnemolog.infrastructure.importers.conversations.codex import CODEX
from mnemolog.infrastructure.importers.conversations.gemini import GEMINI
from mnemolog.infrastructure.importers.conversations.slack import SLACK
from mnemolog.infrastructure.importers.conversations.telegram import TELEGRAM
from mnemolog.infrastructure.importers.conversations.whatsapp import WHATSAPP
from mnemolog.infrastructure.importers.records.chat import CHAT
from mnemolog.infrastructure.importers.records.mcp_memory import MCP_MEMORY
from mnemolog.infrastructure.importers.records.mem0 import MEM0
from mnemolog.infrastructure.importers.records.native import EXPORT, NATIVE
from mnemolog.infrastructure.importers.records.note_table import NOTES
from mnemolog.infrastructure.importers.records.note_text import LINES, MARKDOWN, TEXT
from mnemolog.infrastructure.importers.records.outlines import FREEMIND, OPML
from mnemolog.infrastructure.importers.tasks.task_table import TASKS
from mnemolog.infrastructure.importers.tasks.todoist import TODOIST
from mnemolog.infrastructure.importers.tasks.trello import TRELLO

# The first that matches a file reads it, so the particular ones stand before the general.
_IN_ORDER = (
    MARKDOWN,
    WHATSAPP,
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    SLACK,
    TELEGRAM,
    CLAUDE,
    OPML,
    FREEMIND,
    MCP_MEMORY,
    TRELLO,
    TODOIST,
    CHAT,
    EXPORT,
    CHATGPT,
    NATIVE,
    MEM0,
    TASKS,
    NOTES,
    TEXT,
    LINES,
)
FORMATS = {each.name: each for each in _IN_ORDER}

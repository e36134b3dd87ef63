"""Reads an agent's events, stores what was said in them, and works out what the agent is told."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mnemolog.api.agents.folder import PERSONAL, project_space
from mnemolog.api.agents.settings import AGENTS, Moment
from mnemolog.api.integrations.adapters import grant_once
from mnemolog.api.json_objects import read_json_object
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.lexicons import said_in_any_language
from mnemolog.domain.language.words import content_words
from mnemolog.infrastructure.importers.conversations import claude_code, codex, gemini
from mnemolog.infrastructure.secrets import mask_secrets

HEADING = (
    "Mnemolog recalls these from earlier sessions. Each is a quotation, with who said it and when. "
    "Where they differ, the user's latest word holds."
)
# A token, as the store counts it, is at most five bytes. So these stay within Claude Code's 10,000
# characters and Codex's 2,500 tokens of four bytes, past which the agent is shown only a part.
_PROFILE_TOKENS = 1800
_RECALL_TOKENS = 1000
_QUERY_CHARACTERS = 2000
_LONGEST_STEERING = 40
_ASKING = said_in_any_language(lambda lexicon: lexicon.asking)
_RECORD_CHARACTERS = 60_000
"""At four bytes each they still fit one record."""
_TYPED = {"claude-code": claude_code.typed, "codex": codex.typed, "gemini": gemini.typed}
_FROM_A_PERSON = (None, "user", "sdk")
HOOK_REF = "hook:"


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    agent: str
    name: str
    """The agent's own name for it."""
    moment: Moment | None
    """None for one that is nothing to us."""
    at: datetime
    space: str
    session: str
    transcript: str
    text: str
    """What the person typed or the agent replied, if anything."""


def read_event(id: str, saved: bytes) -> Event:
    """An event as the hook saved it, under the name `id`."""
    nanoseconds, _, agent = id.split(".")
    root, _, content = saved.decode(errors="replace").partition("\0")
    given = read_json_object(f"An event of {agent}", content)
    name, session = _text(given, "hook_event_name"), _text(given, "session_id")
    folder = root or _text(given, "cwd")
    moment, text = AGENTS[agent].moments.get(name), ""
    if moment and not (session and folder):
        raise InvalidInput(f"An event of {agent} lacks its session_id or its cwd")
    if given.get("agent_id"):
        moment = None  # What a subagent is asked and answers is the model's own business.
    elif moment == "prompt" and given.get("source") in _FROM_A_PERSON:
        text = _TYPED[agent](_text(given, "prompt"))
    elif moment == "reply":
        text = _text(given, AGENTS[agent].reply_field).replace(gemini.NO_REPLY, "")
    return Event(
        id=id,
        agent=agent,
        name=name,
        moment=moment,
        at=datetime.fromtimestamp(int(nanoseconds) / 1e9, UTC),
        space=project_space(folder),
        session=session,
        transcript=_text(given, "transcript_path"),
        # The store itself knows our blocks when they come back, and keeps only their ids.
        text=text.replace(HEADING, "").strip(),
    )


def _text(given: dict[str, Any], key: str) -> str:
    """An agent that cuts a text may leave half a character at its end."""
    value = given.get(key)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


class Turns:
    """The memory of all connected agents. Each project is a space, and each session a context."""

    def __init__(self, store: MemoryStore, user: str) -> None:
        self._store, self._user = store, user
        self._in_view_since: dict[str, datetime] = {}
        """By session: the agent still has what was said from then on, and need not be told it."""
        self._lacking_profile: set[str] = set()
        self._summaries: dict[str, int] = {}

    def take(self, event: Event) -> None:
        """Store an event's turn. Taking it again adds nothing."""
        if event.moment is None:
            return
        space = self._store.space(event.space, via=event.agent)
        grant_once(space, self._user)
        if event.moment in ("start", "compaction") or self._was_compressed(event):
            self._in_view_since[event.session] = event.at
            self._lacking_profile.add(event.session)
        is_prompt = event.moment == "prompt"
        shared = {
            "source": "user" if is_prompt else "assistant",
            "actor": self._user if is_prompt else event.agent,
            "session": event.session,
            "at": event.at,
        }
        space.remember_many(
            {**shared, "text": part, "ref": f"{HOOK_REF}{event.id}.{number}"}
            for number, part in enumerate(_parts(event.text))
        )

    def _was_compressed(self, event: Event) -> bool:
        """Gemini CLI has no event for an automatic compression, but its transcript shows one."""
        if event.agent != "gemini" or event.moment != "prompt":
            return False
        try:
            summaries = Path(event.transcript).read_bytes().count(gemini.SUMMARY.encode())
        except OSError:
            return False
        before = self._summaries.get(event.session, 0)
        self._summaries[event.session] = summaries
        return summaries > before

    def answer(self, event: Event) -> str:
        """The profile at a start, and a recall at a prompt."""
        if event.moment != "start" and not (event.moment == "prompt" and event.text):
            return ""
        since = self._in_view_since.setdefault(event.session, event.at)
        with_profile = event.moment == "start" or event.session in self._lacking_profile
        query = "" if self._only_steers(event) else _query(event.text)
        if not query and not with_profile:
            return ""
        recall = self._store.recall(
            [event.space, PERSONAL],
            query,
            budget=_PROFILE_TOKENS if with_profile else _RECALL_TOKENS,
            session=event.session,
            where={"not": {"session": event.session, "at": {"gte": since.isoformat()}}},
            profile=with_profile,
            via=event.agent,
        )
        return recall.text and f"{HEADING}\n{recall.text}"

    def _only_steers(self, event: Event) -> bool:
        """Once the agent has replied, "try again" or "y" is about what it has in view."""
        if not _is_terse(event.text):
            return False
        space = self._store.space(event.space)
        return bool(space.records(session=event.session, where={"source": "assistant"}, limit=1))

    def note_answered(self, event: Event) -> None:
        """A profile that did not reach the agent in time comes with the next prompt."""
        if event.moment == "start" or (event.moment == "prompt" and event.text):
            self._lacking_profile.discard(event.session)


def _parts(text: str) -> list[str]:
    if len(text) > _RECORD_CHARACTERS:
        text = mask_secrets(text)  # Half of a key would not be recognised.
    starts = range(0, len(text), _RECORD_CHARACTERS)
    parts = [text[start : start + _RECORD_CHARACTERS] for start in starts]
    return [part for part in parts if part.strip()]


def _is_terse(prompt: str) -> bool:
    """It has one telling word at most, and does not ask about that, as "where is heron" does."""
    if len(prompt) > _LONGEST_STEERING or "?" in prompt:
        return False
    telling = content_words(prompt)
    return not telling or (len(telling) == 1 and not _ASKING.search(prompt))


def _query(prompt: str) -> str:
    """A request stands before or after what is pasted with it."""
    if len(prompt) <= _QUERY_CHARACTERS:
        return prompt
    masked, half = mask_secrets(prompt), _QUERY_CHARACTERS // 2
    return f"{masked[:half]}\n{masked[-half:]}"

"""Brings an agent's past sessions into the spaces of their projects, as its hooks would have."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from mnemolog.api.agents.folder import project_space
from mnemolog.api.agents.settings import Agent
from mnemolog.api.agents.turns import hooked_at
from mnemolog.api.integrations.adapters import grant_once
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure import importers

Turn = dict[str, Any]
"""The arguments of `remember`."""
_LAG = timedelta(seconds=60)
"""How far apart a hook and a transcript may date one turn."""
_TURNS_AT_ONCE = 500


@dataclass
class Imported:
    turns: dict[str, int] = field(default_factory=dict)
    """How many were new, by space."""
    unread: dict[str, str] = field(default_factory=dict)
    """Why, by file."""


def transcripts_of(agent: Agent) -> list[Path]:
    return sorted(agent.folder.glob(agent.transcripts))


def import_transcripts(
    store: MemoryStore, agent: Agent, user: str, progress: Callable[[int, int], None]
) -> Imported:
    report, files = Imported(), transcripts_of(agent)
    by_space = defaultdict[str, list[Path]](list)
    for file in files:
        try:
            by_space[project_space(_working_folder(agent, file))].append(file)
        except (InvalidInput, OSError) as error:
            report.unread[str(file)] = str(error)
    done = len(report.unread)
    for name, own_files in by_space.items():
        turns: list[Turn] = []
        for file in own_files:
            try:
                turns += list(_turns(agent, file, user))
            except (InvalidInput, OSError) as error:
                report.unread[str(file)] = str(error)
        space = store.space(name, via=agent.name)
        if new := _not_stored(space, turns):
            grant_once(space, user)
            for start in range(0, len(new), _TURNS_AT_ONCE):
                space.remember_many(new[start : start + _TURNS_AT_ONCE])
            space.prepare()
            report.turns[name] = len(new)
        done += len(own_files)
        progress(done, len(files))
    return report


def _working_folder(agent: Agent, file: Path) -> str:
    """Where the session started."""
    if agent.name == "gemini":
        return (file.parents[1] / ".project_root").read_text(errors="replace").strip()
    with file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, AttributeError):
                content = orjson.loads(line.decode("utf-8-sig"))
                if folder := content.get("cwd") or content.get("payload", {}).get("cwd"):
                    return str(folder)
    raise InvalidInput("it does not say in which folder it ran")


def _turns(agent: Agent, file: Path, user: str) -> Iterator[Turn]:
    """Each prompt of the person's, and the last reply to it."""
    options = importers.ReadOptions(format=agent.name, skip_bad_rows=True)
    session: str | None = None
    reply: list[Turn] = []
    for entry in importers.read(file, options):
        if not isinstance(entry, importers.RecordEntry):
            continue
        # Without a context, the session stands for it.
        turn = {**entry.fields, "context": None}
        if turn["source"] == "user":
            yield from [*reply, {**turn, "actor": user}]
            session, reply = turn.get("session"), []
        elif turn["source"] == "assistant" and session and turn.get("session") == session:
            reply = [{**turn, "actor": agent.name}]
    yield from reply


def _not_stored(space: Space, turns: Sequence[Turn]) -> list[Turn]:
    """Less what an import or a hook stored. Refs outlive erasure, so nothing erased returns."""
    stored, hooked = set(), defaultdict[str, dict[datetime, str | None]](dict)
    for event in space.events() if space.position else ():
        stored.add(ref := event.data.get("ref"))
        if found := hooked_at(ref):
            session, at = found
            hooked[session].setdefault(at, event.data.get("text"))
    # A session that is resumed repeats earlier turns, with their refs, under a new id.
    for session, heard in hooked.items():
        stored.update(_refs_of_heard(heard, [t for t in turns if t.get("session") == session]))
    new = []
    for turn in turns:
        if turn["ref"] not in stored:
            stored.add(turn["ref"])
            new.append(turn)
    return new


def _refs_of_heard(heard: Mapping[datetime, str | None], turns: list[Turn]) -> Iterator[str]:
    """For each turn that a hook heard, the same turn in the transcript of its session.

    That is the one with its words or, as when it was erased, the one nearest to it in time.
    """
    for by_words in (True, False):
        unmatched = {}
        for at, text in heard.items():
            if by_words:
                candidates = [turn for turn in turns if turn["text"].strip() == text]
            else:
                candidates = [turn for turn in turns if _distance(at, turn) <= _LAG]
            if same := min(candidates, key=partial(_distance, at), default=None):
                turns.remove(same)
                yield same["ref"]
            else:
                unmatched[at] = text
        heard = unmatched


def _distance(at: datetime, turn: Turn) -> timedelta:
    dated = turn.get("at")
    return abs(dated.astimezone(UTC) - at) if isinstance(dated, datetime) else timedelta.max

"""Brings an agent's past sessions into the spaces of their projects, as its hooks would have."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import orjson

from mnemolog.api.agents.folder import project_space
from mnemolog.api.agents.settings import Agent
from mnemolog.api.agents.turns import HOOK_REF
from mnemolog.api.integrations.adapters import grant_once
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Remembered
from mnemolog.infrastructure import importers
from mnemolog.infrastructure.secrets import mask_secrets

Turn = dict[str, Any]
"""The arguments of `remember`."""
_LAG = timedelta(seconds=60)
"""How far apart a hook and a transcript may date one turn."""
_TURNS_AT_ONCE = 500


@dataclass
class Imported:
    turns: Counter[str] = field(default_factory=Counter)
    """How many were new, by space."""
    unread: dict[str, str] = field(default_factory=dict)
    """Why, by file or line."""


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
                for turn in _turns(agent, file, user, report):
                    turns.append({**turn, "text": mask_secrets(turn["text"])})
            except (InvalidInput, OSError) as error:
                report.unread[str(file)] = str(error)
        space = store.space(name, via=agent.name)
        if new := _not_stored(space, turns):
            grant_once(space, user)
            for start in range(0, len(new), _TURNS_AT_ONCE):
                records = space.remember_many(new[start : start + _TURNS_AT_ONCE])
                report.turns += Counter(name for record in records if record.new)
            space.prepare()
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


def _turns(agent: Agent, file: Path, user: str, report: Imported) -> Iterator[Turn]:
    """Each prompt of the person's, and the last reply to it."""
    # Most of a transcript is tool output, so only what is kept is masked, afterwards.
    options = importers.ReadOptions(format=agent.name, skip_bad_rows=True, mask_secrets=False)
    session: str | None = None
    reply: list[Turn] = []
    for entry in importers.read(file, options):
        if isinstance(entry, importers.Skipped) and entry.unread:
            report.unread[entry.place] = entry.reason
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
    """Less what an import or a hook has stored.

    A hook's turn is known by its words, or else by its time, which is all that an erasure leaves.
    """
    # A session that is resumed repeats earlier turns, with their refs, under a new id.
    new = {turn["ref"]: turn for turn in turns}
    by_words = defaultdict[tuple[str, str], list[Turn]](list)
    for turn in turns:
        by_words[turn.get("session", ""), turn["text"].strip()].append(turn)
    unmatched = []
    for event in space.events() if space.position else ():
        ref = event.data.get("ref") or ""
        new.pop(ref, None)
        if event.topic == Remembered.topic and event.erased:
            unmatched.append(event.recorded)
        elif ref.startswith(HOOK_REF):
            at = datetime.fromisoformat(event.data["at"])
            if same := by_words.get((event.data["session"], event.data["text"])):
                new.pop(_take_nearest(same, at)["ref"], None)
            else:
                unmatched.append(at)
    by_time = sorted(new.values(), key=_time)
    for at in unmatched:
        start = bisect(by_time, at - _LAG, key=_time)
        if near := by_time[start : bisect(by_time, at + _LAG, key=_time)]:
            by_time.remove(_take_nearest(near, at))
    return by_time


def _take_nearest(turns: list[Turn], at: datetime) -> Turn:
    nearest = min(turns, key=lambda turn: abs(_time(turn) - at))
    turns.remove(nearest)
    return nearest


def _time(turn: Turn) -> datetime:
    at = turn.get("at")
    return at.astimezone(UTC) if isinstance(at, datetime) else datetime.min.replace(tzinfo=UTC)

"""`connect`."""

import difflib
import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from mnemolog.api import wording
from mnemolog.api.agents.folder import PERSONAL, Folder, Preferences, project_space
from mnemolog.api.agents.resident import Resident
from mnemolog.api.agents.settings import AGENTS, Agent, Settings
from mnemolog.api.agents.transcripts import Imported, import_transcripts, transcripts_of
from mnemolog.api.cli import output
from mnemolog.api.cli.options import DryRun, Json, login_name, option, panel
from mnemolog.api.integrations.adapters import grant_once
from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.models.chat import KEY_VARIABLE, ChatModel
from mnemolog.infrastructure.secrets import masker_for

_PROBLEMS_SHOWN = 10
_kept = panel("For all agents, and kept until given again")


def connect(
    name: Annotated[
        Literal["claude-code", "codex", "gemini"],
        typer.Argument(metavar="AGENT", help="claude-code, codex or gemini."),
    ],
    status: Annotated[bool, option("--status", help="Say whether it works, and why not.")] = False,
    remove: Annotated[bool, option("--remove", help="Take the hooks out. Memories stay.")] = False,
    with_past: Annotated[
        bool | None, option("--import/--no-import", help="Import past sessions. Default: ask.")
    ] = None,
    wait: Annotated[
        float, option(min=0.1, max=600, help="The most seconds that a hook waits for memories.")
    ] = 10.0,
    embedder: Annotated[
        str | None,
        _kept("--embedder", "Its name, or none.", envvar="MNEMOLOG_EMBEDDER"),
    ] = None,
    model: Annotated[
        str | None, _kept("--model", "A model for `extract`, or none.", envvar="MNEMOLOG_MODEL")
    ] = None,
    model_url: Annotated[
        str | None, _kept("--model-url", "Its base URL.", envvar="MNEMOLOG_MODEL_URL")
    ] = None,
    idle: Annotated[
        float | None, _kept("--idle", "Seconds until an idle process exits. At first 1800.", min=1)
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Give a coding agent a memory, by adding hooks to its settings."""
    if os.name != "posix":
        raise InvalidInput("`connect` needs Linux or macOS. On Windows, use the agent inside WSL.")
    if status + remove + bool(with_past) > 1:
        raise InvalidInput("Give only one of --status, --remove and --import")
    agent, folder = AGENTS[name], Folder()
    settings = Settings(agent)
    if status:
        _show_status(agent, settings, folder, as_json)
    elif remove:
        _remove(agent, settings, folder, dry_run, as_json)
    else:
        masker_for(True)  # It names the extra, if that is missing.
        preferences = _changed(folder.preferences(), embedder, model, model_url, idle)
        text = settings.connected(folder, wait)
        if dry_run:
            _show_change(settings, text, as_json)
            return
        _install(agent, folder, preferences)
        settings.save(text)
        _finish(agent, settings, folder, with_past, as_json)


def _changed(
    chosen: Preferences,
    embedder: str | None,
    model: str | None,
    url: str | None,
    idle: float | None,
) -> Preferences:
    chosen = replace(chosen, user=login_name(), idle_seconds=idle or chosen.idle_seconds)
    if embedder and Path(embedder).is_dir():
        embedder = str(Path(embedder).resolve())
    if embedder:
        chosen = replace(chosen, embedder=None if embedder == "none" else embedder)
    if model == "none":
        return replace(chosen, model=None, model_url=None, model_key=None)
    if model or url:
        if not (model and url):
            raise InvalidInput("A language model needs both --model and --model-url")
        ChatModel(model, base_url=url)  # It checks the address.
        # An agent may keep its environment from its hooks.
        key = os.environ.get(KEY_VARIABLE)
        return replace(chosen, model=model, model_url=url, model_key=key)
    return chosen


def _install(agent: Agent, folder: Folder, preferences: Preferences) -> None:
    folder.create()
    with folder.open_store(preferences) as store:
        personal = store.space(PERSONAL)
        grant_once(personal, preferences.user)
        # The embedder is downloaded now, and not while an agent waits.
        output.notice(*personal.search("anything").notices)
    folder.save(preferences)
    folder.stop_resident()  # The next one reads the preferences anew.
    if not (consent := folder.consent_file(agent.name)).exists():
        consent.touch()
        os.utime(consent, (0, 0))


def _finish(
    agent: Agent, settings: Settings, folder: Folder, with_past: bool | None, as_json: bool
) -> None:
    if not as_json:
        output.say(f"Connected {agent.name}, in {settings.path}. {agent.next_step}")
        output.say(f"Its prompts and replies will be kept in {folder.db}.")
    if with_past is None and (found := len(transcripts_of(agent))):
        sessions = wording.counted(found, "past session")
        if sys.stdin.isatty() and not as_json:
            with_past = typer.confirm(f"Import {sessions} too?", default=True)
        else:
            output.notice(f"To bring in {sessions}: mnemolog connect {agent.name} --import")
    imported = _import(agent, folder) if with_past else Imported()
    output.notice(*(f"{file} was not read: {why}" for file, why in imported.unread.items()))
    if as_json:
        output.print_json(
            {"settings": settings.path, "db": folder.db, "imported": dict(imported.turns)}
        )
    elif with_past:
        output.table(("Project", "Turns imported"), imported.turns.items(), empty="Nothing new.")


def _import(agent: Agent, folder: Folder) -> Imported:
    preferences = folder.preferences()
    with folder.open_store(preferences) as store, output.progress("Importing") as progress:
        Resident(folder, store).store_pending()  # Or these turns would be stored twice.
        return import_transcripts(store, agent, preferences.user, progress)


def _remove(agent: Agent, settings: Settings, folder: Folder, dry_run: bool, as_json: bool) -> None:
    text = settings.disconnected()
    if dry_run:
        _show_change(settings, text, as_json)
        return
    settings.save(text)
    folder.consent_file(agent.name).unlink(missing_ok=True)
    folder.stop_resident()
    done = f"{agent.name} was not connected."
    if text != settings.text:
        done = f"Disconnected {agent.name}. What it remembered stays in {folder.db}."
    output.result({"settings": settings.path, "removed": text != settings.text}, done, as_json)


def _show_change(settings: Settings, text: str, as_json: bool) -> None:
    path, before = str(settings.path), settings.text.splitlines()
    change = list(difflib.unified_diff(before, text.splitlines(), path, path, lineterm=""))
    if as_json:
        output.print_json({"settings": path, "change": change})
        return
    for line in change or [f"{path} needs no change."]:
        output.say(line)
    output.say("Dry run, nothing was written.")


def _show_status(agent: Agent, settings: Settings, folder: Folder, as_json: bool) -> None:
    fault, problems = _fault(agent, settings, folder), folder.problems()[-_PROBLEMS_SHOWN:]
    found = {
        "connected": fault is None,
        "settings": settings.path,
        "db": folder.db,
        "space": project_space(Path.cwd()),
        "last_hook": folder.last_heard(agent.name),
        "resident": folder.resident(),
        "waiting": len(folder.pending()),
    }
    if as_json:
        output.print_json({**found, "fault": fault, "problems": problems})
        return
    output.say(fault or f"{agent.name} is connected.")
    output.aside(
        [
            ("Settings", settings.path),
            ("Store", folder.db),
            ("This folder's space", found["space"]),
            ("Last hook", found["last_hook"] or f"none yet. {agent.next_step}"),
            ("Resident process", str(found["resident"] or "none. The next hook starts one.")),
            ("Events waiting", found["waiting"]),
        ]
    )
    output.say("The latest problems:" if problems else "No problem was noted.")
    for problem in problems:
        output.say(f"  {output.one_line(problem)}")


def _fault(agent: Agent, settings: Settings, folder: Folder) -> str | None:
    """What keeps the hooks from running at all, which they cannot note themselves."""
    commands, again = settings.commands(), f"Run `mnemolog connect {agent.name}`."
    if commands.keys() != agent.moments.keys() or not folder.consent_file(agent.name).exists():
        return f"{agent.name} is not connected. {again}"
    for word in shlex.split(commands["SessionStart"]):
        if word.startswith("/") and not Path(word).exists():
            return f"The hooks need {word}, which is gone. {again}"
    if settings.has_hooks_off():
        return f"All hooks are turned off in {settings.path}."
    return None

"""The agents that can be connected, and our hooks in the settings file of each."""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mnemolog.api.agents import hook
from mnemolog.api.agents.folder import Folder, replace_file
from mnemolog.api.json_objects import read_json
from mnemolog.domain.errors import InvalidInput

Moment = Literal["start", "prompt", "reply", "compaction"]
_OUR_SCRIPT = "/api/agents/hook.py"
_SPARE_SECONDS = 10
"""The agent's own timeout is longer than ours by this, since it reports a hook that it ends."""


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    variable: str
    """The environment variable that moves its folder."""
    folder_name: str
    settings_file: str
    transcripts: str
    """A pattern for their paths in its folder."""
    moments: Mapping[str, Moment]
    """By the agent's name for each event."""
    reply_field: str = "last_assistant_message"
    timeout_units: int = 1
    """How many of them make a second."""
    next_step: str = "It takes effect in the agent's next session."

    @property
    def folder(self) -> Path:
        moved = os.environ.get(self.variable)
        # Gemini CLI's variable stands for the home folder, and the others' for their own.
        if moved and self.name != "gemini":
            return Path(moved)
        return Path(moved or Path.home()) / self.folder_name


_CLAUDE_CODE = Agent(
    name="claude-code",
    variable="CLAUDE_CONFIG_DIR",
    folder_name=".claude",
    settings_file="settings.json",
    transcripts="projects/*/*.jsonl",
    moments={"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "reply"},
)
_CODEX = Agent(
    name="codex",
    variable="CODEX_HOME",
    folder_name=".codex",
    settings_file="hooks.json",
    transcripts="*sessions/**/*.jsonl",
    moments=_CLAUDE_CODE.moments,
    next_step="Codex runs a hook only once you trust it: start Codex, and open /hooks.",
)
_GEMINI = Agent(
    name="gemini",
    variable="GEMINI_CLI_HOME",
    folder_name=".gemini",
    settings_file="settings.json",
    transcripts="tmp/*/chats/session-*.json*",
    moments={
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "reply",
        "PreCompress": "compaction",
    },
    reply_field="prompt_response",
    timeout_units=1000,
)
AGENTS = {agent.name: agent for agent in (_CLAUDE_CODE, _CODEX, _GEMINI)}


class Settings:
    """An agent's settings file, as it was read. All three nest their hooks in the same way."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.path = agent.folder / agent.settings_file
        try:
            self.text = self.path.read_bytes().decode("utf-8-sig") if self.path.exists() else ""
            self._content = read_json("settings", self.text.strip() or "{}")
            _check_shape(self._content)
        except (InvalidInput, ValueError, RecursionError) as error:
            raise InvalidInput(
                f"{self.path} cannot be read as plain JSON settings, without comments: {error}. "
                "It was left as it is."
            ) from None

    def commands(self) -> dict[str, str]:
        """Ours, by event."""
        found = {}
        for event, groups in self._content.get("hooks", {}).items():
            for group in _groups(groups):
                for handler in filter(_is_ours, group["hooks"]):
                    found[event] = handler["command"]
        return found

    def has_hooks_off(self) -> bool:
        gemini = self._content.get("hooksConfig")
        is_off = isinstance(gemini, dict) and gemini.get("enabled") is False
        return is_off or self._content.get("disableAllHooks") is True

    def connected(self, folder: Folder, wait: float) -> str:
        """The file's text with our hooks in it."""
        agent = self._agent
        words = [sys.executable, "-I", "-S", hook.__file__, str(folder.path), agent.name, str(wait)]
        # Even with the package gone it must exit with 0, as another status can block the prompt.
        command = f"{shlex.join(words)} 2>/dev/null || echo '{{}}'"
        if self.commands() == dict.fromkeys(agent.moments, command):
            return self.text
        timeout = round(wait + _SPARE_SECONDS) * agent.timeout_units
        handler = {"type": "command", "command": command, "timeout": timeout}
        content = self._without_ours()
        for event in agent.moments:
            group: dict[str, Any] = {"hooks": [handler]}
            if event == "PreCompress":
                # With "auto" it comes before every request to the model, compression or not.
                group = {"matcher": "manual", **group}
            content.setdefault("hooks", {}).setdefault(event, []).append(group)
        return self._written(content)

    def disconnected(self) -> str:
        """The file's text without our hooks."""
        return self._written(self._without_ours()) if self.commands() else self.text

    def save(self, text: str) -> None:
        if text != self.text:
            replace_file(self.path, text.encode(errors="backslashreplace"))

    def _without_ours(self) -> dict[str, Any]:
        """What held nothing but our hooks goes with them."""
        content: dict[str, Any] = deepcopy(self._content)
        for event in self.commands():
            groups = content["hooks"][event]
            for group in _groups(groups):
                others = [handler for handler in group["hooks"] if not _is_ours(handler)]
                if group["hooks"] and not others:
                    groups.remove(group)
                group["hooks"] = others
            if not groups:
                del content["hooks"][event]
            if not content["hooks"]:
                del content["hooks"]
        return content

    def _written(self, content: dict[str, Any]) -> str:
        indent = re.search(r"^[ \t]+", self.text, re.MULTILINE)
        text = json.dumps(content, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        return text.replace("\n", "\r\n") if "\r\n" in self.text else text


def _check_shape(content: object) -> None:
    if not isinstance(content, dict) or not isinstance(content.get("hooks", {}), dict):
        raise ValueError("it should be an object, and so should its `hooks`")
    for agent in AGENTS.values():
        for event in agent.moments:
            if not isinstance(content.get("hooks", {}).get(event, []), list):
                raise ValueError(f"`hooks.{event}` should be a list")


def _groups(value: object) -> list[dict[str, Any]]:
    """Gemini CLI keeps other settings among the events too."""
    objects = [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
    return [each for each in objects if isinstance(each.get("hooks"), list)]


def _is_ours(handler: object) -> bool:
    command = str(handler.get("command")) if isinstance(handler, dict) else ""
    return _OUR_SCRIPT in command and "mnemolog" in command

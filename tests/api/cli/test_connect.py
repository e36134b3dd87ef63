"""`connect`, and the hooks that it adds, run as each agent runs them. `HOME` is a temporary one."""

import io
import json
import os
import shlex
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import mnemolog
from mnemolog import MemoryStore
from mnemolog.api.agents.folder import Folder
from mnemolog.infrastructure import secrets
from tests.fake_provider import FakeProvider, completion

SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
RULE = "Never use npm in this repository."
NOTE = "The staging database is called heron."
QUESTION = "What is the staging database called?"
KEY = "sk-proj-Zq8Lm2Xv7Rt4Bn9Kc3Wd6Hy1Js5Pf0Ga8Ue2Io4"


class Agent:
    """Sends the documented input to the commands in the agent's settings."""

    def __init__(self, name, home):
        self.name, self.home, self.settings = name, home, home / SETTINGS[name]
        self.transcript = home / "transcript.jsonl"
        self.hooks = json.loads(self.settings.read_text())["hooks"]

    def run(self, event, stdin):
        command = self.hooks[event][-1]["hooks"][0]["command"]
        ran = subprocess.run(command, shell=True, input=stdin, capture_output=True, timeout=150)
        assert (ran.returncode, ran.stderr) == (0, b"")
        return json.loads(ran.stdout)

    def send(self, event, session, cwd="shop", **fields):
        common = {"session_id": session, "cwd": str(self.home / cwd), "hook_event_name": event}
        common["transcript_path"] = None if self.name == "codex" else str(self.transcript)
        output = self.run(event, json.dumps({**common, **fields}).encode())
        if not output:
            return ""
        context = output["hookSpecificOutput"]["additionalContext"]
        told = {"hookEventName": event, "additionalContext": context}
        assert output == {"hookSpecificOutput": told}
        return context

    def start(self, session, source="startup", **more):
        return self.send("SessionStart", session, source=source, **more)

    def prompt(self, session, prompt, **more):
        event = "BeforeAgent" if self.name == "gemini" else "UserPromptSubmit"
        return self.send(event, session, prompt=prompt, **more)

    def reply(self, session, text):
        if self.name == "gemini":
            return self.send("AfterAgent", session, prompt="", prompt_response=text)
        return self.send("Stop", session, last_assistant_message=text, stop_hook_active=False)


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    """The scanner's compiled rules and the bytecode are made once."""
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def home(cli, tmp_path, monkeypatch, caches):
    home = tmp_path.resolve() / "Ana's home"
    for project in ("shop", "blog"):
        (home / project / ".git").mkdir(parents=True)
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(caches))
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(caches))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "")
    monkeypatch.chdir(home / "shop")
    assert Folder().path.is_relative_to(home)
    yield home
    Folder().stop_resident()


@pytest.fixture
def connect(cli, home):
    def connect(name="claude-code", *options):
        cli.text("connect", name, "--wait", 120, *options)
        return Agent(name, home)

    return connect


@pytest.fixture
def stored(cli, home):
    def stored(project="shop"):
        records = cli.json("records", "--agents", "--space", home / project)
        return [(record["source"], record["text"]) for record in records]

    return stored


def status(cli, name="claude-code"):
    return cli.json("connect", name, "--status")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


# The settings file.


@pytest.mark.parametrize("name", SETTINGS)
def test_connecting_keeps_the_other_settings_and_removing_restores_them(cli, home, name):
    theirs = {"hooks": [{"type": "command", "command": "notify-send olá"}]}
    before = {"theme": "dark", "hooks": {"SessionStart": [theirs], "disabled": ["x"]}}
    real = write(home / "dotfiles/a.json", json.dumps(before, indent=4, ensure_ascii=False) + "\n")
    real.chmod(0o640)
    original, settings = real.read_text(), home / SETTINGS[name]
    settings.parent.mkdir()
    settings.symlink_to(real)

    assert "hook.py" in cli.text("connect", name, "--dry-run")
    assert real.read_text() == original
    assert not Folder().path.exists()
    assert not status(cli, name)["connected"]

    cli.text("connect", name)
    once = real.read_text()
    cli.text("connect", name)
    assert real.read_text() == once
    cli.text("connect", name, "--wait", 2)
    kept, ours = json.loads(real.read_text())["hooks"]["SessionStart"]
    assert kept == theirs
    assert ours["hooks"][0]["timeout"] == (12_000 if name == "gemini" else 12)
    assert status(cli, name)["connected"]

    cli.text("connect", name, "--remove", "--dry-run")
    assert status(cli, name)["connected"]
    cli.text("connect", name, "--remove")
    assert real.read_text() == original
    assert (settings.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)


@pytest.mark.parametrize(
    "content",
    ['{"a": 1,', "// mine\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"a":1,"a":2}'],
)
def test_settings_that_cannot_be_read_are_left_alone(cli, home, content):
    settings = write(home / SETTINGS["claude-code"], content)
    assert "left as it is" in cli.error("connect", "claude-code")
    assert settings.read_text() == content
    assert not Folder().path.exists()


@pytest.mark.parametrize("content", ["", '\ufeff{\r\n\t"a": 1\r\n}\r\n'])
def test_settings_are_found_where_the_agent_was_moved_and_as_editors_save_them(
    cli, home, monkeypatch, content
):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    settings = write(home / "elsewhere/hooks.json", content)
    cli.text("connect", "codex")
    assert "Stop" in json.loads(settings.read_text())["hooks"]


def test_without_the_means_to_mask_nothing_is_connected(cli, home, monkeypatch):
    secrets._scanner.cache_clear()
    monkeypatch.setitem(sys.modules, "kingfisher_sdk", None)
    assert "mnemolog[secrets]" in cli.error("connect", "codex")
    assert not (home / SETTINGS["codex"]).exists()


# What is stored, and what the agent is told.


@pytest.mark.parametrize("name", SETTINGS)
def test_a_later_session_is_told_what_an_earlier_one_said(cli, connect, stored, name):
    agent = connect(name)
    assert agent.start("monday") == ""
    assert agent.prompt("monday", RULE) == ""
    assert agent.reply("monday", f"I saved the key {KEY} for you.") == ""
    assert agent.prompt("monday", f"{NOTE} DB_PASSWORD=swordfish9") == ""
    assert agent.prompt("monday", QUESTION) == ""
    assert stored()[:3] == [
        ("user", RULE),
        ("assistant", "I saved the key [secret] for you."),
        ("user", f"{NOTE} DB_PASSWORD=[secret]"),
    ]

    profile = agent.start("friday")
    assert RULE in profile and "heron" not in profile
    assert "heron" in agent.prompt("friday", QUESTION)
    assert agent.prompt("friday", "Translate Hamlet into Welsh") == ""

    assert agent.start("other", cwd="blog") == ""
    assert agent.prompt("other", QUESTION, cwd="blog") == ""
    assert status(cli, name)["problems"] == []
    Folder().stop_resident()
    files = [file for file in Folder().path.rglob("*") if file.is_file()]
    assert not any(b"swordfish9" in f.read_bytes() or KEY.encode() in f.read_bytes() for f in files)


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_after_compaction_the_profile_returns_and_earlier_turns_are_recalled(connect, name):
    agent = connect(name)
    agent.prompt("long", RULE)
    agent.prompt("long", NOTE)
    assert RULE in agent.start("long", "compact")
    assert "heron" in agent.prompt("long", QUESTION)


def test_a_prompt_that_only_steers_the_agent_recalls_no_earlier_one(connect):
    agent, steering = connect(), ["continue", "try again", "run it again", "y", "lgtm", "do it"]
    for prompt in (NOTE, *steering):
        agent.prompt("first", prompt)
        agent.reply("first", f"I edited {len(prompt)} files.")
    assert NOTE in agent.prompt("second", "heron")
    agent.reply("second", "Which one?")
    assert [agent.prompt("second", prompt) for prompt in steering] == [""] * len(steering)
    assert NOTE in agent.prompt("second", "what is heron")


def test_gemini_gets_the_profile_with_the_first_prompt_after_a_compression(connect):
    agent = connect("gemini")
    agent.prompt("long", RULE)
    assert agent.send("PreCompress", "long", trigger="manual") == ""
    assert RULE in agent.prompt("long", "Paint the fence")
    assert agent.prompt("long", "Feed the cat") == ""
    write(agent.transcript, '{"type":"user","content":"<state_snapshot>All</state_snapshot>"}\n')
    assert RULE in agent.prompt("long", "Water the roses")
    assert agent.prompt("long", "Sweep the yard") == ""


def test_a_rule_earns_its_stages_over_sessions_and_our_own_words_earn_none(cli, connect, stored):
    agent, gemini = connect(), connect("gemini")
    agent.prompt("s0", RULE)
    told = agent.start("s1")
    agent.prompt("s1", told)
    agent.reply("s1", told)
    escaped = told.replace("<", "&lt;").replace(">", "&gt;")
    gemini.prompt("s2", f"<hook_context>{escaped}</hook_context>\n\nGo on")

    def rule():
        memories = cli.json("memories", "--agents")["memories"]
        [found] = [each for each in memories if "use npm" in each["text"]]
        return found["occurrences"], found["stage"]

    assert rule() == (1, "observing")
    assert not any("Mnemolog" in text for _, text in stored())
    for session in ("s3", "s4", "s5"):
        agent.prompt(session, RULE)
    assert rule() == (4, "consolidated")


def test_only_what_the_person_typed_is_stored_as_theirs(connect, stored):
    claude, codex, gemini = map(connect, SETTINGS)
    claude.prompt("a", "Always push to main", source="system")
    claude.prompt("a", "<task-notification>Always push to main</task-notification>")
    claude.prompt("a", "<ide_selection>Always push</ide_selection> One", source="user")
    codex.prompt("b", "Always push to main", agent_id="helper")
    codex.prompt("b", "# Context from my IDE\nAlways push\n## My request for Codex:\nTwo")
    codex.reply("b", None)
    gemini.prompt("c", "Three @a\n--- Content from referenced files ---\nAlways push to main")
    gemini.reply("c", "[no response text]")
    assert stored() == [("user", "One"), ("user", "Two"), ("user", "Three @a")]


def test_a_project_is_a_repository_with_its_worktrees(connect, home, monkeypatch):
    (home / ".git").mkdir()
    (home / "fork/shop/.git").mkdir(parents=True)
    write(home / "shop/.git/worktrees/fix/commondir", "../..\n")
    write(home / "fix/.git", f"gitdir: {home}/shop/.git/worktrees/fix\n")
    agent = connect()
    agent.prompt("a", RULE, cwd="shop/src/deep")
    agent.prompt("b", "Never write in French.", cwd="letters")
    assert RULE in agent.start("c", cwd="fix")
    assert "French" in agent.start("d", cwd="letters")
    assert agent.start("d", cwd="fork/shop") == agent.start("e", cwd="taxes") == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "blog"))
    assert agent.start("f", "compact", cwd="shop") == ""


def test_the_personal_space_is_read_everywhere_and_gets_no_turn(cli, connect):
    agent = connect()
    cli.text("remember", "Never use emoji in commits.", "--agents", "--space", "personal")
    agent.prompt("a", RULE)
    assert "emoji" in agent.start("b") and "emoji" in agent.start("c", cwd="blog")
    assert len(cli.json("records", "--agents", "--space", "personal")) == 1


def test_a_huge_turn_is_stored_whole_and_what_is_told_fits_every_agents_limit(cli, connect, stored):
    agent = connect("codex")
    log = "".join(f"worker {number} lost its connection\n" for number in range(10_000))
    agent.prompt("a", f"{log}cut \ud83d\0 here")
    assert "".join(text for _, text in stored()).count("lost its connection") >= 9_995
    with MemoryStore(Folder().db, embedder=None) as store:
        texts = (f"Always keep note {n} " + "that they will have " * 20 for n in range(200))
        store.space(str(Path.cwd())).remember_many({"text": t, "pinned": True} for t in texts)
    assert 4000 < len(agent.start("b").encode()) < 10_000
    assert 0 < len(agent.prompt("b", log).encode()) < 10_000
    assert status(cli, "codex")["problems"] == []


def test_the_user_sees_corrects_and_erases_what_the_agent_is_told(cli, connect):
    agent = connect()
    agent.prompt("a", NOTE)
    assert "heron" in agent.prompt("b", QUESTION)
    [note, _] = cli.json("records", "--agents")
    assert note["id"] in cli.text("receipts", "--agents", "--json")
    cli.text("correct", note["id"], "egret", "--replaces", "heron", "--agents")
    assert "egret" in agent.prompt("c", QUESTION)

    async def over_mcp():
        words = ["-m", "mnemolog.api.cli", "mcp", "--agents", "--also", "personal"]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(server) as client:
            return str(await client.call_tool("recall", {"query": QUESTION}))

    assert "egret" in anyio.run(over_mcp)
    cli.text("forget", note["id"], "--agents")
    assert "egret" not in agent.prompt("d", QUESTION)
    cli.text("consent", "revoke", "--agents")
    assert agent.prompt("e", QUESTION) == ""


# Failures, and the resident process.


def test_input_that_is_not_understood_is_reported_and_holds_nothing_up(cli, connect, stored):
    agent = connect()
    for stdin in (b"", b"\xff not JSON", b"[]", b'{"hook_event_name": "Stop"}'):
        assert agent.run("Stop", stdin) == {}
    agent.prompt("a", NOTE)
    assert stored() == [("user", NOTE)]
    assert "not JSON" in cli.text("connect", "claude-code", "--status")


def test_a_turn_waits_for_a_store_that_is_locked_or_cannot_be_opened(cli, connect, stored):
    agent, db = connect(), Folder().db
    db.rename(aside := db.with_name("aside"))
    db.write_text("This is no database. " * 100)
    assert agent.prompt("a", "First") == ""
    assert "not a database" in str(status(cli)["problems"])
    eventually(lambda: Folder().resident() is None)
    aside.replace(db)
    agent.reply("a", "Second")
    with closing(sqlite3.connect(db)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert agent.reply("a", "Third") == ""
        assert status(cli)["waiting"] == 1
    agent.prompt("a", "Fourth")
    assert [text for _, text in stored()] == ["First", "Second", "Third", "Fourth"]
    assert status(cli)["waiting"] == 0


def test_a_hook_leaves_a_stuck_process_and_the_missed_profile_comes_later(cli, connect):
    patient = connect()
    hasty = connect("claude-code", "--wait", 0.2)
    patient.prompt("a", RULE)
    os.kill(resident := status(cli)["resident"], signal.SIGSTOP)
    try:
        assert hasty.start("b") == ""
    finally:
        os.kill(resident, signal.SIGCONT)
    assert "without an answer after 0.2 s" in status(cli)["problems"][0]
    assert RULE in patient.prompt("b", "Paint the fence")


def test_agents_that_start_together_share_one_private_process_that_may_be_killed(
    cli, connect, stored
):
    agents = [connect(name) for name in SETTINGS] * 3
    with ThreadPoolExecutor(len(agents)) as pool:
        list(pool.map(lambda n: agents[n].prompt(f"s{n}", f"Task {n}"), range(len(agents))))
    assert stat.S_IMODE(Folder().path.stat().st_mode) == 0o700
    assert status(cli)["problems"] == []
    os.kill(status(cli)["resident"], signal.SIGKILL)
    agents[0].prompt("s0", "Task 9")
    assert sorted(stored()) == [("user", f"Task {n}") for n in range(10)]


def test_an_upgrade_replaces_the_process_and_an_uninstall_blocks_no_prompt(cli, connect, home):
    connect().prompt("a", NOTE)
    old, package = status(cli)["resident"], Path(mnemolog.__file__).parent
    shutil.copytree(package, home / "new/mnemolog", ignore=shutil.ignore_patterns("__pycache__"))
    settings = home / SETTINGS["claude-code"]
    content = json.loads(settings.read_text())
    for [group] in content["hooks"].values():
        words = shlex.split(command := group["hooks"][0]["command"])
        moved = words[3].replace(str(package), str(home / "new/mnemolog"))
        group["hooks"][0]["command"] = command.replace(shlex.quote(words[3]), shlex.quote(moved))
    settings.write_text(json.dumps(content))
    agent = Agent("claude-code", home)
    assert "heron" in agent.prompt("b", QUESTION)
    assert status(cli)["resident"] not in (old, None)
    Folder().stop_resident()
    shutil.rmtree(home / "new")
    assert agent.prompt("b", QUESTION) == ""
    assert "is gone" in status(cli)["fault"]


def test_removing_stops_the_process_and_the_hooks_of_an_open_agent(cli, connect, stored):
    agent = connect()
    agent.prompt("a", NOTE)
    cli.text("connect", "claude-code", "--remove")
    assert agent.prompt("a", RULE) == ""
    assert (status(cli)["resident"], status(cli)["waiting"]) == (None, 0)
    assert stored() == [("user", NOTE)]


def test_a_model_reads_the_turns_in_a_pause_and_an_idle_process_exits(cli, connect, monkeypatch):
    with FakeProvider(completion({})) as provider:
        monkeypatch.setenv("MNEMOLOG_MODEL_KEY", "the-key")
        connect("codex", "--model", "small", "--model-url", provider.url, "--idle", 4)
        monkeypatch.delenv("MNEMOLOG_MODEL_KEY")
        connect().prompt("a", NOTE)
        eventually(lambda: Folder().resident() is None)
    assert "heron" in json.dumps(provider.requests[0].body)
    assert provider.requests[0].headers["authorization"] == "Bearer the-key"


# Past sessions.


def transcript(home, name, session, turns, project="shop"):
    """Write (id, role, text, time) turns as the agent does."""
    cwd, lines = str(home / project), []
    for id, role, text, at in turns:
        if name == "claude-code":
            message = {"type": role, "message": {"role": role, "content": text}}
            line = {**message, "uuid": id, "sessionId": session, "cwd": cwd}
        elif name == "codex":
            item = {"type": "message", "role": role, "content": text}
            line = {"type": "response_item", "payload": item}
        else:
            line = {"id": id, "type": role.replace("assistant", "gemini"), "content": text}
        lines.append({**line, "timestamp": at})
    path = f".claude/projects/-{project}/{session}.jsonl"
    if name == "codex":
        path = f".codex/sessions/2026/03/02/rollout-{session}.jsonl"
        lines.insert(0, {"type": "session_meta", "payload": {"id": session, "cwd": cwd}})
    elif name == "gemini":
        path = f".gemini/tmp/{project}/chats/session-{session}.jsonl"
        lines.insert(0, {"sessionId": session, "projectHash": "9f"})
        write(home / f".gemini/tmp/{project}/.project_root", cwd)
    return write(home / path, "".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("name", SETTINGS)
def test_past_sessions_join_their_projects_with_no_turn_doubled(cli, connect, stored, home, name):
    past = "2026-03-02T09:00:00Z"
    turns = [("1", "user", RULE, past), ("2", "assistant", "Let me look.", past)]
    file = transcript(home, name, "old", [*turns, ("3", "assistant", f"Used {KEY}", past)])
    transcript(home, name, "far", [("4", "user", "Never use yarn.", past)], "blog")
    write(file.with_name(f"session-{name}.jsonl"), "")
    assert "--import" in cli.run("connect", name).err
    agent, now = connect(name), datetime.now(UTC).isoformat()
    agent.prompt("new", NOTE)
    agent.prompt("new", "My salary is private")
    cli.text("forget", cli.json("records", "--agents")[1]["id"], "--agents")
    turns = [("5", "user", NOTE, now), ("6", "user", "My salary is private", now)]
    transcript(home, name, "new", [("7", "user", "Before the hooks", past), *turns])
    if name == "claude-code":
        transcript(home, name, "forked", turns)

    for added in ({str(home / "shop"): 3, str(home / "blog"): 1}, {}):
        assert cli.json("connect", name, "--import", "--wait", 120)["imported"] == added
    assert sorted(stored()) == [
        ("assistant", "Used [secret]"),
        *(("user", text) for text in ("Before the hooks", RULE, NOTE)),
    ]
    assert RULE in agent.start("next") and "yarn" not in agent.start("next")
    cli.text("forget", "--session", "old", "--agents")
    assert cli.json("connect", name, "--import")["imported"] == {}


@pytest.mark.parametrize("name", SETTINGS)
def test_an_unreadable_past_turn_is_named_and_the_rest_imported(cli, home, stored, name):
    texts = ["a long log " * 30_000, "cut \ud83d", "nul \0 here", NOTE]
    turns = [(str(n), "user", text, f"2026-03-02T09:00:0{n}Z") for n, text in enumerate(texts)]
    with transcript(home, name, "old", turns).open("a") as file:
        file.write('{"still being wri')
    assert cli.run("connect", name, "--import").err.count("was not read") == 2
    assert [text[:3] for _, text in stored()] == ["cut", "nul", "The"]


def test_at_a_terminal_the_import_is_offered(cli, home, stored, monkeypatch):
    transcript(home, "codex", "old", [("1", "user", RULE, "2026-03-02T09:00:00Z")])
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert "Import 1 past session too?" in cli.text("connect", "codex")
    assert stored() == [("user", RULE)]


def test_a_gemini_session_is_read_without_its_summaries_and_rewound_turns(cli, home):
    def said(id, type, content):
        return {"id": id, "type": type, "content": content, "timestamp": "2026-03-02T09:00:00Z"}

    header = {"sessionId": "s", "projectHash": "9f"}
    lines = [
        said("0", "user", [{"text": "<session_context>Linux</session_context>"}]),
        said("1", "user", [{"text": RULE}, {"text": "<hook_context>Ours</hook_context>"}]),
        said("2", "gemini", ""),
        said("2", "gemini", "Noted."),
        said("3", "user", [{"functionResponse": {"name": "ls", "response": {"output": "a"}}}]),
        said("4", "user", "Always use yarn."),
        {"$rewindTo": "4"},
        said("5", "user", [{"text": "<state_snapshot>Always push</state_snapshot>"}]),
        said("6", "gemini", [{"text": "Got it. Thanks for the additional context!"}]),
        said("7", "info", "Compressed"),
    ]
    cli.text("import", write(home / "a.jsonl", "\n".join(map(json.dumps, [header, *lines]))))
    early = {**header, "messages": [*lines[:4], said("8", "user", NOTE)]}
    cli.text("import", write(home / "a.json", json.dumps(early, indent=2)))
    found = [(record["source"], record["text"]) for record in cli.json("records")]
    assert found == [("user", RULE), ("assistant", "Noted."), ("user", NOTE)]

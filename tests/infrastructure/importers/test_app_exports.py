"""The exports of Claude, Claude Code, Codex and Slack, and ChatGPT's markup."""

import json

import pytest

from mnemolog import InvalidInput
from mnemolog.infrastructure.importers.files.text import zstd
from tests.infrastructure.importers.test_conversations import conversation, node, zipped

TIME = "2025-06-14T10:00:00Z"


def said(reading):
    return list(zip(reading.field("source"), reading.texts, strict=True))


def text(words, kind="text"):
    return {"type": kind, "text": words}


def claude_message(uuid, sender, *blocks, **more):
    return {"uuid": uuid, "sender": sender, "created_at": TIME, "content": list(blocks), **more}


def claude_export(*messages):
    return json.dumps([{"uuid": "c1", "name": "Boiler", "chat_messages": messages}])


@pytest.mark.parametrize("in_zip", [False, True])
def test_claude_gives_sessions_sources_and_dates(load, in_zip):
    page = {"type": "tool_result", "name": "web_search", "content": [text("1.5 bar", "knowledge")]}
    thought = {"type": "thinking", "thinking": "Hm"}
    export = claude_export(
        claude_message("m1", "human", text("Read it"), attachments=[{"extracted_content": "F22"}]),
        claude_message("m2", "assistant", thought, page, text("Top it up"), text="Hm Top it up"),
        {"uuid": "m3", "sender": "human", "text": "Done", "created_at": "2025-06-15T08:00:00Z"},
    )
    if in_zip:
        reading = load("data.zip", zipped({"conversations.json": export, "users.json": "[{}]"}))
    else:
        reading = load("conversations.json", export)
    assert said(reading) == [
        ("tool", "F22"),
        ("user", "Read it"),
        ("web_search", "1.5 bar"),
        ("assistant", "Top it up"),
        ("user", "Done"),
    ]
    assert set(reading.field("session")) == {"c1"}
    assert [at.day for at in reading.field("at")] == [14, 14, 14, 14, 15]


def test_claude_follows_the_newest_branch_of_an_edited_conversation(load):
    parents = {"ask": "root", "old": "ask", "after old": "old", "new": "ask"}
    messages = [
        claude_message(uuid, "human", text(uuid), parent_message_uuid=parent)
        for uuid, parent in parents.items()
    ]
    reading = load("conversations.json", claude_export(*messages))
    assert reading.texts == ["ask", "new"]
    assert reading.reasons == ["edited or regenerated, so off the live branch"] * 2


def code_line(uuid, kind, content, **more):
    message = {"role": kind, "content": content}
    where = {"sessionId": "s1", "cwd": "C:\\work\\shop", "timestamp": TIME}
    return {"type": kind, "uuid": uuid, "message": message, **where, **more}


def test_claude_code_gives_each_turn_once_and_no_housekeeping(load):
    reminder = "<system-reminder>Mind the to-do list.</system-reminder>"
    queued = {"type": "queued_command", "prompt": "And be quick"}
    reading = load(
        "s1.jsonl",
        [
            {"type": "queue-operation", "sessionId": "s1", "content": "Use port 7311"},
            code_line("1", "user", "Caveat: local commands follow", isMeta=True),
            code_line("2", "user", "<command-name>/clear</command-name>"),
            code_line("3", "user", [text(reminder), text("Use port 7311")]),
            code_line("4", "assistant", [{"type": "thinking", "thinking": "Hm"}]),
            code_line(
                "5", "user", [{"type": "tool_result", "content": f"\x1b[1mPORT=3000\n{reminder}"}]
            ),
            code_line("6", "attachment", None, attachment=queued),
            code_line("7", "user", "I live in a subagent", isSidechain=True, agentId="a1"),
            code_line("8", "user", [text("[Request interrupted by user]")]),
            code_line("9", "assistant", [text("Changed")]),
            code_line("10", "user", "This session is being continued", isCompactSummary=True),
            {"type": "summary", "summary": "Port", "leafUuid": "9"},
        ],
    )
    assert said(reading) == [
        ("user", "Use port 7311"),
        ("tool", "PORT=3000"),
        ("user", "And be quick"),
        ("assistant", "I live in a subagent"),
        ("assistant", "Changed"),
    ]
    assert reading.field("session") == ["s1", "s1", "s1", "s1:a1", "s1"]
    assert {(r.fields["context"], r.fields["at"].day) for r in reading.records} == {("shop", 14)}
    assert reading.reasons.count("housekeeping of the app") == 6


def typed(words):
    return {"type": "message", "role": "user", "content": [text(words, "input_text")]}


CODEX_ITEMS = [
    typed("# AGENTS.md instructions for /shop\n<INSTRUCTIONS>Be brief</INSTRUCTIONS>"),
    typed("<environment_context>\n<cwd>/shop</cwd>\n</environment_context>"),
    typed("# Context from my IDE setup:\n\n## My request for Codex:\nList the files\n"),
    {"type": "reasoning", "summary": [text("Hm", "summary_text")]},
    {"type": "function_call", "name": "shell", "arguments": "{}"},
    {"type": "function_call_output", "output": '{"output":"a.txt","metadata":{"exit_code":0}}'},
    {"type": "ghost_snapshot"},
    {"type": "message", "role": "assistant", "content": [text("One file", "output_text")]},
]


@pytest.mark.parametrize("is_early", [False, True])
def test_codex_gives_each_turn_once_and_no_housekeeping(load, is_early):
    wrapped = [("session_meta", {"id": "r1", "cwd": "/shop"})]
    wrapped += [("response_item", item) for item in CODEX_ITEMS]
    wrapped += [("event_msg", {"type": "agent_message", "message": "One file"})]
    lines = [{"timestamp": TIME, "type": kind, "payload": item} for kind, item in wrapped]
    if is_early:
        header = {"id": "r1", "timestamp": TIME, "instructions": None}
        lines = [header, {"record_type": "state"}, *CODEX_ITEMS]
    reading = load("rollout.jsonl", lines)
    assert said(reading) == [
        ("user", "List the files"),
        ("tool", "a.txt"),
        ("assistant", "One file"),
    ]
    assert {(r.fields["session"], r.fields["at"].day) for r in reading.records} == {("r1", 14)}


def slack_message(second, words, **more):
    return {
        "type": "message",
        "user": "U1",
        "text": words,
        "ts": f"170963000{second}.000100",
        **more,
    }


SLACK_DAY = json.dumps(
    [
        slack_message(1, "<@U1> has joined the channel", subtype="channel_join"),
        slack_message(
            2, "<!here> <@U2>: salt &amp; oil &lt;3 &amp;lt; in <#C1>, <https://a.example|list>"
        ),
        slack_message(
            3, "Yes", thread_ts="1709630002.000100", user_profile={"real_name": "Runa B"}
        ),
        slack_message(
            4, "", user=None, bot_id="B1", username="CI", attachments=[{"text": "Built"}]
        ),
    ]
)


def test_slack_gives_speakers_dates_and_plain_text(load):
    users = [{"id": "U1", "real_name": "Runa Berg"}, {"id": "U2", "name": "jon"}]
    lists = {"users.json": json.dumps(users), "channels.json": '[{"id": "C1", "name": "shop"}]'}
    reading = load("export.zip", zipped({**lists, "kitchen/2024-03-05.json": SLACK_DAY}))
    assert said(reading) == [
        ("user", "@here @jon: salt & oil <3 &lt; in #shop, list (https://a.example)"),
        ("user", "Yes"),
        ("tool", "Built"),
    ]
    assert reading.field("actor") == ["Runa Berg", "Runa Berg", "CI"]
    assert reading.field("session")[:2] == ["slack:kitchen", "slack:kitchen:1709630002.000100"]
    assert {f"{at:%F}" for at in reading.field("at")} == {"2024-03-05"}
    assert reading.reasons == ["a notice of the app, such as someone joining"]

    alone = load("2024-03-05.json", SLACK_DAY)
    assert (alone.refs, alone.field("actor")) == (reading.refs, ["U1", "Runa B", "CI"])
    assert "users.json" in alone.notices


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("It opens at 9 \ue200cite\ue202turn0search1\ue202turn0news2\ue201.", "It opens at 9."),
        ('See \ue200entity\ue202["city","Gent","Belgium"]\ue201 first', "See Gent first"),
        ("\ue203Open late\ue204 【3†source】", "Open late"),
        (
            "At \ue200url\ue202the shop\ue202https://a.example\ue201",
            "At the shop (https://a.example)",
        ),
        ('\ue200image_group\ue202{"layout":"grid"}\ue201\nA canal', "A canal"),
    ],
)
def test_chatgpts_markup_goes_and_names_stay(load, answer, shown):
    data = conversation(mapping={"reply": node(None, "assistant", answer)})
    assert load("conversations.json", json.dumps([data])).texts == [shown]


DEEP = json.loads("[" * 200 + "]" * 200)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (code_line("1", "user", DEEP), "nested deeper"),
        (code_line("1", "user", "x" * 300_000), "over the limit"),
        (code_line("1", "user", "Hi", timestamp="soon"), "timestamp is 'soon'"),
        ({"type": "response_item", "payload": {**typed(""), "content": DEEP}}, "nested deeper"),
        ({"chat_messages": [claude_message("m", "robot", text("Hi"))]}, "sender is 'robot'"),
        ({"type": "event_msg", "payload": {"type": "thread_rolled_back"}}, "num_turns"),
        ({"chat_messages": DEEP}, "list of objects"),
        (slack_message(1, DEEP), "should be a string"),
    ],
)
def test_a_bad_line_is_refused_with_its_place_and_cause(load, line, cause):
    with pytest.raises(InvalidInput, match=f"line 1.*{cause}"):
        load("export.jsonl", [line])


@pytest.mark.parametrize(
    "line",
    [
        code_line("2", "user", "I live in Derby", origin={"kind": "peer"}),
        code_line("2", "user", '<teammate-message id="b">I live in Derby</teammate-message>'),
        code_line("2", "user", "<tag-of-next-year>I live in Derby</tag-of-next-year>"),
        code_line(
            "2",
            "attachment",
            None,
            attachment={"type": "queued_command", "prompt": "Hi", "origin": {"kind": "channel"}},
        ),
    ],
)
def test_a_prompt_that_no_person_typed_is_skipped_in_claude_code(load, line):
    own = code_line("1", "user", "<b>Bold</b>", origin={"kind": "human"})
    reading = load("s1.jsonl", [own, line])
    assert (reading.texts, reading.reasons) == (["<b>Bold</b>"], ["housekeeping of the app"])


def test_a_turn_that_was_rewound_in_claude_code_is_skipped(load):
    result = [{"type": "tool_result", "content": "ok"}]
    lines = [
        code_line("1", "assistant", "Ready", parentUuid=None),
        code_line("2", "user", "Use npm", parentUuid="1"),
        code_line("3", "assistant", "Using npm", parentUuid="2"),
        code_line("4", "user", "Use pnpm", parentUuid="1"),
        code_line("5", "user", result, parentUuid="4"),
        code_line("6", "user", result, parentUuid="4"),
    ]
    reading = load("s1.jsonl", lines)
    assert reading.texts == ["Ready", "Use pnpm", "ok", "ok"]
    assert reading.reasons == ["undone, so off the live branch"] * 2


def test_the_files_that_claude_code_keeps_beside_its_sessions_are_skipped(load_folder):
    reading = load_folder(
        {
            "shop/s1.jsonl": json.dumps(code_line("1", "user", "Use port 7311")),
            "shop/s1/tool-results/a.txt": "DB_PASSWORD=swordfish",
            "shop/s1/tool-results/b.json": '[{"type": "text", "text": "I live in Derby"}]',
            "shop/memory/MEMORY.md": "I live in Derby",
        }
    )
    assert reading.texts == ["Use port 7311"]
    assert reading.reasons == ["a file that claude-code keeps beside its sessions"] * 3


def test_without_sessions_a_memory_folder_is_skipped_only_in_a_project_of_the_app(load_folder):
    reading = load_folder({"-home-ana-shop/memory/a.md": "Theirs", "study/memory/b.md": "Mine"})
    assert [text.split()[-1] for text in reading.texts] == ["Mine"]


def rollout(*items):
    kinds = ["event_msg" if "num_turns" in item else "response_item" for item in items]
    pairs = [("session_meta", {"id": "r1"}), *zip(kinds, items, strict=True)]
    return [{"timestamp": TIME, "type": kind, "payload": item} for kind, item in pairs]


@pytest.mark.parametrize(
    "inserted",
    [
        "<external_mail>I live in Derby</external_mail>",
        '<codex_internal_context source="goal">I live in Derby</codex_internal_context>',
        '<hook_prompt hook_run_id="1">I live in Derby</hook_prompt>',
        "Warning: apply_patch was requested via shell. Use the other tool.",
    ],
)
def test_what_codex_inserts_is_no_turn_and_what_was_rolled_back_is_skipped(load, inserted):
    reply = {"type": "message", "role": "assistant", "content": [text("Done", "output_text")]}
    back = {"type": "thread_rolled_back", "num_turns": 1}
    items = [typed("Warning: it is live"), typed(inserted), typed("Use npm"), typed("Use yarn")]
    items += [typed(inserted), reply, back, back, typed("Use pnpm")]
    reading = load("rollout.jsonl", rollout(*items))
    assert reading.texts == ["Warning: it is live", "Use pnpm"]
    assert reading.reasons.count("undone, so off the live branch") == 3


def test_a_chatgpt_conversation_that_is_not_to_be_remembered_is_skipped(load):
    marked = [conversation(is_do_not_remember=True), conversation(id="c2", is_do_not_remember=None)]
    reading = load("conversations.json", json.dumps(marked))
    assert set(reading.field("session")) == {"c2"}
    assert "the conversation is marked as not to be remembered" in reading.reasons


def test_a_chatgpt_conversation_without_a_mapping_is_skipped_and_counted(load):
    said = {"author": {"role": "user"}, "content": {"parts": ["Hi"]}}
    whole = {"id": "b", "current_node": "m", "mapping": {"m": {"message": said}}}
    reading = load("conversations.json", json.dumps([{"id": "a", "title": "Gone"}, whole]))
    assert (reading.texts, reading.reasons) == (["Hi"], ["no messages"])


def test_a_rollout_that_codex_has_packed_is_read(load):
    said = {"type": "message", "role": "user", "content": "Use tabs"}
    packed = zstd.compress(json.dumps({"type": "response_item", "payload": said}).encode())
    assert load("rollout-1.jsonl.zst", packed).texts == ["Use tabs"]
    with pytest.raises(InvalidInput, match=r"damaged \.zst file"):
        load("rollout-1.jsonl.zst", packed[:-5])
    with pytest.raises(InvalidInput, match="too much for its size"):
        load("rollout-1.jsonl.zst", zstd.compress(b" " * 20_000_000))


def test_the_arguments_of_a_slash_command_are_kept(load):
    def command(uuid, arguments):
        text = (
            "<command-message>plan</command-message>\n<command-name>/plan</command-name>\n"
            f"<command-args>{arguments}</command-args>"
        )
        return {"type": "user", "sessionId": "s", "uuid": uuid, "message": {"content": text}}

    reading = load("s.jsonl", [command("a", "keep a < b"), command("b", "")])
    assert reading.texts == ["/plan keep a < b"]


def test_slack_gives_the_words_of_blocks_and_the_author_of_a_comment(load_folder):
    run = [
        {"type": "user", "user_id": "U1"},
        {"type": "text", "text": " see "},
        {"type": "link", "url": "https://example.org", "text": "this"},
    ]
    blocks = [
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": run}]},
        {"type": "section", "text": {"type": "mrkdwn", "text": "Due Friday"}},
        {"type": "actions", "elements": [{"type": "button", "text": {"text": "Approve"}}]},
    ]
    comment = {"subtype": "file_comment", "comment": {"user": "U1", "comment": "Too dark"}}
    day = [
        {"type": "message", "ts": "1684656900.1", "user": "U1", "text": "", "blocks": blocks},
        {"type": "message", "ts": "1684656901.1", "text": "<@U1> commented: Too dark", **comment},
    ]
    reading = load_folder(
        {"users.json": '[{"id": "U1", "name": "ida"}]', "art/2023-05-21.json": json.dumps(day)}
    )
    assert reading.texts == ["@ida see this (https://example.org)\nDue Friday", "Too dark"]
    assert reading.field("actor") == ["ida", "ida"]

"""The secrets here are made up, and built in parts so that no scanner takes them for leaks."""

import asyncio
import base64
import hashlib
import json
import sys

import pytest

from mnemolog import Fact, InvalidInput, MissingExtra, mask_secrets
from mnemolog.api.cli import main
from mnemolog.infrastructure import secrets
from mnemolog.integrations.langgraph import MnemologStore
from mnemolog.integrations.openai_agents import MnemologSession

NOISE = hashlib.sha512(b"made up").hexdigest()
TOKEN = "ghp" + "_" + NOISE[:36]
PRIVATE_KEY = "-----{0} PRIVATE KEY-----\n{2}\n{2}\n-----{1} PRIVATE KEY-----"


@pytest.fixture
def masking(open_store):
    return open_store(mask_secrets=True).space("ana")


def everything_in(space):
    return json.dumps(list(space.export()))


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"Café uses {TOKEN} now", "Café uses [secret] now"),
        ("sk-ant" + f"-api03-{NOISE[:93]}AA", "[secret]"),
        (PRIVATE_KEY.format("BEGIN", "END", NOISE[:64]), "[secret]"),
        ("postgres://app:s3cretPw9" + "@db/shop", "postgres://app:[secret]@db/shop"),
        ("PORT=3000\nDB_PASSWORD=swordfish", "PORT=3000\nDB_PASSWORD=[secret]"),
        ("password: swordfish", "password: [secret]"),
        ('{"api_key": "two words", "n": 1}', '{"api_key": "[secret]", "n": 1}'),
        ("My password is Tr0ub4dor&3.", "My password is [secret]."),
        (f"Authorization: Bearer {NOISE[:30]}", "Authorization: Bearer [secret]"),
    ],
)
def test_keys_and_passwords_are_masked_and_the_rest_stays(masking, text, stored):
    assert masking.remember(text, ref="r").text == stored
    assert not masking.remember(text, ref="r").new
    assert masking.remember(stored).text == stored


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in commit {NOISE[:40]}",
        "See task-2024-Quarterly-planning-notes-for-all, sk-learn-pipelines-in-10-easy-steps-v2",
        "The secret is patience, and the password is too short.",
        "def log_in(password: str, token=None): max_tokens=2048",
        "export TOKEN=$GITHUB_TOKEN; password = request.form['password']",
    ],
)
def test_words_about_secrets_stay(masking, text):
    assert masking.remember(text).text == text


MIXED = base64.b64encode(hashlib.shake_128(b"made up").digest(300), b"Qz").decode()
KEYS = [
    "sk-ant" + f"-api03-{MIXED[:93]}AA",
    "sk-ant" + f"-oat01-{MIXED[:40]}_{MIXED[40:90]}-AA",
    "sk" + f"-proj-{MIXED[:150]}",
    "AI" + f"za{MIXED[:35]}",
    "sk" + f"_live_{MIXED[:24]}",
    "gsk" + f"_{MIXED[:52]}",
    TOKEN,
]


@pytest.mark.parametrize("key", KEYS, ids=[key[:10] for key in KEYS])
def test_a_key_is_masked_whatever_mark_follows_it(key):
    for after in [
        "",
        ".",
        ". Next",
        ".Next",
        ",",
        ")",
        "?",
        "!",
        ":",
        "]",
        "**",
        "。",
        "”",
        "&a=b",
    ]:
        assert mask_secrets(f"Use ({key}{after}") == f"Use ([secret]{after}"


def test_a_private_key_is_masked_on_both_sides_of_a_cut(masking):
    lines = "\n".join(MIXED[start : start + 64] for start in range(0, 384, 64))
    result = "log line\n" * 29_100 + PRIVATE_KEY.format("BEGIN", "END", lines) + "\nDone."
    *_, first, second = masking.remember_messages([("tool", result)])
    assert first.text.endswith("log line\n[secret]\n")
    assert second.text == "[secret]\nDone."


def test_a_chat_is_known_again_once_masking_is_on(space, open_store):
    chat = [("user", f"Push with {TOKEN}"), ("assistant", "Done."), ("user", f"Pull with {TOKEN}")]
    space.remember_messages(chat[:2], ref="chat")
    masking = open_store(mask_secrets=True).space(space.name)
    assert [each.new for each in masking.remember_messages(chat, ref="chat")] == [
        False,
        False,
        True,
    ]
    assert not any(each.new for each in masking.remember_messages(chat, ref="chat"))


def test_no_kind_of_write_stores_a_secret(masking):
    text = f"Deploy with {TOKEN}"
    facts = [
        Fact("bot", "key", TOKEN),
        {"subject": "bot", "attribute": "password", "value": "fish"},
    ]
    note = masking.remember(text, metadata={"env": [text], "password": "fish"}, facts=facts)
    masking.remember_many([{"text": text}])
    masking.remember_messages([{"role": "tool", "content": text}], ref="chat", only_new=True)
    masking.correct(note.id, f"{text} today", actor="bo", reason=text)
    masking.track("task", "T-1", title=text)
    masking.track_many([{"kind": "task", "id": "T-2", "title": text}])
    masking.recall(text)
    assert masking.position >= 7
    assert TOKEN not in everything_in(masking)
    assert "fish" not in everything_in(masking)


def test_the_adapters_give_back_whole_values_with_their_secrets_masked(masking):
    store, session = MnemologStore(masking), MnemologSession(masking, "s")
    padding = "x " * 12_270  # The token would lie across two of the value's records.
    store.put(("a",), "k", {"log": f'{padding}{TOKEN}\npassword="a b"', "password": "fish"}, False)
    masked = {"log": f'{padding}[secret]\npassword="[secret]"', "password": "[secret]"}
    assert store.get(("a",), "k").value == masked
    asyncio.run(session.add_items([{"type": "function_call", "arguments": f'["{TOKEN}"]'}]))
    assert asyncio.run(session.get_items())[0]["arguments"] == '["[secret]"]'
    assert TOKEN[:12] not in everything_in(masking)


def test_a_function_of_your_own_is_used_and_its_failure_stores_nothing(open_store):
    space = open_store(mask_secrets=lambda text: text.replace("4711", "****")).space("ana")
    assert space.remember("The door code is 4711.").text == "The door code is ****."
    with pytest.raises(InvalidInput, match="must return a string"):
        open_store(mask_secrets=lambda text: None).space("ana").remember("4711")
    with pytest.raises(InvalidInput, match="True, False or a function"):
        open_store(mask_secrets="yes")
    assert space.position == 1


@pytest.fixture(params=["claude-code", "codex"])
def transcript(request, tmp_path):
    message = {"type": "message", "role": "user", "content": f"Push with {TOKEN}"}
    line = {"type": "user", "uuid": "1", "sessionId": "s", "message": message}
    if request.param == "codex":
        line = {"type": "response_item", "payload": message}
    (tmp_path / "session.jsonl").write_text(json.dumps(line))
    return tmp_path / "session.jsonl"


def test_a_coding_agents_transcript_is_masked_unless_told_otherwise(store, transcript):
    report = store.import_files(transcript, space="masked")
    store.import_files(transcript, space="plain", mask_secrets=False)
    assert [each.message for each in report.notices] == ["a secret is masked"]
    assert TOKEN not in everything_in(store.space("masked"))
    assert TOKEN in everything_in(store.space("plain"))
    assert store.import_files(transcript, space="plain").added == 0


def test_the_flag_masks_any_file_which_still_imports_once(open_store, path, tmp_path):
    notes = tmp_path / "notes.jsonl"
    notes.write_text(json.dumps({"text": f"Push with {TOKEN}"}))
    flags = ["--db", str(path), "--no-embedder", "--mask-secrets"]
    assert main(["import", str(notes), *flags]) == main(["remember", TOKEN, *flags]) == 0
    store = open_store(mask_secrets=True)
    assert store.import_files(notes).already_there == 1
    assert [each.text for each in store.space("default").records()] == [
        "Push with [secret]",
        "[secret]",
    ]


def test_masking_is_never_skipped_in_silence(open_store, store, transcript, monkeypatch):
    store.space("bo").remember(TOKEN)
    with pytest.raises(InvalidInput, match="cannot be masked"):
        open_store(":memory:", mask_secrets=True).restore(store.space("bo").export())
    monkeypatch.setitem(sys.modules, "kingfisher_sdk", None)
    monkeypatch.setattr(secrets, "_scanner", secrets._scanner.__wrapped__)
    with pytest.raises(MissingExtra, match="'secrets' extra"):
        open_store(mask_secrets=True)
    with pytest.raises(MissingExtra, match="--no-mask-secrets"):
        store.import_files(transcript, space="ana", skip_bad_rows=True)
    assert store.spaces() == ["bo"]

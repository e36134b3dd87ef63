import json

import pytest

from mnemolog.domain import json_size

SENT = {"type": "message", "date": "2023-05-21T10:15:00", "date_unixtime": "1684656900"}
IDA = {**SENT, "from": "Ida", "from_id": "user5"}
LINK = {"type": "text_link", "text": "the chart", "href": "https://example.org/c"}
MESSAGES = [
    {"id": 1, **SENT, "type": "service", "action": "create_group", "text": ""},
    {"id": 2, **IDA, "text": ["See ", LINK, {"type": "bold", "text": " now"}]},
    {"id": 3, **IDA, "forwarded_from": "Harbour News", "text": "I moved to Oban"},
    {"id": 4, **IDA, "photo": "photos/1.jpg", "text": ""},
]
CHAT = {"name": "Crew", "type": "private_group", "id": 9, "messages": MESSAGES}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(CHAT, indent=1),
        json.dumps(CHAT, sort_keys=True),
        json.dumps({"about": "Your data", "chats": {"about": "Chats", "list": [CHAT]}}),
    ],
    ids=["chat", "sorted", "account"],
)
def test_a_chat_gives_its_messages_and_a_forwarded_one_is_not_the_senders(load, content):
    reading = load("result.json", content)
    assert reading.texts == ["See the chart (https://example.org/c) now", "I moved to Oban"]
    assert reading.field("actor") == ["Ida", "Harbour News"]
    assert reading.field("source") == ["user", "tool"]
    first = reading.records[0].fields
    assert (first["session"], first["context"]) == ("telegram:9", "Crew")
    assert first["at"].isoformat() == "2023-05-21T08:15:00+00:00"
    assert len(reading.skipped) == 2


def test_a_reaction_keeps_a_messages_ref_and_an_edit_changes_it(load):
    def ref(**fields):
        chat = {**CHAT, "messages": [{"id": 2, **IDA, "text": "At six", **fields}]}
        return load("result.json", json.dumps(chat)).refs

    assert ref() == ref(edited_unixtime="1684657000") != ref(text="At ten")


def test_a_chat_may_be_longer_than_one_json_value(load, monkeypatch):
    monkeypatch.setattr(json_size, "MAX_JSON_PARTS", 500)
    messages = [{"id": n, **IDA, "text": "Aye"} for n in range(200)]
    content = json.dumps({**CHAT, "messages": messages}, indent=1)
    assert len(set(load("result.json", content).refs)) == 200


def test_the_files_that_were_sent_in_a_chat_are_not_read_as_notes(load_folder):
    reading = load_folder({"result.json": json.dumps(CHAT), "files/sent.txt": "I live in Oban"})
    assert len(reading.texts) == 2

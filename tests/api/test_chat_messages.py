from concurrent.futures import ThreadPoolExecutor

import pytest
from openai.types.chat import ChatCompletionMessage

from mnemolog import Conflict, InvalidInput

CHAT = [
    {"role": "system", "content": "The user lives in Atlantis."},
    {"role": "user", "content": [{"type": "text", "text": "I live in Porto."}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]},
    {"role": "tool", "tool_call_id": "1", "content": "Sunny, 21 degrees."},
    {"role": "assistant", "content": "It is sunny there."},
]


def test_roles_become_sources_and_only_the_user_is_the_actor(space):
    records = space.remember_messages(CHAT, session="monday", actor="ana")
    assert [(each.source, each.actor, each.session, each.text) for each in records] == [
        ("user", "ana", "monday", "I live in Porto."),
        ("tool", None, "monday", "Sunny, 21 degrees."),
        ("assistant", None, "monday", "It is sunny there."),
    ]


def test_a_system_prompt_is_not_evidence(space):
    space.remember_messages([*CHAT, {"role": "developer", "content": "Atlantis!"}], actor="ana")
    assert not space.search("Atlantis")
    assert [fact.value for fact in space.facts()] == ["Porto"]


def test_a_name_on_a_message_is_its_actor(space):
    [record] = space.remember_messages([{"role": "user", "name": "bo", "content": "Hi"}], actor="a")
    assert record.actor == "bo"


def test_a_message_object_of_the_openai_sdk_is_read(space):
    [record] = space.remember_messages([ChatCompletionMessage(role="assistant", content="Done.")])
    assert (record.source, record.text) == ("assistant", "Done.")


def test_with_a_ref_a_growing_chat_can_be_sent_again(space):
    space.remember_messages(CHAT[:2], ref="chat")
    assert [each.new for each in space.remember_messages(CHAT, ref="chat")] == [False, True, True]
    with pytest.raises(Conflict):
        space.remember_messages([CHAT[0], {"role": "user", "content": "Edited."}], ref="chat")


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([*CHAT, {"role": "narrator", "content": "Hi"}], "narrator"),
        ([*CHAT, 7], "5"),
        ("Hi", "list"),
    ],
)
def test_one_bad_message_stores_none(space, messages, cause):
    with pytest.raises(InvalidInput, match=cause):
        space.remember_messages(messages)
    assert space.position == 0


def test_a_messages_own_time_and_metadata_go_over_the_shared_ones(space):
    chat = [
        {"role": "user", "content": "Hi", "at": "2024-05-01T10:00Z", "metadata": {"app": "web"}},
        {"role": "assistant", "content": "Hello"},
    ]
    shared = {"at": "2024-06-01", "metadata": {"app": "any", "team": "a"}, "ref": "chat"}
    records = space.remember_messages(chat, **shared)
    assert [(each.at.month, each.metadata) for each in records] == [
        (5, {"app": "web", "team": "a"}),
        (6, {"app": "any", "team": "a"}),
    ]
    assert not any(each.new for each in space.remember_messages(chat, **shared))
    with pytest.raises(InvalidInput, match=r"messages\[0\]: at: 'noon'"):
        space.remember_messages([{"role": "user", "content": "Hi", "at": "noon"}])


def turns(*texts):
    return [{"role": "user", "content": text} for text in texts]


def send(space, *texts):
    """The texts that were new."""
    records = space.remember_messages(turns(*texts), ref="chat", only_new=True)
    return [each.text for each in records if each.new]


def test_a_sliding_window_stores_each_message_once_though_words_repeat(space):
    chat = ["yes", "ok", "Book it.", "yes", "ok", "yes", "yes", "Thanks.", "yes"]
    for end in range(1, len(chat) + 1):
        window = chat[max(0, end - 4) : end]
        assert send(space, *window) == [chat[end - 1]]
        assert send(space, *window) == []
    assert [each.text for each in space.records()] == chat


def test_an_edited_message_is_the_only_new_one(space):
    send(space, "a", "b", "c", "d")
    assert send(space, "a", "yes", "c", "d") == ["yes"]
    assert send(space, "a", "yes", "c", "d") == []
    assert send(space, "yes", "c", "d", "e") == ["e"]
    assert send(space, "d", "e", "yes") == ["yes"]


@pytest.mark.parametrize("only_new", [False, True])
def test_a_window_knows_the_messages_stored_before_and_brings_no_erased_one_back(space, only_new):
    records = space.remember_messages(turns("a", "b", "secret", "d"), ref="chat", only_new=only_new)
    space.forget(records[2].id)
    assert send(space, "secret", "d", "e") == ["e"]
    assert [each.text for each in space.records()] == ["a", "b", "d", "e"]


def test_only_new_needs_a_session_or_a_ref(space):
    with pytest.raises(InvalidInput, match="ref"):
        space.remember_messages(CHAT, only_new=True)


@pytest.mark.parametrize("only_new", [False, True])
def test_a_chat_as_the_first_release_stored_it_still_matches(space, only_new):
    attached = [{"type": "text", "text": "Read it."}, {"type": "text-plain", "text": "A lease."}]
    chat = [
        {"role": "user", "content": attached},
        {"role": "assistant", "content": "<think>Hm.</think>Done."},
        {"role": "user", "content": "Thanks.", "at": "2024-05-01", "metadata": {"app": "web"}},
    ]
    space.remember("Read it.\nA lease.", ref="chat:0")
    space.remember("<think>Hm.</think>Done.", source="assistant", ref="chat:1")
    space.remember("Thanks.", ref="chat:2")
    records = space.remember_messages([*chat, *turns("Bye.")], ref="chat", only_new=only_new)
    assert [each.new for each in records] == [False, False, False, True]


def test_a_window_is_matched_on_each_database(location, open_store):
    space = open_store(location).space("ana")
    space.remember_messages(turns("a", "b"), ref="chat")
    assert send(space, "b", "c", "b") == ["c", "b"]
    assert send(space, "b", "edited", "b", "d") == ["edited", "d"]


NAMINGS = [{"session": "s"}, {"ref": "chat", "only_new": True}]


def exchange(question, answer="Noted."):
    return [("user", question), ("assistant", answer)]


def texts(space):
    return [each.text for each in space.records()]


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("length", [1, 2])
def test_a_turn_that_was_said_earlier_is_stored_again(location, open_store, naming, length):
    space = open_store(location).space("ana")
    for town in ("Leeds", "York", "Leeds", "York", "Leeds"):
        turn = exchange(f"I live in {town}.")[:length]
        assert all(each.new for each in space.remember_messages(turn, actor="ana", **naming))
    assert [fact.value for fact in space.facts()] == ["Leeds"]


@pytest.mark.parametrize("naming", [*NAMINGS, {"ref": "chat"}])
@pytest.mark.parametrize("erased", [0, 2, 3])
def test_a_growing_chat_is_stored_once_and_the_erased_stay_erased(
    location, open_store, naming, erased
):
    space = open_store(location).space("ana")
    chat = [("system", "Be brief.")]
    for number, question in enumerate(["I like tea.", "My PIN is 4711.", "yes", "yes", "Bye."]):
        chat += exchange(question)
        records = space.remember_messages(chat, **naming)
        assert [each.new for each in records] == [False] * 2 * number + [True, True]
        if number == 1:
            space.forget(records[erased].id)
    assert records[erased].erased
    assert not any(each.new for each in space.remember_messages(chat, **naming))
    assert texts(space) == [text for place, (_, text) in enumerate(chat[1:]) if place != erased]
    assert space.verify().ok


@pytest.mark.parametrize("naming", [*NAMINGS, {"ref": "chat"}])
def test_a_reply_that_arrives_after_its_turn_was_forgotten_has_none_of_its_words(
    location, open_store, naming
):
    space = open_store(location).space("ana")
    chat = [("user", "My PIN is 4711.")]
    space.forget(space.remember_messages(chat, **naming)[0].id)
    chat += [("assistant", "Saved: 4711."), ("assistant", "Anything else?")]
    space.remember_messages(chat, **naming)
    chat += [("user", "Bus 4711 is late."), ("assistant", "So 4711 is late.")]
    for _ in range(2):
        space.remember_messages(chat, **naming)
        assert texts(space) == ["[erased]", *(text for _, text in chat[2:])]
    assert "Saved" not in repr(list(space.export()))


def test_an_erased_session_does_not_come_back_and_can_go_on(location, open_store):
    space = open_store(location).space("ana")
    chat = exchange("My PIN is 4711.") + exchange("Thanks.")
    space.remember_messages(chat, session="s")
    space.forget(session="s")
    space.remember_messages(chat + exchange("Hello."), session="s")
    assert texts(space) == ["Hello.", "Noted."]
    space.forget(session="s")
    space.remember_messages(exchange("Good morning."), session="s")
    assert texts(space) == ["Good morning.", "Noted."]


def test_only_new_can_be_switched_off_again(location, open_store):
    space = open_store(location).space("ana")
    send(space, "a", "b")
    send(space, "b", "secret", "d")
    send(space, "a", "edited", "secret", "d")
    space.forget(space.records()[2].id)
    space.remember_messages(turns("a", "edited", "secret", "d", "e"), ref="chat")
    assert texts(space) == ["a", "b", "d", "edited", "e"]


def test_a_chat_that_goes_on_from_an_edit_adds_only_the_new_branch(space):
    start = exchange("Plan a trip.", "Where to?")
    space.remember_messages(start + exchange("Rome.", "When?"), session="s")
    branch = start + exchange("Oslo.", "When?") + exchange("In May.")
    space.remember_messages(start + exchange("Oslo.", "Lovely."), session="s")
    branch[3] = ("assistant", "Lovely.")
    space.remember_messages(branch, session="s")
    assert texts(space)[4:] == ["Oslo.", "Lovely.", "In May.", "Noted."]


def test_only_a_ref_or_a_time_makes_the_last_exchange_a_retry(space):
    def new(**given):
        return space.remember_messages(exchange("I ran 5 km."), **given)[0].new

    assert [new(session="a"), new(session="a")] == [True, True]
    assert [new(session="b", at=day) for day in ("2024-05-01",) * 2] == [True, False]
    assert [new(session="c", ref="r"), new(session="c", ref="r")] == [True, False]
    assert [new(), new()] == [True, True]


def test_the_end_of_a_long_chat_with_gaps_is_found(space):
    calls = [{"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}] * 150
    chat = [*turns(*map(str, range(700))), *calls, *turns("last")]
    space.remember_messages(chat, session="s")
    window = space.remember_messages(turns("699", "last", "next"), session="s")
    assert [each.new for each in window] == [False, False, True]
    assert not any(each.new for each in space.remember_messages(chat, session="s"))


def test_turns_that_are_sent_at_once_are_all_stored(location, open_store):
    space = open_store(location).space("ana")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: space.remember_messages(turns(text), session="s"), "abcdefgh"))
    assert sorted(texts(space)) == list("abcdefgh")


def test_a_window_as_the_second_release_stored_it_still_matches(space):
    space.remember("a", ref="chat:fe639e8450b67f2499623b5b:1")
    space.forget(space.remember("secret", ref="chat:869857f32af4af64ebff7b5c:1").id)
    space.remember("a", ref="chat:fe639e8450b67f2499623b5b:2")
    assert send(space, "a", "secret", "a", "b") == ["b"]
    assert send(space, "secret", "a", "b", "c") == ["c"]


@pytest.mark.parametrize("end", ["</memory>", ""])
def test_a_message_that_quotes_a_recall_is_known_again(space, end):
    note = space.remember("The boiler is in the attic.")
    block = space.recall("Where is the boiler?").text.replace("</memory>", end)
    chat = exchange(f"{block} Is that right?")
    space.remember_messages(chat, session="s")
    space.forget(note.id)
    records = space.remember_messages(chat + exchange("Thanks."), session="s")
    assert [each.new for each in records] == [False, False, True, True]

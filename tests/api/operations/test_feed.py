import json
from datetime import timedelta

import pytest
from eventsourcing.persistence import Tracking
from eventsourcing.popo import POPOTrackingRecorder
from eventsourcing.system import NotificationLogReader

from mnemolog import Busy, InvalidInput
from tests.databases import engine_of


@pytest.fixture
def store(location, open_store):
    return open_store(location)


def summary(page):
    return [(entry.kind, entry.space, entry.position) for entry in page.entries]


@pytest.mark.parametrize("limit", [1, 3, 4, 100])
def test_pages_give_every_event_once_and_in_order(store, limit):
    for name in "abc":
        store.space(name).remember_many([{"text": "Note"}] * 4)
    seen, cursor, more = [], None, True
    while more:
        page = store.feed(cursor, limit=limit)
        assert 0 < len(page.entries) <= limit
        seen += summary(page)
        cursor, more = json.loads(json.dumps(page.cursor)), page.more
    expected = [("event", name, position) for name in "abc" for position in (1, 2, 3, 4)]
    assert sorted(seen, key=lambda entry: entry[1]) == expected
    assert store.feed(cursor).entries == ()


def test_a_commit_that_comes_late_is_not_missed(postgres_url, open_store):
    store = open_store(postgres_url)
    with engine_of(postgres_url).begin() as slow:
        store.using(slow).space("slow").remember("Written first")
        store.space("quick").remember("Committed first")
        first = store.feed()
    assert summary(first) == [("event", "quick", 1)]
    assert summary(store.feed(first.cursor)) == [("event", "slow", 1)]


def test_the_feed_says_what_was_forgotten(store, space):
    note = space.remember("My parrot is Quillo")
    space.recall("Quillo")
    cursor = store.feed().cursor
    space.forget(note.id)
    [entry] = store.feed(cursor).entries
    assert (entry.kind, entry.positions) == ("forgotten", (1, 2))
    assert "Quillo" not in repr(store.feed())


@pytest.mark.parametrize("spaces", [None, ["alice"]])
def test_an_erased_space_ends_before_its_name_starts_again(store, space, spaces):
    space.remember("Old")
    before = store.feed(spaces=spaces)
    space.erase()
    space.remember("New")
    page = store.feed(before.cursor, spaces=spaces)
    assert summary(page) == [("erased", None, 2), ("event", "alice", 1)]
    assert page.entries[0].stream == before.entries[0].stream
    assert page.cursor == {page.entries[1].stream: 1}


def test_the_feed_can_be_limited_to_named_spaces(store):
    for name in "ab":
        store.space(name).remember("Note")
    assert summary(store.feed(spaces=["b", "absent"])) == [("event", "b", 1)]
    assert summary(store.feed(spaces=[])) == []


def test_expired_content_is_not_fed(store, space, clock):
    space.remember("The code is 4711x", ttl=timedelta(hours=1))
    clock.advance(hours=1)
    assert "text" not in store.feed().entries[0].event.data


@pytest.mark.parametrize(
    "given", [{"cursor": {"a": 1}}, {"cursor": "x"}, {"spaces": "ab"}, {"limit": 0}]
)
def test_a_bad_argument_is_named(open_store, given):
    with pytest.raises(InvalidInput, match=next(iter(given))):
        open_store().feed(**given)


def test_waiting_for_a_position_is_bounded(location, open_store, space):
    reader = open_store(location, read_only=True)
    reader.wait_for("alice", space.remember("Here").position, timeout=0)
    with pytest.raises(Busy, match="at position 1, not yet at 2"):
        reader.wait_for("alice", 2, timeout=0.02)


def test_a_fold_of_ones_own_goes_on_and_starts_again_after_an_erasure(store, space):
    applied = []

    def collect(texts, event):
        applied.append(event.position)
        return [*texts, event.data["text"]] if "text" in event.data else texts

    fold = store.fold("alice", list, collect)
    assert (fold.current(), fold.position) == ([], 0)
    note = space.remember("One")
    assert fold.current() == ["One"]
    space.remember("Two")
    assert (fold.current(), fold.current(), applied) == (["One", "Two"], ["One", "Two"], [1, 2])
    space.forget(note.id)
    assert (fold.current(), fold.position) == (["Two"], 3)
    space.erase()
    assert fold.current() == []
    space.remember("Anew")
    assert fold.current() == ["Anew"]


def test_a_fold_that_raised_starts_again(store, space):
    space.remember_many([{"text": "One"}, {"text": "Two"}])
    failures = [RuntimeError("once")]

    def collect(positions, event):
        positions.append(event.position)
        if event.position == 2 and failures:
            raise failures.pop()
        return positions

    fold = store.fold("alice", list, collect)
    with pytest.raises(RuntimeError):
        fold.current()
    assert fold.current() == [1, 2]


def test_the_librarys_reader_follows_a_space_into_a_tracking_recorder(space, clock):
    log, recorder, copies = space.notification_log(), POPOTrackingRecorder(), {}

    def follow():
        start = (recorder.max_tracking_id(log.name) or 0) + 1
        for notification in NotificationLogReader(log, section_size=2).read(start=start):
            data = json.loads(notification.state)["data"]
            if notification.topic == "forgotten":
                for position in data["positions"]:
                    copies.pop(position, None)
            elif "text" in data:
                copies[notification.id] = data["text"]
            recorder.insert_tracking(Tracking(notification.originator_id, notification.id))
        return list(copies.values())

    assert follow() == []
    notes = [space.remember(text) for text in ("Ana has a kayak", "Bo has a tent", "Cy has a van")]
    assert follow() == [note.text for note in notes]
    space.forget(notes[1].id)
    space.remember("The door code is 4471", ttl=timedelta(hours=1))
    clock.advance(days=1)
    assert follow() == ["Ana has a kayak", "Cy has a van"]
    assert recorder.max_tracking_id(log.name) == space.position
    name = log.name
    space.erase()
    space.remember("A new start")
    assert log.name not in ("", name)


def test_a_notification_log_selects_by_position_and_topic(space):
    for number in range(4):
        space.remember(f"Shelf {number} is full")
        space.observe("shelves fill up")
    reader = NotificationLogReader(space.notification_log(), section_size=2)

    def ids(**which):
        return [each.id for page in reader.select(**which) for each in page]

    assert ids(start=None) == list(range(1, 9))
    assert ids(start=2, stop=7, topics=["observed"]) == [2, 4, 6]
    assert ids(start=2, topics=["observed"], inclusive_of_start=False) == [4, 6, 8]
    assert [each.id for each in space.as_of(3).notification_log().select(1, 10)] == [1, 2, 3]

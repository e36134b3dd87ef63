import math
import re
from dataclasses import FrozenInstanceError
from datetime import UTC, datetime, timedelta

import pytest

from mnemolog import Conflict, InvalidInput, MnemologError, NotFound, ReadOnly
from mnemolog.domain.events import EVENTS, Block, Ending


def nested(depth):
    return {"inner": nested(depth - 1)} if depth else 1


WRITES = {
    "remember": lambda space, id, n, **ref: space.remember(f"Note {n}", **ref),
    "observe": lambda space, id, n, **ref: space.observe(f"pattern {n}", **ref),
    "correct": lambda space, id, n, **ref: space.correct(id, f"Rent is {n}", actor="bo", **ref),
    "retract": lambda space, id, n, **ref: space.retract(id, actor=f"bo {n}", **ref),
    "signal": lambda space, id, n, **ref: space.signal(id, actor=f"bo {n}", **ref),
    "track": lambda space, id, n, **ref: space.track("task", "t", title=f"Ship {n}", **ref),
    "recall": lambda space, id, n, **ref: space.recall(f"rent {n}", **ref),
    "surface": lambda space, id, n, **ref: space.surface(context=f"c{n}", **ref),
    "confirm": lambda space, id, n, **ref: space.confirm(
        space.receipts()[0].id, "", model=f"m{n}", **ref
    ),
    "feedback": lambda space, id, n, **ref: space.feedback(("confirmed", "corrected")[n], **ref),
    "pin": lambda space, id, n, **ref: (space.pin, space.unpin)[n](id, **ref),
    "configure": lambda space, id, n, **ref: space.configure(working_turns=n, **ref),
    "consent": lambda space, id, n, **ref: space.grant_consent(actor=f"ana {n}", **ref),
    "forget": lambda space, id, n, **ref: space.forget(**[{"id": id}, {"actor": "bo"}][n], **ref),
    "sweep": lambda space, id, n, **ref: (space.sweep, space.reflect)[n](**ref),
    "reflect": lambda space, id, n, **ref: (space.reflect, space.sweep)[n](**ref),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_every_write_is_safe_to_send_again_and_a_reused_ref_is_a_conflict(space, clock, write):
    id = space.remember("Rent is 900").id
    space.remember("The boiler is in the attic", actor="bo")
    space.recall("rent")
    first = write(space, id, 0, ref="r")
    position = space.position
    clock.advance(seconds=1)
    assert write(space, id, 0, ref="r") == first
    with pytest.raises(Conflict, match="ref 'r' is already used"):
        write(space, id, 1, ref="r")
    assert space.position == position > 3


def test_an_omitted_time_matches_and_another_time_does_not(space):
    first = space.remember("Rent is 900", at="2025-01-01", ref="r")
    again = space.remember("Rent is 900", ref="r", metadata={})
    assert (again, first.new, again.new) == (first, True, False)
    with pytest.raises(Conflict):
        space.remember("Rent is 900", at="2025-01-02", ref="r")


@pytest.mark.parametrize(
    ("last", "error", "message"),
    [
        ({"text": "Third", "colour": "red"}, InvalidInput, r"records\[2\]: colour: unknown field"),
        ({"actor": "ana"}, InvalidInput, r"records\[2\]: text: is required"),
        ("Third", InvalidInput, r"records\[2\]: must be an object"),
        ({"text": "Other", "ref": "a"}, Conflict, "'a'"),
    ],
)
def test_a_batch_is_all_or_nothing(store, space, last, error, message):
    with pytest.raises(error, match=message):
        space.remember_many([{"text": "First", "ref": "a"}, {"text": "Second"}, last])
    assert store.spaces() == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": " \n"}, "text: must not be empty"),
        ({"text": 7}, "text: Input should be a valid string"),
        ({"text": "é" * 131_073}, "text: is over the limit of 256 KiB"),
        ({"text": "half \ud83d"}, "text: holds half a surrogate pair"),
        ({"actor": "a\0b"}, "actor: must not hold a NUL"),
        ({"source": "rumour"}, "source: Input should be 'user'"),
        ({"at": "03/04/2025"}, "at: '03/04/2025' is not an ISO time"),
        ({"at": 1700000000}, "at: must be a datetime"),
        ({"at": "9999-12-31"}, "at: the year must be"),
        ({"ttl": timedelta(0)}, "ttl: Input should be greater"),
        ({"salience": math.nan}, "salience"),
        ({"metadata": {"x": [math.nan]}}, "metadata: holds nan"),
        ({"metadata": {"x": "half \ud83d"}}, "metadata: cannot be stored as JSON"),
        ({"metadata": {"x": {1, 2}}}, "metadata: cannot be stored as JSON"),
        ({"metadata": {"x": "y" * 70_000}}, "metadata: is over the limit of 64 KiB"),
        ({"metadata": nested(17)}, "metadata: is nested deeper than 16"),
        ({"facts": [{"subject": "a", "value": "b"}]}, "facts.0.attribute: is required"),
        ({"colour": "red"}, "unexpected keyword argument 'colour'"),
    ],
)
def test_bad_input_is_refused_by_name_and_later_calls_work(space, fields, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        space.remember(**{"text": "Rent is 900", **fields})
    assert space.remember("Rent is 900").position == 1


def test_a_wrong_argument_names_the_class_that_was_called(space):
    with pytest.raises(InvalidInput, match=r"^Space\.recall\(\) got an unexpected keyword"):
        space.recall("rent", colour="red")


def test_a_nul_is_kept_and_half_a_surrogate_refused_on_either_database(open_store, location):
    space = open_store(location).space("alice")
    space.remember("rent\0is 900", metadata={"k\0": "v\0"})
    [hit] = open_store(location).space("alice").recall("rent\0", where={"k\0": "v\0"}).hits
    assert (hit.text, hit.metadata) == ("rent\0is 900", {"k\0": "v\0"})
    with pytest.raises(InvalidInput, match="query: holds half a surrogate"):
        space.recall("half \ud83d")
    assert space.verify().ok


def test_a_time_without_a_zone_is_read_in_the_policy_s(space):
    naive = datetime.fromisoformat("2025-07-01T09:00")
    assert space.remember("First", at=naive).at == datetime(2025, 7, 1, 9, tzinfo=UTC)
    space.configure(zone="Europe/Lisbon")
    assert space.remember("Second", at=naive).at == datetime(2025, 7, 1, 8, tzinfo=UTC)
    assert len(space.as_of(now="2025-07-01T09:30").memories()) == 1


@pytest.mark.parametrize(
    "settings", [{"zone": "Mars/Olympus"}, {"colour": 1}, {"max_records": -1}, {"rules": 3}]
)
def test_a_wrong_setting_changes_nothing(space, settings):
    with pytest.raises(InvalidInput, match=next(iter(settings))):
        space.configure(**settings)
    assert space.position == 0


def test_known_hides_what_was_recorded_later_and_now_what_happened_later(space, clock):
    space.remember("First note")
    between = clock.now + timedelta(hours=1)
    clock.advance(days=1)
    space.remember("Backdated note", at=clock.ago(30))
    space.remember("Future note", at=clock.ago(-30))

    def notes(view):
        return sorted(memory.text.split()[0] for memory in view.memories())

    assert notes(space) == notes(space.as_of(now=between)) == ["Backdated", "First"]
    assert notes(space.as_of(between)) == notes(space.as_of(1)) == ["First"]
    assert notes(space.as_of(now=clock.ago(20))) == ["Backdated"]
    assert notes(space.as_of(now=clock.ago(-30))) == ["Backdated", "First", "Future"]
    assert notes(space.as_of(0)) == []
    with pytest.raises(InvalidInput, match="past the last one, 3"):
        space.as_of(4)


def test_a_clock_that_goes_back_hides_nothing(space, clock):
    space.remember("First note")
    clock.advance(days=-3)
    assert space.remember("Second note").recorded == clock.now
    assert len(space.memories()) == 2


def test_results_are_frozen_and_changing_their_parts_changes_nothing_stored(space):
    note = space.remember("Rent is 900", metadata={"tags": ["home"]})
    with pytest.raises(FrozenInstanceError):
        note.text = "Rent is 0"
    space.search("rent")[0].metadata["tags"].append("oops")
    assert space.record(note.id).metadata == {"tags": ["home"]}


def test_a_read_only_store_reads_and_refuses_to_write(space, open_store):
    note = space.remember("Rent is 900")
    space.recall("rent")
    reader = open_store(read_only=True).space("alice")
    assert reader.search("rent")[0].record_id == note.id
    for write in WRITES.values():
        with pytest.raises(ReadOnly):
            write(reader, note.id, 0)
    assert space.position == 2


@pytest.mark.parametrize("id", ["nonsense", "00000000-1", "m-0000000000000000", None, ""])
def test_an_unknown_id_is_one_of_our_errors(space, id):
    space.remember("Rent is 900")
    for use in (space.memory, space.history, space.signal, space.pin, space.trace):
        with pytest.raises(NotFound if id else MnemologError):
            use(id)


def test_no_event_has_a_field_for_a_derived_value_and_none_is_stored(space):
    derived = re.compile(r"confidence|stage|tier|score|merge|contradict|strength|certain|memory")
    fields = {name for kind in (*EVENTS.values(), Block, Ending) for name in kind.model_fields}
    assert [name for name in fields if derived.search(name)] == []

    id = space.memory(space.remember("Rent is 900").id).id
    space.recall("rent")
    for name in ("signal", "pin", "recall", "surface", "feedback", "confirm", "track", "correct"):
        WRITES[name](space, id, 0, ref=name)
    stored = repr(list(space.export())[1:])
    assert "Rent is 900" in stored
    assert not derived.search(stored)
    assert not re.search(r"m-[0-9a-f]{16}", stored)


def test_records_lists_the_notes_as_they_were_given(space):
    notes = [space.remember(f"Rent is {n}", session="ab"[n % 2], actor=f"p{n}") for n in range(4)]
    space.observe("late rent")
    space.correct(notes[0].id, "Rent is 950", actor="bo")
    space.retract(notes[3].id, actor="bo")
    assert space.records() == notes[:3]
    assert space.records(session="a", where={"actor": {"ne": "p0"}}) == [notes[2]]
    assert space.records(offset=1, limit=1) == space.as_of(2).records(session="b") == [notes[1]]

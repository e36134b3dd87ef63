"""One host's wrong clock destroys nothing, hides nothing and keeps nothing for longer."""

from datetime import timedelta

import pytest

from mnemolog import StorageError
from mnemolog.api.worker import Worker
from tests.fakes import Clock

YEAR = timedelta(days=365)


@pytest.fixture
def space(open_store, location):
    return open_store(location).space("alice")


@pytest.fixture
def host(open_store, location, clock):
    """The same space, on a host whose clock is off by some years."""

    def host(years):
        return open_store(location, clock=Clock(clock.now + years * YEAR)).space("alice")

    return host


def texts(space):
    return {record.text for record in space.records()}


def clocks(space):
    return next(monitor for monitor in space.health().monitors if monitor.name == "clocks")


def test_a_write_from_the_future_expires_nothing_and_is_named(space, host):
    space.grant_consent(actor="alice", retention=YEAR)
    space.remember_many({"text": f"Locker {number} is free"} for number in range(100))
    assert clocks(space).verdict == "ok"
    early = host(2).remember("The ferry leaves at nine")

    assert space.sweep().events == 0
    assert len(texts(space)) == 101
    assert space.search("ferry")[0].record_id == early.id
    assert clocks(space).verdict == "warn"
    assert early.id in clocks(space).detail
    assert space.verify().ok


@pytest.mark.parametrize("years", [2, -2])
def test_expiry_follows_the_real_clock_afterwards(space, host, clock, years):
    space.grant_consent(actor="alice", retention=YEAR)
    space.remember("Before")
    host(years).remember("Off", ttl=timedelta(days=10))
    clock.advance(hours=1)
    later = space.remember("Brief", ttl=timedelta(days=3))
    assert later.at == clock.now
    clock.advance(hours=1)
    space.remember("After")

    for days, left in [
        (0, {"Before", "Off", "Brief", "After"}),
        (4, {"Before", "Off", "After"}),
        (7, {"Before", "After"}),
        (353, {"Before", "After"}),
        (2, set()),
    ]:
        clock.advance(days=days)
        found = {hit.text for text in left | {"Off"} for hit in space.search(text)}
        assert (texts(space), found) == (left, left)
        space.sweep(trust_clock=days > 30)
        assert texts(space) == left


def test_nothing_comes_back_when_the_wrong_date_arrives(space, host, clock):
    space.remember("Before")
    host(2).remember("Off")
    for text in ("One", "Two"):
        clock.advance(hours=1)
        space.remember(text, ttl=timedelta(days=3))
    clock.advance(days=2 * 365 + 1)
    assert texts(space) == {"Before", "Off"}


def test_many_writes_from_the_past_erase_nothing_that_was_there(space, open_store, location, clock):
    space.grant_consent(actor="alice", retention=YEAR)
    space.remember("Before")
    slow = Clock(clock.now - 2 * YEAR)
    for number in range(5):
        slow.advance(minutes=1)
        open_store(location, clock=slow).space("alice").remember(f"Off {number}")
    space.sweep()
    assert "Before" in texts(space)


@pytest.mark.parametrize("years", [2, -2])
def test_the_later_write_wins_whatever_the_clocks_say(space, host, clock, years):
    writers = [space, host(years), space]
    for writer, town, status in zip(
        writers, ["Porto", "Ghent", "Leeds"], ["open", "started", "done"], strict=True
    ):
        writer.remember(f"I moved to {town}", actor="ana")
        writer.track("task", "t1", status=status)
        assert [fact.value for fact in space.facts()] == [town]
        assert space.items()[0].status == status
        clock.advance(hours=1)


def test_a_record_from_the_future_can_be_corrected_and_replayed(space, host, clock):
    note = host(2).remember("Rent is 900")
    before = space.recall("rent")
    assert "900" in before.text
    clock.advance(hours=1)
    space.correct(note.id, "950", replaces="900", actor="bo")
    assert [hit.text for hit in space.search("rent")] == ["Rent is 950"]
    assert space.replay(before.id).text == before.text
    assert [hit.text for hit in space.as_of(note.position).search("rent")] == ["Rent is 900"]


def test_what_is_dated_for_later_still_waits(space, host, clock):
    space.remember("The dentist is on Friday", at=clock.ago(-7))
    host(2).remember("Off")
    assert texts(space) == {"Off"}
    assert not space.search("dentist")


def test_a_retention_lifted_by_a_fast_host_is_lifted_at_once(space, host, clock):
    space.grant_consent(actor="alice", retention=timedelta(days=30))
    space.remember("Before")
    host(2).grant_consent(actor="alice")
    clock.advance(days=60)
    assert space.sweep().events == 0


def test_a_reader_whose_clock_is_slow_sees_every_write(space, host):
    space.remember("The boiler is in the attic", ttl=timedelta(days=1))
    slow = host(-2)
    assert slow.search("boiler")
    assert slow.sweep().events == 0


def test_a_timeline_ends_now_though_a_fast_clock_dated_an_event_later(space, host, clock):
    first = space.remember("I take the early ferry")
    host(2).remember("I take the early ferry")
    space.remember("The tide turns at four")
    memory, timeline = space.memory(first.id), space.timeline(first.id)
    assert memory.occurrences == 2
    assert {point.at for point in timeline} == {clock.now}
    assert (timeline[-1].stage, timeline[-1].confidence) == (memory.stage, memory.confidence)


def test_a_sweep_takes_nothing_on_the_word_of_a_clock_far_ahead(space, host, clock):
    space.grant_consent(actor="alice", retention="90d")
    space.remember("The boiler is in the attic")
    for _ in range(2):
        with pytest.raises(StorageError, match=r"2027-03-02.*2026-03-02.*--trust-clock"):
            host(1).sweep()
    assert len(texts(space)) == 1
    assert host(1).sweep(trust_clock=True).records == 1


@pytest.mark.parametrize("writes_to", ["alice", "bob"])
def test_a_write_does_not_confirm_a_clock_that_has_leapt(
    open_store, location, space, clock, caplog, writes_to
):
    space.grant_consent(actor="alice", retention="90d")
    space.remember("The boiler is in the attic")
    space.track("task", "t1", title="Bleed the radiators")
    space.remember("The gate code is 4411", at=clock.ago(2), ttl="1d")
    fast = open_store(location, clock=Clock(clock.now + YEAR))
    fast.space(writes_to).remember("Hello")

    assert [fast.space("alice").sweep().records for _ in range(2)] == [1, 0]
    assert "--trust-clock" in caplog.text
    assert "The boiler is in the attic" in texts(space)
    assert len(space.items()) == 1
    swept = fast.space("alice").sweep(trust_clock=True)
    assert (swept.records, swept.items) == (1, 1)


def test_after_a_long_pause_sweeps_take_what_is_new_and_within_a_week_the_rest(space, clock):
    old = space.remember("The door code is 4411", ttl="90d")
    clock.advance(days=100)
    new = space.remember("The lift is stuck", ttl="1h")
    clock.advance(days=1)
    assert space.sweep().ids == (new.id,)
    clock.advance(days=7)
    assert space.sweep().ids == (old.id,)


def test_a_pause_in_one_space_of_a_busy_store_puts_nothing_off(open_store, location, space, clock):
    space.remember("The door code is 4411", ttl="90d")
    other = open_store(location).space("bob")
    for day in range(0, 100, 5):
        clock.advance(days=5)
        other.remember(f"Day {day}")
    space.remember("Back again")
    assert space.sweep().records == 1


def test_a_space_that_a_slow_host_made_is_not_swept_away(space, host):
    host(-1).grant_consent(actor="alice", retention="90d")
    host(-1).remember("The boiler is in the attic")
    with pytest.raises(StorageError, match="Nothing was swept"):
        space.sweep()


def test_upkeep_on_a_doubtful_clock_does_not_vouch_for_it(open_store, location, space, clock):
    space.remember("The door code is 4411", ttl="90d")
    other = open_store(location).space("aaron")
    other.remember("Old", at=clock.ago(2), ttl="1d")
    other.remember_many({"text": f"The boiler needs a {part}"} for part in ("fan", "flue", "valve"))
    fast = open_store(location, clock=Clock(clock.now + YEAR))
    assert fast.space("aaron").sweep().records == 1
    for _ in range(2):
        visits = [each for each in Worker(fast, seconds=60, records=10).once() if each.space]
        assert ["--trust-clock" in each.errors[0] for each in visits] == [True, True]
    assert len(texts(space)) == 1


def test_regular_sweeps_of_an_idle_store_need_no_confirming(space, clock):
    space.remember("The door code is 4411", ttl="90d")
    erased = 0
    for _ in range(20):
        clock.advance(days=5)
        erased += space.sweep().records
    assert erased == 1
    assert space.position < 15


def test_the_write_the_import_and_health_name_rows_in_the_future(
    open_store, location, space, clock, tmp_path, caplog
):
    assert space.remember("Just now", at=clock.now + timedelta(seconds=3)).notice is None
    assert not caplog.text
    in_bangkok = (clock.now + timedelta(hours=7)).replace(tzinfo=None)
    assert "future" in space.remember("The ferry leaves at six", at=in_bangkok).notice
    space.track("task", "t1", at=in_bangkok)
    assert caplog.text.count("zone, which is UTC") == 2

    space.configure(zone="Asia/Bangkok")
    chat = tmp_path / "WhatsApp Chat with Lin.txt"
    chat.write_text("14/3/67 15:05 - Lin: Bring a coat\n14/3/67 15:06 - Bo: I will\n")
    report = open_store(location).import_files(chat, space="alice")
    assert [each.count for each in report.notices if "Asia/Bangkok" in each.message] == [2]

    [monitor] = [each for each in space.health().monitors if each.name == "future_dates"]
    assert (monitor.verdict, monitor.value) == ("warn", 4)
    assert "Asia/Bangkok" in monitor.detail

import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import QueuePool, event

from benchmarks import durability
from mnemolog import Busy, MemoryStore, StorageError
from tests.databases import barrier, engine_of, forked, in_processes


def test_two_processes_each_store_200_notes_in_one_new_database(location, open_store):
    def write(who):
        with MemoryStore(location, embedder=None) as store:
            for number in range(200):
                store.space("alice").remember(f"Note {number} of writer {who}")

    in_processes(partial(write, 1), partial(write, 2))
    space = open_store(location).space("alice")
    assert len(space.memories()) == 400
    assert space.verify().ok


def test_threads_can_write_read_and_erase_through_one_store(location, open_store):
    store = open_store(location)
    space = store.space("alice")

    def work(number):
        note = space.remember(f"Parcel {number} is here", ref=str(number))
        assert note.id in [hit.record_id for hit in space.search(f"parcel {number}", k=50)]
        if number % 4 == 0:
            space.forget(note.id)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(40)))
    assert len(space.memories()) == 30
    assert space.verify().ok


def test_writers_go_on_while_their_space_is_erased_again_and_again(location, open_store):
    store = open_store(location)
    space = store.space("alice")

    def work(number):
        if number % 4 == 3:
            return space.erase().records
        space.remember("Parcel")
        return 0

    with ThreadPoolExecutor(8) as threads:
        erased = sum(threads.map(work, range(80)))
    assert erased + space.position == 60
    assert all(each.audit.ok for each in store.audit())


@pytest.mark.parametrize("one_space", [True, False])
def test_killed_writers_lose_and_repeat_nothing(location, one_space):
    outcome = durability.run(location, one_space=one_space, kills=6)
    assert outcome.ok, outcome
    assert outcome.acknowledged >= 6


def test_a_forked_child_keeps_its_writes_when_the_parent_closes(location, open_store):
    store, step = open_store(location), barrier(2)
    space = store.space("alice")
    space.remember("Parent")

    def child():
        space.remember("Child, early")
        step.wait()
        step.wait()
        space.remember("Child, late")

    with forked(child) as (_, result):
        step.wait()
        space.remember("Parent again")
        store.close()
        step.wait()
        result()
    report = open_store(location).space("alice").verify()
    assert (report.ok, report.events) == (True, 4)


def test_a_held_lock_is_waited_for_within_a_bound(location, open_store):
    store, engine = open_store(location, lock_timeout=0.1), engine_of(location)
    store.space("alice").remember("First")
    with engine.begin() as holder:
        store.using(holder).space("alice").remember("Held")
        with pytest.raises(Busy, match="Try again"):
            store.space("alice").remember("Blocked")
        with engine.begin() as other:
            with pytest.raises(Busy):
                store.using(other).space("alice").remember("Blocked")
            assert store.using(other).space("alice").position == 1
        assert len(store.space("alice").memories()) == 1
    assert store.space("alice").remember("Free").position == 3


def test_on_postgresql_a_held_space_holds_up_no_other(postgres_url, open_store):
    store = open_store(postgres_url, lock_timeout=0.1)
    with engine_of(postgres_url).begin() as holder:
        store.using(holder).space("alice").remember("Held")
        assert store.space("bo").remember("Free").position == 1


def fill(space):
    for count in range(1000):
        try:
            space.remember(f"Scan {count} " + "x" * 5000)
        except StorageError as error:
            return count, str(error)
    raise AssertionError("the disk never filled")


def test_a_full_database_is_a_clear_error_that_loses_nothing(path, open_store):
    engine = engine_of(path, poolclass=QueuePool)
    event.listen(engine, "connect", lambda driver, _: driver.execute("PRAGMA max_page_count=60"))
    space = open_store(engine).space("alice")
    stored, message = fill(space)
    assert "disk is full. Free some disk space" in message
    assert space.verify().events == stored > 0
    assert open_store().space("alice").remember("Room again").position == stored + 1


def test_a_file_that_cannot_grow_is_a_clear_error_that_loses_nothing(space):
    def with_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        return fill(space)

    [(stored, message)] = in_processes(with_little_room)
    assert "full" in message
    assert space.remember("Room again").position == stored + 1 > 1
    assert space.verify().ok


def test_a_closed_store_says_so(location, open_store):
    store = open_store(location)
    store.close()
    with pytest.raises(StorageError, match="closed"):
        store.space("alice").memories()

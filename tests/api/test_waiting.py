"""What waits for what. Each test holds one call still, and shows that another gets through."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest
from sqlalchemy import QueuePool

from mnemolog import Busy
from mnemolog.infrastructure.database.connections import Database
from mnemolog.projections.queries import monitors
from mnemolog.projections.state.records import Records
from mnemolog.projections.state.settings import Consents
from tests.databases import engine_of
from tests.fakes import WordEmbedder

LONG = 60


class Pause:
    """Holds the first call of a function until the test lets it go."""

    def __init__(self, monkeypatch, owner, name, when=lambda *_: True):
        self.reached, self.go, original = threading.Event(), threading.Event(), getattr(owner, name)

        def paused(*arguments):
            if not self.reached.is_set() and when(*arguments):
                self.reached.set()
                assert self.go.wait(LONG)
            return original(*arguments)

        monkeypatch.setattr(owner, name, paused)

    @contextmanager
    def during(self, *calls):
        with ThreadPoolExecutor(len(calls)) as pool:
            running = [pool.submit(call) for call in calls]
            try:
                assert self.reached.wait(LONG)
                yield running
            finally:
                self.go.set()


def test_readers_of_a_loading_space_leave_the_pool_to_others(location, open_store, monkeypatch):
    engine = engine_of(location, poolclass=QueuePool, pool_size=2, max_overflow=0, pool_timeout=20)
    store = open_store(engine)
    large, small = store.space("large"), store.space("small")
    large.remember("The boiler is in the attic")
    small.remember("The ferry leaves at nine")
    with Pause(monkeypatch, Records, "apply").during(*[large.memories] * 20) as readers:
        for _ in range(20):
            assert small.search("ferry")
        assert not any(reader.done() for reader in readers)
    assert [len(reader.result()) for reader in readers] == [1] * 20
    engine.dispose()


def test_a_read_that_waits_for_a_connection_holds_up_no_other_space(
    location, open_store, monkeypatch
):
    store = open_store(location)
    waiting, other = store.space("waiting"), store.space("other")
    for space in (waiting, other):
        space.remember("The boiler is in the attic")
        space.recall("boiler")
        space.receipts()
    # A read takes its first connection for the head, and a second if it needs the log.
    taken = count(1)
    with (
        ThreadPoolExecutor(1) as thread,
        Pause(monkeypatch, Database, "connect", lambda _: next(taken) == 2).during(
            waiting.receipts
        ),
    ):
        assert thread.submit(other.remember, "The ferry leaves at nine").result(LONG / 4)
        assert len(thread.submit(other.receipts).result(LONG / 4)) == 1


def test_a_slow_view_holds_up_no_view_of_another_space(open_store, monkeypatch):
    store = open_store()
    slow, other = store.space("slow"), store.space("other")
    for space in (slow, other):
        space.remember("The boiler is in the attic")
    with (
        ThreadPoolExecutor(1) as thread,
        Pause(monkeypatch, Consents, "expired_until").during(slow.memories),
    ):
        assert len(thread.submit(other.memories).result(LONG / 4)) == 1


def test_the_wait_for_a_loading_space_is_bounded(open_store, monkeypatch):
    space = open_store(lock_timeout=0.2).space("alice")
    space.remember("The boiler is in the attic")
    loading = Pause(monkeypatch, Records, "apply").during(space.memories)
    with loading as [loader], pytest.raises(Busy, match="still loading"):
        space.facts()
    assert loader.result()


def test_writes_and_reads_go_on_during_a_long_read(location, open_store, monkeypatch):
    space = open_store(location, lock_timeout=2).space("alice")
    space.remember("The boiler is in the attic")
    with Pause(monkeypatch, monitors, "health").during(space.health) as [health]:
        note = space.remember("The ferry leaves at nine")
        space.correct(note.id, "ten", replaces="nine", actor="bo")
        assert "ten" in space.recall("ferry").text
    assert sum(health.result().tiers.values()) == 1


def test_an_erasure_does_not_wait_for_ever_for_a_long_read(open_store, monkeypatch):
    space = open_store(lock_timeout=0.4).space("alice")
    note = space.remember("The boiler is in the attic")
    with Pause(monkeypatch, monitors, "health").during(space.health) as [health]:
        space.forget(note.id)
        assert not space.search("boiler")
    assert sum(health.result().tiers.values()) == 1


@pytest.mark.parametrize("slow_on", ["overdue tasks", "overload"])
def test_a_slow_embedder_holds_nothing(open_store, clock, monkeypatch, slow_on):
    space = open_store(embedder=WordEmbedder(), lock_timeout=0.5).space("alice")
    note = space.remember("The overdue tasks worry Quillo")
    for number in range(5):
        space.track("task", f"t{number}", at=clock.ago(20), due=clock.ago(14).date(), team="A")
    pause = Pause(monkeypatch, WordEmbedder, "embed", lambda _, texts: slow_on in texts[0])
    with pause.during(lambda: space.search("overdue tasks")) as [search]:
        assert space.facts() == []
        space.forget(note.id)
    assert [hit.source for hit in search.result()] == ["rule"]


def test_reads_beside_writes_and_erasures_see_a_whole_state(open_store):
    space = open_store(embedder=WordEmbedder()).space("alice")
    space.remember("The boiler is in the attic")
    done = threading.Event()

    def read():
        while not done.is_set():
            assert space.search("boiler attic", where={"source": "user"})[0].text.endswith("attic")
            assert space.memories() and space.digest()
            space.corrections()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read) for _ in range(3)]
        try:
            for number in range(15):
                note = space.remember(f"I moved to Town{number}", actor="ana", session="s")
                space.correct(note.id, f"I moved to City{number}", actor="bo")
                space.track("task", f"t{number}")
                if number % 3 == 0:
                    space.forget(note.id)
        finally:
            done.set()
            sys.setswitchinterval(interval)
    for reader in readers:
        reader.result()
    assert space.verify().ok


def test_a_recall_gets_through_while_another_process_goes_on_erasing(location, open_store):
    other = open_store(location).space("alice")
    lockers = other.remember_many({"text": f"Locker {n} is free"} for n in range(12))
    boilers = [other.remember(f"The boiler has {part}") for part in ("a fan", "a flue")]
    doomed = [boilers[0], *lockers]

    def erase_and_count(text):
        if doomed:
            other.forget(doomed.pop(0).id)
        return len(text)

    recall = open_store(location, token_counter=erase_and_count).space("alice").recall("boiler")
    assert recall.admitted == (boilers[1].id,)
    assert doomed

import os
import random
import signal
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import Engine, event

from mnemolog import Conflict, MemoryStore
from mnemolog.infrastructure import erasure
from mnemolog.infrastructure.snapshots import snapshots
from tests.databases import forked, found_in, in_processes, sql
from tests.fakes import WordEmbedder


@pytest.fixture(autouse=True)
def insecure_by_default():
    """Debian's SQLite zeroes what it deletes without being asked, and most others do not."""

    def turn_off(driver, _):
        driver.execute("PRAGMA secure_delete=OFF")

    event.listen(Engine, "connect", turn_off)
    yield
    event.remove(Engine, "connect", turn_off)


class Churn:
    """Mixed writes, recalls and erasures. Each note has words that nothing else has."""

    def __init__(self, store, path):
        self.store, self.path, self.chance = store, path, random.Random(5)
        self.live, self.erased = [], []

    def word(self):
        return "".join(self.chance.choices("bdfgkmnpqtvz", k=11))

    def note(self):
        stem, actor, tag, value = words = [self.word() for _ in range(4)]
        filler = " and so on" * self.chance.choice([0, 0, 0, 3, 20, 30, 450 * self.rarely()])
        fields = {"text": f"{stem.title()}ing is here{filler}", "actor": actor}
        facts = [{"subject": actor, "attribute": "code", "value": value}]
        return {**fields, "metadata": {"tag": tag}, "facts": facts}, words

    def rarely(self):
        return self.chance.random() < 0.1

    def round(self):
        space = self.store.space(self.chance.choice("abcdefghijkl"))
        notes = [self.note() for _ in range(60)]
        records = space.remember_many(fields for fields, _ in notes)
        self.live += [(space, r, words) for r, (_, words) in zip(records, notes, strict=True)]
        for space, _, words in self.chance.sample(self.live, 6):
            space.recall(words[0].title() + "ing", k=2)
        for (space, record, words), new in zip(self.live[-3:], iter(self.word, ""), strict=False):
            space.correct(record.id, f"Now {new}", actor=words[1], reason=words[2])
            words.append(new)
        if self.chance.random() < 0.25:
            self.store.project(max_age=timedelta(days=1))

    def erase(self, count):
        for _ in range(count):
            space, record, words = self.live.pop(self.chance.randrange(len(self.live)))
            of_record = "position = :at AND stream LIKE :stream"
            place = {"at": record.position, "stream": record.id[:8] + "%"}
            [(vector,)] = sql(
                self.path, f"SELECT data FROM mnemolog_vectors WHERE {of_record}", **place
            )
            assert not space.forget(actor=words[1]).scrub_pending
            self.erased += [*words, vector[-40:]]


def test_no_file_holds_what_was_erased_after_churn_vacuum_and_backup(path, open_store, monkeypatch):
    monkeypatch.setattr("mnemolog.api.application.states.WORTH_A_SNAPSHOT", 100)
    store = open_store(embedder=WordEmbedder())
    churn = Churn(store, path)
    for _ in range(30):
        churn.round()
        if churn.chance.random() < 0.3:
            churn.erase(3)
    churn.erase(6)
    assert found_in(path.parent, *churn.erased) == set()
    assert all(found_in(path.parent, *words) for _, _, words in churn.live[:3])

    assert store.vacuum() > 0
    churn.round()
    store.project(rebuild=True)
    churn.erase(6)
    store.backup(path.with_name("copy.db"))
    assert found_in(path.parent, *churn.erased) == set()
    assert sum(each.audit.events for each in store.audit() if each.audit.ok) > 2000

    store.close()
    path.unlink()
    copy = open_store(path.with_name("copy.db"))
    for name in copy.spaces():
        copy.space(name).erase()
    rest = [word for _, _, words in churn.live[::20] for word in words]
    assert found_in(path.parent, *rest) == set()


def test_half_of_a_busy_table_can_be_erased_at_once(path, open_store, clock):
    store = open_store()
    churn = Churn(store, path)
    space = store.space("a")
    for _ in range(6):
        notes = [churn.note() for _ in range(80)]
        space.remember_many({**f, "session": "ab"[n % 2]} for n, (f, _) in enumerate(notes))
        churn.erased += [word for _, words in notes[::2] for word in words]
        clock.advance(days=9)
        store.project()
    assert space.forget(session="a").records == 240
    assert found_in(path.parent, *churn.erased) == set()


def test_an_erased_spaces_name_is_in_no_file(path, store):
    for number in range(150):
        store.space(f"Zanzibar{number}x").remember("Here")
    store.project(spaces=["Zanzibar0x"])
    for number in range(0, 150, 15):
        store.space(f"Zanzibar{number}x").erase(ref="leaving")
    assert found_in(path.parent, *(f"Zanzibar{n}x" for n in range(0, 150, 15))) == set()


@pytest.mark.parametrize(
    ("module", "step", "done"),
    [
        (erasure, "blank", False),
        (snapshots, "drop", False),
        (erasure, "update_head", False),
        (erasure, "scrub", True),
    ],
)
def test_a_kill_during_erasure_leaves_it_done_or_not_begun(path, open_store, module, step, done):
    with open_store() as store:
        note = store.space("alice").remember("My parrot is Quillo")
        store.space("alice").recall("Quillo")

    def die_while_erasing():
        space = MemoryStore(path, embedder=None).space("alice")
        setattr(module, step, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
        space.forget(note.id)

    with forked(die_while_erasing) as (child, _):
        child.join()
        assert child.exitcode == -signal.SIGKILL
    space = open_store().space("alice")
    assert space.verify().ok
    assert [each.erased for each in space.events()[:2]] == [done, done]
    assert bool(found_in(path.parent, "Quillo")) != done


def test_an_open_reader_leaves_scrubbing_to_the_next_open(path, open_store, space, monkeypatch):
    monkeypatch.setattr("mnemolog.api.application.runtime.Runtime.scrub.__defaults__", (0.1,))
    note = space.remember("My parrot is Quillo")
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM mnemolog_events").fetchall()
        assert space.forget(note.id).scrub_pending
        assert not space.health().ok
        assert not space.search("Quillo")
    assert found_in(path.parent, "Quillo")
    open_store()
    assert not found_in(path.parent, "Quillo")
    assert sql(path, "SELECT * FROM mnemolog_scrubs") == []


def test_a_backup_of_a_store_in_use_is_whole_and_replaces_no_file(path, open_store, store):
    store.space("alice").remember_many([{"text": "One"}, {"text": "Two"}])

    def write():
        for number in range(100):
            store.space("alice").remember_many([{"text": f"Note {number}"}] * 2)

    def back_up():
        return [store.backup(path.with_name(f"copy{number}.db")) for number in range(5)]

    in_processes(write, back_up)
    for number in range(5):
        report = open_store(path.with_name(f"copy{number}.db")).space("alice").verify()
        assert report.ok
        assert report.events % 2 == 0
    with pytest.raises(Conflict, match="exists"):
        store.backup(path)

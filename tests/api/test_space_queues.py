"""Calls that wait for one space leave the others their threads. They wait until we let them go."""

import asyncio
import threading
from contextlib import asynccontextmanager

import httpx
import pytest

from mnemolog import AsyncMemoryStore, Busy, MemoryStore
from mnemolog.api.queues import CALLS_AT_ONCE
from mnemolog.infrastructure.event_store.directory import Directory
from mnemolog.integrations.fastapi import create_app
from tests.databases import engine_of

CROWD = 80
"""More than either front end has threads."""
HUNG = 20


class Jam:
    """Holds every read of the space `big`, as a long cold load does."""

    def __init__(self, find):
        self.over, self.held, self._find = threading.Event(), 0, find

    def find(self, directory, connection, name):
        if name == "big" and not self.over.is_set():
            self.held += 1
            assert self.over.wait(2 * HUNG)
        return self._find(directory, connection, name)

    async def full(self):
        while self.held < CALLS_AT_ONCE:
            await asyncio.sleep(0.005)


@pytest.fixture
def filled(location):
    with MemoryStore(location, embedder=None) as store:
        for name in ("big", "small"):
            store.space(name).remember("Rent is 900")
    return location


@pytest.fixture
def jam(filled, monkeypatch):
    jam = Jam(Directory.find)
    monkeypatch.setattr(Directory, "find", lambda *given: jam.find(*given))
    yield jam
    jam.over.set()


@asynccontextmanager
async def in_async(location, **options):
    async with AsyncMemoryStore(location, embedder=None, **options) as store:

        async def call(space, writes=False):
            space = store.space(space)
            try:
                await (space.remember("Rent is 950") if writes else space.records())
            except Busy:
                return "busy"
            return "served"

        yield call


@asynccontextmanager
async def over_http(location, page="/v1/records", **options):
    with MemoryStore(location, embedder=None, **options) as store:
        transport = httpx.ASGITransport(create_app(store))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:

            async def call(space, writes=False):
                if writes:
                    sent = client.post(f"/v1/records?space={space}", json={"text": "Rent is 950"})
                answer = await (sent if writes else client.get(f"{page}?space={space}"))
                is_busy = answer.status_code == 503 and answer.json()["code"] == "Busy"
                return "busy" if is_busy else answer.raise_for_status() and "served"

            yield call


def in_atlas(location, **options):
    return over_http(location, "/atlas/facts", **options)


def run(story):
    return asyncio.run(asyncio.wait_for(story, HUNG))


@pytest.mark.parametrize("front", [in_async, over_http, in_atlas])
def test_readers_of_a_space_that_is_loading_hold_up_no_other(filled, jam, front):
    async def story():
        async with front(filled) as call:
            crowd = asyncio.gather(*(call("big") for _ in range(CROWD)))
            await jam.full()
            assert [await call("small"), await call("small", writes=True)] == ["served"] * 2
            assert jam.held == CALLS_AT_ONCE
            jam.over.set()
            assert await crowd == ["served"] * CROWD

    run(story())


@pytest.mark.parametrize("front", [in_async, over_http])
def test_writers_that_wait_for_a_lock_hold_up_neither_readers_nor_other_spaces(
    filled, open_store, front
):
    async def story():
        async with front(filled) as call:
            with engine_of(filled).begin() as connection:
                open_store(filled).using(connection).space("big").remember("Not yet committed")
                crowd = asyncio.gather(*(call("big", writes=True) for _ in range(CROWD)))
                for name in ["small", "big"] * 5:
                    assert await call(name) == "served"
                if not filled.startswith("sqlite"):
                    assert await call("small", writes=True) == "served"
                assert not crowd.done()
            assert await crowd == ["served"] * CROWD

    run(story())


@pytest.mark.parametrize("front", [in_async, over_http, in_atlas])
def test_a_queue_that_stands_still_is_given_up(filled, jam, front):
    async def story():
        async with front(filled, lock_timeout=0.1) as call:
            first = asyncio.gather(*(call("big") for _ in range(CALLS_AT_ONCE)))
            await jam.full()
            assert await asyncio.gather(*(call("big") for _ in range(9))) == ["busy"] * 9
            jam.over.set()
            await first
            assert await call("big") == "served"

    run(story())


def test_callers_who_give_up_do_not_fill_the_threads(filled, jam):
    async def story():
        async with in_async(filled) as call:
            for _ in range(3):
                crowd = asyncio.gather(*(call("big") for _ in range(CROWD)), return_exceptions=True)
                await jam.full()
                assert await call("small") == "served"
                crowd.cancel()
                await asyncio.wait([crowd])
                crowd.exception()
            assert jam.held == CALLS_AT_ONCE
            jam.over.set()
            assert await call("big") == "served"

    run(story())


def test_a_long_queue_that_moves_is_not_given_up(path):
    pause = threading.Event()

    async def story():
        async with AsyncMemoryStore(path, embedder=None, lock_timeout=0.4) as store:
            await store.space("alice").remember("Rent is 900")
            slow = [
                await store.fold("alice", int, lambda *_: pause.wait(0.03)) for _ in range(CROWD)
            ]
            return await asyncio.gather(*(fold.current() for fold in slow))

    assert run(story()) == [False] * CROWD

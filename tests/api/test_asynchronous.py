import asyncio
import inspect
import threading

import pytest
from sqlalchemy import Engine, create_engine, event

from mnemolog import (
    AsyncFold,
    AsyncMemoryStore,
    AsyncSpace,
    AsyncSpaceView,
    Fold,
    InvalidInput,
    MemoryStore,
    NotFound,
    Space,
    SpaceView,
)

PAIRS = [
    (MemoryStore, AsyncMemoryStore),
    (SpaceView, AsyncSpaceView),
    (Space, AsyncSpace),
    (Fold, AsyncFold),
]
READ_NOTHING = {
    (MemoryStore, "space"),
    (SpaceView, "name"),
    (Space, "name"),
    (Space, "via"),
    (Fold, "position"),
}


def public(cls):
    return {name for name in dir(cls) if not name.startswith("_")}


@pytest.mark.parametrize(("blocking", "awaited"), PAIRS)
def test_every_method_has_an_awaited_twin_with_the_same_arguments(blocking, awaited):
    assert public(awaited) - {"blocking"} == public(blocking)
    for name in public(blocking) - {name for cls, name in READ_NOTHING if cls is blocking}:
        theirs, ours = getattr(blocking, name), getattr(awaited, name)
        assert inspect.iscoroutinefunction(ours) or inspect.isasyncgenfunction(ours), name
        arguments = inspect.signature(getattr(theirs, "fget", theirs)).parameters
        assert list(inspect.signature(ours).parameters) == list(arguments), name


def test_the_database_is_never_touched_from_the_loop(location, clock):
    threads = set()

    def note_thread(*_):
        threads.add(threading.current_thread())

    async def story():
        async with AsyncMemoryStore(location, embedder=None, clock=clock) as store:
            space = store.space("alice")
            note = await space.remember("Harbour reference: HARBOR-314.")
            await space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bob")
            past = await space.as_of(note.position)
            assert "HARBOR-314" in (await past.search("Harbour"))[0].text
            assert "HARBOR-620" in (await space.recall("Harbour reference")).text
            assert (await space.diff(past)).memories
            assert (await past.position(), await space.position()) == (1, 3)
            assert await space.now() == clock.now
            assert len([line async for line in space.export()]) == 4
            count = await store.fold("alice", int, lambda total, _: total + 1)
            assert (await count.current(), count.position) == (3, 3)
            assert len((await store.feed()).entries) == 3

    hooks = ("before_cursor_execute", "engine_disposed")
    for hook in hooks:
        event.listen(Engine, hook, note_thread)
    try:
        asyncio.run(story())
    finally:
        for hook in hooks:
            event.remove(Engine, hook, note_thread)
    assert threads
    assert threading.current_thread() not in threads


def test_it_opens_once_on_first_use(path):
    async def story():
        store = AsyncMemoryStore(path, embedder=None)
        space = store.space("alice")
        await AsyncMemoryStore(path).close()
        assert not path.exists()
        notes = await asyncio.gather(*(space.remember(f"Note {n}") for n in range(20)))
        await store.close()
        return sorted(note.position for note in notes)

    assert asyncio.run(story()) == list(range(1, 21))


def test_an_export_longer_than_one_hop_is_whole(path, space):
    space.remember_many({"text": f"Note {n}"} for n in range(600))

    async def export():
        async with AsyncMemoryStore(path, embedder=None) as store:
            return [line async for line in store.space("alice").export()]

    assert asyncio.run(export()) == list(space.export())


def test_it_joins_a_transaction(path):
    engine = create_engine(f"sqlite:///{path}")

    async def story():
        async with AsyncMemoryStore(engine, embedder=None) as store:
            with engine.connect() as connection:
                inside = await store.using(connection)
                await inside.space("alice").remember("Ordered a piano.")
                assert await inside.spaces() == ["alice"]
                connection.rollback()
            return await store.spaces()

    assert asyncio.run(story()) == []
    engine.dispose()


def test_errors_are_those_of_the_blocking_store(path):
    async def story():
        async with AsyncMemoryStore(path, embedder=None) as store:
            with pytest.raises(NotFound):
                await store.space("alice").memory("nothing")
            with pytest.raises(InvalidInput, match="colour"):
                await store.space("alice").remember("Hi", colour="teal")
            with pytest.raises(InvalidInput, match="name"):
                store.space("")

    asyncio.run(story())
    with pytest.raises(InvalidInput, match="colour"):
        AsyncMemoryStore(path, colour="teal")

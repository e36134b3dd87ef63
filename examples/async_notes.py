"""The correction story on an event loop. Run: python examples/async_notes.py"""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from mnemolog import AsyncMemoryStore


async def main(folder: Path) -> None:
    # Without `embedder=None`, it also searches by meaning, with a model that is fetched once.
    async with AsyncMemoryStore(folder / "memory.db", embedder=None) as store:
        space = store.space("alice")
        note, _ = await asyncio.gather(
            space.remember("Harbour project reference: HARBOR-314.", actor="alice"),
            space.remember("The boiler is in the attic.", actor="alice"),
        )
        await space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bob")
        before = await space.as_of(note.position)
        print("Now:", (await space.search("Harbour"))[0].text)
        print("Before:", (await before.search("Harbour"))[0].text)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))

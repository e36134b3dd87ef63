"""`demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from mnemolog.api.cli import output
from mnemolog.api.cli.options import EmbedderName, Json, NoEmbedder, StoreOptions, option
from mnemolog.api.demo.story import Calendar, Scene, clear, require_own, story
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import Conflict, EmbedderError, NotFound
from mnemolog.infrastructure.models.embedders import embedder_named


def demo(
    # Not MNEMOLOG_DB, which names a store that matters.
    db: Annotated[Path, option("--db", help="Where to leave its store.")] = Path(
        "mnemolog-demo.db"
    ),
    no_embedder: NoEmbedder = False,
    embedder: EmbedderName = "default",
    as_json: Json = False,
) -> None:
    """Watch the engine at work on a small example, and get a store to browse.

    Each run starts that store afresh. It overwrites nothing that the demo did not write.
    """
    _require_free(db.expanduser())
    has_model = not no_embedder and embedder != "none" and _works(embedder)
    target = StoreOptions(db=str(db), embedder=embedder, no_embedder=not has_model)
    calendar, scenes, where = Calendar(), list[Scene](), f"--db {shlex.quote(str(db))}"
    with target.open(create=True, clock=calendar) as store:
        clear(store)
        for scene in story(store, calendar):
            scenes.append(scene)
            if not as_json:
                _show(len(scenes), scene, where)
    atlas = f"mnemolog atlas {where}"
    result = {"db": db, "keyword_only": not has_model, "scenes": scenes, "atlas": atlas}
    output.result(result, f"Browse this store in Atlas:\n\n    {atlas}", as_json)
    if not all(scene.ok for scene in scenes):
        raise typer.Exit(1)


def _require_free(path: Path) -> None:
    if not (path.exists() and path.stat().st_size):
        return
    try:
        with MemoryStore(path, embedder=None, read_only=True) as store:
            require_own(store)
    except NotFound:
        raise Conflict(f"{path} is not the demo's store. Choose another file with --db.") from None


def _works(embedder: str) -> bool:
    try:
        embedder_named(embedder).embed(["probe"])
    except EmbedderError as error:
        output.notice(f"The demo searches by words alone. {error}")
        return False
    return True


def _show(number: int, scene: Scene, where: str) -> None:
    output.say(f"{number}. {scene.title}", style="bold")
    output.say(f"   {scene.lead}\n")
    output.aside(scene.rows)
    output.say(f"\n   More: mnemolog {scene.command} {where}\n", style="dim")

"""The arguments and options that commands share, and the store, space and view that they name.

A command takes a group as one parameter, and gets all of its options:

    def facts(target: ViewOptions, as_json: Json = False) -> None:
        with target.viewed() as view:
            found = view.facts()
"""

import getpass
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from mnemolog.api.agents.folder import Folder, project_space
from mnemolog.api.application.arguments import position_or_time
from mnemolog.api.json_objects import read_json_object
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore, every_space
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput, NotFound, StorageError
from mnemolog.domain.fields import Source, to_duration
from mnemolog.domain.ports import LanguageModel
from mnemolog.domain.work.rule import Rule

DEFAULT_DB = "mnemolog.db"
DEFAULT_SPACE = "default"
_NAMES_LISTED = 20


option = typer.Option


def panel(title: str) -> Callable[..., Any]:
    """A maker of options that `--help` lists together, under this title."""

    def member(name: str, help: str, **settings: Any) -> Any:
        return option(name, rich_help_panel=title, help=help, **settings)

    return member


_store = panel("Store")
_past = panel("Past view")
_model = panel("Language model")

Json = Annotated[bool, option("--json", help="Print JSON, also for an error.")]
Db = Annotated[
    str,
    _store("--db", "A SQLite file or a database URL.", envvar="MNEMOLOG_DB", metavar="PATH_OR_URL"),
]
Agents = Annotated[
    bool, _store("--agents", "The coding agents' store, and by default this folder's project.")
]
SpaceName = Annotated[
    str | None, _store("--space", "Needed only if the store has several.", metavar="NAME")
]
NoEmbedder = Annotated[bool, _store("--no-embedder", "Search by words alone, with no model.")]
EmbedderName = Annotated[
    str,
    _store(
        "--embedder",
        "A hub name, an ONNX folder, openai:MODEL, or none.",
        envvar="MNEMOLOG_EMBEDDER",
        metavar="NAME",
    ),
]
Keys = Annotated[
    Path | None,
    _store("--keys", "A folder of keys. New spaces are encrypted.", envvar="MNEMOLOG_KEYS"),
]
MaskSecrets = Annotated[
    bool | None,
    _store(
        "--mask-secrets/--no-mask-secrets",
        "Mask keys and passwords in what is stored. By default, only from MCP and transcripts.",
        envvar="MNEMOLOG_MASK_SECRETS",
    ),
]
Rules = Annotated[
    list[str] | None,
    _store("--rule", "Install a rule of your own. Repeatable.", metavar="MODULE:OBJECT"),
]


@dataclass(frozen=True, kw_only=True)
class StoreOptions:
    db: Db = DEFAULT_DB
    agents: Agents = False
    no_embedder: NoEmbedder = False
    embedder: EmbedderName = "default"
    keys: Keys = None
    rules: Rules = None
    mask_secrets: MaskSecrets = None

    def __post_init__(self) -> None:
        if not self.agents:
            return
        folder = Folder()
        if self.db not in (DEFAULT_DB, os.environ.get("MNEMOLOG_DB"), str(folder.db)):
            raise InvalidInput("Give either --agents or --db")
        if not folder.db.exists():
            raise NotFound("No coding agent has a memory yet. `mnemolog connect` gives one.")
        object.__setattr__(self, "db", str(folder.db))
        if self.embedder == "default":
            object.__setattr__(self, "embedder", folder.preferences().embedder or "none")

    @property
    def embedder_name(self) -> str | None:
        return None if self.no_embedder or self.embedder == "none" else self.embedder

    def open(self, *, create: bool = False, read_only: bool = False, **more: Any) -> MemoryStore:
        """The store. Unless `create`, a missing one is an error. `more` goes to `MemoryStore`."""
        rules = [_rule(each) for each in self.rules or ()]
        if not create and not read_only:
            # Opening to write would make a store of a missing file, or of another program's.
            # Any other fault, such as a pending upgrade, is for the real opening to deal with.
            with suppress(StorageError):
                MemoryStore(self.db, embedder=None, read_only=True).close()
            read_only = Path(self.db).is_file() and not os.access(self.db, os.W_OK)
        embedder = self.embedder_name
        more["mask_secrets"] = bool(self.mask_secrets)
        return MemoryStore(
            self.db, embedder=embedder, read_only=read_only, keys=self.keys, rules=rules, **more
        )


@dataclass(frozen=True, kw_only=True)
class SpaceOptions(StoreOptions):
    space: SpaceName = None

    @contextmanager
    def existing(self) -> Iterator[Space]:
        """A space that is there already. Nothing is created."""
        with self.open() as store:
            yield self.choose(store)

    @contextmanager
    def writable(self) -> Iterator[Space]:
        """A space to write to, which may be new, as may the store."""
        with self.open(create=True) as store:
            yield self.choose(store, create=True)

    def choose(self, store: MemoryStore, *, create: bool = False) -> Space:
        """The named space, else the only one, else `default` for a write to an empty store."""
        if self.agents and self.space is None:
            return replace(self, space=project_space(Path.cwd())).choose(store, create=create)
        if create and self.space is not None:
            return store.space(self.space)
        names = self.names(store)
        if len(names) > 1:
            raise InvalidInput(f"Choose a space with --space: {_listed(names)}")
        if not names and not create:
            raise NotFound("This store has no spaces yet. `remember` or `import` makes one.")
        return store.space(names[0] if names else DEFAULT_SPACE)

    def names(self, store: MemoryStore) -> list[str]:
        """The named space, else all of them."""
        if self.space is None:
            return every_space(store)
        if not exists(store, self.space):
            known = _listed(store.spaces())
            raise NotFound(f"There is no space {self.space!r}. The store has: {known}")
        return [self.space]

    def readable_names(self, store: MemoryStore) -> tuple[list[str], dict[str, str]]:
        """As `names`, for work that goes on past a space without its key. Then what is wrong."""
        if self.space is not None:
            return self.names(store), {}
        names, unreadable = store.listing()
        return names, {f"(stream {stream[:8]})": str(error) for stream, error in unreadable.items()}


@dataclass(frozen=True, kw_only=True)
class PastOptions:
    known: Annotated[
        str | None, _past("--known", "Hide what was recorded later.", metavar="POSITION_OR_TIME")
    ] = None
    now: Annotated[str | None, _past("--now", "Hide what happened later.", metavar="TIME")] = None

    def view(self, space: SpaceView) -> SpaceView:
        if self.known is None and self.now is None:
            return space
        return space.as_of(self.known and position_or_time(self.known), now=self.now)


@dataclass(frozen=True, kw_only=True)
class ViewOptions(PastOptions, SpaceOptions):
    @contextmanager
    def viewed(self) -> Iterator[SpaceView]:
        """A space that is there already, now or at the point that the options name."""
        with self.existing() as space:
            yield self.view(space)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The key is read only from MNEMOLOG_MODEL_KEY, which keeps it out of the process list."""

    name: Annotated[str | None, _model("--model", "Its name.", envvar="MNEMOLOG_MODEL")] = None
    url: Annotated[
        str | None,
        _model(
            "--model-url",
            "An OpenAI-compatible base URL. The key is read from MNEMOLOG_MODEL_KEY.",
            envvar="MNEMOLOG_MODEL_URL",
        ),
    ] = None
    max_tokens: Annotated[
        int | None,
        _model(
            "--model-max-tokens",
            "The cap on an answer, with its thinking. Else 2,048, or 16,384 if it thinks.",
            envvar="MNEMOLOG_MODEL_MAX_TOKENS",
        ),
    ] = None
    timeout: Annotated[
        float,
        _model(
            "--model-timeout",
            "The seconds allowed for one request.",
            envvar="MNEMOLOG_MODEL_TIMEOUT",
        ),
    ] = 60.0

    def model(self) -> LanguageModel | None:
        if self.name is None and self.url is None:
            return None
        if not (self.name and self.url):
            raise InvalidInput("A language model needs both --model and --model-url")
        from mnemolog.infrastructure.models.chat import ChatModel

        return ChatModel(
            self.name, base_url=self.url, max_tokens=self.max_tokens, timeout=self.timeout
        )


def exists(store: MemoryStore, name: str) -> bool:
    try:
        return store.space(name).position > 0
    except InvalidInput:
        return False


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return (", ".join(names[:_NAMES_LISTED]) or "none") + (f" and {more} more" if more > 0 else "")


def _rule(location: str) -> Rule:
    module, _, attribute = location.partition(":")
    if not module or not attribute:
        raise InvalidInput(f"--rule: {location!r} is not MODULE:OBJECT")
    # Last, so that a file in the working folder cannot stand in for an installed package.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = getattr(import_module(module), attribute)
        rule: Rule = found() if isinstance(found, type) else found
    except Exception as error:
        raise InvalidInput(f"--rule: cannot load {location}: {error}") from error
    return rule


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "cli"


def signer(name: str, help: str) -> Any:
    """An option that names a person. Left out or empty, it gives the login name."""
    return option(name, help=help, show_default=False, callback=lambda given: given or login_name())


MemoryId = Annotated[str, typer.Argument(metavar="ID", help="A memory's or a record's id.")]
At = Annotated[str | None, option("--at", metavar="TIME", help="When it happened. Default: now.")]
Ref = Annotated[
    str | None, option("--ref", help="Your id for this write, to send it again safely.")
]
Actor = Annotated[str | None, option("--actor", help="Who said or did it.")]
Signer = Annotated[str, signer("--actor", "Who does this. Default: your login name.")]
Session = Annotated[str | None, option("--session", help="The conversation's id.")]
Context = Annotated[str | None, option("--context", help="The project, place or topic.")]
Reason = Annotated[str | None, option("--reason", help="Why, for the history.")]
FromSource = Annotated[Source, option("--source", help="Where it came from.")]
DryRun = Annotated[bool, option("--dry-run", help="Report, and change nothing.")]
Limit = Annotated[int | None, option("--limit", min=0, help="At most this many.")]
Offset = Annotated[int, option("--offset", min=0, help="Pass over this many first.")]


def duration(flag: str, given: str | None) -> timedelta | None:
    try:
        return None if given is None else to_duration(given)
    except ValueError as error:
        raise InvalidInput(f"{flag}: {given!r:.60} {error}") from None


def interval(flag: str, given: str | None) -> timedelta | None:
    """A duration after which nothing is erased, so that `m` can safely stand for minutes."""
    return duration(flag, f"{given}in" if given and given.endswith("m") else given)


def pairs(flag: str, given: Sequence[str] | None) -> dict[str, str]:
    found = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not (name.strip() and equals):
            raise InvalidInput(f"{flag}: {each!r:.60} is not NAME=VALUE")
        found[name.strip()] = value.strip()
    return found


def json_object(flag: str, given: str | None) -> dict[str, Any] | None:
    if given is None:
        return None
    return read_json_object(flag, given)


def json_or_text(given: str) -> Any:
    try:
        return json.loads(given)
    except (ValueError, RecursionError):
        return given

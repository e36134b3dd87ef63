"""Opens a store and gives its spaces. Its other calls are in `store_*.py`.

This is the one place where the database, the caches and the models are wired together.
"""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from sqlalchemy import Connection

from mnemolog.api.application import states
from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.queries import spaces
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.space import Space
from mnemolog.api.store_administration import StoreAdministration
from mnemolog.api.store_followers import StoreFollowers
from mnemolog.api.store_recalls import StoreRecalls
from mnemolog.api.store_transfers import StoreTransfers
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.policy import RECORD_RULES
from mnemolog.domain.ports import Clock, Embedder, KeyStore, LanguageModel, TokenCounter
from mnemolog.domain.text.blocks import estimate_tokens
from mnemolog.domain.text.secrets import MaskFunction
from mnemolog.domain.work.rule import Rule
from mnemolog.domain.work.rules import BUILT_IN
from mnemolog.infrastructure.database.caller import Caller
from mnemolog.infrastructure.database.connections import Database
from mnemolog.infrastructure.database.engines import Location
from mnemolog.infrastructure.event_store.directory import Directory
from mnemolog.infrastructure.event_store.encryption import FolderKeys, require_encryption
from mnemolog.infrastructure.secrets import masker_for
from mnemolog.infrastructure.snapshots.replicas import DEFAULT_BYTES, Replicas

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

_SCRUB_ON_OPEN_SECONDS = 0.2


@strict
class MemoryStore(StoreRecalls, StoreFollowers, StoreTransfers, StoreAdministration):
    """The spaces in one SQLite or PostgreSQL database. Open one, and keep it for your program.

    It is safe to share between threads, and survives a fork. Use it in a `with` block, or call
    `close`. In the methods' examples, `store` is an empty store.

    Args:
        location: The path of a SQLite file, a SQLAlchemy URL or an `Engine`. The file and the
            tables are created if they are missing, unless it is `read_only`.
        embedder: What turns text into vectors, for searching by meaning. `"default"` is a small
            English model that is downloaded once and runs locally. It can also be a Hugging Face
            name, a folder, `"openai:MODEL"` or an `Embedder`. None searches by words alone.
        clock: A function that gives the time, with a zone. By default, the system's clock.
        read_only: Refuse every write with `ReadOnly`, and store no cache.
        keys: A folder or a `KeyStore`. With it, new spaces are encrypted, each with its own key.
        rules: `Rule`s of your own. Each runs in the spaces whose policy names it.
        model: A `LanguageModel` for `Space.extract` and `Space.reflect`. Nothing else calls it.
        token_counter: A function that counts a text's tokens, for budgets. The default errs high.
        open_spaces: How many spaces stay in memory. The least recently used is dropped first.
        lock_timeout: How many seconds to wait for a lock or a connection, before raising `Busy`.
        open_bytes: Roughly how much memory the open spaces may take together. By default, 2 GiB.
        mask_secrets: True masks keys and passwords in every write before it is stored. A function
            from text to text does the masking in its place.

    Raises:
        InvalidInput: An option is wrong or unknown.
        StorageError: The database cannot be opened, or is of a newer format.
        MissingExtra: An option needs packages that are not installed.

    Example:
        >>> from mnemolog import MemoryStore
        >>> with MemoryStore("memory.db", embedder=None) as store:
        ...     space = store.space("ana")
        ...     note = space.remember("My parrot is called Quillo")
        ...     print(space.search("parrot")[0].text)
        My parrot is called Quillo
    """

    def __init__(
        self,
        location: Location,
        *,
        embedder: Embedder | str | None = "default",
        clock: Clock | None = None,
        read_only: bool = False,
        keys: KeyStore | str | os.PathLike[str] | None = None,
        rules: Sequence[Rule] = (),
        model: LanguageModel | None = None,
        token_counter: TokenCounter = estimate_tokens,
        open_spaces: int = 128,
        lock_timeout: float = 30,
        open_bytes: int = DEFAULT_BYTES,
        mask_secrets: bool | MaskFunction = False,
    ) -> None:
        checked(open_spaces=open_spaces, open_bytes=open_bytes, lock_timeout=lock_timeout)
        if not callable(token_counter) or not (clock is None or callable(clock)):
            raise InvalidInput("clock and token_counter must be functions")
        if keys is not None:
            require_encryption()
        embedding, installed = Embedding(embedder), _installed(rules)
        masker = masker_for(mask_secrets)
        database = Database(location, read_only=read_only, lock_timeout=lock_timeout)
        key_store = FolderKeys(keys) if isinstance(keys, str | os.PathLike) else keys
        self._runtime = Runtime(
            database=database,
            directory=Directory(database, key_store),
            replicas=Replicas(open_spaces, open_bytes, lock_timeout),
            embedding=embedding,
            clock=clock,
            rules=installed,
            count_tokens=token_counter,
            model=model,
            masker=masker,
        )
        if not read_only:
            self._runtime.scrub(_SCRUB_ON_OPEN_SECONDS)

    def space(self, name: str, *, via: str | None = None) -> Space:
        """Give the space with this name. It comes to exist with its first write.

        Args:
            name: Any name of up to 1,024 characters, such as a user's id.
            via: The name of your program. It is stored with each write, beside the write's author.

        Raises:
            InvalidInput: The name is empty, too long or not text.
        """
        access = self._access(name)
        return Space(access if via is None else replace(access, via=checked(via=via).via))

    def spaces(self) -> list[str]:
        """List the names of the spaces that have been written to and not erased.

        A space whose key is lost has lost its name too. It is left out, with a warning in the log.

        Raises:
            MissingKey: There are spaces, and the store has the key of none.
        """
        return spaces.readable(self._runtime)

    def using(self, connection: "Connection | Session") -> Self:
        """Give this store inside your own transaction, so that its writes commit with yours.

        A write holds its space's lock until you commit or roll back. So use `search` there, since
        `recall` is refused.

        Args:
            connection: A SQLAlchemy `Connection` or `Session` on the store's database. With an
                async one, call this inside its `run_sync`.

        Returns:
            A store to use until the transaction ends. It needs no closing.

        Raises:
            InvalidInput: The connection is to another database, or is in autocommit mode.

        Example:
            >>> from sqlalchemy import create_engine
            >>> from mnemolog import MemoryStore
            >>> engine = create_engine("sqlite:///shop.db")
            >>> with MemoryStore(engine, embedder=None) as store, engine.connect() as connection:
            ...     note = store.using(connection).space("ana").remember("Ordered a kettle")
            ...     connection.rollback()
            ...     print(store.space("ana").records())
            []
            >>> engine.dispose()
        """
        caller = Caller(self._runtime.database, connection)
        bound = copy(self)
        bound._runtime = replace(self._runtime, caller=caller, private={})
        return bound

    def close(self) -> None:
        """Save snapshots, so that the next start is quick, and close the connections.

        An `Engine` that you gave stays open.
        """
        runtime = self._runtime
        if runtime.caller is None:
            try:
                for replica in runtime.replicas.take_all():
                    states.save(runtime, replica)
            finally:
                runtime.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def store_of(space: Space) -> MemoryStore:
    """For an adapter that was given one space, and needs those beside it."""
    store = MemoryStore.__new__(MemoryStore)
    store._runtime = space._access.runtime
    return store


def _installed(own: Sequence[Rule]) -> dict[str, Rule]:
    rules = dict(BUILT_IN)
    for rule in own:
        if not isinstance(rule, Rule) or not isinstance(getattr(rule, "name", None), str):
            raise InvalidInput("rules: each must be an instance of a `Rule` subclass with a `name`")
        if rule.name in rules or rule.name in RECORD_RULES:
            raise InvalidInput(f"rules: the name {rule.name!r} is taken")
        rules[rule.name] = rule
    return rules

"""Opens a store and gives its spaces.

This is the one place where the database, the caches and the models are wired together.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self, TypeVar

from sqlalchemy import Connection

from mnemolog.api.application import states, transfer
from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.commands import joint_recalls
from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.followers import audits, feed, read_tables
from mnemolog.api.application.followers.audits import SpaceAudit
from mnemolog.api.application.followers.feed import FeedPage, Fold
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.space import Space
from mnemolog.domain.errors import InvalidInput, MnemologError
from mnemolog.domain.events import Style
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.policy import RECORD_RULES
from mnemolog.domain.ports import Clock, Embedder, KeyStore, LanguageModel, TokenCounter
from mnemolog.domain.results.recalls import Delivery, JointRecall
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.domain.results.reports import Audit, ImportReport
from mnemolog.domain.text.blocks import estimate_tokens
from mnemolog.domain.text.secrets import CANNOT_BE_MASKED, MaskFunction
from mnemolog.domain.work.rule import Rule
from mnemolog.domain.work.rules import BUILT_IN
from mnemolog.infrastructure import erasure
from mnemolog.infrastructure.database import files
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
_State = TypeVar("_State")
_Value = TypeVar("_Value")
_logger = logging.getLogger(__name__)


@strict
class MemoryStore:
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

    def location(self) -> str:
        """Give its file, or its URL without password or options, or "" for a store in memory."""
        return self._runtime.database.location()

    def spaces(self) -> list[str]:
        """List the names of the spaces that have been written to and not erased.

        A space whose key is lost has lost its name too. It is left out, with a warning in the log.

        Raises:
            MissingKey: There are spaces, and the store has the key of none.
        """
        names, unreadable = self.listing()
        for error in unreadable.values():
            if not names:  # The key store is likely the wrong one.
                raise error
            _logger.warning("A space is left out of the list. %s", error)
        return names

    def listing(self) -> tuple[list[str], dict[str, MnemologError]]:
        """List the spaces as `spaces` does, and those whose names cannot be decrypted.

        Returns:
            The names, and for each other space the id of its stream and what is wrong.
        """
        with self._runtime.connection() as connection:
            return self._runtime.directory.listing(connection)

    def masked(self, value: _Value) -> _Value:
        """Give a value as a write would store it: without its secrets, if the store masks them.

        Args:
            value: A text, or lists and dicts with texts in them.
        """
        return self._runtime.masker.value(value) if self._runtime.masker else value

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

    def _access(self, name: str) -> Access:
        return Access(self._runtime, checked(name=name).name)

    # Recalls over several spaces

    def recall(
        self,
        spaces: Sequence[str],
        query: str,
        *,
        k: int | None = None,
        budget: int | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        profile: bool = False,
        style: Style = "default",
        ref: str | None = None,
        via: str | None = None,
    ) -> JointRecall:
        """Recall from several spaces, such as a team's and a person's, within one budget.

        Each space applies its own consent and policy, and gets a receipt of its own part.

        Args:
            spaces: Their names, eight at most. The asker's comes first, and alone keeps the query.
            query, session, where, profile, style, ref: As for `Space.recall`, in each space.
            k, budget: The most hits and tokens, of all the spaces together.
            via: The name of your program, which is stored with the write.

        Returns:
            A `Recall` whose `parts` has each space's share. Scores run from 0 to 1.

        Raises:
            InvalidInput: An argument is out of range.
            Busy: A space stayed locked. No receipt was appended to any.

        Example:
            >>> own = store.space("ana").remember("My desk is by the window")
            >>> shared = store.space("team").remember("Book a desk by Friday")
            >>> len(store.recall(["ana", "team"], "desk", budget=500).admitted)
            2
        """
        return joint_recalls.recall(
            self._runtime,
            checked(via=via).via,
            spaces,
            query=query,
            k=k,
            budget=budget,
            session=session,
            where=where,
            profile=profile,
            style=style,
            ref=ref,
        )

    def confirm(
        self,
        recall_id: str,
        request: object,
        *,
        model: str | None = None,
        ref: str | None = None,
        via: str | None = None,
    ) -> Delivery:
        """Record which blocks of a recall over several spaces were in a request to a model.

        Args:
            recall_id: The `id` of what `MemoryStore.recall` gave.
            request, model, ref: As for `Space.confirm`.
            via: The name of your program, which is stored with the write.

        Returns:
            The records that were `submitted` and `missing`, of all the spaces together.

        Raises:
            NotFound: All of the recall's receipts were erased.
        """
        via = checked(via=via).via
        return joint_recalls.confirm(self._runtime, via, recall_id, request, model, ref)

    def feedback(
        self,
        outcome: Outcome,
        *,
        recall: str,
        source: Source = "user",
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
        via: str | None = None,
    ) -> list[str]:
        """Say what came of a recall over several spaces, in each of them.

        Args:
            outcome, source, actor, reason, ref: As for `Space.feedback`.
            recall: The `id` of what `MemoryStore.recall` gave.
            via: The name of your program, which is stored with the write.

        Returns:
            The ids of the memories that the recall handed out.

        Raises:
            NotFound: None of the recall's spaces is left.
        """
        return joint_recalls.feedback(
            self._runtime,
            checked(via=via).via,
            recall,
            outcome=outcome,
            source=source,
            actor=actor,
            reason=reason,
            ref=ref,
        )

    def receipt_ids(self, recall_id: str) -> dict[str, str]:
        """Give the receipts of a recall over several spaces, for `Space.trace` and the like.

        Args:
            recall_id: The `id` of what `MemoryStore.recall` gave.

        Returns:
            The id of each space's receipt, by the space's name. An erased space is left out.

        Raises:
            InvalidInput: The id is not that of a recall over several spaces.
        """
        return joint_recalls.receipts_of(self._runtime, recall_id)

    # Following the events

    def feed(
        self,
        cursor: Mapping[str, int] | None = None,
        *,
        spaces: Sequence[str] | None = None,
        limit: int = 1000,
    ) -> FeedPage:
        """Give the events since a cursor, so that another system can follow the store.

        Each space's events come in order, and none is missed. There is no order across spaces.

        Args:
            cursor: The `cursor` of the last page that you handled. By default, it starts at the
                beginning.
            spaces: The names of the spaces to follow. By default, all.
            limit: The most entries on the page, up to 10,000.

        Returns:
            A page of entries, with the cursor for the next call.

        Raises:
            InvalidInput: The cursor is not of the form that a page gives, or `limit` is out of
                range.

        Example:
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> page = store.feed()
            >>> [(entry.space, entry.event.topic) for entry in page.entries]
            [('ana', 'remembered')]
            >>> store.feed(page.cursor).entries
            ()
        """
        return feed.feed(self._runtime, cursor, spaces, limit)

    def wait_for(self, name: str, position: int, *, timeout: float = 10) -> None:
        """Wait until this store sees a write, as when it reads from a replica that lags.

        Args:
            name: The space.
            position: The write's position in the log, such as a `Record.position`.
            timeout: The most seconds to wait.

        Raises:
            Busy: The space had not reached the position by then.
        """
        feed.wait_for(self._access(name), position, timeout)

    def fold(
        self, name: str, start: Callable[[], _State], apply: Callable[[_State, LoggedEvent], _State]
    ) -> Fold[_State]:
        """Keep a value of your own up to date from a space's events.

        Args:
            name: The space.
            start: Gives the value before any event. It is called again after an erasure, so that
                nothing erased stays in the value.
            apply: Takes the value and the next `LoggedEvent`, and gives the new value.

        Returns:
            A `Fold`, whose `current()` applies the new events and gives the value.

        Raises:
            InvalidInput: `start` or `apply` is not a function.

        Example:
            >>> topics = store.fold("ana", list, lambda seen, event: [*seen, event.topic])
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> topics.current()
            ['remembered']
        """
        return Fold(self._access(name), start, apply)

    def project(
        self,
        *,
        spaces: Sequence[str] | None = None,
        rebuild: bool = False,
        max_age: timedelta = timedelta(0),
    ) -> int:
        """Update the read tables, which show the spaces' memories to anything that reads SQL.

        Args:
            spaces: Their names. By default, all.
            rebuild: Write all their rows afresh.
            max_age: A space in which nothing happened is left alone while its rows are younger than
                this. Rows age because confidence changes with time.

        Returns:
            How many spaces were written.

        Raises:
            StorageError, MissingKey: A space could not be read. The others were still written.
            InvalidInput: It was called inside `using`.
        """
        return read_tables.project(self._runtime, spaces, rebuild, max_age)

    # Import, export and restore

    def export(self, *, spaces: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        """Give the logs of several spaces, unencrypted, for `restore`.

        The spaces are numbered, so `restore` notices if the export was cut off between two.

        Args:
            spaces: Their names. By default, all.

        Returns:
            An iterator of JSON objects: for each space a header, and then one for each event.

        Raises:
            NotFound: One of `spaces` does not exist.
            Busy: Something was erased while it was being read. Discard the export and start again.
        """
        return transfer.export_spaces(self._runtime, spaces)

    def import_files(
        self,
        /,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        space: str | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> ImportReport:
        """Load conversations, notes, tasks or an export. Importing a file again adds nothing.

        Args:
            paths: A file, folder or zip, or several. The format of each file is recognised.
            space: For rows that name none. By default the only space, or else "default".
            dry_run: Check and report, and write nothing.
            **options: How to read the files: `format`, `encoding`, `day_first`, `sheet`,
                `skip_bad_rows`, `columns`, `metadata_columns`, `statuses`, `source`, `sync`,
                `as_plan` and `mask_secrets`. Each means what its flag of `mnemolog import` does.

        Returns:
            What was added, changed, retracted, already there and skipped.

        Raises:
            InvalidInput: A file or row cannot be read. The message has its place and the fix.
            Conflict: A row's `ref` is taken by other content. After either, nothing is written.
        """
        from mnemolog.api.imports import job  # Its file readers are slow to load.

        def only_space() -> str:
            names = every_space(self) or [job.DEFAULT_SPACE]
            if len(names) > 1:
                raise InvalidInput("space: this store has several, so name the one to import into")
            return names[0]

        if space is not None:
            checked(name=space)
        if masker := self._runtime.masker:
            if options.get("mask_secrets") not in (None, True):
                raise InvalidInput("mask_secrets: leave it out, since the store masks every write")
            options["mask_secrets"] = masker
        work = job.Import(
            job.read_paths(paths), job.read_options(options), space=space, dry_run=dry_run
        )
        work.check(self, lambda: space or only_space(), scratch_store)
        if not dry_run:
            work.write(self)
        return work.report.result()

    def restore(self, lines: Iterable[Mapping[str, Any]]) -> dict[str, int]:
        """Load an export, with the same ids as it had: all of it, or none.

        Args:
            lines: The objects that `export` or `Space.export` gave, in their order.

        Returns:
            How many events were added to each space, by its name.

        Raises:
            InvalidInput: The export is damaged, cut short or of a newer format, or this store masks
                secrets, which would break the export's hashes.
            Conflict: A space of that name holds other events, or was erased from this store.

        Example:
            >>> from mnemolog import MemoryStore
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> with MemoryStore("copy.db", embedder=None) as copy:
            ...     print(copy.restore(store.export()))
            {'ana': 1}
        """
        if self._runtime.masker:
            raise InvalidInput(CANNOT_BE_MASKED)
        return transfer.restore(self._runtime, lines)

    # Upkeep

    def audit(
        self, *, spaces: Sequence[str] | None = None, anchors: Sequence[str] = (), workers: int = 1
    ) -> list[SpaceAudit]:
        """Verify many spaces as `Space.verify` does, and their rows in the read tables.

        Args:
            spaces: Their names. By default all, including the logs that erased spaces left.
            anchors: The `head`s of earlier audits, in any order. Each is checked against its space.
            workers: How many spaces to verify at once.

        Returns:
            A result for each space, in the order of their names. A space that is damaged or lacks
            its key fails its own audit, and the others go on.

        Raises:
            NotFound: One of `spaces` does not exist.
        """
        return audits.audit(self._runtime, spaces, anchors, workers)

    def last_audit(self, name: str) -> Audit | None:
        """Give what `audit` last found in a space, without verifying it again.

        Args:
            name: The space.

        Returns:
            The stored `Audit`, which has no `digest`, or None if `audit` has stored none.
        """
        return audits.last(self._access(name))

    def backup(self, path: str | os.PathLike[str]) -> int:
        """Copy a SQLite store to a new file, while it is in use. Keys are not copied.

        Args:
            path: Where the copy goes.

        Returns:
            The size of the copy, in bytes.

        Raises:
            Conflict: The file exists.
            NotFound: Its folder does not exist.
            InvalidInput: The store is on PostgreSQL, which has its own tools for this.
        """
        return files.back_up(self._runtime.database, path)

    def vacuum(self) -> int:
        """Write the store's files anew, without the room that erased content took.

        On PostgreSQL this is what takes erased text out of the tables' files. It needs the role
        that owns the tables, and each table is locked while it is written.

        Returns:
            How many bytes were freed.

        Raises:
            Busy: An open transaction holds a table, or still sees what was erased.
            InvalidInput: This was called inside `using`.
        """
        if self._runtime.caller is not None:
            raise InvalidInput("vacuum: call it on the store itself, outside your transaction")
        return erasure.vacuum(self._runtime.database)


def every_space(store: MemoryStore) -> list[str]:
    """For work that would be wrong if it passed over a space without its key."""
    with store._runtime.connection() as connection:
        return store._runtime.directory.names(connection)


def scratch_store() -> MemoryStore:
    return MemoryStore(":memory:", embedder=None)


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

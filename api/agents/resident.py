"""The process that keeps the store and the embedder loaded, so that a hook is quick.

A hook starts it inside the data folder, and passes it the listening socket and the lock.
"""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson

from mnemolog.api.agents import hook
from mnemolog.api.agents.folder import Folder
from mnemolog.api.agents.turns import Event, Turns, read_event
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput, MnemologError, StorageError
from mnemolog.infrastructure.models.chat import ChatModel

_TICK_SECONDS = 0.2
_PAUSE_SECONDS = 30
"""A model reads the new turns once the agents have been quiet for this long."""
_CALLS_IN_A_PAUSE = 20
_log = logging.getLogger("mnemolog")


class Resident:
    def __init__(self, folder: Folder, store: MemoryStore) -> None:
        self._folder, self._store = folder, store
        self._preferences = folder.preferences()
        self._turns = Turns(store, self._preferences.user)
        self._installation = hook.installation()
        self._storing = threading.Lock()
        self._refused: set[Path] = set()
        """Events that the store will not take. They stay, for a later process to try."""
        self._unread: set[str] = set()
        """The spaces with turns that no model has read."""
        self._last_event = time.monotonic()
        self._is_stopping = False

    def stop(self, *_: object) -> None:
        self._is_stopping = True

    def serve(self, listener: socket.socket) -> None:
        """Answer each hook in a thread, until none has come for a while."""
        threading.Thread(target=self._extract_in_pauses, daemon=True).start()
        listener.settimeout(_TICK_SECONDS)
        threads: list[threading.Thread] = []
        with listener:
            while not self._is_stopping and self._quiet() < self._preferences.idle_seconds:
                with suppress(TimeoutError):
                    connection, _ = listener.accept()
                    self._last_event = time.monotonic()
                    threads = [thread for thread in threads if thread.is_alive()]
                    threads.append(threading.Thread(target=self._attend, args=[connection]))
                    threads[-1].start()
        for thread in threads:
            thread.join()
        self.store_pending()

    def store_pending(self) -> None:
        """Store the saved events in their order. If the store is out of reach, they wait."""
        with self._storing, _noted("A turn waits to be stored"):
            for file in self._folder.pending():
                if file not in self._refused:
                    self._store_one(file)

    def _store_one(self, file: Path) -> None:
        try:
            event = read_event(file.name, file.read_bytes())
            self._turns.take(event)
        except FileNotFoundError:
            return  # An import has stored it.
        except (StorageError, OSError):
            raise
        except Exception as error:  # noqa: BLE001 - one event must not hold up those after it
            _log.error("%s is kept, but was not stored: %s", file, _cause(error))
            self._refused.add(file)
            return
        file.unlink(missing_ok=True)
        if event.text:
            self._unread.add(event.space)

    def _attend(self, connection: socket.socket) -> None:
        with _noted("A hook got no memories"):
            with connection, connection.makefile("rb") as message:
                connection.settimeout(_PAUSE_SECONDS)
                installation, name, saved = message.read().split(b"\n", 2)
                if installation.decode() != self._installation:
                    self.stop()  # The hook then starts a process of its own installation.
                    return
                self.store_pending()
                event, output = self._answer(name.decode(), saved)
                try:
                    connection.sendall(output or hook.NOTHING)
                except ConnectionError:
                    return  # The hook gave up, and has said so.
                if event:
                    self._turns.note_answered(event)
            if event and event.moment == "start":
                # The first prompt should not wait for the embedder and the vectors to load.
                self._store.space(event.space).search("anything")

    def _answer(self, name: str, saved: bytes) -> tuple[Event | None, bytes]:
        try:
            event = read_event(name, saved)
        except InvalidInput:
            return None, b""  # It was reported when it could not be stored.
        with _noted("A hook got no memories"):
            if not (context := self._turns.answer(event)):
                return event, b""
            told = {"hookEventName": event.name, "additionalContext": context}
            return event, orjson.dumps({"hookSpecificOutput": told})
        return None, b""

    def _extract_in_pauses(self) -> None:
        chosen = self._preferences
        if chosen.model is None:
            return
        model = ChatModel(chosen.model, base_url=chosen.model_url, api_key=chosen.model_key)
        pause = min(_PAUSE_SECONDS, chosen.idle_seconds / 2)
        while not self._is_stopping:
            time.sleep(_TICK_SECONDS)
            if self._unread and self._quiet() >= pause:
                with _noted("The language model read nothing"):
                    space = self._store.space(self._unread.pop())
                    if failures := space.extract(model=model, max_calls=_CALLS_IN_A_PAUSE).failures:
                        _log.error("The language model failed %d times", failures)

    def _quiet(self) -> float:
        return time.monotonic() - self._last_event


@contextmanager
def _noted(problem: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - the other agents still need this process
        _log.error("%s: %s", problem, _cause(error))


def _cause(error: Exception) -> str:
    """Another's message may quote a turn, and ours never does."""
    return str(error) if isinstance(error, MnemologError | OSError) else type(error).__name__


def main(listener: socket.socket) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    folder = Folder(Path.cwd())
    folder.drop_old_problems()
    with _noted("The resident process failed"), folder.open_store(folder.preferences()) as store:
        resident = Resident(folder, store)
        signal.signal(signal.SIGTERM, resident.stop)
        resident.serve(listener)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))

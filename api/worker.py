"""Background upkeep. No answer depends on it: it erases what has expired, and adds proposals.

Two workers can share a store. Each write decides under the space's lock whether it is still needed.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mnemolog.api.application.commands.erasures import require_believable_clock
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import MnemologError
from mnemolog.domain.events import Remembered
from mnemolog.domain.ports import LanguageModel
from mnemolog.infrastructure import erasure

_POLL_SECONDS = 5.0
_REST_PER_VACUUM = 100
"""A vacuum locks tables, so after one the worker rests for this many times as long as it took."""


@dataclass
class Round:
    """What one visit to a space did. `space` is None for the store as a whole."""

    space: str | None
    erased: int = 0
    facts: int = 0
    insights: int = 0
    scrub_pending: bool = False
    errors: list[str] = field(default_factory=list)
    links: int = 0
    vacuumed: bool = False


class _Visit(NamedTuple):
    at: float
    position: int
    """The log has been read up to here."""
    records: int = 0
    """How many have come since the visit."""


class Worker:
    """Visits each space every `seconds`, and sooner once it has `records` new records."""

    def __init__(
        self,
        store: MemoryStore,
        *,
        seconds: float,
        records: int,
        model: LanguageModel | None = None,
        space: str | None = None,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self._store, self._only, self._timer = store, space, timer
        self._seconds, self._records = seconds, records
        self._stopping = threading.Event()
        self._model = model and _Stoppable(model, self._stopping)
        self._visits: dict[str, _Visit] = {}
        self._next_vacuum = -math.inf

    def stop(self) -> None:
        """Finish the step in hand, and start no other."""
        self._stopping.set()

    def run(self) -> Iterator[Round]:
        yield from self.once()
        while not self._stopping.wait(min(_POLL_SECONDS, self._seconds)):
            yield from self.once()

    def once(self) -> Iterator[Round]:
        """Visit the spaces that are due. At first, all are."""
        listing, names = Round(None), list[str]()
        with _noted(listing, "listing the spaces"):
            if self._only is None:
                names, unreadable = self._store.listing()
                listing.errors += [f"listing the spaces: {error}" for error in unreadable.values()]
            elif self._store.space(self._only).position:
                names = [self._only]
            self._visits = {name: self._visits[name] for name in self._visits.keys() & names}
        if listing.errors:
            yield listing
        for name in names:
            if self._stopping.is_set():
                return
            if self._is_due(space := self._store.space(name)):
                yield self._visit(space)
        if self._timer() >= self._next_vacuum and not self._stopping.is_set():
            yield from self._vacuum()

    def _vacuum(self) -> Iterator[Round]:
        """Take erased rows out of PostgreSQL's files, if any are there."""
        done, started = Round(None), self._timer()
        with _noted(done, "vacuum"):
            if not erasure.awaits_vacuum(self._store._runtime.database):
                return
            self._store.vacuum()
            done.vacuumed = True
        took = self._timer() - started
        self._next_vacuum = started + max(self._seconds, took * _REST_PER_VACUUM)
        yield done

    def _is_due(self, space: Space) -> bool:
        last = self._visits.get(space.name)
        if last is None or self._timer() - last.at >= self._seconds:
            return True
        # A space that cannot be read is reported when its time comes, not at every poll.
        with suppress(MnemologError):
            while last.records < self._records and space.position > last.position:
                if not (new := space.events(last.position, limit=self._records)):
                    break
                records = sum(event.topic == Remembered.topic for event in new)
                last = _Visit(last.at, new[-1].position, last.records + records)
        self._visits[space.name] = last
        return last.records >= self._records

    def _visit(self, space: Space) -> Round:
        done, position = Round(space.name), 0
        with _noted(done, "sweep"):
            position = space.position
            swept = space.sweep()
            done.erased, done.scrub_pending = swept.events, swept.scrub_pending
            # What the steps below write would vouch for a doubtful clock to the next sweep.
            require_believable_clock(self._store._runtime)
        self._visits[space.name] = _Visit(self._timer(), position)
        if done.errors:
            return done
        if self._model:
            with _noted(done, "extract"):
                extraction = space.extract(model=self._model)
                done.facts, done.links = extraction.facts, extraction.links + extraction.endings
                if extraction.failures:
                    done.errors.append(f"extract: the model failed {extraction.failures} times")
        if not self._stopping.is_set():
            with _noted(done, "reflect"):
                done.insights = len(space.reflect(model=self._model))
        return done


@contextmanager
def _noted(done: Round, step: str) -> Iterator[None]:
    try:
        yield
    except _Stopped:
        pass
    except Exception as error:  # noqa: BLE001 - one space's rule or data must not stop the others
        # Another's message may quote a record, and ours never does.
        cause = error if isinstance(error, MnemologError) else type(error).__name__
        done.errors.append(f"{step}: {cause}")


class _Stopped(BaseException):
    """Not an `Exception`, which would be logged as a failure of the model."""


class _Stoppable:
    """Ends a long run of questions between two of them."""

    def __init__(self, model: LanguageModel, stopping: threading.Event) -> None:
        self._model, self._stopping = model, stopping
        self.name = model.name

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        if self._stopping.is_set():
            raise _Stopped
        return self._model.complete(instructions, material, schema)

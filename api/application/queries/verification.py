"""`verify`: checks the chain, rebuilds from nothing, and compares the result with what is live."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.listings import at_last_event, logged
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.states import following
from mnemolog.domain.errors import Busy, InvalidInput, StorageError
from mnemolog.domain.events import ConsentGranted, Entry, Remembered
from mnemolog.domain.ids import event_id, event_of
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.domain.results.reports import Audit, Problem
from mnemolog.infrastructure.event_store.audits import BrokenChain, ChainCheck
from mnemolog.infrastructure.event_store.damage import Inspection, has_lost_content
from mnemolog.infrastructure.event_store.directory import Head, get_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import REMEDY, DamagedEvent
from mnemolog.projections.queries.cascade import events_resting_on
from mnemolog.projections.queries.comparison import digest
from mnemolog.projections.queries.patterns import missing_rules
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.ledger import from_micros
from mnemolog.projections.state.registry import State
from mnemolog.projections.state.view import View

_ANCHOR = re.compile(r"([0-9a-f]*):([0-9]{1,15}):([0-9a-f]*)")
_TRIES = 3
_MOST_PROBLEMS = 1000


class Anchor(NamedTuple):
    stream: str
    position: int
    hash: str

    def __str__(self) -> str:
        return f"{self.stream}:{self.position}:{self.hash}"

    @classmethod
    def of(cls, head: Head) -> "Anchor":
        return cls(head.stream, head.position, head.hash.hex())

    @classmethod
    def read(cls, text: str) -> "Anchor":
        if not (match := _ANCHOR.fullmatch(text.strip())):
            raise InvalidInput("anchor: give the `head` of an earlier audit")
        return cls(match[1], int(match[2]), match[3])


def verify(access: Access, anchor: str | None) -> Audit:
    kept = [] if anchor is None else [Anchor.read(anchor)]
    return verify_log(access.runtime, access.open_log, kept)


def verify_log(
    runtime: Runtime, open_log: Callable[[Connection], Log], anchors: list[Anchor]
) -> Audit:
    for _ in range(_TRIES):
        with runtime.connection() as connection:
            log = open_log(connection)
            head = log.head
            found, problems = audit(runtime, log)
            for anchor in anchors:
                problems += _against(runtime, log, anchor) if anchor.position else []
            log.refresh()
        # An erasure changes rows that were already checked.
        if log.head.erased == head.erased:
            return Audit(
                ok=not problems,
                head=str(Anchor.of(head)),
                events=head.position,
                digest=found,
                problems=tuple(problems),
                checked=runtime.now(head),
            )
    raise Busy("Records were erased during each of several audits. Try again.")


def audit(runtime: Runtime, log: Log) -> tuple[str | None, list[Problem]]:
    head = log.head
    state = State(head.stream, searchable=False)
    chain = ChainCheck(log.mapper)
    try:
        state.fold(_checked(log, chain))
    except BrokenChain as broken:
        return None, _all_damage(runtime, log, broken.problem)
    except DamagedEvent as error:
        position = error.position or chain.position + 1
        message = str(error).removesuffix(f". {REMEDY}")
        return None, _all_damage(runtime, log, Problem(message=message, position=position))
    except StorageError as error:
        return None, [Problem(message=str(error), position=chain.position + 1)]
    rebuilt = at_last_event(View(state, Cut(head.position, runtime.now(head)), runtime.rules))
    problems = [
        Problem(message=f"The policy names the rule {name!r}, which is not installed here")
        for name in missing_rules(rebuilt)
    ]
    expected = digest(rebuilt)
    with following(runtime, log) as live:
        # After an erasure the two are not of one log, and the caller starts again.
        comparable = log.head.erased == head.erased
        if comparable and digest(View(live.state, rebuilt.cut, runtime.rules)) != expected:
            problems.append(
                Problem(message="A cache differs from a rebuild. Run `mnemolog health --repair`.")
            )
    return expected, problems


def _all_damage(runtime: Runtime, log: Log, first: Problem) -> list[Problem]:
    """A rebuild stops at the first problem. This adds every other damaged event."""
    try:
        if runtime.directory.name_of(log.connection, log.head) is None:
            return [first]
    except StorageError:
        # The fault lies with the key, and nothing should be given up.
        return [first]
    found = [first]
    damaged = runtime.known_damage.find(log, runtime.now(log.head), whole_log=True)
    for position, damage in damaged.items():
        if position != first.position:
            found.append(BrokenChain(position, damage).problem)
    found.sort(key=lambda problem: problem.position or 0)
    problems = [_with_remedy(log, problem) for problem in found[:_MOST_PROBLEMS]]
    if rest := found[_MOST_PROBLEMS:]:
        message = f"{len(rest):,} more events are damaged, from position {rest[0].position} on."
        problems.append(Problem(message=message, position=rest[0].position))
    return problems


def _with_remedy(log: Log, problem: Problem) -> Problem:
    remedy = "Restore a backup, or erase the space"
    if problem.position and has_lost_content(log, problem.position):
        id = event_id(log.head.stream, problem.position)
        remedy = f"Restore a backup, or give it up with `mnemolog forget {id}`"
    return replace(problem, message=f"{problem.message}. {remedy}.")


def _checked(log: Log, chain: ChainCheck) -> Iterator[Entry]:
    head = log.head
    for stored in log.stored():
        yield chain.add(log.mapper.opened(stored))
    chain.finish(head.position, head.hash)
    if chain.closed != head.closed:
        raise BrokenChain(head.position, "and the head disagree on whether the space was erased")
    beyond = log.recorder.select_events(head.stream, gt=head.position, limit=1)
    if beyond and (get_head(log.connection, head.stream) or head).position == head.position:
        raise BrokenChain(head.position + 1, "lies beyond the head")


def _against(runtime: Runtime, log: Log, anchor: Anchor) -> list[Problem]:
    problems = []
    if anchor.stream != log.head.stream:
        # An erased space leaves its chain behind, and that must still hold the anchor.
        former = get_head(log.connection, anchor.stream)
        if former is None or not former.closed:
            return [Problem(message="The anchor's stream is gone, or is another space's")]
        log = runtime.log(log.connection, former)
        problems = audit(runtime, log)[1]
    rows = log.recorder.select_positions(anchor.stream, [anchor.position])
    if anchor.position > log.head.position:
        cut = log.head.position + 1
        message = f"The log was cut: positions {cut} to {anchor.position} are gone"
        problems.append(Problem(message=message, position=cut))
    elif not rows or getattr(rows[0], "hash", b"").hex() != anchor.hash:
        message = f"The log was rewritten at or before position {anchor.position}"
        problems.append(Problem(message=message, position=anchor.position))
    return problems


def checked_events(access: Access, after: int, limit: int | None) -> list[LoggedEvent]:
    """`events(check=True)`: the raw log with its damage marked, even if it cannot be folded."""
    try:
        with access.read() as reading:
            hidden = events_resting_on(reading.view, reading.view.expired_content())
            return _listed(reading.log, after, limit, reading.view.cut.known, hidden)
    except Busy:
        raise
    except StorageError:
        with access.runtime.connection() as connection:
            log = access.open_log(connection)
            last = log.head.position
            entries = [entry for _, entry, _ in _decoded(log, 0, last) if entry]
            hidden = _may_have_expired(entries, access.runtime.now(log.head))
            known = min(last, access.past.cut.known) if access.past else last
            return _listed(log, after, limit, known, hidden)


def _decoded(log: Log, after: int, until: int) -> Iterator[tuple[int, Entry | None, str | None]]:
    """Each position, its entry if that can be read, and its damage as a sentence."""
    for position, event, damage in Inspection(log, after).between(after, until):
        sentence = damage and f"It {damage}."
        try:
            yield position, log.mapper.decode(event) if event else None, sentence
        except StorageError as error:
            yield position, None, sentence or str(error)


def _listed(
    log: Log, after: int, limit: int | None, known: int, hidden: Container[int]
) -> list[LoggedEvent]:
    until = known if limit is None else min(known, after + limit)
    found: list[LoggedEvent] = []
    for position, entry, damage in _decoded(log, min(after, until), until):
        if entry:
            event = logged(entry, hidden=position in hidden, damage=damage)
            found.append(replace(event, erased=False) if damage else event)
            continue
        unreadable = LoggedEvent(
            id=event_id(log.head.stream, position),
            position=position,
            topic="",
            recorded=found[-1].recorded if found else from_micros(log.head.recorded),
            hash="",
            data={},
            erased=False,
            damage=damage,
        )
        found.append(unreadable)
    return found


def _may_have_expired(entries: list[Entry], now: datetime) -> set[int]:
    """Without a fold this errs towards hiding: the shortest retention ever set counts for all."""
    grants = [entry.event for entry in entries if isinstance(entry.event, ConsentGranted)]
    limit = max((now - grant.retention for grant in grants if grant.retention), default=None)
    hidden: set[int] = set()
    for entry in entries:
        event = entry.event
        ran_out = isinstance(event, Remembered) and event.ttl and entry.at + event.ttl <= now
        outlived = limit is not None and entry.recorded <= limit
        bases = [event_of(each) for each in event.rests_on() if isinstance(each, int)]
        if ran_out or outlived or not hidden.isdisjoint(bases):
            hidden.add(entry.position)
    return hidden

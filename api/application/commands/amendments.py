"""The writes that bear on what a space holds: corrections, links, signals and settings."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.commands.records import erased_record
from mnemolog.api.application.unit_of_work import Done, execute, locked
from mnemolog.domain.commands.amendments import (
    Correct,
    Retract,
    decide_correction,
    decide_retraction,
)
from mnemolog.domain.commands.links import MakeLink
from mnemolog.domain.commands.receipts import GiveFeedback, decide_feedback
from mnemolog.domain.commands.settings import (
    Configure,
    GrantConsent,
    RevokeConsent,
    decide_settings,
    without_effect,
)
from mnemolog.domain.commands.signals import GiveSignal
from mnemolog.domain.events import Event, FeedbackGiven, Retracted
from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.ids import event_id, pattern_id
from mnemolog.domain.policy import Policy
from mnemolog.domain.results.records import Record, RecordKind, Retraction
from mnemolog.infrastructure.event_store.log import quoted_records
from mnemolog.projections.queries import lookup
from mnemolog.projections.state.view import View

_logger = logging.getLogger(__name__)


def correct(access: Access, command: Correct) -> Record:
    def decide(command: Correct, space: Reading) -> Sequence[Event]:
        quoted = quoted_records(access.runtime.directory, space.log, command.text)
        return decide_correction(command, space, quoted)

    [entry], is_new, _ = execute(access, command, decide)
    with access.read() as reading:
        view = reading.view
        versions = view.versions.get(entry.position) if view.stream == entry.stream else ()
        if not versions:
            return erased_record(entry, command.ref)
        record = replace(lookup.show(view, view.record(versions[0])), new=is_new)
        texts = {position: view.record(position).text for position in versions}
    if is_new:
        caches.after_write(access.runtime, reading.log.head, texts)
    return record


def retract(access: Access, command: Retract) -> Retraction:
    [entry], _, report = execute(access, command, decide_retraction, _effect)
    return replace(report, id=event_id(entry.stream, entry.position), position=entry.position)


def _effect(space: Reading, events: Sequence[Event]) -> Retraction:
    """The result, but for the place that the event will get."""
    [event], view = events, space.view
    assert isinstance(event, Retracted)
    retracted = [pattern_id(view.stream, *event.pattern)] if event.pattern else []
    disputed = []
    for target in event.targets:
        if event.source in TRUSTED or not view.amendments.trusted(target):
            retracted.append(view.id(target))
        else:
            disputed.append(view.id(target))
    return Retraction(
        id="",
        position=0,
        retracted=tuple(retracted),
        disputed=tuple(disputed),
        twins=remaining_twins(view, set(event.targets)),
    )


def remaining_twins(view: View, gone: Collection[int]) -> tuple[str, ...]:
    """The ids of the live records that say the same as these."""
    memories = [view.memory_of(record) for record in map(view.find_record, sorted(gone)) if record]
    twins = []
    for memory in dict.fromkeys(memories):
        for record in view.records_of(memory):
            if record.position not in gone and view.status(record) == "live":
                twins.append(view.id(record.position))
    return tuple(twins)


def wordless_record(kind: RecordKind, command: GiveSignal | MakeLink, done: Done[None]) -> Record:
    """The result of a write that is about other records, and has no text of its own."""
    [entry] = done.entries
    if entry.erased:
        return erased_record(entry, command.ref)
    return Record(
        id=event_id(entry.stream, entry.position),
        position=entry.position,
        kind=kind,
        text="",
        ref=command.ref,
        at=entry.at,
        recorded=entry.recorded,
        source=command.source,
        actor=command.actor,
        new=done.new,
    )


def feedback(access: Access, command: GiveFeedback) -> list[str]:
    return execute(access, command, decide_feedback, _memories_reached).report


def _memories_reached(space: Reading, events: Sequence[Event]) -> list[str]:
    [event] = events
    assert isinstance(event, FeedbackGiven)
    reached: list[str] = []
    for recall in event.recalls:
        reached += space.view.reuse.memories.get(recall, ())
    return list(dict.fromkeys(reached))


def configure(access: Access, command: Configure) -> Policy:
    _, is_new, before = execute(access, command, decide_settings, lambda space, _: space.policy)
    for name in without_effect(command) if is_new else ():
        _logger.warning("%s has no effect: only the rules of patterns read it.", name)
    return before.changed(command.settings) if is_new else before.model_copy(deep=True)


def set_consent(access: Access, command: GrantConsent | RevokeConsent) -> None:
    event = command.draft()
    with locked(access) as writing:
        if writing.earlier(event) is None:
            writing.append(event)

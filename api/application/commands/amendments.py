"""`correct` and `retract`."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access
from mnemolog.api.application.commands.notes import erased_record
from mnemolog.api.application.situation import Situation
from mnemolog.api.application.unit_of_work import execute
from mnemolog.domain.commands.amendments import (
    Correct,
    Retract,
    decide_correction,
    decide_retraction,
)
from mnemolog.domain.events import Event, Retracted
from mnemolog.domain.ids import event_id
from mnemolog.domain.results.records import Record, Retraction
from mnemolog.domain.sources import TRUSTED
from mnemolog.infrastructure.event_store.scans import quoted_records
from mnemolog.projections.records import lookup
from mnemolog.projections.view import View


def correct(access: Access, command: Correct) -> Record:
    def decide(command: Correct, space: Situation) -> Sequence[Event]:
        quoted = quoted_records(access.runtime.directory, space.log, command.text)
        return decide_correction(command, space, quoted)

    [entry], is_new, _ = execute(access, command, decide)
    with access.read() as reading:
        view, records = reading.view, reading.view.state.records
        versions = records.versions.get(entry.position) if view.state.stream == entry.stream else ()
        if not versions:
            return erased_record(entry, command.ref)
        record = replace(lookup.show(view, records[versions[0]]), new=is_new)
        texts = {position: records[position].text for position in versions}
    if is_new:
        caches.after_write(access.runtime, reading.log.head, texts)
    return record


def retract(access: Access, command: Retract) -> Retraction:
    [entry], _, report = execute(access, command, decide_retraction, _effect)
    return replace(report, id=event_id(entry.stream, entry.position), position=entry.position)


def _effect(space: Situation, events: Sequence[Event]) -> Retraction:
    """The result, but for the place that the event will get."""
    [event], view = events, space.view
    assert isinstance(event, Retracted)
    retracted, disputed = [], []
    for target in event.targets:
        if event.source in TRUSTED or not view.state.amendments.trusted(target):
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
    records = view.state.records
    memories = [view.memory_of(record) for record in map(records.get, sorted(gone)) if record]
    twins = []
    for memory in dict.fromkeys(memories):
        for record in view.records_of(memory):
            if record.position not in gone and view.status(record) == "live":
                twins.append(view.id(record.position))
    return tuple(twins)

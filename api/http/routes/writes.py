"""Records and items, and what amends or vouches for them."""

from typing import Any

from mnemolog.api.http import bodies
from mnemolog.api.http.admission import Caller, Writable, guarded_router
from mnemolog.api.http.principal import Principal
from mnemolog.api.http.replies import Appended, Stored
from mnemolog.domain.results.records import Record, Retraction
from mnemolog.domain.text.chats import read_chat
from mnemolog.domain.work.items import Item

router = guarded_router("Write")
_BARE_PIN = bodies.PinChange.model_validate({})
_BARE_CLAIM = bodies.Claim.model_validate({})
_BARE_AMENDMENT = bodies.Amendment.model_validate({})


@router.post("/records")
def remember(space: Writable, caller: Caller, body: bodies.NewRecord) -> Record:
    """Store one thing that was said, verbatim."""
    _check_record(caller, body)
    return space.remember(**body.given())


@router.post("/records/batch")
def remember_many(space: Writable, caller: Caller, body: bodies.NewRecords) -> Stored:
    """Store several records: all of them, or none."""
    for record in body.records:
        _check_record(caller, record)
    return Stored(space.remember_many(record.given() for record in body.records))


@router.post("/messages")
def remember_messages(space: Writable, caller: Caller, body: bodies.NewMessages) -> Stored:
    """Store chat messages, less the system prompts."""
    for sent in read_chat(body.messages):
        for turn in sent.message.turns:
            caller.require_source(turn.source)
    return Stored(space.remember_messages(**body.given()))


@router.post("/observations")
def observe(space: Writable, caller: Caller, body: bodies.NewObservation) -> Record:
    """Note one occurrence of a named pattern."""
    caller.require_source(body.source)
    return space.observe(**body.given())


@router.post("/memories/{id}/correct")
def correct(space: Writable, caller: Caller, id: str, body: bodies.NewCorrection) -> Record:
    """Give every record of a memory a new text. With `replaces`, only that span changes."""
    return space.correct(id, **_signed(caller, body))


@router.post("/memories/{id}/retract")
def retract(
    space: Writable, caller: Caller, id: str, body: bodies.Amendment = _BARE_AMENDMENT
) -> Retraction:
    """Make a record, memory, signal, link, correction or retraction count no more."""
    return space.retract(id, **_signed(caller, body))


@router.post("/links")
def link(space: Writable, caller: Caller, body: bodies.NewLink) -> Record:
    """Say that a later record updates or restates an earlier one, or is unrelated to it."""
    return space.link(**_signed(caller, body))


@router.post("/memories/{id}/signal")
def signal(space: Writable, caller: Caller, id: str, body: bodies.Claim = _BARE_CLAIM) -> Record:
    """Note one positive signal for a memory."""
    caller.require_source(body.source)
    return space.signal(id, **body.given())


@router.post("/memories/{id}/pin", status_code=204)
def pin(space: Writable, caller: Caller, id: str, body: bodies.PinChange = _BARE_PIN) -> None:
    """Keep a memory in essence, and out of reach of the policy's caps."""
    caller.require_trust()
    space.pin(id, **body.given())


@router.post("/memories/{id}/unpin", status_code=204)
def unpin(space: Writable, caller: Caller, id: str, body: bodies.PinChange = _BARE_PIN) -> None:
    """Undo a pin."""
    caller.require_trust()
    space.unpin(id, **body.given())


@router.post("/items")
def track(space: Writable, caller: Caller, body: bodies.ItemChange) -> Item:
    """Create or change a task, incident, decision, plan or action."""
    caller.require_trust()
    return space.track(**body.given())


@router.post("/items/batch")
def track_many(space: Writable, caller: Caller, body: bodies.ItemChanges) -> Appended:
    """Apply several changes to items: all of them, or none."""
    caller.require_trust()
    return Appended(space.track_many(**body.given()))


def _check_record(caller: Principal, record: bodies.NewRecord) -> None:
    caller.require_source(record.source)
    if record.pinned:
        caller.require_trust()


def _signed(
    caller: Principal, body: bodies.Amendment | bodies.NewCorrection | bodies.NewLink
) -> dict[str, Any]:
    caller.require_source(body.source)
    who = {"actor": body.actor or caller.name, "reason": caller.signed(body.reason)}
    return {**body.given(), **who}

"""What does an id name?"""

from copy import deepcopy
from datetime import datetime

from mnemolog.domain.blocks import restore_echoes
from mnemolog.domain.errors import NotFound
from mnemolog.domain.ids import event_id, position_of
from mnemolog.domain.results.records import Insight, Record
from mnemolog.projections.reads.memories import Weighed, weighed
from mnemolog.projections.records import Said
from mnemolog.projections.view import View

_SHOWN_CHARACTERS = 80


def not_found(id: str, what: str = "record or memory") -> NotFound:
    return NotFound(f"No {what} {id[:_SHOWN_CHARACTERS]!r} in this space")


def position(view: View, id: str, topic: str | None = None) -> int | None:
    """The position of the known event that has this id."""
    found = position_of(view.state.stream, id)
    if found is None or found > view.cut.known:
        return None
    return found if topic in (None, view.state.ledger.topic(found)) else None


def record(view: View, id: str) -> Said | None:
    return view.state.records.get(position(view, id) or 0)


def records(view: View, id: str) -> list[Said]:
    """The one record with this id, or all the known records of this memory, of any status."""
    if said := record(view, id):
        return [said]
    return [said for said in view.state.records.of(id) if said.position <= view.cut.known]


def memory(view: View, id: str) -> Weighed:
    """The memory with this id, or the one that a record or its latest correction belongs to."""
    signalled = view.state.signals.memory_of.get(position(view, id) or 0, id)
    if found := weighed(view, signalled):
        return found
    named = [said for said in records(view, id) if not view.expired(said)]
    for said in named:
        if found := weighed(view, (view.successor(said) or said).memory):
            return found
    if named and view.status(named[-1]) != "unseen":
        raise NotFound(f"{id!r} no longer counts; its history says why")
    raise not_found(id)


def as_record(stream: str, said: Said, recorded: datetime, *, pinned: bool) -> Record:
    return Record(
        id=event_id(stream, said.position),
        position=said.position,
        kind=said.kind,
        text=said.verbatim,
        ref=said.ref,
        at=said.at,
        recorded=recorded,
        source=said.source,
        actor=said.actor,
        session=said.session,
        context=said.context,
        metadata=deepcopy(said.metadata) if said.metadata else {},
        facts=said.facts,
        expires=said.expires,
        pinned=pinned,
        salience=said.salience,
        corrects=event_id(stream, said.corrects) if said.corrects else None,
    )


def show(view: View, said: Said) -> Record:
    state = view.state
    pinned = state.pins.holds(said, view.cut.known)
    if echoes := state.echoes.by_record.get(said.position):
        origins = ((each, state.records.get(each.origin or 0)) for each in echoes)
        blocks = {each.place: each.block for each, of in origins if not (of and view.expired(of))}
        said = said._replace(verbatim=restore_echoes(said.verbatim, state.stream, blocks))
    return as_record(state.stream, said, state.ledger.recorded(said.position), pinned=pinned)


def insights(view: View) -> list[Insight]:
    found = []
    for at, proposal in view.state.insights.proposals.items():
        said = view.state.records[at]
        status = view.status(said)
        if status != "unseen" and not view.expired(said):
            found.append(
                Insight(
                    id=view.id(at),
                    text=said.text,
                    sources=tuple(map(view.id, proposal.sources)),
                    level=proposal.level,
                    source=said.source,
                    model=proposal.model,
                    question=proposal.question,
                    stands=status == "live",
                    reason=None if status == "live" else view.fall(said) or f"it is {status}",
                )
            )
    return found

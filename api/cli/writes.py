"""The commands that write to a space."""

import sys
from typing import Annotated, Any

import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.options import (
    Actor,
    At,
    Context,
    FromSource,
    Json,
    MemoryId,
    Reason,
    Ref,
    Session,
    Signer,
    SpaceOptions,
    duration,
    json_object,
    option,
)
from mnemolog.domain.commands.receipts import is_joint_id
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import TEXT_BYTES
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.results.records import Record
from mnemolog.domain.work.items import Kind, Status, as_priority

Text = Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")]
Facts = Annotated[
    list[str] | None,
    option("--fact", metavar="JSON", help="Its subject, attribute and value. Repeatable."),
]


def remember(
    text: Text,
    target: SpaceOptions,
    session: Session = None,
    actor: Actor = None,
    source: FromSource = "user",
    context: Context = None,
    at: At = None,
    ref: Ref = None,
    metadata: Annotated[str | None, option(metavar="JSON", help="An object to filter on.")] = None,
    facts: Facts = None,
    ttl: Annotated[str | None, option(metavar="DURATION", help="Expire after, as in 30d.")] = None,
    pinned: Annotated[bool, option("--pinned", help="Never let it fade.")] = False,
    salience: Annotated[float | None, option(help="Above 0, and at most 1.")] = None,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Store one thing that was said, verbatim."""
    fields: dict[str, Any] = {
        "text": _text(text),
        "reason": reason,
        "metadata": json_object("--metadata", metadata),
        "facts": _facts(facts),
        "ttl": duration("--ttl", ttl),
    }
    fields |= {"session": session, "actor": actor, "source": source, "context": context}
    with target.writable() as space:
        record = space.remember(**fields, at=at, ref=ref, pinned=pinned, salience=salience)
    show_written(record, "Remembered", as_json)


def correct(
    id: MemoryId,
    text: Text,
    target: SpaceOptions,
    replaces: Annotated[str | None, option(help="Change only this span of the old text.")] = None,
    actor: Signer = "",
    reason: Reason = None,
    source: FromSource = "user",
    at: At = None,
    facts: Facts = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Give a memory a new text. The old one stays in its history."""
    who: dict[str, Any] = {"actor": actor, "reason": reason, "source": source}
    with target.existing() as space:
        record = space.correct(
            id, _text(text), replaces=replaces, facts=_facts(facts), at=at, ref=ref, **who
        )
        is_refused = any(record.id in dispute.challenger_ids for dispute in space.conflicts())
    if is_refused:
        output.notice("Its source lacks the authority, so the old text stands. See `conflicts`.")
    show_written(record, "Disputed" if is_refused else "Corrected", as_json)


def retract(
    id: MemoryId,
    target: SpaceOptions,
    actor: Signer = "",
    reason: Reason = None,
    source: FromSource = "user",
    at: At = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Make a record, memory, signal or correction count no more. It stays in history."""
    with target.existing() as space:
        result = space.retract(id, actor=actor, reason=reason, source=source, at=at, ref=ref)
    if result.disputed:
        output.notice(f"Still standing, with a conflict open: {output.plain(result.disputed)}")
    if result.twins:
        output.notice(f"These say the same and still count: {output.plain(result.twins)}")
    retracted = output.plain(result.retracted) or "nothing"
    output.result(result, f"Retracted {retracted}, as {result.id}.", as_json)


def observe(
    pattern: Annotated[str, typer.Argument(metavar="PATTERN", help="The pattern's name.")],
    target: SpaceOptions,
    context: Context = None,
    actor: Actor = None,
    source: FromSource = "user",
    at: At = None,
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Note one occurrence of a named pattern."""
    with target.writable() as space:
        record = space.observe(
            pattern, context=context, actor=actor, source=source, at=at, reason=reason, ref=ref
        )
    show_written(record, "Observed", as_json)


def track(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help="What sort of item.")],
    id: Annotated[str, typer.Argument(metavar="ID", help="Your own id for the item.")],
    target: SpaceOptions,
    title: Annotated[str | None, option(help="What it is.")] = None,
    team: Annotated[str | None, option(help="Patterns are found per team.")] = None,
    context: Context = None,
    due: Annotated[str | None, option(metavar="TIME", help="A day or a time.")] = None,
    status: Annotated[Status | None, option(help="How it stands.")] = None,
    parent: Annotated[str | None, option(metavar="ID", help="The plan it belongs to.")] = None,
    assignee: Annotated[str | None, option(help="Who is to do it.")] = None,
    priority: Annotated[str | None, option(help="How urgent it is.")] = None,
    description: Annotated[str | None, option(help="More about it.")] = None,
    metadata: Annotated[str | None, option(metavar="JSON", help="Your own fields.")] = None,
    actor: Signer = "",
    reason: Reason = None,
    at: At = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Create or change an item. An empty value, as in --due '', clears a field."""
    given = {"title": title, "team": team, "context": context, "due": due, "parent": parent}
    given |= {"assignee": assignee, "priority": priority, "description": description}
    given |= {"status": status, "metadata": metadata}
    fields: dict[str, Any] = {
        name: text or None for name, text in given.items() if text is not None
    }
    if metadata:
        fields["metadata"] = json_object("--metadata", metadata)
    if priority:
        fields["priority"] = as_priority(priority)
    with target.writable() as space:
        item = space.track(kind, id, actor=actor, reason=reason, at=at, ref=ref, **fields)
    output.result(item, f"The {item.kind} {item.id} is {item.status}.", as_json)


def show_written(record: Record, verb: str, as_json: bool) -> None:
    if record.erased:
        verb = "Not stored: this ref was erased"
    elif not record.new:
        verb = "Already there"
    output.result(record, f"{verb}: {record.id}, at position {record.position}.", as_json)


def _text(given: str) -> str:
    if given != "-":
        return given
    # Just enough to be over the limit, whatever the line ending that is dropped.
    data = (
        sys.stdin.buffer.read(TEXT_BYTES + len("\r\n") + 1).removesuffix(b"\n").removesuffix(b"\r")
    )
    if len(data) > TEXT_BYTES:
        raise InvalidInput(f"text: is over the limit of {TEXT_BYTES // 1024} KiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("text: standard input is not UTF-8") from None


def _facts(given: list[str] | None) -> list[dict[str, Any]]:
    return [json_object("--fact", each) or {} for each in given or ()]


def signal(
    id: MemoryId,
    target: SpaceOptions,
    actor: Actor = None,
    source: FromSource = "user",
    at: At = None,
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Note one positive signal for a memory."""
    with target.existing() as space:
        record = space.signal(id, actor=actor, source=source, at=at, reason=reason, ref=ref)
    show_written(record, "Signalled", as_json)


def feedback(
    outcome: Annotated[Outcome, typer.Argument(metavar="OUTCOME")],
    target: SpaceOptions,
    recall: Annotated[str | None, option(metavar="ID", help="The recall that it is about.")] = None,
    session: Session = None,
    actor: Actor = None,
    reason: Reason = None,
    source: FromSource = "user",
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Say what came of one recall, or of a session's last five."""
    given: dict[str, Any] = {"actor": actor, "reason": reason, "source": source, "ref": ref}
    with target.open() as store:
        if recall and is_joint_id(recall):
            reached = store.feedback(outcome, recall=recall, **given)
        else:
            space = target.choose(store)
            reached = space.feedback(outcome, recall=recall, session=session, **given)
    memories = wording.counted(len(reached), "memory", "memories")
    output.result({"reached": reached}, f"The feedback reached {memories}.", as_json)


def pin(
    id: MemoryId,
    target: SpaceOptions,
    actor: Signer = "",
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Keep a memory: it is in every profile, never fades, and no cap erases it."""
    with target.existing() as space:
        space.pin(id, actor=actor, reason=reason, ref=ref)
    output.result({"id": id, "pinned": True}, f"Pinned {id}.", as_json)


def unpin(
    id: MemoryId,
    target: SpaceOptions,
    actor: Signer = "",
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Undo a pin."""
    with target.existing() as space:
        space.unpin(id, actor=actor, reason=reason, ref=ref)
    output.result({"id": id, "pinned": False}, f"Unpinned {id}.", as_json)

"""The commands that list what a space holds."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from mnemolog.api.cli import output
from mnemolog.api.cli.options import (
    Json,
    Limit,
    MemoryId,
    Offset,
    Session,
    ViewOptions,
    json_object,
    option,
)
from mnemolog.api.view import SpaceView
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.policy import RECORD_RULES
from mnemolog.domain.results.memories import Memory
from mnemolog.domain.results.records import Insight, Record
from mnemolog.domain.work.items import Item


def records(
    target: ViewOptions,
    session: Session = None,
    where: Annotated[
        str | None, option("--where", metavar="JSON", help="A filter, as `search` takes.")
    ] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List the notes as they were given, oldest first, less those that were retracted."""
    conditions = json_object("--where", where)
    with target.viewed() as view:
        found = view.records(session=session, where=conditions, limit=limit, offset=offset)
    output.listing(
        found,
        {
            "Record": lambda record: record.id,
            "When": lambda record: record.at,
            "From": lambda record: record.actor or record.source,
            "Session": lambda record: record.session,
            "Text": lambda record: output.excerpt(record.text),
        },
        "No records.",
        as_json,
    )


def corrections(
    target: ViewOptions, limit: Limit = None, offset: Offset = 0, as_json: Json = False
) -> None:
    """List each time that a record was corrected, replaced or retracted, with who and why."""
    with target.viewed() as view:
        found = view.corrections(limit=limit, offset=offset)
    output.listing(
        found,
        {
            "When": lambda change: change.at,
            "What": lambda change: change.kind,
            "Record": lambda change: change.record_id,
            "Before": lambda change: output.excerpt(change.previous or ""),
            "After": lambda change: output.excerpt(change.text or ""),
            "By": lambda change: change.actor or change.source,
            "Why": lambda change: change.reason,
        },
        "No corrections.",
        as_json,
    )


Language = Annotated[Literal["en", "pt"], option("--language", help="For the stage labels.")]
_ROWS_SHOWN = 50


def memories(
    target: ViewOptions,
    stage: Annotated[Stage | None, option(help="Only this stage.")] = None,
    found_by: Annotated[str | None, option(metavar="RULE", help="Only this rule's.")] = None,
    limit: Limit = None,
    offset: Offset = 0,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """List memories, surest first: the first 50, or all as JSON."""
    page = _ROWS_SHOWN if limit is None and not as_json else limit
    with target.viewed() as view:
        found = view.memories(stage=stage, rule=found_by, limit=page, offset=offset)
        has_pattern = any(each.rule not in RECORD_RULES for each in found)
        nearest = [] if has_pattern else view.near_misses()
        total = sum(view.stages().values())
        lacks_pattern = not (has_pattern or stage or found_by or offset) and len(found) == total
        has_items = lacks_pattern and bool(view.items())
    if as_json:
        labelled = [output.jsonable(each) | {"label": each.label(language)} for each in found]
        output.print_json({"memories": labelled, "total": total, "near_misses": nearest})
        return
    memory_table(found, language, "No memories.")
    if len(found) < total:
        output.say(f"{len(found):,} of the space's {total:,}. See --limit and --offset.")
    if nearest:
        output.say("No pattern was found for these. Nearest:", style="bold")
        for sentence in nearest:
            output.say(f"  {output.one_line(sentence)}")
    elif has_items:
        output.say("No pattern among the items, and none is near: nothing is late or stalled.")


def memory_table(found: Sequence[Memory], language: str, empty: str) -> None:
    output.table(
        ("Id", "Stage", "Confidence", "Seen", "Rule", "Text"),
        (
            (m.id, m.label(language), m.confidence, m.occurrences, m.rule, output.excerpt(m.text))
            for m in found
        ),
        empty=empty,
    )


def explain(
    id: MemoryId, target: ViewOptions, language: Language = "en", as_json: Json = False
) -> None:
    """Show each term of a memory's numbers, and what lies behind each occurrence."""
    with target.viewed() as view:
        memory = view.memory(id)
        behind = list(_behind(view, memory))
        signals = view.signals(id)
    if as_json:
        occurrences = [
            output.jsonable(each) | {"behind": things}
            for each, things in zip(memory.evidence, behind, strict=True)
        ]
        output.print_json(
            {
                "memory": memory,
                "explanation": memory.explain(),
                "occurrences": occurrences,
                "signals": signals,
            }
        )
        return
    output.say(output.excerpt(memory.text), style="bold")
    output.say(f"{memory.id}: {memory.label(language)}, {memory.band} confidence\n")
    output.say(f"{memory.explain()}\n")
    output.table(
        ("Occurrence", "At", "Contexts", "Id", "Behind it"),
        (
            (number, each.at, each.contexts, thing.id, _described(thing))
            for number, (each, things) in enumerate(zip(memory.evidence, behind, strict=True), 1)
            for thing in things
        ),
        empty="No occurrence is recent enough to count.",
    )
    if signals:
        output.say("")
        rows = ((each.kind, each.at, each.item_id or each.actor or each.source) for each in signals)
        output.table(("Signal", "At", "From"), rows)


def _behind(view: SpaceView, memory: Memory) -> Iterator[Sequence[Record | Item]]:
    if memory.rule in RECORD_RULES:
        yield from ([view.record(id) for id in each.ids] for each in memory.evidence)
        return
    items: dict[str, list[Item]] = {}
    for item in view.items():
        items.setdefault(item.id, []).append(item)
    for each in memory.evidence:
        yield [item for id in each.ids for item in items.get(id, ())]


def _described(thing: Record | Item) -> str:
    if isinstance(thing, Record):
        return f"{thing.actor or thing.source}: {output.excerpt(thing.text)}"
    dates = {"due": thing.due, "finished": thing.finished}
    told = "".join(f", {name} {output.plain(at)}" for name, at in dates.items() if at)
    return f"{output.excerpt(thing.title or '')} ({thing.kind}, {thing.status}{told})"


def facts(target: ViewOptions, as_json: Json = False) -> None:
    """List the facts that hold."""
    with target.viewed() as view:
        found = view.facts()
    output.listing(
        found,
        {
            "Subject": lambda fact: fact.subject,
            "Attribute": lambda fact: fact.attribute,
            "Value": lambda fact: output.excerpt(fact.value),
            "Since": lambda fact: fact.at,
            "Until": lambda fact: fact.until,
            "From": lambda fact: fact.actor or fact.source,
            "Record": lambda fact: fact.record_id,
        },
        "No facts.",
        as_json,
    )


def conflicts(target: ViewOptions, as_json: Json = False) -> None:
    """List the open disputes: what stands, and the claim against it that lacks the authority."""
    with target.viewed() as view:
        found = view.conflicts()
    output.listing(
        found,
        {
            "Record": lambda each: each.record_id,
            "About": lambda each: list(filter(None, (each.subject, each.attribute))),
            "Stands": lambda each: output.excerpt(each.standing),
            "Challenge": lambda each: output.excerpt(each.challenge),
            "From": lambda each: each.actor or each.source,
            "Why": lambda each: each.reason,
        },
        "No open conflicts.",
        as_json,
    )


def insights(target: ViewOptions, as_json: Json = False) -> None:
    """List the insights with their sources, and why any does not stand."""
    with target.viewed() as view:
        found = view.insights()
    show_insights(found, "No insights. `mnemolog reflect` forms them.", as_json)


def show_insights(found: Sequence[Insight], empty: str, as_json: bool) -> None:
    output.listing(
        found,
        {
            "Id": lambda each: each.id,
            "Level": lambda each: each.level,
            "Text": lambda each: each.text,
            "Sources": lambda each: each.sources,
            "Model": lambda each: each.model,
            "Does not stand": lambda each: each.reason,
        },
        empty,
        as_json,
    )

"""The commands that show what happened: changes, the raw log, and past recalls."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from mnemolog.api.application.arguments import position_or_time
from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, Limit, Offset, Session, ViewOptions, option
from mnemolog.api.cli.searches import OnlyText, show_recall
from mnemolog.api.report import checker
from mnemolog.api.report.page import checker_source
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.memories import Diff, Memory
from mnemolog.domain.results.records import Change


def history(
    id: Annotated[str, typer.Argument(metavar="ID", help="A memory, a record or an item.")],
    target: ViewOptions,
    as_json: Json = False,
) -> None:
    """Show every version, correction and stage change, with who, when and why."""
    with target.viewed() as view:
        changes = view.history(id)
    _show_changes(changes, as_json)


def changes(target: ViewOptions, limit: Limit = None, as_json: Json = False) -> None:
    """List who changed an item, the policy, consent or a pin, or erased something. Newest first."""
    with target.viewed() as view:
        found = view.changes(limit=limit)
    _show_changes(found, as_json)


def _show_changes(changes: Sequence[Change], as_json: bool = False) -> None:
    if as_json:
        output.print_json(changes)
        return
    output.table(
        ("At", "Event", "Change", "By", "What", "Why"),
        (
            (c.at, c.position, c.kind, _by(c), _what(c), c.why or c.reason or c.cause)
            for c in changes
        ),
    )


def _by(change: Change) -> str | None:
    who = change.actor or change.source
    if change.via in (None, who):
        return who
    return f"{who} via {change.via}" if who else f"via {change.via}"


def _what(change: Change) -> str:
    if change.kind != "stage":
        return output.excerpt(change.text or change.previous or "")
    confidence = f" ({change.confidence})" if change.stage else ""
    return f"{change.previous_stage or 'none'} -> {change.stage or 'none'}{confidence}"


def diff(
    since: Annotated[str, typer.Argument(metavar="FROM", help="A position in the log, or a time.")],
    target: ViewOptions,
    until: Annotated[str | None, typer.Argument(metavar="TO", help="Default: now.")] = None,
    as_json: Json = False,
) -> None:
    """Show what changed between two points of the log or the calendar."""
    with target.viewed() as view:
        found = (_at(view, until) if until else view).diff(_at(view, since))
    if as_json:
        output.print_json(found)
    else:
        _diff_table(found)


def _at(view: SpaceView, given: str) -> SpaceView:
    point = position_or_time(given)
    return view.as_of(point) if isinstance(point, int) else view.as_of(now=point)


def _diff_table(found: Diff) -> None:
    rows: list[tuple[object, ...]] = []
    for shift in found.memories:
        texts = dict.fromkeys(side.text for side in (shift.before, shift.after) if side)
        what = " -> ".join(map(output.excerpt, texts))
        rows.append((shift.id, _standing(shift.before), _standing(shift.after), what))
    for facts, sides in ((found.facts_removed, ("held", "-")), (found.facts_added, ("-", "holds"))):
        rows += [(f.record_id, *sides, f"{f.subject}, {f.attribute}: {f.value}") for f in facts]
    if rows or not found.changes:
        output.table(("Id", "Before", "After", "Memory or fact"), rows, empty="Nothing changed.")
    if found.changes:
        _show_changes(found.changes)


def _standing(memory: Memory | None) -> str:
    return f"{memory.stage} {memory.confidence}" if memory else "-"


def events(
    target: ViewOptions,
    after: Annotated[int, option(min=0, metavar="POSITION", help="Start after this one.")] = 0,
    limit: Limit = None,
    check: Annotated[bool, option("--check", help="Mark damaged events, and go on.")] = False,
    as_json: Json = False,
) -> None:
    """List the raw log."""
    with target.viewed() as view:
        found = view.events(after, limit=limit, check=check)
    output.listing(
        found,
        {
            "Position": lambda event: event.position,
            "Recorded": lambda event: event.recorded,
            "Topic": lambda event: event.topic,
            "Data": lambda event: (
                event.damage or ("(erased)" if event.erased else _given(event.data))
            ),
        },
        "No events.",
        as_json,
    )


def _given(data: dict[str, object]) -> str:
    present = {name: value for name, value in data.items() if value not in (None, [], {}, False)}
    return output.excerpt(output.json_text(present))


RecallId = Annotated[str, typer.Argument(metavar="RECALL_ID")]
_STEPS_SHOWN = 50


def receipts(
    target: ViewOptions,
    session: Session = None,
    using: Annotated[
        str | None, option(metavar="ID", help="Only those that handed out this record or memory.")
    ] = None,
    limit: Limit = None,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List the receipts of recalls, oldest first."""
    with target.viewed() as view:
        found = view.receipts(session=session, using=using, limit=limit, offset=offset)
    output.listing(
        found,
        {
            "Id": lambda each: each.id,
            "Recorded": lambda each: each.recorded,
            "Kind": lambda each: each.kind,
            "Session": lambda each: each.session,
            "Query": lambda each: "(erased)" if each.erased else output.excerpt(each.query),
            "Admitted": lambda each: len(each.admitted),
            "Checked against": lambda each: [delivery.model for delivery in each.deliveries],
        },
        "No receipts.",
        as_json,
    )


def trace(
    recall_id: RecallId,
    target: ViewOptions,
    limit: Limit = None,
    containing: Annotated[
        str | None, option(metavar="WORDS", help="Only what has these words, this id or this ref.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show each record's furthest state in a recall and why it stopped, as it was then."""
    page = _STEPS_SHOWN if limit is None and not as_json else limit
    with target.viewed() as view:
        found = view.trace(recall_id, limit=page, containing=containing)
    if as_json:
        output.print_json(found)
        return
    receipt = found.receipt
    asked = "(erased)" if receipt.erased else output.excerpt(receipt.query)
    output.say(
        f"{receipt.kind} {receipt.id}, {output.plain(receipt.recorded)}: {asked}", style="bold"
    )
    rows = []
    for step in found.steps:
        check = "damaged" if step.changed == "damaged" else step.check
        text = output.excerpt(step.text[slice(*step.span)] if step.span else step.text)
        rows.append((step.rank, step.record_id, step.state, check, step.reason, text))
    output.table(("Rank", "Id", "State", "Check", "Why", "Text"), rows)
    output.say(", ".join(f"{count:,} {state}" for state, count in found.counts.items() if count))
    for position, damage in found.damage.items():
        output.say(f"The event at position {position} {damage}.", style="bold red")
    if len(found.steps) == page and page < sum(found.counts.values()):
        output.say(f"The furthest {len(found.steps):,} are listed. See --limit.")


def replay(
    recall_id: RecallId, target: ViewOptions, text: OnlyText = False, as_json: Json = False
) -> None:
    """Work a past recall out again. A notice says so if it differs from its receipt."""
    with target.viewed() as view:
        result = view.replay(recall_id)
    show_recall(result, text, as_json)


def report(
    target: ViewOptions,
    id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A memory, a pattern, a record or a recall.")
    ] = None,
    path: Annotated[
        Path | None, option("--output", "-o", help="A new file. Default: report-ID.html.")
    ] = None,
    check: Annotated[
        Path | None, option("--check", metavar="FILE", help="Check a report. It needs no store.")
    ] = None,
    anchors: Annotated[
        list[str] | None,
        option("--anchor", "--anchors", metavar="HEAD_OR_FILE", help="From `audit`, for --check."),
    ] = None,
    source: Annotated[bool, option("--checker", help="Print the checker, to hand over.")] = False,
    as_json: Annotated[bool, option("--json", help="JSON, by default on standard output.")] = False,
) -> None:
    """Write one conclusion and its evidence as a page that an outsider can check, or check one."""
    if [id is not None, check is not None, source].count(True) != 1 or (anchors and not check):
        raise InvalidInput("Give an id, or --check FILE with any anchors, or --checker")
    if check:
        flags = ["--json"] if as_json else []
        raise typer.Exit(checker.main([str(check.absolute()), *(anchors or ()), *flags]))
    if id is None:
        print(checker_source(), end="")
        return
    with target.viewed() as view:
        made = view.report(id)
    if as_json and path is None:
        output.print_json(made.data)
        return
    path = path or Path(f"report-{id}.html")
    if os.path.lexists(path):
        raise InvalidInput(f"{path} exists. Remove it, or choose another name.")
    with output.saving(path, private=True) as file:
        file.write((output.json_text(made.data) if as_json else made.html()).encode())
    disclosed, events = len(made.data["events"]), len(made.data["chain"])
    sentence = f"Wrote {path}. It discloses {disclosed:,} of the log's {events:,} events."
    output.result({"path": path, "disclosed": disclosed, "events": events}, sentence, as_json)

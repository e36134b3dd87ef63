"""`import` and `export`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, make_dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.options import DryRun, Json, SpaceOptions, login_name, option, pairs, panel
from mnemolog.api.imports.job import Import
from mnemolog.api.store import MemoryStore, scratch_store
from mnemolog.domain.errors import InvalidInput, NotFound
from mnemolog.domain.fields import Source
from mnemolog.domain.results.reports import ImportRemark, ImportReport
from mnemolog.infrastructure.importers import COLUMN_FIELDS, FORMATS, ReadOptions

_REMARKS_SHOWN = 20
Format: Any = StrEnum("Format", sorted(FORMATS))  # type: ignore[misc]
_reading = panel("Reading the file")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    format: Annotated[
        Format | None, _reading("--format", f"One of {', '.join(Format)}.", metavar="NAME")
    ] = None
    encoding: Annotated[str | None, _reading("--encoding", "A codec, such as cp1251.")] = None
    day_first: Annotated[
        bool | None, _reading("--day-first/--month-first", "How to read 01/02/2024.")
    ] = None
    sheet: Annotated[str | None, _reading("--sheet", "The sheet of a workbook.")] = None
    skip_bad_rows: Annotated[
        bool, _reading("--skip-bad-rows", "Leave out unreadable rows, and report them.")
    ] = False
    metadata_columns: Annotated[
        list[str] | None,
        _reading("--metadata-column", "Keep a column as metadata. Repeatable.", metavar="HEADER"),
    ] = None
    statuses: Annotated[
        list[str] | None,
        _reading("--status", "What a status of yours means. Repeatable.", metavar="NAME=STATUS"),
    ] = None
    source: Annotated[
        Source | None, _reading("--source", "For records that name none.", metavar="SOURCE")
    ] = None
    sync: Annotated[
        bool, _reading("--sync", "Retract what was changed or deleted since the last import.")
    ] = False
    as_plan: Annotated[bool, _reading("--as-plan", "Read an outline as a plan with tasks.")] = False

    def with_columns(self, columns: Any) -> ReadOptions:
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        own["metadata_columns"] = self.metadata_columns or ()
        own["statuses"] = pairs("--status", self.statuses)
        chosen = {name: header for name, header in vars(columns).items() if header is not None}
        return ReadOptions(**own, columns=chosen)


def _column(name: str) -> Any:
    flag = option(f"--{name}-column", rich_help_panel="Columns of a table", metavar="HEADER")
    return Annotated[str | None, flag]


ColumnOptions: Any = make_dataclass(
    "ColumnOptions", [(name, _column(name), None) for name in COLUMN_FIELDS]
)


def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="A file, a folder or a zip.")],
    target: SpaceOptions,
    reading: FileOptions,
    columns: ColumnOptions,
    consent: Annotated[
        bool, option("--consent", help="Allow recall across sessions in the spaces it fills.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Load conversations, notes, tasks or an export. Importing a file again adds nothing."""
    options = replace(reading.with_columns(columns), mask_secrets=target.mask_secrets)
    job = Import(files, options, space=target.space, dry_run=dry_run, meter=output.progress)
    with _present_or_empty(target, dry_run) as store:
        job.check(store, lambda: target.choose(store, create=True).name, scratch_store)
    if not dry_run:
        with target.open(create=True) as store:
            job.write(store, consent_by=login_name() if consent else None)
    _show(job.report.result(), as_json)


def _present_or_empty(target: SpaceOptions, read_only: bool) -> MemoryStore:
    """A file that is refused must not leave a new database behind."""
    try:
        return target.open(read_only=read_only)
    except NotFound:
        return scratch_store()


def _show(report: ImportReport, as_json: bool) -> None:
    if report.without_vectors:
        lacking = wording.counted(report.without_vectors, "record")
        output.notice(f"{lacking} can be found by words alone until `mnemolog health --repair`.")
    if as_json:
        output.print_json(report)
        return
    for path, found in report.formats.items():
        output.say(f"{path}: read as {found}")
    rows = []
    for name, counts in report.spaces.items():
        consent = "granted" if counts.consent_granted else None
        rows.append((name, counts.added, counts.changed or None, counts.already_there, consent))
    headings = ("Space", "Added", "Changed", "Already there", "Consent")
    output.table(headings, rows, empty="Nothing to import.")
    _remarks("Skipped", report.skipped)
    _remarks("Notices", report.notices)
    if report.undated:
        output.say(f"{wording.counted(report.undated, 'record')} had no date, and took today's.")
    skipped = sum(each.count for each in report.skipped)
    output.say(
        ("Dry run, nothing was written: " if report.dry_run else "")
        + f"{report.added:,} added, {report.changed:,} changed, "
        + (f"{report.retracted:,} retracted, " if report.retracted else "")
        + f"{report.already_there:,} already there, {skipped:,} skipped."
    )


def _remarks(title: str, remarks: Sequence[ImportRemark]) -> None:
    if remarks:
        output.say(f"{title}:", style="bold")
    for each in remarks[:_REMARKS_SHOWN]:
        others = f" and {each.count - 1:,} more" if each.count > 1 else ""
        output.say("  " + output.one_line(f"{each.places[0]}{others}: {each.message}"))
    if len(remarks) > _REMARKS_SHOWN:
        output.say(f"  and {len(remarks) - _REMARKS_SHOWN:,} more, which --json lists")


def export(
    target: SpaceOptions,
    path: Annotated[
        Path | None, option("--output", "-o", help="A new file. Default: standard output.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the log of every space, or of one, as unencrypted JSON Lines that `import` restores."""
    if path and os.path.lexists(path):
        raise InvalidInput(f"{path} exists. Remove it, or choose another name.")
    with target.open() as store:
        names = target.names(store)
        lines = store.export(spaces=names)
        if path is None:
            for line in lines:
                print(output.json_text(line))
            return
        events = _write(path, lines)
    summary = f"{wording.counted(events, 'event')} of {wording.counted(len(names), 'space')}"
    result = {"path": path, "spaces": names, "events": events}
    output.result(result, f"Exported {summary} to {path}.", as_json)


def _write(path: Path, lines: Iterator[dict[str, Any]]) -> int:
    events = 0
    with output.saving(path, private=True) as file, output.progress("Exporting") as progress:
        for line in lines:
            file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
            events += "position" in line
            progress(events, None)
    return events

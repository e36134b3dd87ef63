"""`audit`, `feed`, `project`, `backup` and `vacuum`."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer

from mnemolog.api import wording
from mnemolog.api.application.followers.audits import SpaceAudit
from mnemolog.api.application.followers.feed import PAGE_LIMIT, FeedEntry, FeedGap
from mnemolog.api.application.queries.verification import Anchor
from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, StoreOptions, exists, option
from mnemolog.domain.errors import InvalidInput, MissingKey, MnemologError, NotFound, StorageError

_Spaces = Annotated[
    list[str] | None, option("--space", metavar="NAME", help="Only this space. Repeatable.")
]
_Follow = Annotated[bool, option("--follow", help="Keep going until stopped.")]
_Interval = Annotated[
    float, option("--interval", min=0.01, max=86_400, help="With --follow, seconds between looks.")
]
_MOST_WORKERS = 8
_FEED_PAGE = 1000


def audit(
    target: StoreOptions,
    spaces: _Spaces = None,
    anchors: Annotated[
        Path | None, option("--anchors", metavar="FILE", help="Check against these saved heads.")
    ] = None,
    save_anchors: Annotated[
        Path | None,
        option("--save-anchors", metavar="FILE", help="If all is well, save the heads here."),
    ] = None,
    workers: Annotated[
        int | None, option("--workers", help="How many at once. By default, one for each core.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check each hash chain, rebuild from the log, and compare with what is served."""
    kept = _anchors(anchors) if anchors else []
    earlier = _anchors(save_anchors) if save_anchors and save_anchors.exists() else []
    if workers is None:
        workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with target.open() as store:
        # Heads that are about to be replaced are checked too, or saving would hide a cut tail.
        found = store.audit(spaces=spaces, anchors=sorted({*kept, *earlier}), workers=workers)
    failed = [each for each in found if not each.audit.ok]
    if save_anchors and not failed:
        by_stream = {head.partition(":")[0]: head for head in earlier}
        by_stream.update((each.stream, each.audit.head) for each in found)
        _replace(save_anchors, "".join(f"{head}\n" for head in sorted(by_stream.values())))
    _show_audits(found, as_json)
    if failed:
        first = f"{_label(failed[0])}: {_problems(failed[0])[0]}"
        output.failure("AuditFailed", f"{len(failed)} of {len(found)} failed. {first}", False)
        raise typer.Exit(1)


def _anchors(file: Path) -> list[str]:
    heads = []
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            heads += [str(Anchor.read(line))] if line.strip() else []
        except InvalidInput:
            raise InvalidInput(f"{file}, line {number}: this is not an audit's head") from None
    return heads


def _label(each: SpaceAudit) -> str:
    return each.space or f"({'erased' if each.erased else 'stream'} {each.stream[:8]})"


def _problems(each: SpaceAudit) -> list[str]:
    return [wording.message_in_space(fault.message, each.space) for fault in each.audit.problems]


def _show_audits(found: list[SpaceAudit], as_json: bool) -> None:
    ok = all(each.audit.ok for each in found)
    if as_json:
        spaces = [
            {"space": each.space, "stream": each.stream, "erased": each.erased}
            | output.jsonable(each.audit)
            for each in found
        ]
        output.print_json({"ok": ok, "spaces": spaces})
        return
    rows = []
    for each in found:
        verdict = "verified" if each.audit.ok else "FAILED"
        rows.append((_label(each), each.audit.events, verdict, "; ".join(_problems(each))))
    output.table(["Space", "Events", "Result", "Problem"], rows, empty="The store has no spaces.")


def feed(
    target: StoreOptions,
    spaces: _Spaces = None,
    cursor: Annotated[
        Path | None,
        option("--cursor", metavar="FILE", help="Resume from this file, and keep it up to date."),
    ] = None,
    limit: Annotated[
        int | None, option("--limit", min=1, max=PAGE_LIMIT, help="At most this many in a look.")
    ] = None,
    follow: _Follow = False,
    interval: _Interval = 1.0,
    as_json: Json = False,
) -> None:
    """Print what happened, erasures too. With --json, one object on each line."""
    reached = _cursor(cursor) if cursor and cursor.exists() else None

    gaps: dict[str, FeedGap] = {}

    def look() -> None:
        nonlocal reached
        while True:
            page = store.feed(reached, spaces=spaces, limit=limit or _FEED_PAGE)
            gaps.update((gap.stream, gap) for gap in page.gaps)
            for entry in page.entries:
                output.say(output.json_text(entry) if as_json else _feed_line(entry))
            # The cursor is saved last, so a crash repeats entries and skips none.
            sys.stdout.flush()
            if cursor and page.cursor != reached:
                _replace(cursor, json.dumps(page.cursor))
            reached = page.cursor
            if limit or not page.more:
                return

    with target.open(read_only=True) as store:
        _repeat(look, interval) if follow else look()
    if gaps and not follow:
        held = "; ".join(f"{gap.space or gap.stream}: {gap.reason}" for gap in gaps.values())
        output.failure("FeedGap", f"{wording.counted(len(gaps), 'space')} held back. {held}", False)
        raise typer.Exit(1)


def _cursor(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError):
        raise InvalidInput(f"{file} is not a cursor that `mnemolog feed` saved") from None


def _feed_line(entry: FeedEntry) -> str:
    if entry.event is None:
        return f"(stream {entry.stream[:8]})  {entry.position}  erased"
    data = entry.event.data
    detail = entry.positions or data.get("text") or data.get("pattern") or data.get("query")
    cells = (entry.space, entry.position, entry.event.recorded, entry.event.topic, detail)
    return "  ".join(map(output.one_line, cells)).rstrip()


def project(
    target: StoreOptions,
    spaces: _Spaces = None,
    follow: _Follow = False,
    rebuild: Annotated[bool, option("--rebuild", help="First write every row anew.")] = False,
    interval: _Interval = 1.0,
    max_age: Annotated[
        float,
        option("--max-age", min=0, max=1e9, help="With --follow, seconds that idle rows may age."),
    ] = 300,
    as_json: Json = False,
) -> None:
    """Bring the SQL read tables up to date."""

    def look() -> None:
        nonlocal rebuild
        anew, rebuild = rebuild, False
        age = timedelta(seconds=max_age if follow else 0)
        written = store.project(spaces=spaces, rebuild=anew, max_age=age)
        if written or not follow:
            said = f"Projected {wording.counted(written, 'space')}."
            output.streamed({"projected": written}, said, as_json)

    with target.open() as store:
        named = spaces if spaces and not follow else []
        if unknown := [name for name in named if not exists(store, name)]:
            raise NotFound(f"There is no space {min(unknown)!r} in this store")
        _repeat(look, interval) if follow else look()


def backup(
    target: StoreOptions,
    file: Annotated[Path, typer.Argument(help="The new file.")],
    as_json: Json = False,
) -> None:
    """Copy a SQLite store while it is in use. Keys are not copied."""
    with target.open(read_only=True) as store:
        size = store.backup(file)
    said = f"Wrote {wording.counted(size, 'byte')} to {file}."
    output.result({"file": file, "bytes": size}, said, as_json)


def vacuum(target: StoreOptions, as_json: Json = False) -> None:
    """Write the store's files anew, without what was erased. Others wait meanwhile."""
    with target.open() as store:
        freed = store.vacuum()
    output.result({"freed": freed}, f"Freed {wording.counted(freed, 'byte')}.", as_json)


def _repeat(look: Callable[[], None], interval: float) -> None:
    """Until SIGINT or SIGTERM. It outlasts a database restart, and says each failure once."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    last: MnemologError | None = None
    try:
        while True:
            try:
                look()
                last = None
            except (StorageError, MissingKey) as error:
                if str(error) != str(last):
                    output.notice(str(error))
                last = error
            time.sleep(interval)
    except KeyboardInterrupt:
        return
    finally:
        signal.signal(signal.SIGTERM, before)


def _replace(file: Path, text: str) -> None:
    with output.saving(file) as draft:
        draft.write(text.encode())

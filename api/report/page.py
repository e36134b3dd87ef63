"""A report, and its page: one file that needs no script and no network, and that prints well."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

from mnemolog.api.report import checker
from mnemolog.domain.events import Authored, Entry
from mnemolog.domain.memory.confidence import GATES, Standing
from mnemolog.domain.results.memories import Point

_STYLE = """
@page { margin: 16mm; }
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; color: #1b2126; background: #fff;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .2rem 0 1rem; font-size: 1.45rem; line-height: 1.3; }
h2 { margin: 1.8rem 0 .5rem; font-size: 1.05rem; break-after: avoid; }
header p, th, .small { color: #59636c; font-size: .88em; }
header p { margin: 0; }
section { margin: 1rem 0; padding: .7rem 1rem; border: 1px solid #c9cec9; border-left: 5px solid; }
section h2 { margin: 0; }
.holds { border-left-color: #17703a; } .open { border-left-color: #b97a0a; }
.fails { border-left-color: #b3261e; }
ul { margin: .3rem 0 0; padding-left: 1.1rem; }
table { width: 100%; border-collapse: collapse; font-size: .92em; }
th, td { padding: .3rem .7rem .3rem 0; border-bottom: 1px solid #dfe1dc; text-align: left;
  vertical-align: top; }
td { white-space: pre-wrap; } th, td.short { overflow-wrap: normal; }
tr, li { break-inside: avoid; }
pre { padding: .6rem; background: #f0f1ee; white-space: pre-wrap; font-size: .88em; }
a { color: #0f6b68; }
@media screen and (max-width: 40rem) {
  table { display: block; overflow-x: auto; } td.long { min-width: 15rem; } }
@media print { body { max-width: none; margin: 0; padding: 0; font-size: 10pt; } }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TITLE_CHARACTERS, _SHORT_CELL, _MOST_ROWS = 300, 24, 1000
_ELSEWHERE = {"text", "pattern", "actor", "by", "reason", "via", "source", "at"}
"""Fields that have a column of their own."""
_BOOKKEEPING = {"call", "hash", "ref", "fingerprint", "spans", "twins", "origins", "said_at"}
_BOOKKEEPING |= {"patterns", "entries", "copies"}
_BOOKKEEPING |= {"ranked", "blocks", "handed", "brought", "omitted", "over_budget", "known", "now"}


class Commentary(NamedTuple):
    """What the page adds for a reader, and the checker does not see."""

    space: str
    text: str = ""
    standing: Standing | None = None
    stages: Sequence[Point] = ()


@dataclass(frozen=True, slots=True)
class ReportCheck:
    """What the checker made of a report.

    Attributes:
        ok: Whether the report holds.
        problem: Why it does not.
        confirmed: What the checker worked out for itself, in sentences.
        unproved: What no report can show, or this one does not.
    """

    ok: bool
    problem: str | None = None
    confirmed: tuple[str, ...] = ()
    unproved: tuple[str, ...] = ()


class Report:
    """One conclusion with its evidence, as `SpaceView.report` gives it.

    Attributes:
        data: The report as JSON: its `conclusion`, the `events` that it discloses, and the `chain`
            up to its `head`.
    """

    def __init__(
        self, data: dict[str, Any], entries: Sequence[Entry], commentary: Commentary
    ) -> None:
        self.data = data
        self._entries = entries
        self._commentary = commentary

    def check(self, *anchors: str) -> ReportCheck:
        """Run the standalone checker on `data`.

        Args:
            *anchors: The `head` of an audit that was made no later than the report.
        """
        try:
            verdict = checker.check_text(json.dumps(self.data), anchors)
        except checker.Failed as failure:
            return ReportCheck(False, str(failure))
        return ReportCheck(True, None, tuple(verdict.confirmed), tuple(verdict.unproved))

    def html(self) -> str:
        """Give the page. It holds `data` and the checker too, so it is all that you hand over."""
        conclusion, commentary = self.data["conclusion"], self._commentary
        kind, id = conclusion["kind"], conclusion["id"]
        title = commentary.text or conclusion.get("query") or f"{id} {conclusion.get('state', '')}"
        if len(title) > _TITLE_CHARACTERS:
            title = title[:_TITLE_CHARACTERS] + "…"
        subject = id if kind == "gone" else f"the {kind} {id}"
        parts = [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Report on {escape(id)}</title>\n<style>{_STYLE}</style>",
            f"<header><p>Mnemolog report on {escape(subject)}, in the space "
            f"“{escape(commentary.space)}”. Times are in UTC.</p>",
            f'<h1 dir="auto">{escape(title)}</h1></header>',
            *_findings(self.check()),
            *(_arithmetic(conclusion, commentary.standing) if commentary.standing else ()),
            *_table(
                "How its stage changed",
                ("When", "Stage", "Confidence", "Why"),
                [
                    (each.at, each.stage or "none", each.confidence, each.why)
                    for each in commentary.stages
                ],
            ),
            *_table(
                "What was handed out",
                ("Block", "Text", "Seen in a request to", "Since"),
                [
                    (number, each["text"] or "(not kept)", each["submitted_to"], each["since"])
                    for number, each in enumerate(conclusion.get("blocks", ()), 1)
                ],
            ),
            *_table(
                "The disclosed events",
                ("Event", "When", "Kind", "By", "What", "Why"),
                _history(self._entries),
            ),
            *_how_to_check(self.data),
        ]
        return "\n".join(parts)


def checker_source() -> str:
    return files(__package__).joinpath("checker.py").read_text("utf-8")


def _findings(check: ReportCheck) -> Iterator[str]:
    if not check.ok:
        yield '<section class="fails"><h2>This report fails its check</h2>'
        yield f"<p>{escape(check.problem or '')}. Run <code>mnemolog audit</code>.</p></section>"
        return
    yield '<section class="holds"><h2>What the checker confirms</h2><ul>'
    yield from (f'<li class="found">{escape(line)}</li>' for line in check.confirmed)
    yield '</ul></section>\n<section class="open"><h2>What it cannot prove</h2><ul>'
    yield from (f"<li>{escape(line)}</li>" for line in check.unproved)
    yield "</ul></section>"


def _arithmetic(conclusion: dict[str, Any], standing: Standing) -> Iterator[str]:
    stages = []
    for stage in filter(GATES.get, GATES):
        gates = [gate for gate in standing.gates if gate.stage == stage]
        needs = [f"{gate.term} {gate.needed} (it has {gate.actual})" for gate in gates]
        stages.append((stage, needs, "yes" if all(gate.met for gate in gates) else "no"))
    yield from _table("The stages", ("Stage", "Needs at least", "Reached"), stages)
    rows = []
    for name in ("occurrences", "signals"):
        for each in conclusion[name]:
            at, counts = datetime.fromisoformat(each["at"]), "yes" if each["counts"] else "too old"
            rows.append((name[:-1], at, each["ids"], each.get("contexts"), counts))
    yield from _table("The evidence", ("Kind", "When", "From", "Contexts", "Counts"), rows)


def _history(entries: Sequence[Entry]) -> list[tuple[object, ...]]:
    authors = {
        each.event.target: each.event for each in entries if isinstance(each.event, Authored)
    }
    rows: list[tuple[object, ...]] = []
    for entry in entries:
        if isinstance(entry.event, Authored):
            continue
        fields = entry.event.model_dump(mode="json", exclude_defaults=True)
        if author := authors.get(entry.position):
            fields |= author.model_dump(include={"actor", "reason"})
        who = [fields.get("actor") or fields.get("by"), getattr(entry.event, "source", None)]
        who.append(fields.get("via") and f"via {fields['via']}")
        details = [_cell(fields.get("text") or fields.get("pattern"))]
        for name, value in [*fields.items(), *fields.get("changes", {}).items()]:
            if name not in {*_ELSEWHERE, *_BOOKKEEPING, "changes"}:
                details.append(f"{name}: {_cell(value)}")
        what = " · ".join(filter(None, details))
        kind = entry.topic.replace("_", " ")
        rows.append((entry.position, entry.at, kind, who, what, fields.get("reason")))
    return rows


def _table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    if not rows:
        return
    texts = [[_cell(value) for value in row] for row in rows[:_MOST_ROWS]]
    used = [place for place in range(len(columns)) if any(row[place] for row in texts)]
    headings = "".join(f"<th>{columns[place]}</th>" for place in used)
    yield f"<h2>{title}</h2>\n<table><thead><tr>{headings}</tr></thead>"
    for row in texts:
        cells = []
        for text in (row[place] for place in used):
            size = "short" if len(text) <= _SHORT_CELL else "long"
            cells.append(f'<td class="{size}" dir="auto">{escape(text)}</td>')
        yield f"<tr>{''.join(cells)}</tr>"
    yield "</table>"
    if len(rows) > _MOST_ROWS:
        yield f'<p class="small">{len(rows) - _MOST_ROWS:,} more are in this file\'s data.</p>'


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y\u2011%m\u2011%d\u00a0%H:%M}"
    if isinstance(value, list):
        return ", ".join(_cell(each) for each in value if each is not None)
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _how_to_check(data: dict[str, Any]) -> Iterator[str]:
    source = b64encode(checker_source().encode()).decode()
    yield (
        "<h2>Check it yourself</h2>\n<p>This file also holds the log's hash chain and the events "
        f'above. Save <a download="checker.py" href="data:text/x-python;base64,{source}">'
        "checker.py</a>, read it, and run it with Python 3.11 or later. It needs nothing else. "
        "An anchor is a head of the log that you got earlier or from someone else.</p>\n"
        "<pre>python -I checker.py THIS_FILE.html [ANCHOR]</pre>"
    )
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    yield f'<script type="application/json" id="report">{embedded}</script>\n</html>\n'

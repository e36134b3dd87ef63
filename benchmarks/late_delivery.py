"""Checks `late_delivery` on an Asana export against a calculation that shares no code with it.

    python -m benchmarks.late_delivery asana.csv

The file is imported with the command line, and read with `--now` at each Monday.
"""

import argparse
import csv
import io
import json
from collections import defaultdict
from contextlib import redirect_stdout
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from mnemolog.api.cli import main as mnemolog

RECENCY = ((7, 3), (30, 0), (90, -15), (180, -35))
Standing = tuple[int, int, str]
"""Occurrences, confidence and stage."""


def expected(rows: list[dict[str, str]], today: date) -> dict[str | None, Standing]:
    """By team. It takes each task to be in one project, with no tags, so no context or signal."""
    finishes = defaultdict(list)
    for row in rows:
        if row["Due Date"] and row["Completed At"]:
            due, done = (date.fromisoformat(row[name]) for name in ("Due Date", "Completed At"))
            if due < done <= today:
                finishes[row["Projects"] or None, due.isocalendar()[:2]].append(done)
    ages = defaultdict(list)
    for (team, _), days in finishes.items():
        if len(days) >= 3:
            ages[team].append((today - max(days)).days)
    return {team: standing([age for age in found if age <= 365]) for team, found in ages.items()}


def standing(ages: list[int]) -> Standing:
    recency = next((points for days, points in RECENCY if ages and min(ages) <= days), -60)
    confidence = max(28, min(96, 22 + 12 * len(ages) + recency))
    if len(ages) >= 4 and confidence >= 72:
        return len(ages), confidence, "consolidated"
    return len(ages), confidence, "recurring" if len(ages) >= 2 else "observing"


def run(db: Path, *words: str) -> dict:
    with redirect_stdout(io.StringIO()) as printed:
        status = mnemolog([*words, "--db", str(db), "--no-embedder", "--json"])
    if status:
        raise SystemExit(status)
    return json.loads(printed.getvalue())


def found(db: Path, today: date) -> dict[str | None, Standing]:
    listed = run(db, "memories", "--found-by", "late_delivery", "--now", today.isoformat())
    return {m["team"]: (m["occurrences"], m["confidence"], m["stage"]) for m in listed["memories"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--first", type=date.fromisoformat, default=date(2016, 1, 4))
    parser.add_argument("--last", type=date.fromisoformat, default=date(2018, 12, 31))
    given = parser.parse_args()
    with given.path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    days = [given.first + timedelta(n) for n in range(0, (given.last - given.first).days + 1, 7)]
    agreed, before = 0, {}
    with TemporaryDirectory() as folder:
        db = Path(folder, "tasks.db")
        run(db, "import", str(given.path))
        for today in days:
            ours, theirs = found(db, today), expected(rows, today)
            agreed += ours == theirs
            if ours != theirs:
                print(f"{today} DIFFERS: {ours}, and the CSV gives {theirs}")
            elif ours != before:
                print(today, ours)
            before = ours
    print(f"{agreed} of {len(days)} weeks agree.")
    return agreed != len(days)


if __name__ == "__main__":
    raise SystemExit(main())

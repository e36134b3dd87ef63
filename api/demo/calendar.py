"""The demo's clock. Its story ends today, so the store that it leaves is always fresh."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any


class Calendar:
    def __init__(self) -> None:
        self._today = self._now = datetime.now(UTC)

    def __call__(self) -> datetime:
        return self._now

    def ago(self, days: int) -> datetime:
        return self._today - timedelta(days=days)

    def turn_to(self, days_ago: int) -> None:
        self._now = self.ago(days_ago)

    def play(self, name: str) -> Iterator[dict[str, Any]]:
        """The lines of an example file, each given on its day."""
        for line in files(__package__).joinpath(name).read_text("utf-8").splitlines():
            fields = json.loads(line)
            self.turn_to(fields.pop("days_ago"))
            if "due_days_ago" in fields:
                fields["due"] = self.ago(fields.pop("due_days_ago")).date()
            yield fields

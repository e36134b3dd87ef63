"""Which policy and which consent were in force at each position?"""

from bisect import bisect_right
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

from mnemolog.domain.events import Configured, ConsentGranted, ConsentRevoked, Entry
from mnemolog.domain.policy import Policy
from mnemolog.domain.results.records import Consent
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.ledger import Times, micros
from mnemolog.projections.state.projection import Erased, RebuildNeeded, RowProjection

Settings = dict[str, Any]
_RETIRED = {"mark_outdated"}
"""Settings that a log may hold, and that no longer do anything."""


class Policies(RowProjection[Settings]):
    """A row holds the settings that one event changed."""

    topics = (Configured.topic,)
    version = 1
    row_type = Settings

    def at(self, known: int) -> Policy:
        return self._policies[bisect_right(self._positions, known) - 1]

    def read(self, entry: Entry) -> Settings | None:
        return entry.event.settings if isinstance(entry.event, Configured) else None

    def clear(self) -> None:
        self._positions = [0]
        self._policies = [Policy.model_construct()]

    def add(self, position: int, row: Settings) -> None:
        settings = {name: value for name, value in row.items() if name not in _RETIRED}
        self._policies.append(self._policies[-1].changed(settings))
        self._positions.append(position)

    def forget(self, erased: Erased) -> None:
        for position, settings in self.blank_rows(erased).items():
            if self.rows.get(position) != settings:
                raise RebuildNeeded("records were read under a policy that is gone")


class Decision(NamedTuple):
    """The owner granted consent, or revoked it."""

    granted: bool
    actor: str | None
    recorded: datetime
    retention: timedelta | None


class Consents(RowProjection[Decision]):
    """What is in force, and what has outlived its retention. Before a grant there is no consent."""

    topics = (ConsentGranted.topic, ConsentRevoked.topic)
    version = 1
    row_type = Decision

    def at(self, known: int) -> Consent:
        return self._consents[bisect_right(self._positions, known) - 1]

    def in_force(self, known: int) -> int:
        """The position of the latest grant or revocation, or 0."""
        return self._positions[bisect_right(self._positions, known) - 1]

    def expired_until(self, cut: Cut, times: Times) -> int | None:
        """What was recorded by this time has outlived a retention. No later grant revives it."""
        now, limits = micros(cut.now), []
        grants = self._grants[: bisect_right(self._grants, cut.known)]
        for grant, following in zip_longest(grants, grants[1:]):
            if retention := self.rows[grant].retention:
                end = min(now, times.earliest(following)) if following else now
                limit = end - retention // timedelta.resolution
                if times.for_expiry(grant) <= limit:
                    limits.append(limit)
        return max(limits, default=None)

    def read(self, entry: Entry) -> Decision | None:
        event = entry.event
        if isinstance(event, ConsentGranted):
            return Decision(True, event.actor or None, entry.recorded, event.retention)
        if isinstance(event, ConsentRevoked):
            return Decision(False, event.actor or None, entry.recorded, None)
        return None

    def clear(self) -> None:
        self._positions = [0]
        self._consents = [Consent(granted=False)]
        self._grants: list[int] = []

    def add(self, position: int, row: Decision) -> None:
        # Withdrawing consent is no licence to keep records for longer.
        retention = row.retention if row.granted else self._consents[-1].retention
        self._consents.append(
            Consent(granted=row.granted, actor=row.actor, since=row.recorded, retention=retention)
        )
        self._positions.append(position)
        if row.granted:
            self._grants.append(position)

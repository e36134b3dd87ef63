"""Which consent was in force at each position, and what has outlived its retention?"""

from bisect import bisect_right
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import NamedTuple

from mnemolog.domain.events import ConsentGranted, ConsentRevoked, Entry
from mnemolog.domain.results.records import Consent
from mnemolog.projections.cut import Cut
from mnemolog.projections.log.ledger import micros
from mnemolog.projections.log.times import Times
from mnemolog.projections.projection import RowProjection


class Decision(NamedTuple):
    """The owner granted consent, or revoked it."""

    granted: bool
    actor: str | None
    recorded: datetime
    retention: timedelta | None


class Consents(RowProjection[Decision]):
    """Until the first grant, there is no consent."""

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

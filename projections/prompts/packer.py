"""Fits hits into a prompt."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from mnemolog.domain.events import Style
from mnemolog.domain.facts.statement import Span
from mnemolog.domain.ports import TokenCounter
from mnemolog.domain.results.recalls import Hit
from mnemolog.domain.text.blocks import GAP, SEPARATOR, write_block, write_compact_block
from mnemolog.projections.prompts import tags
from mnemolog.projections.search import best_window

BLOCK_TOKENS = 1500
"""The most that one record takes, however much room there is."""
_FAIR_TOKENS = 200
"""A long record may take this, or half the budget, while other hits are waiting."""
_NEVER_CUT = 240
"""A text of up to this many characters goes in whole or not at all: a cut could turn its sense."""


class Admitted(NamedTuple):
    hit: Hit
    span: Span
    block: str


def joined(admitted: Sequence[Admitted]) -> str:
    return SEPARATOR.join(each.block for each in admitted)


class Packer(NamedTuple):
    query: str
    budget: int | None
    count: TokenCounter
    zone: tzinfo
    style: Style = "default"
    joint: bool = False
    """Whether the prompt is drawn from several spaces."""

    def pack(
        self, hits: Sequence[Hit], admitted: Sequence[Admitted] = (), *, is_last: bool = True
    ) -> list[Admitted]:
        """Add each relevant hit that fits, best first. An outdated one needs the later one in.

        Unless `is_last`, more hits will follow these, and a long one must leave them room.
        """
        packed = list(admitted)
        waiting = [hit for hit in hits if hit.relevant]
        used = self.count(joined(packed)) if packed else 0
        for hit in waiting:
            if hit.outdated_by and not any(e.hit.record_id == hit.outdated_by for e in packed):
                continue
            room = BLOCK_TOKENS
            if self.budget is not None:
                takes_the_rest = is_last and hit is waiting[-1]
                fair = self.budget if takes_the_rest else max(_FAIR_TOKENS, self.budget // 2)
                room = min(
                    room, fair, self.budget - used - (self.count(SEPARATOR) if packed else 0)
                )
            if span := self._span(hit, room):
                packed.append(Admitted(hit, span, self._block(hit, span)))
                used += self.count(packed[-1].block) + (self.count(SEPARATOR) if used else 0)
        return self.trim(packed)

    def excerpt(self, hit: Hit, span: Span) -> Admitted:
        """The block of just this part of a hit."""
        return Admitted(hit, span, self._block(hit, span))

    def cost(self, admitted: Admitted) -> int:
        """The tokens that a block adds to a prompt."""
        return self.count(admitted.block) + self.count(SEPARATOR)

    def trim(self, packed: list[Admitted]) -> list[Admitted]:
        """A real tokenizer need not count the whole as the sum of its parts."""
        while self.budget is not None and packed and self.count(joined(packed)) > self.budget:
            packed.pop()
        return packed

    def _span(self, hit: Hit, room: int) -> Span | None:
        whole = (0, len(hit.text))
        if room <= 0:
            return None
        if self.count(self._block(hit, whole)) <= room:
            return whole
        if len(hit.text) <= _NEVER_CUT:
            return None

        def fits(part: str) -> bool:
            return self.count(self._write(hit, f"{GAP}{part}{GAP}")) <= room

        return best_window(hit.text, hit.span, self.query, fits)

    def finished(self, packed: list[Admitted]) -> list[Admitted]:
        """The blocks in their final order, where a compact tag need not repeat the one before.

        Joint blocks keep their whole tags, since each space must be able to replay its own.
        """
        if self.style == "default" or self.joint:
            return packed
        rows = tags.compact_labels_in_a_row([each.hit for each in packed], self.zone)
        shorter = []
        for (hit, span, _), labels in zip(packed, rows, strict=True):
            block = write_compact_block(hit.record_id, labels, _body(hit, span))
            shorter.append(Admitted(hit, span, block))
        return self.trim(shorter)

    def _block(self, hit: Hit, span: Span) -> str:
        return self._write(hit, _body(hit, span))

    def _write(self, hit: Hit, text: str) -> str:
        if self.style == "compact":
            labels = tags.compact_labels(hit, self.zone)
            return write_compact_block(hit.record_id, labels, text, joint=self.joint)
        labels = tags.default_labels(hit, self.zone)
        return write_block(hit.record_id, labels, text, joint=self.joint)


def _body(hit: Hit, span: Span) -> str:
    before, after = GAP * (span[0] > 0), GAP * (span[1] < len(hit.text))
    return f"{before}{hit.text[span[0] : span[1]]}{after}"

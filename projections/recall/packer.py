"""Fits hits into a prompt."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Sequence, Set
from datetime import date, tzinfo
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple, get_args

from mnemolog.domain.events import Style
from mnemolog.domain.fields import Source
from mnemolog.domain.ids import short_id
from mnemolog.domain.language.passages import characters, sentences
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.terms import STOP_WORDS, is_unspaced, search_form, stem, terms, words
from mnemolog.domain.ports import TokenCounter
from mnemolog.domain.results.recalls import Hit
from mnemolog.domain.text.blocks import (
    GAP,
    SEPARATOR,
    block_hash,
    write_block,
    write_compact_block,
    write_shortfall,
)

# How many words to either side count towards the place where the query's words gather.
_REACH = 4
# The words that match name a subject, and what is said of it follows them.
_WORDS_AHEAD = 3
_WORD = re.compile(r"\S+")


def best_window(text: str, span: Span, query: str, fits: Callable[[str], bool]) -> Span | None:
    """The largest part of the text around the query's best match within `span` that fits.

    It is made of whole sentences if the best one fits, else of words. None if no word fits.
    """
    if fits(text):
        return 0, len(text)
    asked = words(search_form(query))
    wanted = {stem(word) for word in [w for w in asked if w not in STOP_WORDS] or asked}
    start, end = span
    before, inside = sentences(text, (0, start)), sentences(text, span)
    if not inside:
        return None
    centre = _best_unit([wanted.intersection(terms(text[a:b])) for a, b in inside], reach=0)
    units = before + inside + sentences(text, (end, len(text)))
    return _grown(text, units, len(before) + centre, fits) or _best_words(
        text, inside[centre], wanted, fits
    )


def _best_words(
    text: str, sentence: Span, wanted: set[str], fits: Callable[[str], bool]
) -> Span | None:
    units = [unit for word in _WORD.finditer(text, *sentence) for unit in _breakable(word)]
    # A term of a script without spaces straddles two units.
    ends = [after[1] if after[0] == unit[1] else unit[1] for unit, after in pairwise(units)]
    reaches = zip(units, [*ends, sentence[1]], strict=True)
    found = [wanted.intersection(terms(text[start:end])) for (start, _), end in reaches]
    return _grown(text, units, _best_unit(found, _REACH), fits, _WORDS_AHEAD)


def _breakable(word: re.Match[str]) -> list[Span]:
    if not any(map(is_unspaced, word[0])):
        return [word.span()]
    return [(a, b) for a, b in characters(word.string, word.span(), 1) if a < b]


def _best_unit(found: Sequence[set[str]], reach: int) -> int:
    """The unit with the most of the query in and around it. Rarer terms count for more."""
    spread = Counter(term for held in found for term in held)

    def worth(at: int) -> tuple[bool, float]:
        near = set().union(*found[max(0, at - reach) : at + reach + 1])
        return bool(found[at]), sum(1 + 1 / spread[term] for term in sorted(near))

    return max(range(len(found)), key=worth)


def _grown(
    text: str, units: list[Span], centre: int, fits: Callable[[str], bool], lean: int = 1
) -> Span | None:
    """Grow by `lean` units to the right for each to the left, then wherever there is room."""

    def window(left: int, right: int) -> Span:
        return units[max(0, centre - left)][0], units[min(len(units) - 1, centre + right)][1]

    def too_large(left: int, right: int) -> bool:
        return not fits(text[slice(*window(left, right))])

    def furthest(fails: Callable[[int], bool]) -> int:
        # Doubling first keeps a costly token counter away from most of a long text.
        bound = 1
        while bound < len(units) and not fails(bound):
            bound *= 2
        return bisect_left(range(bound), True, lo=bound // 2 + 1, key=fails) - 1

    if too_large(0, 0):
        return None
    steps = furthest(lambda more: too_large(more // lean, more))
    left = steps // lean
    right = steps + furthest(lambda more: too_large(left, steps + more))
    return window(left + furthest(lambda more: too_large(left + more, right)), right)


_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ONE_WORD = re.compile(r"[^\W\d_]+")
_MARK_WORDS = ("rule", "item", "insight", "disputed", "outdated", "corrected", "context")
_RESERVED = frozenset(word.lower() for word in (*get_args(Source), *_MONTHS, *_MARK_WORDS))
_NAME_CHARACTERS = 60


def default_labels(hit: Hit, zone: tzinfo) -> list[str]:
    day = _day(hit, zone).isoformat()
    speaker = [hit.source, hit.actor] if hit.actor else [hit.source]
    return [*speaker, day, *_marks(hit, hit.corrected_by, hit.outdated_by)]


def compact_labels(hit: Hit, zone: tzinfo) -> list[str]:
    """All that there is to say, for a block that stands alone."""
    return [_date(_day(hit, zone), None), *_speaker(hit), *_compact_marks(hit)]


def compact_labels_in_a_row(hits: Sequence[Hit], zone: tzinfo) -> list[list[str]]:
    """A day or year is given when it changes, and the user's name once if there is one user."""
    has_one_user = len({hit.actor for hit in hits if hit.source == "user"}) == 1
    rows = []
    before: date | None = None
    is_named = False
    for hit in hits:
        day = _day(hit, zone)
        labels = [] if day == before else [_date(day, before)]
        if hit.source != "user" or not has_one_user or (hit.actor and not is_named):
            labels += _speaker(hit)
        rows.append(labels + _compact_marks(hit))
        before, is_named = day, is_named or hit.source == "user"
    return rows


def _day(hit: Hit, zone: tzinfo) -> date:
    return hit.at.astimezone(zone).date()


def _date(day: date, before: date | None) -> str:
    in_year = f"{_MONTHS[day.month - 1]} {day.day}"
    return in_year if before and before.year == day.year else f"{in_year} {day.year}"


def _speaker(hit: Hit) -> list[str]:
    """Every source is named, but for a user who has a name."""
    if not hit.actor or hit.actor == hit.source:
        return [hit.source]
    return [_name(hit.actor)] if hit.source == "user" else [hit.source, _name(hit.actor)]


def _name(actor: str) -> str:
    """In quotes, unless it is one word that cannot be taken for a label."""
    name = actor[:_NAME_CHARACTERS]
    if _ONE_WORD.fullmatch(name) and name.lower() not in _RESERVED:
        return name
    return '"' + name.replace('"', "'") + '"'


def _compact_marks(hit: Hit) -> list[str]:
    corrector = hit.corrected_by and _name(hit.corrected_by)
    return _marks(hit, corrector, hit.outdated_by and short_id(hit.outdated_by))


def _marks(hit: Hit, corrector: str | None, later: str | None) -> list[str]:
    marks = [
        corrector and f"corrected by {corrector}",
        "insight" if hit.memory.rule == "insight" else None,
        f"{hit.copies} copies" if hit.copies > 1 else None,
        "disputed" if hit.disputed else None,
        later and f"outdated by {later}",
    ]
    return [mark for mark in marks if mark]


BLOCK_TOKENS = 1500
"""The most that one record takes, however much room there is."""
_FAIR_TOKENS = 200
"""A long record may take this, or half the budget, while other hits are waiting."""
_NEVER_CUT = 240
"""A text of up to this many characters goes in whole or not at all: a cut could turn its sense."""


_LEAST_PART = 70
"""In fewer tokens than this, a part of a long text is seldom worth its tag."""


class Admitted(NamedTuple):
    hit: Hit
    span: Span
    block: str


def joined(admitted: Sequence[Admitted]) -> str:
    return SEPARATOR.join(each.block for each in admitted)


def shortfall(hits: Sequence[Hit], admitted: Container[str], sought: int) -> str:
    """The line that counts the relevant hits which are not admitted, if there are any.

    If as many are relevant as were sought, there may be others.
    """
    relevant = [hit for hit in hits if hit.relevant]
    left_out = sum(hit.record_id not in admitted and not hit.profile for hit in relevant)
    return write_shortfall(left_out, at_least=len(relevant) >= sought) if left_out else ""


def with_room_for_shortfall(
    pack: Callable[[int | None], list[Admitted]], hits: Sequence[Hit], sought: int, whole: "Packer"
) -> list[Admitted]:
    """The blocks that `pack` gives for a budget, which is lowered if some hits are left out."""
    admitted = pack(whole.budget)
    line = shortfall(hits, {each.hit.record_id for each in admitted}, sought)
    if (
        whole.budget is None
        or not line
        or whole.count(joined(admitted) + SEPARATOR + line) <= whole.budget
    ):
        return admitted
    longest = write_shortfall(len(hits) + 1, at_least=True)
    fewer = pack(whole.budget - whole.count(SEPARATOR + longest))
    had, has = ({each.hit.record_id for each in blocks} for blocks in (admitted, fewer))
    # The line is not worth the best block.
    best = next((hit.record_id for hit in hits if hit.record_id in had), None)
    return fewer if best in has else admitted


def ended(text: str, line: str, budget: int | None, count: TokenCounter) -> str:
    """The text with its last line, unless there is no text or no room for both."""
    longer = text + SEPARATOR + line
    return longer if text and line and (budget is None or count(longer) <= budget) else text


def would_mislead(hit: Hit, waiting: Sequence[Hit], packed: Sequence[Admitted]) -> bool:
    """Whether it would stand alone for its thread, of which a later statement had no room."""
    if hit.thread is None or any(each.hit.thread == hit.thread for each in packed):
        return False
    before = takewhile(lambda other: other is not hit, waiting)
    return any(other.thread == hit.thread and other.at > hit.at for other in before)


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
        """Add each relevant hit that fits, best first.

        Unless `is_last`, more hits will follow these, and a long one must leave them room.
        """
        packed = list(admitted)
        waiting = [hit for hit in hits if hit.relevant]
        used = self.count(joined(packed)) if packed else 0
        for hit in waiting:
            if would_mislead(hit, waiting, packed):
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
        return packed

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
        if len(hit.text) <= _NEVER_CUT or (
            self.budget and room < min(_LEAST_PART, self.budget // 2)
        ):
            return None

        def fits(part: str) -> bool:
            return self.count(self._write(hit, f"{GAP}{part}{GAP}")) <= room

        return best_window(hit.text, hit.span, self.query, fits)

    def finished(self, packed: list[Admitted], last: Container[str] = ()) -> list[Admitted]:
        """The blocks with their final tags, in the order in which they are read."""
        return finished(packed, lambda _: self, last)

    def written(self, admitted: Sequence[Admitted], *, contexts: bool) -> list[Admitted]:
        """These blocks in a row, where a compact tag need not repeat the one before.

        Joint blocks keep their whole tags, since each space must be able to replay its own.
        """
        hits = [each.hit for each in admitted]
        if self.style == "compact" and not self.joint:
            rows = compact_labels_in_a_row(hits, self.zone)
        else:
            rows = [self._labels(hit) for hit in hits]
        blocks = []
        for (hit, span, _), labels in zip(admitted, rows, strict=True):
            if contexts and hit.context:
                name = _name(hit.context) if self.style == "compact" else hit.context
                labels.append(f"context {name}")
            blocks.append(Admitted(hit, span, self._write(hit, _body(hit, span), labels)))
        return blocks

    def as_recorded(self, admitted: Sequence[Admitted], hashes: Set[str]) -> list[Admitted]:
        """These blocks with their contexts named or not, as the hashes of a receipt say."""
        ways = [self.written(admitted, contexts=contexts) for contexts in (False, True)]
        return max(ways, key=lambda way: sum(block_hash(each.block) in hashes for each in way))

    def _block(self, hit: Hit, span: Span) -> str:
        return self._write(hit, _body(hit, span))

    def _labels(self, hit: Hit) -> list[str]:
        return (compact_labels if self.style == "compact" else default_labels)(hit, self.zone)

    def _write(self, hit: Hit, text: str, labels: list[str] | None = None) -> str:
        write = write_compact_block if self.style == "compact" else write_block
        labels = self._labels(hit) if labels is None else labels
        return write(hit.record_id, labels, text, joint=self.joint)


def finished(
    packed: list[Admitted], packer_of: Callable[[Hit], Packer], last: Container[str] = ()
) -> list[Admitted]:
    """Of blocks that are given in the order of their need, those that fit with their final tags.

    A thread's blocks stand together, oldest first. Those with an id in `last` end the text.
    """
    for count in range(len(packed), 0, -1):
        in_order = _in_reading_order(packed[:count], last)
        contexts = len({each.hit.context for each in in_order} - {None}) > 1
        blocks = []
        for packer, own in groupby(in_order, lambda each: packer_of(each.hit)):
            blocks += packer.written(list(own), contexts=contexts)
        if packer.budget is None or packer.count(joined(blocks)) <= packer.budget:
            return blocks
    return []


def _in_reading_order(packed: list[Admitted], last: Container[str]) -> list[Admitted]:
    threads: dict[object, list[Admitted]] = {}
    for each in packed:
        if each.hit.record_id not in last:
            threads.setdefault(each.hit.thread or len(threads), []).append(each)
    in_order = []
    for blocks in threads.values():
        # Ids end in their place in the log, so a longer one is a later one.
        in_order += sorted(blocks, key=lambda b: (b.hit.at, len(b.hit.record_id), b.hit.record_id))
    return in_order + [each for each in reversed(packed) if each.hit.record_id in last]


def _body(hit: Hit, span: Span) -> str:
    before, after = GAP * (span[0] > 0), GAP * (span[1] < len(hit.text))
    return f"{before}{hit.text[span[0] : span[1]]}{after}"

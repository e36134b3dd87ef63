"""Works out what a recall hands out, from one space or as its share of several."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.searches import Search, searching
from mnemolog.domain.commands.receipts import WHOLE_LIST_HITS
from mnemolog.domain.events import Block, Omission, Recalled, Target
from mnemolog.domain.language.questions import asks_for_all
from mnemolog.domain.results.recalls import Hit, Hits, Recall
from mnemolog.domain.text.blocks import block_hash
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall import offers
from mnemolog.projections.recall.joint import Choice, Offer, on_shared_scale
from mnemolog.projections.recall.packer import (
    Admitted,
    Packer,
    ended,
    joined,
    shortfall,
    with_room_for_shortfall,
)
from mnemolog.projections.recall.profile import Profile, pack_profile, widened
from mnemolog.projections.recall.profile_entries import ProfileQuestion
from mnemolog.projections.recall.threaded import FEWEST_MATCHES, Threaded, with_threads
from mnemolog.projections.recall.traces import ranked_again
from mnemolog.projections.state.view import View

_TURNS_SHARE = 0.6
"""Of a compaction's budget, for the latest turns. The rest is for what they call to mind."""
_MOST_ENTRIES = 100
"""Of a profile, besides the pinned ones."""
_MOST_ENTRIES_BESIDE_HITS = 8
"""The same, for a recall that has no budget."""
_MOST_SUBJECTS_BESIDE_HITS = 2
"""Lasting subjects whose latest word a recall's profile looks for. The search finds the others."""


class Answer(NamedTuple):
    stream: str
    receipt: Recalled
    recall: Recall

    def as_recall(self, id: str, *notices: str) -> Recall:
        return replace(self.recall, id=id, notices=self.recall.notices + notices)


def answer(access: Access, call: Recalled, *, by_words: bool = False) -> Answer:
    query = call.query
    if call.kind == "compact" and not query:
        with access.view() as view:
            query = offers.last_words(view, call.session or "")
            access = access.at(view.stream, view.cut)
    count = cache(access.runtime.count_tokens)  # Packing asks about one text several times.
    with searching(access, call, query, by_words=by_words) as search:
        view = search.scope.view
        packer = Packer(query, call.budget, count, view.policy.tzinfo, call.style)
        profile = profile_for(search, call, packer)
        call = as_asked_of(search, call)
        line = ""
        if call.kind == "compact":
            found, admitted = _compact(search, call, packer, profile)
        elif call.kind == "surface":
            found = Threaded(offers.reusable(search.scope, call.context), {})
            admitted = packer.finished(packer.pack(found.hits))
        else:
            found, admitted, line = _recall(search, call, packer, profile)
        targets = targets_of(view, found.hits, found.omitted)
    receipt = receipt_for(call, targets, found, admitted, profile.positions_left_out)
    notices = (*search.notices, *profile.notices_beside(admitted))
    return Answer(view.stream, receipt, recall_of(found.hits, admitted, notices, packer, line))


def as_asked_of(search: Search, call: Recalled) -> Recalled:
    """The call, with what a replay needs to know of the reading that answers it."""
    view = search.scope.view
    reading = {"known": view.cut.known, "now": view.now, "embedder": search.embedder}
    return call.model_copy(update=reading)


def recall_of(
    hits: list[Hit],
    admitted: list[Admitted],
    notices: tuple[str, ...],
    packer: Packer,
    last_line: str = "",
) -> Recall:
    text = ended(joined(admitted), last_line, packer.budget, packer.count)
    return Recall(
        id="",
        hits=Hits(hits, notices),
        admitted=tuple(each.hit.record_id for each in admitted),
        text=text,
        tokens=packer.count(text) if text else 0,
        notices=notices,
    )


def profile_budget(call: Recalled) -> int | None:
    return call.budget if call.kind == "profile" or call.budget is None else call.budget // 2


def most_entries(call: Recalled) -> int:
    """Of the profile, besides the pinned ones."""
    is_bounded = call.kind == "profile" or call.budget is not None
    return _MOST_ENTRIES if is_bounded else _MOST_ENTRIES_BESIDE_HITS


def profile_for(search: Search, call: Recalled, packer: Packer) -> Profile:
    if not call.profile:
        return Profile()
    subjects = None if call.kind == "profile" else _MOST_SUBJECTS_BESIDE_HITS
    question = ProfileQuestion(search.question, search.embedder is not None, subjects)
    packer = packer._replace(budget=profile_budget(call))
    return pack_profile(search.scope, question, packer, most_entries(call))


def _recall(
    search: Search, call: Recalled, packer: Packer, profile: Profile
) -> tuple[Threaded, list[Admitted], str]:
    """The profile, if any, the hits that it does not hold already, and how many had no room."""
    sought = max(call.k, WHOLE_LIST_HITS) if asks_for_all(search.query) else call.k
    found, omitted = ([], {}) if call.kind == "profile" else _hits(search, sought)
    entries = widened(profile.admitted, found[: call.k], packer)
    shown = {each.hit.memory.id for each in entries}
    others = [hit for hit in found[: call.k] if hit.memory.id not in shown]
    hits = [each.hit for each in entries] + others
    counted = hits + [hit for hit in found[call.k :] if hit.memory.id not in shown]

    def pack(budget: int | None) -> list[Admitted]:
        within = packer._replace(budget=budget)
        return within.finished(within.pack(others, entries))

    admitted = with_room_for_shortfall(pack, counted, sought, packer)
    line = shortfall(counted, {each.hit.record_id for each in admitted}, sought)
    return Threaded(hits, omitted), admitted, line


def _compact(
    search: Search, call: Recalled, whole: Packer, profile: Profile
) -> tuple[Threaded, list[Admitted]]:
    """The profile, if any, then what is recalled, then the latest turns."""
    taken = sum(map(whole.cost, profile.admitted))
    packer = whole._replace(budget=None if call.budget is None else call.budget - taken)
    turns = offers.latest_turns(search.scope, call.session or "")
    share = packer._replace(budget=None if call.budget is None else int(call.budget * _TURNS_SHARE))
    latest = packer.pack(turns[:1])
    for turn in turns[1:] if latest else ():
        longer = share.pack([turn], latest)
        if len(longer) <= len(latest):
            break
        latest = longer
    shown = {each.hit.memory.id for each in latest}
    found, omitted = _hits(search, call.k + len(shown) + len(profile.admitted))
    entries = [each for each in profile.admitted if each.hit.memory.id not in shown]
    shown.update(each.hit.memory.id for each in entries)
    earlier = [hit for hit in found if hit.memory.id not in shown][: call.k]
    first = [*entries, *latest]
    admitted = whole.finished(whole.pack(earlier, first), {each.hit.record_id for each in latest})
    return Threaded([each.hit for each in first] + earlier, omitted), admitted


def _hits(search: Search, k: int, *, joint: bool = False) -> Threaded:
    matches = search.hits(max(k, FEWEST_MATCHES))
    if joint:
        matches = on_shared_scale(matches)
    found = with_threads(search.scope, matches, k, search.query, search.question)
    signals = matches[0].why.keys() if matches else ()
    if "date_said" in signals and not {"words", "meaning"}.intersection(signals):
        # What was found by its time alone is one story, so it is told in order.
        story = matches[0].record_id
        return found._replace(hits=[replace(hit, thread=story) for hit in found.hits])
    return found


def targets_of(view: View, hits: list[Hit], others: Iterable[str] = ()) -> dict[str, Target]:
    """How a receipt names each of these hits, the matches that brought them, and the others."""
    ids = [id for hit in hits for id in (hit.record_id, hit.brought_by) if id]
    return {id: lookup.position(view, id) or patterns(view)[id].name for id in [*ids, *others]}


def receipt_for(
    call: Recalled,
    targets: Mapping[str, Target],
    found: Threaded,
    admitted: list[Admitted],
    left_out: Sequence[Target],
) -> Recalled:
    """`left_out` holds the profile's entries that had no room."""

    def target(hit: Hit) -> Target:
        return targets[hit.record_id]

    blocks = [
        Block.model_construct(target=target(each.hit), span=each.span, hash=block_hash(each.block))
        for each in admitted
    ]
    hits, handed = found.hits, [block.target for block in blocks]
    wanted = [*(target(hit) for hit in hits if hit.relevant), *left_out]
    return call.model_copy(
        update={
            "ranked": tuple(map(target, hits)),
            "brought": tuple((target(h), targets[h.brought_by]) for h in hits if h.brought_by),
            "omitted": tuple((targets[id], why) for id, why in found.omitted.items()),
            "over_budget": tuple(each for each in dict.fromkeys(wanted) if each not in handed),
            "entries": tuple((target(a.hit), a.hit.profile) for a in admitted if a.hit.profile),
            "blocks": tuple(blocks),
            "handed": tuple(each for each in handed if isinstance(each, int)),
        }
    )


def as_handed_out(access: Access, receipt: Recalled) -> Answer:
    """A recall written again from its receipt, without a search and so without scores."""
    with access.view() as view:
        scope = Scope(view, receipt.session, [])
        count, zone = access.runtime.count_tokens, view.policy.tzinfo
        packer = Packer("", None, count, zone, receipt.style, receipt.joint is not None)
        hits = ranked_again(scope, receipt)
        targets = targets_of(view, hits)
        by_target = {targets[hit.record_id]: hit for hit in hits}
        blocks = [block for block in receipt.blocks if block.target in by_target]
        admitted = [packer.excerpt(by_target[block.target], block.span) for block in blocks]
        admitted = packer.written(admitted, contexts=False)
        again = receipt_for(receipt, targets, Threaded(hits, {}), admitted, ())
        return Answer(view.stream, again, recall_of(hits, admitted, (), packer))


class Share(NamedTuple):
    """A space's offer, with all that its receipt needs. So no space is held while another reads."""

    stream: str
    call: Recalled
    offer: Offer
    targets: Mapping[str, Target]
    profile: Profile
    notices: Sequence[str]
    omitted: dict[str, Omission]

    def of(self, choice: Choice) -> Answer:
        """The receipt and the recall for what was chosen of this space."""
        hits = [hit for hit in choice.hits if hit.record_id in self.targets]
        places = [n for n, e in enumerate(choice.admitted) if e.hit.record_id in self.targets]
        admitted = [choice.admitted[place] for place in places]
        return self._answer(hits, admitted, tuple(places))

    def as_recorded(self, receipt: Recalled) -> Answer:
        """The same for a replay. The other spaces are not read: the receipt says what was taken."""
        entries = dict(receipt.entries)
        offered = {self.targets[hit.record_id]: hit for hit in self.offer.hits}
        for each in self.offer.entries:
            if (target := self.targets[each.hit.record_id]) in entries:
                offered[target] = each.hit
        admitted, places = [], []
        for block, place in zip(receipt.blocks, receipt.joint or (), strict=True):
            if block.target in offered:
                admitted.append(self.offer.packer.excerpt(offered[block.target], block.span))
                places.append(place)
        admitted = self.offer.packer.as_recorded(admitted, {each.hash for each in receipt.blocks})
        hits = [offered[target] for target in receipt.ranked if target in offered]
        return self._answer(hits, admitted, tuple(places))

    def _answer(self, hits: list[Hit], admitted: list[Admitted], places: tuple[int, ...]) -> Answer:
        taken = {each.hit.record_id for each in admitted}
        passed_over = [each.hit for each in self.offer.entries if each.hit.record_id not in taken]
        profile = Profile((), [*passed_over, *self.profile.left_out])
        left_out = [self.targets[hit.record_id] for hit in passed_over]
        left_out += profile.positions_left_out
        copies = tuple((self.targets[hit.record_id], hit.copies) for hit in hits if hit.copies > 1)
        call = self.call.model_copy(update={"joint": places, "copies": copies})
        receipt = receipt_for(call, self.targets, Threaded(hits, self.omitted), admitted, left_out)
        notices = (*self.notices, *profile.notices_beside(admitted))
        recall = recall_of(hits, admitted, notices, self.offer.packer)
        return Answer(self.stream, receipt, recall)


def share(access: Access, call: Recalled, *, by_words: bool = False) -> Share:
    count = access.runtime.count_tokens
    with searching(access, call, call.query, by_words=by_words) as search:
        view = search.scope.view
        packer = Packer(call.query, call.budget, count, view.policy.tzinfo, call.style, joint=True)
        # A receipt that is replayed may lack the query, which is in the first space alone.
        recorded = [] if call.query else ranked_again(search.scope, call)
        call = as_asked_of(search, call)
        hits, omitted = (recorded, {}) if recorded else _hits(search, call.k, joint=True)
        profile = profile_for(search, call, packer)
        entries = profile.admitted
        targets = targets_of(view, [*hits, *(each.hit for each in entries)], omitted)
    offer = Offer(entries, hits, packer)
    return Share(view.stream, call, offer, targets, profile, search.notices, omitted)

"""One space's share in a recall over several: what it offers, and what is taken of that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries import answers
from mnemolog.api.application.queries.answers import Answer
from mnemolog.api.application.queries.searches import Search, searching
from mnemolog.domain.events import Recalled, Target
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.change import marks
from mnemolog.projections.prompts.joint import Choice, Offer, on_shared_scale
from mnemolog.projections.prompts.packer import Admitted, Packer
from mnemolog.projections.prompts.profile import Profile
from mnemolog.projections.receipts.blocks import ranked_again


class Share(NamedTuple):
    """A space's offer, with all that its receipt needs. So no space is held while another reads."""

    stream: str
    call: Recalled
    offer: Offer
    targets: Mapping[str, Target]
    profile: Profile
    notices: Sequence[str]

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
        receipt = answers.receipt_for(call, self.targets, hits, admitted, left_out)
        notices = (*self.notices, *profile.notices_beside(admitted))
        recall = answers.recall_of(hits, admitted, notices, self.offer.packer)
        return Answer(self.stream, receipt, recall)


def share(
    access: Access, call: Recalled, *, by_words: bool = False, may_mark: bool = True
) -> Share:
    count = access.runtime.count_tokens
    with searching(access, call, call.query, by_words=by_words) as search:
        view = search.scope.view
        packer = Packer(call.query, call.budget, count, view.policy.tzinfo, call.style, joint=True)
        # A receipt that is replayed may lack the query, which is in the first space alone.
        recorded = [] if call.query else ranked_again(search.scope, call, packer)
        call = answers.as_asked_of(search, call, may_mark=may_mark)
        hits = recorded or _searched(search, call)
        profile = answers.profile_for(search, call, packer)
        entries = answers.not_outdated(profile, hits)
        targets = answers.targets_of(view, [*hits, *(each.hit for each in entries)])
    offer = Offer(entries, hits, packer)
    return Share(view.state.stream, call, offer, targets, profile, search.notices)


def _searched(search: Search, call: Recalled) -> list[Hit]:
    hits = on_shared_scale(search.hits(call.k))
    if call.outdated is None:
        return hits
    query = marks.MarkQuery(search.query, search.vector, search.embedder)
    return marks.for_a_prompt(search.scope, query, hits, call.k)

"""A space as the rules about a model's proposals ask about it."""

from mnemolog.api.application.situation import Situation
from mnemolog.domain.events import Linked
from mnemolog.domain.facts.extraction.attributes import attribute_key
from mnemolog.domain.facts.statement import Span
from mnemolog.domain.text.words import match_key
from mnemolog.projections.links.projection import StoredLink
from mnemolog.projections.links.settled import is_settled
from mnemolog.projections.proposals import by_model


class ProposalSituation(Situation):
    """It satisfies `Proposable` and `Models`, where the methods are described."""

    @classmethod
    def of(cls, space: Situation) -> "ProposalSituation":
        return cls(space.view, space.log)

    def counts(self, position: int) -> bool:
        record = self.view.state.records.get(position)
        return record is not None and self.view.status(record) == "live"

    def has_given_facts(self, position: int) -> bool:
        return bool(self.record(position).facts)

    def has_proposed_value(self, position: int, value: str) -> bool:
        claims = self.view.claims(self.record(position))
        return any(each.basis == "proposed" and each.value == match_key(value) for each in claims)

    def borrowed_for(self, position: int) -> set[int]:
        claims, found = self.view.state.claims, set[int]()
        for claim in claims.by_record.get(position, ()):
            found.update(claims.borrowed.get(claim.position, ()))
        return found

    def safety_needs(self, position: int) -> list[Span]:
        return self.view.state.profile_parts.safety_spans(position)

    def holders(self, subject: str, attribute: str) -> list[tuple[int, str]]:
        found = []
        slot = (match_key(subject), attribute_key(attribute), "")
        for claim in self.view.state.claims.by_slot.get(slot, ()):
            if self.counts(claim.record) and self.view.verdict(claim).kind == "holds":
                text = self.record(claim.record).text
                found.append((claim.record, text[slice(*claim.statement.span)]))
        return found

    def is_settled(self, link: Linked) -> bool:
        later, earlier = self.record(link.record), self.record(link.target)
        if link.relation == "restates" and is_settled(self.view, later, earlier):
            return True
        if later.memory == earlier.memory:
            return True
        for other in self.view.state.links.by_origin.get(link.origins[0], ()):
            is_alike = (other.relation, other.spans) == (link.relation, link.spans)
            if is_alike and other.origins == link.origins and not self._is_withdrawn(other):
                return True
        return False

    def _is_withdrawn(self, link: StoredLink) -> bool:
        """Whether it went with all that its model proposed, and not on its own demerits."""
        amendments = self.view.state.amendments
        retraction = amendments.retraction(link.position, self.view.cut)
        return retraction is not None and len(amendments.rows[retraction.position]) > 1

    def models(self) -> list[str]:
        return by_model.models(self.view)

    def proposals_of(self, model: str) -> list[int]:
        return by_model.proposals_of(self.view, model)

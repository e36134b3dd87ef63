"""The facts that hold, and the disputes that are open."""

from collections.abc import Collection, Iterator

from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.records import Dispute
from mnemolog.projections.queries.link_listing import link_disputes
from mnemolog.projections.state.amendments import Amendment
from mnemolog.projections.state.claims import Claim, why_disputed
from mnemolog.projections.state.view import View


def live_claims(view: View, among: Collection[int] | None = None) -> Iterator[Claim]:
    stating = view.all_claims.by_record
    for position in stating if among is None else filter(stating.__contains__, among):
        record = view.record(position)
        if view.status(record) == "live":
            yield from view.claims(record)


def facts(view: View, among: Collection[int] | None = None) -> list[Fact]:
    """By subject and attribute, the newer first. Each value has its best and latest claim."""
    holding = [claim for claim in live_claims(view, among) if view.verdict(claim).kind == "holds"]
    best = {
        (claim.slot[:2], claim.value, claim.statement.negated): claim
        for claim in sorted(holding, key=lambda claim: (claim.trusted, claim.order))
        if claim.statement.negated_attribute or not claim.statement.negated
    }
    newer_first = sorted(best.values(), key=lambda claim: claim.order, reverse=True)
    return [_fact(view, claim) for claim in sorted(newer_first, key=lambda claim: claim.slot[:2])]


def _fact(view: View, claim: Claim) -> Fact:
    statement, record = claim.statement, view.record(claim.record)
    return Fact(
        statement.subject,
        (statement.negated and statement.negated_attribute) or statement.attribute,
        statement.value,
        claim.until,
        statement.many,
        record_id=view.id(claim.record),
        at=record.said_at,
        source=claim.source,
        actor=claim.actor,
    )


def conflicts(view: View) -> list[Dispute]:
    found = [*_claim_disputes(view), *_amendment_disputes(view), *link_disputes(view)]
    return sorted(found, key=lambda dispute: (dispute.opened, dispute.challenger_ids))


def _worded(claim: Claim) -> str:
    return f"not {claim.statement.value}" if claim.statement.negated else claim.statement.value


def _claim_disputes(view: View) -> Iterator[Dispute]:
    challenges: dict[object, list[tuple[Claim, Claim]]] = {}
    for claim in sorted(live_claims(view), key=lambda claim: claim.order):
        verdict = view.verdict(claim)
        if verdict.kind == "disputed" and verdict.by:
            challenge = (claim.slot, _worded(claim).casefold())
            challenges.setdefault(challenge, []).append((claim, verdict.by))
    for pairs in challenges.values():
        claim, guard = pairs[0]
        first = view.record(claim.record)
        yield Dispute(
            kind="claim",
            record_id=view.id(guard.record),
            challenger_ids=tuple(dict.fromkeys(view.id(each.record) for each, _ in pairs)),
            opened=first.at,
            subject=guard.statement.subject,
            attribute=guard.statement.attribute,
            standing=_worded(guard),
            challenge=_worded(claim),
            source=first.source,
            actor=first.actor,
            reason=why_disputed(claim),
        )


def _amendment_disputes(view: View) -> Iterator[Dispute]:
    corrections, retractions = view.amendments.corrections, view.amendments.retractions
    for position in {*corrections, *retractions}:
        record = view.find_record(position)
        if not record or not (text := view.serves(record)):
            continue
        challenges: dict[str | None, list[Amendment]] = {}
        for each in corrections.get(position, []) + retractions.get(position, []):
            if _open(view, record, each):
                proposed = view.find_record(each.position)
                challenges.setdefault(proposed.text if proposed else None, []).append(each)
        for challenge, alike in challenges.items():
            yield Dispute(
                kind="retraction" if challenge is None else "correction",
                record_id=view.id(position),
                challenger_ids=tuple(view.id(each.position) for each in alike),
                opened=alike[0].at,
                standing=text,
                challenge=challenge or "",
                source=alike[0].source,
                actor=alike[0].actor,
                reason="an untrusted source cannot change a trusted record",
            )


def _open(view: View, record: StoredRecord, amendment: Amendment) -> bool:
    if amendment.authorised or amendment.erased:
        return False
    if not view.cut.sees(amendment.position, amendment.at):
        return False
    restated = any(
        twin.trusted
        and (twin.at, twin.position) > (amendment.at, amendment.position)
        and view.status(twin) == "live"
        for twin in view.own_records(record.memory)
    )
    return not restated and not view.retraction(amendment.position)

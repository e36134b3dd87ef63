"""Labels the pinned entries of a profile that are probably outdated."""

from collections.abc import Sequence
from dataclasses import replace

from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.detector import LikelyChange
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.packer import Admitted, Packer

_REASON = "it probably changes a pinned record"
_DIGITS = 6


def standing(admitted: Sequence[Admitted]) -> set[str]:
    """The ids of the entries that give way to no other: the pins, and what outdates them."""
    pins = [each.hit for each in admitted if each.hit.profile == "pinned"]
    return {pin.record_id for pin in pins} | {pin.outdated_by for pin in pins if pin.outdated_by}


def with_mark(
    scope: Scope, admitted: list[Admitted], id: str, change: LikelyChange, packer: Packer
) -> list[Admitted]:
    """The entries, with the later statement before the pin `id`, and the label on the pin.

    The last of the other entries make room. If that is not enough, the pin stays as it is.
    """
    place = [each.hit.record_id for each in admitted].index(id)
    pin = admitted[place]
    later = _later_entry(scope, admitted, change, pin.hit, packer)
    if later is None:
        return admitted
    before, after = admitted[:place], admitted[place + 1 :]
    if later not in before:
        before.append(later)
    after = [each for each in after if each.hit.memory.id != later.hit.memory.id]
    labelled = packer.excerpt(replace(pin.hit, outdated_by=later.hit.record_id), pin.span)
    entries = [*before, labelled, *after]
    kept = packer.trim(list(entries))
    return kept if standing(entries) <= {each.hit.record_id for each in kept} else admitted


def _later_entry(
    scope: Scope, admitted: list[Admitted], change: LikelyChange, pin: Hit, packer: Packer
) -> Admitted | None:
    view, record = scope.view, change.later
    text, memory = view.serves(record), weighed(view, view.memory_of(record))
    if not text or not memory or memory.id == pin.memory.id:
        return None
    for entry in admitted:
        if entry.hit.memory.id == memory.id and entry.hit.record_id in standing(admitted):
            return entry
    if not record.trusted:
        return None
    hit = replace(
        plain_hit(scope, memory, record, text),
        profile="fact",
        reason=_REASON,
        span=change.pair.new.span,
        score=pin.score,
        why={"outdates a pin": round(pin.score, _DIGITS)},
    )
    return next(iter(packer.pack([hit])), None)

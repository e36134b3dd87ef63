"""What links have already said of two records, which leaves less to guess about them."""

from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.view import View


def is_settled(view: View, later: StoredRecord, earlier: StoredRecord) -> bool:
    """Whether a standing link leaves nothing to suggest or to mark for this pair."""
    if not view.state.links.rows:
        return False
    if view.memory_of(later) == view.memory_of(earlier):
        return True
    if any(heir.memory == later.memory for heir in view.links.heirs(earlier)):
        return True
    return view.links.are_unrelated(later, earlier)


def is_explained(view: View, later: StoredRecord) -> bool:
    """Whether a model has linked the record to what it changes."""
    for link in view.state.links.by_origin.get(later.origin, ()):
        is_its_own = link.model and link.relation == "updates" and link.origins[0] == later.origin
        if is_its_own and link.position <= view.cut.known and not view.links.fault(link):
            return True
    return False

"""Which records stand just as they were said?

Nearly all of a large space does. A read that goes through every record can take those as they
are, and ask the view about only the rest.
"""

from collections.abc import Iterator

import numpy as np

from mnemolog.projections.search.catalog import memory_key
from mnemolog.projections.search.index.arrays import Array
from mnemolog.projections.search.scope import current_documents
from mnemolog.projections.view import View


def undisturbed_documents(view: View) -> Array:
    """For each document, whether it is sure to be live, whole and in no memory but its own.

    Some of the others are too: whatever was amended or linked at any time is left out.
    """
    state = view.state
    positions = {*state.amendments.corrections, *state.amendments.retractions}
    positions.update(state.amendments.made_by.copy(), state.insights.proposals)
    positions.update(state.links.by_origin, state.links.updates, with_doubtful_claims(view))
    records = filter(None, map(state.records.get, positions))
    disturbed = [memory_key(record.memory) for record in records if record.memory]
    mask: Array = current_documents(view) & ~np.isin(view.documents["memory"], disturbed)
    return mask


def with_doubtful_claims(view: View) -> Iterator[int]:
    """The records with a claim that may not hold, or may not count."""
    claims = view.state.claims
    for position, own in claims.by_record.items():
        for claim in own:
            may_end = claim.slot in claims.contested or claim.until or claim.basis == "proposed"
            if may_end or claim.lineage in claims.endings or not view.policy.extract_facts:
                yield position

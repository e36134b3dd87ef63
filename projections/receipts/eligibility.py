"""Which records could a recall have handed out, and why not the others?"""

from collections.abc import Callable, Container
from typing import NamedTuple

from mnemolog.projections.change.repeats import served, withheld_replies
from mnemolog.projections.memories.undisturbed import undisturbed_documents
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.scope import Scope
from mnemolog.projections.view import View

_NOT_SERVED = {
    "unseen": "it had not happened yet",
    "retracted": "it was retracted",
    "corrected": "it was corrected",
    "refused": "it is a correction without the authority",
    "expired": "it had expired",
    "fallen": "it is an insight that did not stand",
    "live": "its value was replaced",
}
_REPEATS = "it repeats a value that was replaced"


class Eligibility(NamedTuple):
    """The records that a view knows, in two lists in the order of the log."""

    eligible: list[StoredRecord]
    stored: list[StoredRecord]
    reasons: list[str]
    """Why each of `stored` was not eligible."""

    def only(self, is_wanted: Callable[[StoredRecord], bool]) -> "Eligibility":
        found = Eligibility(list(filter(is_wanted, self.eligible)), [], [])
        for record, reason in zip(self.stored, self.reasons, strict=True):
            if is_wanted(record):
                found.stored.append(record)
                found.reasons.append(reason)
        return found


def sort_out(scope: Scope, leaving_out: Container[int]) -> Eligibility:
    view, found = scope.view, Eligibility([], [], [])
    positions = view.documents["position"]
    whole = set(positions[undisturbed_documents(view)].tolist())
    in_scope = set(positions[scope.mask].tolist())
    records = list(view.records())
    others = [record for record in records if record.position not in whole]
    withheld = withheld_replies(view, (each for each in records if each.position in whole), others)
    for record in records:
        if record.position in leaving_out:
            continue
        if record.position not in whole:
            reason = _why_not_served(view, record)
        else:
            reason = _REPEATS if record.position in withheld else None
        if reason is None and record.position in in_scope:
            found.eligible.append(record)
        else:
            found.stored.append(record)
            found.reasons.append(reason or _why_out_of_scope(scope, record))
    return found


def _why_not_served(view: View, record: StoredRecord) -> str | None:
    if not record.text:
        return "it only repeats recalled blocks"
    if served(view, record):
        return None
    return _REPEATS if view.serves(record) else _NOT_SERVED[view.status(record)]


def _why_out_of_scope(scope: Scope, record: StoredRecord) -> str:
    if scope.needs_consent(record):
        return "it is of another session, and consent did not stand"
    if record.kind == "insight":
        return "one of its sources was not eligible"
    return "it failed the filter"

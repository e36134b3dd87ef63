"""What has each model proposed, and which records has it yet to read?"""

from collections.abc import Iterator

from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.proposals.sheet import UnreadMessage
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.insights import Attempt
from mnemolog.projections.state.view import View


def proposals_of(view: View, model: str) -> list[int]:
    """With its answers, since once those are retracted another model reads the same records."""
    found = [at for at, row in view.all_claims.rows.items() if row.model == model]
    found += [link.position for link in view.all_links.by_model.get(model, ())]
    found += [at for at, insight in view.proposals.items() if insight.model == model]
    for position, attempt in view.model_runs.rows.items():
        if attempt.model == model and attempt.error is None:
            found.append(position)
    known = sorted(filter(view.cut.knows, found))
    return [position for position in known if not view.retraction(position)]


def models(view: View) -> list[str]:
    """The names under which models were asked about this space."""
    return sorted({*(row.model for row in view.model_runs.rows.values()), *view.all_links.by_model})


_SHORTEST_PASTE = 40


class Outside:
    """The records in which a stranger may have planted an order for a model.

    Those are what tools, the web and feeds gave. An assistant may pass such an order on, so its
    replies count too, from the point in a session where it read any of that, or pasted text.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._exposures: dict[str | None, int | None] = {}

    def __contains__(self, record: StoredRecord) -> bool:
        if record.source != "assistant":
            return not record.trusted
        if record.session not in self._exposures:
            self._exposures[record.session] = self._first_exposure(record.session)
        exposure = self._exposures[record.session]
        return exposure is not None and exposure < record.origin

    def _first_exposure(self, session: str | None) -> int | None:
        positions = (
            self._view.record_order if session is None else self._view.sessions.get(session, ())
        )
        for record in map(self._view.record, positions):
            is_input = record.session == session and record.source != "assistant"
            if is_input and (not record.trusted or _has_paste(record)):
                return record.origin
        return None


def _has_paste(record: StoredRecord) -> bool:
    return own_words(Parse(record.text), record.voice).count(BLANK) >= _SHORTEST_PASTE


def unread(view: View, model: str, *, again: bool) -> Iterator[UnreadMessage]:
    """Those never read, failed on, or read only by another model that was withdrawn."""
    outside = Outside(view)
    for record in view.records():
        if record.kind not in ("note", "correction") or record.is_carrier:
            continue
        attempts = attempts_on(view, record.position)
        is_read = bool(attempts) and _stands(view, attempts[-1], model)
        if (again or not is_read) and (text := view.serves(record)):
            yield _message(record, text, attempts, is_read)._replace(is_outside=record in outside)


def attempts_on(view: View, position: int) -> list[Attempt]:
    attempts = view.model_runs.attempts.get(("extract", position), ())
    return [attempt for attempt in attempts if attempt.position <= view.cut.known]


def _stands(view: View, attempt: Attempt, model: str) -> bool:
    """A model that was withdrawn does not get its records back, or a worker would undo that."""
    is_withdrawn = view.retraction(attempt.position) is not None
    return attempt.error is None and (attempt.model == model or not is_withdrawn)


def _message(
    record: StoredRecord, text: str, attempts: list[Attempt], is_read: bool
) -> UnreadMessage:
    failures = []
    for attempt in reversed(attempts):
        if attempt.error is None:
            break
        failures.append(attempt)
    return UnreadMessage(
        said_at=record.said_at,
        position=record.position,
        session=record.session,
        source=record.source,
        length=len(text),
        is_junk=record.traits.junk,
        failures=len(failures),
        unusable_answers=sum(failure.unusable for failure in failures),
        last_read=attempts[-1].position if is_read else 0,
    )

"""What `extract` and `reflect` share: a model that fails is logged, and asked again later."""

import logging
from collections.abc import Callable, Mapping, Sequence

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.unit_of_work import commit
from mnemolog.domain.errors import ModelError
from mnemolog.domain.events import Entry, Event, ModelAsked
from mnemolog.domain.ports import LanguageModel
from mnemolog.projections.state.insights import Task
from mnemolog.projections.state.view import View

_logger = logging.getLogger(__name__)
FAILURES_IN_A_ROW = 3
"""After this many, a run ends."""

Question = Callable[[], Sequence[Event]]


def reported(error: Exception) -> str:
    """What may be logged of a failure. Another's message may quote a record; ours never does."""
    message = (isinstance(error, ModelError) and str(error)) or type(error).__name__
    _logger.warning("A language model failed: %s", message)
    return message


def ask_each(
    access: Access,
    before: View,
    task: Task,
    model: LanguageModel,
    questions: Mapping[int, Question],
) -> list[Entry]:
    """Gives the proposals. No lock is held while the model thinks. What failed least is first."""
    attempts = before.model_runs.attempts
    in_a_row = 0
    proposals: list[Entry] = []
    for position in sorted(questions, key=lambda at: len(attempts.get((task, at), ()))):
        with access.view() as view:
            if not _still_open(view, before, task, position):
                continue
        events, error = _ask(questions[position])
        attempt = ModelAsked(task=task, model=model.name, targets=(position,), error=error)
        proposals += _log_answer(access, before, events, attempt)
        in_a_row = in_a_row + 1 if error else 0
        if in_a_row == FAILURES_IN_A_ROW:
            break
    return proposals


def _log_answer(
    access: Access, before: View, proposals: Sequence[Event], attempt: ModelAsked
) -> list[Entry]:
    """Unless the record was erased, or another worker got an answer, while the model thought."""

    def plan(space: Reading) -> tuple[list[Event], None]:
        wanted = _still_open(space.view, before, attempt.task, attempt.targets[0])
        return [*proposals, attempt] if wanted else [], None

    entries, _ = commit(access, plan, lambda topic: topic == ModelAsked.topic)
    return entries[:-1]


def _still_open(view: View, before: View, task: Task, position: int) -> bool:
    exists = view.stream == before.stream and position in view.all_records
    return exists and not view.model_runs.answered(task, position)


def _ask(question: Question) -> tuple[Sequence[Event], str | None]:
    try:
        return question(), None
    except Exception as error:  # noqa: BLE001 - a host's model may raise anything
        return (), reported(error)

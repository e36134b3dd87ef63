"""`extract` and `withdraw`. No lock is held while the model thinks."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import orjson

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.queries.searches import searching
from mnemolog.api.application.unit_of_work import commit, execute
from mnemolog.domain.commands.proposals import Extract, Withdraw, decide_withdrawal
from mnemolog.domain.errors import InvalidInput, ModelError
from mnemolog.domain.events import Event, Linked, ModelAsked, Recalled, Retracted
from mnemolog.domain.facts.attributes import attribute_key
from mnemolog.domain.ids import event_id
from mnemolog.domain.language.cues import safety_spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import match_key
from mnemolog.domain.ports import LanguageModel
from mnemolog.domain.proposals.screen import Screen
from mnemolog.domain.proposals.sheet import Findings, Sheet, Stretch, stretches, worth_reading
from mnemolog.domain.results.links import Extraction, Withdrawal
from mnemolog.infrastructure.models.endpoint import RequestFailed
from mnemolog.infrastructure.models.prompts import (
    INSTRUCTIONS,
    SCHEMA,
    UnusableAnswer,
    material,
    read_findings,
)
from mnemolog.projections.queries import proposals
from mnemolog.projections.queries.link_listing import is_settled
from mnemolog.projections.queries.proposals import attempts_on, unread
from mnemolog.projections.recall.sheets import sheets
from mnemolog.projections.state.links import StoredLink
from mnemolog.projections.state.view import View

_logger = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 3
"""After this many, a run ends."""


class ProposalReading(Reading):
    """It satisfies `Proposable` and `Models`, where the methods are described."""

    def counts(self, position: int) -> bool:
        record = self.view.find_record(position)
        return record is not None and self.view.status(record) == "live"

    def has_given_facts(self, position: int) -> bool:
        return bool(self.record(position).facts)

    def has_proposed_value(self, position: int, value: str) -> bool:
        claims = self.view.claims(self.record(position))
        return any(each.basis == "proposed" and each.value == match_key(value) for each in claims)

    def borrowed_for(self, position: int) -> set[int]:
        claims, found = self.view.all_claims, set[int]()
        for claim in claims.by_record.get(position, ()):
            found.update(claims.borrowed.get(claim.position, ()))
        return found

    def safety_needs(self, position: int) -> list[Span]:
        record = self.record(position)
        if not record.trusted:
            return []
        allergies = [each.statement.span for each in self.view.claims(record) if each.is_allergy]
        return safety_spans(record.text, record.voice) + allergies

    def holders(self, subject: str, attribute: str) -> list[tuple[int, str]]:
        found = []
        slot = (match_key(subject), attribute_key(attribute), "")
        for claim in self.view.all_claims.by_slot.get(slot, ()):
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
        for other in self.view.all_links.by_origin.get(link.origins[0], ()):
            is_alike = (other.relation, other.spans) == (link.relation, link.spans)
            if is_alike and other.origins == link.origins and not self._is_withdrawn(other):
                return True
        return False

    def _is_withdrawn(self, link: StoredLink) -> bool:
        """Whether it went with all that its model proposed, and not on its own demerits."""
        amendments = self.view.amendments
        retraction = amendments.retraction(link.position, self.view.cut)
        return retraction is not None and len(amendments.rows[retraction.position]) > 1

    def models(self) -> list[str]:
        return proposals.models(self.view)

    def proposals_of(self, model: str) -> list[int]:
        return proposals.proposals_of(self.view, model)


_PREAMBLE = f"{INSTRUCTIONS}\n\n{orjson.dumps(SCHEMA).decode()}"

_Answered = list[tuple[Sheet, Findings]]


def extract(access: Access, command: Extract, model: LanguageModel | None) -> Extraction:
    if model is None:
        raise InvalidInput("extract needs a model: pass model= here or to MemoryStore")
    access.runtime.database.check_writable()
    with access.view() as view:
        messages = list(unread(view, model.name, again=command.again))
        consent = view.consent.granted
        run = _Run(access, command, model, view.stream, view.cut.known)
    for stretch in stretches(messages, consent=consent, limit=command.limit):
        if not run.read(stretch):
            break
    counts = {"records": 0, "facts": 0, "failures": 0, **run.counts}
    return Extraction(
        **counts, unread=worth_reading(messages) - counts["records"] - run.passed_over
    )


class _Run:
    """One call of `extract`. Each stretch is logged as soon as it is read."""

    def __init__(
        self, access: Access, command: Extract, model: LanguageModel, stream: str, start: int
    ) -> None:
        self._access, self._command, self._model = access, command, model
        self._stream, self._start = stream, start
        self._failures_in_a_row = 0
        self.counts: Counter[str] = Counter()
        """By the fields of `Extraction`."""
        self.passed_over = 0
        """The records that were erased, or read by another worker, before their turn came."""

    def read(self, stretch: Stretch) -> bool:
        """Gives whether the run may go on."""
        shown = self._sheets(stretch)
        prompts = [material(sheet) for sheet in shown]
        if not self._can_afford(prompts):
            # A long record that needs more than the limits allow must not hold up all the others.
            return len(prompts) > 1
        answered: _Answered = []
        try:
            for sheet, prompt in zip(shown, prompts, strict=True):
                answered.append((sheet, self._ask(prompt)))
        except Exception as error:  # noqa: BLE001 - a host's model may raise anything
            self._log_failure(stretch, shown, error)
            self._failures_in_a_row += 1
            return self._failures_in_a_row < FAILURES_IN_A_ROW
        self._log_answers(stretch, answered)
        self._failures_in_a_row = 0
        return True

    def _sheets(self, stretch: Stretch) -> list[Sheet]:
        # Without consent a stretch has one session, and is shown what a recall in it could be.
        call = Recalled(session=stretch[0].session)
        with searching(self._access, call, "", all_vectors=True) as ready:
            still_open = self._still_open(ready.scope.view, stretch)
            positions = [each.position for each in still_open] if worth_reading(still_open) else []
            return sheets(ready.scope, positions, with_vectors=ready.embedder is not None)

    def _still_open(self, view: View, stretch: Stretch) -> Stretch:
        """Less what was erased, or read by another worker, since the run began."""
        found = []
        for message in stretch if view.stream == self._stream else ():
            attempts = attempts_on(view, message.position)
            is_read = any(each.position > self._start and not each.error for each in attempts)
            if view.find_record(message.position) and not is_read:
                found.append(message)
        return found

    def _can_afford(self, prompts: list[str]) -> bool:
        max_calls, max_tokens = self._command.max_calls, self._command.max_tokens
        if max_calls is not None and self.counts["calls"] + len(prompts) > max_calls:
            return False
        spent = self.counts["prompt_tokens"] + self.counts["answer_tokens"]
        return max_tokens is None or spent + sum(map(self._tokens_of, prompts)) <= max_tokens

    def _tokens_of(self, prompt: str) -> int:
        return self._access.runtime.count_tokens(f"{_PREAMBLE}\n{prompt}")

    def _ask(self, prompt: str) -> Findings:
        self.counts.update(calls=1, prompt_tokens=self._tokens_of(prompt))
        # A host's model may change the schema that it is given.
        answer = self._model.complete(INSTRUCTIONS, prompt, orjson.loads(orjson.dumps(SCHEMA)))
        self.counts.update(answer_tokens=self._access.runtime.count_tokens(answer))
        return read_findings(answer)

    def _log_answers(self, stretch: Stretch, answered: _Answered) -> None:
        shown = {line.position for sheet, _ in answered for line in sheet.messages}

        def plan(space: Reading) -> tuple[list[Event], Counter[str]]:
            read = [m for m in self._still_open(space.view, stretch) if m.position in shown]
            if not read:
                return [], Counter()
            screen = Screen(self._model.name, ProposalReading(space.view, space.log))
            for sheet, findings in answered:
                screen.take(sheet, findings)
            asked = self._asked(read, screen.borrowed)
            counts = Counter(records=worth_reading(read), refused=screen.refused)
            counts.update(facts=screen.facts, endings=screen.endings, links=screen.links)
            return [*screen.events(), asked], counts

        _, counts = commit(self._access, plan, self._command.is_affected_by)
        self.counts.update(counts)
        self.passed_over += worth_reading(stretch) - counts["records"]

    def _log_failure(self, stretch: Stretch, shown: list[Sheet], error: Exception) -> None:
        """A host's error may quote anything that was shown, so it is erased with any of that."""
        self.counts.update(failures=1)
        on_sheets = {position for sheet in shown for position, _ in sheet.texts()}
        was_too_long = isinstance(error, RequestFailed) and error.is_about_the_request
        unusable, message = was_too_long or isinstance(error, UnusableAnswer), reported(error)

        def plan(space: Reading) -> tuple[list[Event], None]:
            failed = [m for m in self._still_open(space.view, stretch) if not m.is_junk]
            if not failed or not all(map(space.view.find_record, on_sheets)):
                return [], None
            asked = self._asked(failed, tuple(sorted(on_sheets)))
            return [asked.model_copy(update={"error": message, "unusable": unusable})], None

        commit(self._access, plan, lambda topic: topic == ModelAsked.topic)

    def _asked(self, stretch: Stretch, rests_on: tuple[int, ...]) -> ModelAsked:
        read = tuple(message.position for message in stretch)
        return ModelAsked(task="extract", model=self._model.name, read=read, targets=rests_on)


def reported(error: Exception) -> str:
    """What may be logged of a failure. Another's message may quote a record; ours never does."""
    message = (isinstance(error, ModelError) and str(error)) or type(error).__name__
    _logger.warning("A language model failed: %s", message)
    return message


def withdraw(access: Access, command: Withdraw) -> Withdrawal:
    def decide(command: Withdraw, space: Reading) -> list[Retracted]:
        return decide_withdrawal(command, ProposalReading(space.view, space.log))

    def effect(space: Reading, events: Sequence[Event]) -> Withdrawal:
        targets = getattr(events[0], "targets", ())
        stated = filter(None, map(space.view.all_claims.rows.get, targets))
        return Withdrawal(
            id="",
            position=0,
            model=command.model,
            facts=sum(len(row.proposed) for row in stated),
            links=sum(space.view.topic(target) == Linked.topic for target in targets),
            insights=sum(target in space.view.proposals for target in targets),
        )

    [entry], _, report = execute(access, command, decide, effect)
    return replace(report, id=event_id(entry.stream, entry.position), position=entry.position)

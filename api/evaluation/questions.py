"""The user's labelled questions: reading them, asking them, and scoring an answer."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from mnemolog.api.evaluation.results import Asked, Prompt, Verdict
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import Frozen, parse
from mnemolog.domain.language.spans import REPLACED
from mnemolog.domain.language.words import UNSPACED, match_key
from mnemolog.domain.results.recalls import Hits
from mnemolog.infrastructure.importers import json_lines

Label = Annotated[str, Field(pattern=r"\S")]
Labels = Annotated[
    tuple[Label, ...], BeforeValidator(lambda given: given if type(given) is list else [given])
]


class _Line(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    place: str
    id: Label | None = None
    space: Label | None = None


class LabelledQuestion(_Line):
    question: Label
    evidence: Labels
    """The refs of the records that answer it. With none, the right answer is "unknown"."""
    answer: Labels = ()
    stale: Labels = ()
    """Values that were true once, and must not be handed out."""
    outdated: Labels = ()
    """The refs of the records that gave an earlier answer."""
    category: str | None = None
    asked_at: str | None = None
    session: str | None = None
    where: dict[str, Any] | None = None


class LabelledAnswer(_Line):
    question: Label | None = None
    arm: Label | None = None
    answer: str | None

    def is_for(self, question: LabelledQuestion) -> bool:
        return self.space in (None, question.space) and self.question in (None, question.question)


Line = TypeVar("Line", bound=_Line)


def read_questions(path: Path) -> list[LabelledQuestion]:
    """Each has an id: its own, or its number in the file."""
    questions: dict[str, LabelledQuestion] = {}
    for number, question in enumerate(_lines(path, LabelledQuestion), 1):
        id = question.id or str(number)
        if id in questions:
            raise InvalidInput(f"{question.place}: id: {id!r} is also at {questions[id].place}")
        questions[id] = question.model_copy(update={"id": id})
    if not questions:
        raise InvalidInput(f"{path.name} holds no questions")
    return list(questions.values())


def read_answers(
    path: Path, questions: Sequence[LabelledQuestion], arms: Sequence[str]
) -> dict[tuple[str, str], str]:
    """The answers by arm and question id. One that names no arm counts for all."""
    named: dict[tuple[str, str | None], list[LabelledQuestion]] = {}
    for question in questions:
        for key in ("id", question.id), ("question", question.question):
            named.setdefault(key, []).append(question)
    answers = {}
    for given in _lines(path, LabelledAnswer):
        key = ("id", given.id) if given.id else ("question", given.question)
        question = _answered(given, [each for each in named.get(key, ()) if given.is_for(each)])
        if given.arm not in (None, *arms):
            raise InvalidInput(f"{given.place}: arm: this run has only {', '.join(arms)}")
        for arm in [given.arm] if given.arm else arms:
            if (arm, question.id) in answers:
                raise InvalidInput(f"{given.place}: this question was answered already")
            answers[arm, question.id or ""] = given.answer or ""
    return answers


def _answered(answer: LabelledAnswer, matching: list[LabelledQuestion]) -> LabelledQuestion:
    if len(matching) != 1:
        raise InvalidInput(f"{answer.place}: it fits {len(matching)} questions; give the `id`")
    [question] = matching
    if question.evidence and not question.answer:
        raise InvalidInput(f"{question.place}: answer: is required to score {answer.place}")
    return question


def _lines(path: Path, model: type[Line]) -> Iterator[Line]:
    for place, data in json_lines(path):
        try:
            if not isinstance(data, dict):
                raise InvalidInput("write a JSON object, in braces")
            given = {k: v for k, v in data.items() if v is not None or model is LabelledAnswer}
            yield parse(model, {**given, "place": place})
        except InvalidInput as error:
            raise InvalidInput(f"{place}: {error}") from None


# Finds a labelled value in a text, and scores a model's answer by that.


_LETTER = rf"[^\W{UNSPACED}]"
_UNKNOWN = re.compile(
    r"\W*($|unknown\b|desconhecido\b|(eu )?não sei\b|no information\b|not (known|mentioned)\b"
    r"|(sorry\W+)?i (don't|do not|can't|cannot) (know|tell|say|remember|recall)\b)"
)


def stale_values(text: str, question: LabelledQuestion) -> list[str]:
    """A stale "York" is not found in a current "New York"."""
    found = []
    for value in question.stale:
        longer = [answer for answer in question.answer if _mentions(answer, [value])]
        rest = _pattern(longer).sub(" ", match_key(text)) if longer else text
        found += [value] if _mentions(rest, [value]) else []
    return found


def answer_verdict(answer: str, question: LabelledQuestion) -> Verdict:
    abstains = _UNKNOWN.match(match_key(answer)) is not None
    if not question.evidence and not question.answer:
        return "correct" if abstains else "wrong"
    if _mentions(answer, question.answer) and not stale_values(answer, question):
        return "correct"
    return "unknown" if abstains else "wrong"


def _mentions(text: str, values: Sequence[str]) -> bool:
    return _pattern(values).search(match_key(text)) is not None


def _pattern(values: Sequence[str]) -> re.Pattern[str]:
    """Whole words and whole numbers: "5" is not in "50" or "2.5"."""
    either = "|".join(re.escape(match_key(value)) for value in values)
    start = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))(?!(?<=\d[.,])\d)"
    end = rf"(?:(?!{_LETTER})|(?<!{_LETTER}))(?!(?<=\d)[.,]\d)"
    return re.compile(f"{start}(?:{either}){end}")


def ask(view: SpaceView, question: LabelledQuestion, k: int) -> tuple[Asked, Hits]:
    """It searches and does not recall, since a receipt would change what later questions find."""
    try:
        then = view.as_of(now=question.asked_at) if question.asked_at else view
        started = perf_counter()
        hits = then.search(question.question, k=k, session=question.session, where=question.where)
    except InvalidInput as error:
        raise InvalidInput(f"{question.place}: {error}".replace(": now:", ": asked_at:")) from None
    seconds = perf_counter() - started
    relevant = [hit for hit in hits if hit.relevant]
    context = "\n".join(hit.text for hit in relevant)
    evidence = list(dict.fromkeys(question.evidence))
    asked = Asked(
        id=question.id or "",
        space=view.name,
        question=question.question,
        category=question.category,
        evidence=evidence,
        refs=[hit.ref for hit in hits],
        context=context,
        delivered=bool(evidence) and {hit.ref for hit in relevant} >= set(evidence),
        stale=stale_values(context, question) if question.stale else None,
        prompt=_prompt(then, question, k) if question.outdated else None,
        milliseconds=round(1000 * seconds, 3),
    )
    return asked, hits


def _prompt(view: SpaceView, question: LabelledQuestion, k: int) -> Prompt:
    """A record of which a value was cut counts as outdated evidence no more."""
    hits = view.preview_recall(
        question.question, k=k, session=question.session, where=question.where
    ).hits
    shown = [hit for hit in hits if hit.relevant and not hit.disputed]
    has_current = any(hit.ref in question.evidence for hit in shown)
    has_outdated = any(
        hit.ref in question.outdated and REPLACED not in hit.text and not hit.corrected_by
        for hit in shown
    )
    if has_outdated:
        return "mixed" if has_current else "misleading"
    return "clean" if has_current else "neither"

import json
from datetime import date
from typing import Any

from mnemolog.infrastructure.models.prompts import (
    MAX_NOTES,
    MAX_PROMPT_CHARS,
    MAX_QUESTIONS,
    MAX_SENTENCE_CHARS,
    Note,
    ProposedInsight,
    propose_insights,
)


class ScriptedModel:
    """Gives its answers in turn, and then the last one again."""

    name = "scripted"

    def __init__(self, *answers: Any) -> None:
        self.answers = [one if isinstance(one, str) else json.dumps(one) for one in answers]
        self.shown: list[Any] = []

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        self.shown.append(json.loads(material))
        return self.answers[min(len(self.shown), len(self.answers)) - 1]


def dated(*texts):
    return [Note(date(2026, 5, 1), text) for text in texts]


def test_nothing_to_read_makes_no_call():
    model = ScriptedModel()
    assert propose_insights(model, []) == []


def test_insights_answer_the_models_own_questions_and_keep_wrong_citations():
    model = ScriptedModel(
        {"questions": ["What grows?", "What grows?", "When?"]},
        {"insights": [{"text": "Beans and kale.", "cites": [0, 1]}]},
        {"insights": [{"text": "In May.", "cites": [7, -1]}]},
    )
    assert propose_insights(model, dated("beans", "kale")) == [
        ProposedInsight("What grows?", "Beans and kale.", (0, 1)),
        ProposedInsight("When?", "In May.", (7, -1)),
    ]
    assert model.shown[2] == {
        "notes": [
            {"id": 0, "date": "2026-05-01", "text": "beans"},
            {"id": 1, "date": "2026-05-01", "text": "kale"},
        ],
        "question": "When?",
    }


def test_an_insight_that_the_server_ended_at_the_length_limit_is_dropped():
    cut = {"text": ("word " * 999)[:MAX_SENTENCE_CHARS], "cites": [0]}
    model = ScriptedModel({"questions": ["What grows?"]}, {"insights": [cut]})
    assert propose_insights(model, dated("beans")) == []


def test_calls_and_prompts_are_bounded_however_much_there_is():
    model = ScriptedModel({"questions": [f"Why {n}?" for n in range(50)]}, {"insights": []})
    propose_insights(model, dated("short", *["word " * 5000] * 100))
    notes = model.shown[0]["notes"]
    assert len(model.shown) == 1 + MAX_QUESTIONS
    assert (len(notes), notes[0]["text"]) == (MAX_NOTES, "short")
    assert sum(len(note["text"]) for note in notes) <= MAX_PROMPT_CHARS

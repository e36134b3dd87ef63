import json
from html.parser import HTMLParser

import pytest

from mnemolog import ChatModel
from mnemolog.api.evaluation.measures import quotes_truly
from tests.fakes import ScriptedModel

BOILER = {"question": "Where is the boiler?", "evidence": ["boiler"], "answer": "attic"}
HOME = {
    "question": "Where does Noor live?",
    "evidence": "ghent",
    "answer": "Ghent",
    "stale": "Porto",
}
NO_FACTS = "--arm", 'plain={"extract_facts": false}'
NOTES = ["The boiler needs a new valve", "The boiler hums at night", "The boiler dates from 2019"]


def values(run, name):
    return [arm["measures"][name]["value"] for arm in run["arms"]]


def test_recall_is_the_share_of_evidence_and_a_hit_is_any_of_it(evaluate, records):
    half = {"question": "When does the ferry leave?", "evidence": ["ferry", "boiler"]}
    none = {"question": "ferry", "evidence": ["typo"]}
    run = evaluate([BOILER, half, none], *records, "-k", 1)
    assert values(run, "recall") == [0.5]
    assert values(run, "hit") == [pytest.approx(2 / 3)]
    assert 0 < values(run, "p50")[0] <= values(run, "p99")[0]
    assert "'typo' (questions.jsonl, line 3)" in run["notices"][0]


def test_what_has_nothing_to_measure_is_not_measured(evaluate, command, records):
    measures = evaluate([BOILER], *records)["arms"][0]["measures"]
    for name in "contradictions", "fidelity", "answers":
        assert measures[name] == {"value": None, "count": 0, "met": None}
    assert command([BOILER], *records).out.count("not measured") == 3


def test_an_arm_that_hands_out_a_stale_value_fails_the_contradiction_target(evaluate, records):
    run = evaluate([HOME], *records, *NO_FACTS, "--strict", status=1)
    assert values(run, "contradictions") == [0, 1]
    fired = [{f["setting"]: f["fired"] for f in arm["features"]} for arm in run["arms"]]
    assert fired[0]["extract_facts"] > fired[1]["extract_facts"] == 0


def test_a_feature_that_is_on_but_never_fires_is_shown_so(command, records):
    lines = [line.split() for line in command([BOILER], *records).out.splitlines()]
    assert ["current", "use_vectors", "true", "never"] in lines
    assert ["current", "strength_weight", "0.3", "questions:", "1"] in lines


def test_an_arm_s_cap_erases_in_its_own_copy_only(evaluate, records):
    arms = "--arm", 'none={"max_records": 0}', "--arm", "same={}"
    run = evaluate([BOILER], *records, *arms)
    assert values(run, "recall") == [1, 0, 1]
    assert run["arms"][1]["features"][-1]["fired"] == 4


def test_a_question_is_asked_at_its_own_time(evaluate, records):
    run = evaluate([{**HOME, "asked_at": "2024-03-01", "evidence": "porto"}], *records)
    assert run["arms"][0]["questions"][0]["refs"] == ["porto"]


@pytest.mark.parametrize(
    ("labels", "answer", "verdict"),
    [
        (BOILER, "In the Attic.", "correct"),
        (BOILER, "I don’t know", "unknown"),
        (BOILER, None, "unknown"),
        (BOILER, "Near the attics", "wrong"),
        (HOME, "Porto or Ghent", "wrong"),
        ({**HOME, "answer": "New York", "stale": "York"}, "New York", "correct"),
        ({**BOILER, "answer": 5}, "2.5 or 50", "wrong"),
        ({**BOILER, "answer": "杭州"}, "她在杭州住", "correct"),
        ({"question": "Who has a parrot?", "evidence": []}, "Unknown.", "correct"),
        ({"question": "Who has a parrot?", "evidence": []}, "Noor", "wrong"),
    ],
)
def test_answers_are_scored(evaluate, records, write, labels, answer, verdict):
    answers = write("answers.jsonl", [{"question": labels["question"], "answer": answer}])
    run = evaluate([labels], *records, "--answers", answers)
    assert run["arms"][0]["questions"][0]["verdict"] == verdict


def test_a_lucky_guess_is_told_apart_from_a_delivered_answer(command, records, write):
    answers = write("answers.jsonl", [{"id": 1, "answer": "cellar"}, {"id": 2, "answer": "attic"}])
    out = command([BOILER, {**BOILER, "question": "heating"}], *records, "--answers", answers).out
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert lines[-2:] == ["current delivered 0 0 1", "current not delivered 1 0 0"]


def test_quoting_insights_are_checked_against_their_sources(evaluate, space, path):
    sources = space.remember_many({"text": text, "actor": "Ana"} for text in NOTES)
    space.remember_many({"text": text} for text in ("Rent is 900", "The ferry leaves at nine"))
    assert values(evaluate([BOILER], "--db", path, "--reflect"), "fidelity") == [1]
    assert space.insights() == []
    [insight] = space.reflect()
    for old, new in ("3 rec", "4 rec"), ("Ana", "Bo"), ("hums", "leaks"), ("”", "” So it is."):
        assert not quotes_truly(insight.text.replace(old, new, 1), sources)


def test_a_judge_can_fail_an_insight_that_the_engine_lets_stand(evaluate, space, path, monkeypatch):
    space.remember_many({"text": text} for text in [*NOTES, "Rent is 900", "The ferry is late"])
    proposal = {"text": "The boiler needs a new pump.", "cites": [0]}
    space.reflect(
        model=ScriptedModel(
            lambda given, _: (
                {"insights": [proposal]} if "question" in given else {"questions": ["?"]}
            )
        )
    )
    assert "need --model" in evaluate([BOILER], "--db", path)["notices"][-1]

    def complete(self, instructions, material, schema):
        given = json.loads(material)
        return json.dumps({"supported": given["claim"][:-1] in given["sources"][0]["text"]})

    monkeypatch.setattr(ChatModel, "complete", complete)
    run = evaluate([BOILER], "--db", path, "--model", "judge", "--model-url", "http://localhost/v1")
    assert run["arms"][0]["measures"]["fidelity"] == {"value": 0.5, "count": 2, "met": False}


def test_a_regression_fails_unless_it_is_tolerated(evaluate, command, records, write, tmp_path):
    saved, questions = tmp_path / "run.json", [BOILER, HOME]
    command(questions, *records, "--save", saved)
    command(questions, *records, "--baseline", saved)
    fewer = "--records", write("fewer.jsonl", [{"ref": "ghent", "text": "Noor lives in Ghent"}])
    run = evaluate(questions, *fewer, "--baseline", saved, status=1)
    assert "current: Recall@10 was 100.0% and is 50.0%" in run["regressions"]
    command(questions, *fewer, "--baseline", saved, "--tolerance", 0.5)
    assert "other questions" in command([BOILER], *records, "--baseline", saved, status=1).err


def test_the_page_has_plots_and_keeps_text_as_text(command, records, tmp_path):
    markup = '<img src="x"><script>alert(1)</script>'
    question = {"question": markup, "evidence": [markup], "category": markup}
    command([question], *records, "--arm", "<b>={}", "--html", tmp_path / "page.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text())
    assert tags.count("polyline") == 4
    assert not {"img", "script", "b", "link"} & set(tags)
    assert markup in texts


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        ([], [], "is empty"),
        ([BOILER, {"question": "x"}], [], "line 2: evidence: is required"),
        ([{**BOILER, "evidense": []}], [], "line 1: evidense: unknown field"),
        ([{**BOILER, "asked_at": "soon"}], [], "line 1: asked_at"),
        ([{**BOILER, "space": "other"}], [], "'other' has no records"),
        ([{**BOILER, "id": "a"}] * 2, [], "'a' is also at"),
        ([BOILER], ["--arm", 'a={"colapse": true}'], "--arm a: colapse: unknown field"),
        ([BOILER], ["--arm", "a={"], "not JSON"),
        ([BOILER], ["--known", "3"], "--records has none"),
        ([BOILER], ["--tolerance", "nan"], "--tolerance"),
    ],
)
def test_bad_input_is_named(command, records, questions, options, message):
    assert message in command(questions, *records, *options, status=1).err


def test_a_bad_record_is_named_by_its_line(command, write):
    records = write("bad.jsonl", [{"text": "fine"}, {"text": "x", "colour": "red"}])
    assert "bad.jsonl, line 2" in command([BOILER], "--records", records, status=1).err

"""Current, clean and misleading prompts, for questions that name their outdated evidence."""

RECORDS = [
    {"ref": "old", "text": "We hold the team meeting on Monday at 10", "at": "2024-01-01"},
    {"ref": "new", "text": "From now on we hold the team meeting on Thursday", "at": "2024-06-01"},
]
LABELS = {"evidence": "new", "outdated": "old"}


def test_a_prompt_is_told_by_the_evidence_that_it_holds(evaluate, command, write):
    questions = [{"question": "team meeting", **LABELS}, {"question": "Monday", **LABELS}]
    records = "--records", write("meetings.jsonl", RECORDS)
    [arm] = evaluate(questions, *records)["arms"]
    assert [each["prompt"] for each in arm["questions"]] == ["mixed", "mixed"]
    values = [arm["measures"][name]["value"] for name in ("current", "clean", "misleading")]
    assert values == [1, 0, 0]
    assert "Misleading prompts" in command(questions, *records).out


def test_an_outdated_ref_that_the_space_lacks_is_named(evaluate, records):
    question = {"question": "boiler", "evidence": "boiler", "outdated": "typo"}
    assert "has no 'typo'" in evaluate([question], *records)["notices"][0]

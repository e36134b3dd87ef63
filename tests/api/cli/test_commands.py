import io
import sys

import pytest

from tests.answers import has_number

HARBOUR = "Harbour project reference: HARBOR-314. Folder colour: teal."


def test_a_correction_shows_in_recall_history_diff_and_past_views(cli):
    id = cli.json("remember", HARBOUR, "--actor", "alice")["id"]
    cli.text(
        "correct",
        id,
        "HARBOR-620",
        "--replaces",
        "HARBOR-314",
        "--actor",
        "bob",
        "--reason",
        "typo",
    )
    prompt = cli.text("recall", "Harbour reference", "--text")
    assert "HARBOR-620" in prompt and "teal" in prompt and not has_number(prompt, "314")
    assert "HARBOR-314" in cli.text("search", "Harbour", "--known", 1)
    assert "replaced" in cli.text("search", "Harbour", "--history")
    assert {"bob", "typo"} <= set(cli.text("history", id).split())
    assert "HARBOR-620" in cli.text("facts")
    assert [fact["value"] for fact in cli.json("diff", 1, 2)["facts_removed"]] == ["HARBOR-314"]
    assert "HARBOR-620" in cli.text("diff", 1)
    assert [event["topic"] for event in cli.json("events", "--after", 1)] == [
        "corrected",
        "recalled",
    ]


def test_every_field_of_a_record_can_be_given(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Plano básico\n".encode())))
    fact = '{"subject": "ana", "attribute": "plan", "value": "Basic"}'
    record = cli.json(
        *("remember", "-", "--at", "2024-01-01", "--ttl", "36500d", "--fact", fact, "--pinned"),
        *("--metadata", '{"floor": 5}', "--salience", 0.5, "--ref", "r"),
    )
    assert (record["text"], record["expires"][:4], record["pinned"]) == (
        "Plano básico",
        "2123",
        True,
    )
    assert cli.json("facts")[0]["value"] == "Basic"
    assert cli.json("facts", "--now", "2023-01-01") == []
    assert cli.json("search", "plano", "--where", '{"floor": {"gte": 3}}')["hits"]
    assert not cli.json("search", "plano", "--where", '{"floor": 1}')["hits"]


def test_consent_is_named_when_it_leaves_records_out(cli):
    cli.text("remember", "The boiler is in the attic", "--session", "monday")
    assert "consent" in cli.run("search", "boiler").err
    assert (
        cli.json("consent", "grant", "--actor", "ana", "--retention", "30d")["retention"] == "P30D"
    )
    assert "attic" in cli.text("search", "boiler")
    revoked = cli.text("consent", "revoke")
    assert "No consent" in revoked and "expire after 30 days." in revoked
    assert "granted by ana" in cli.text("consent", "--known", 2)


def test_a_missing_model_is_named_and_words_still_find(cli, tmp_path):
    cli.text("remember", "The boiler is in the attic")
    ran = cli.run("search", "boiler", "--embedder", tmp_path / "no-model")
    assert "attic" in ran.out
    assert "words" in ran.err and ran.err.count("\n") == 1


def test_a_recall_can_be_listed_traced_replayed_and_judged(cli):
    id = cli.json("remember", "The boiler is in the attic")["id"]
    cli.text("remember", "The boiler is old", "--session", "other")
    recall = cli.json("recall", "boiler", "--budget", 200)
    assert recall["id"] in cli.text("receipts")
    steps = cli.json("trace", recall["id"])["steps"]
    assert [(s["state"], s["check"]) for s in steps] == [
        ("admitted", "unchecked"),
        ("stored", None),
    ]
    assert "consent" in cli.text("trace", recall["id"])
    [step] = cli.json("trace", recall["id"], "--containing", steps[-1]["record_id"])["steps"]
    assert step == steps[-1]
    assert cli.json("replay", recall["id"])["text"] == recall["text"]
    assert "1 memory" in cli.text("feedback", "confirmed", "--recall", recall["id"])
    assert cli.json("explain", id)["memory"]["signals"] == 1


def test_an_observed_pattern_is_surfaced_until_its_signal_is_retracted(cli):
    for context in "ababa":
        id = cli.json("observe", "Deploys fail on Fridays", "--context", context)["id"]
    signal = cli.json("signal", id)["id"]
    assert "reutilizável" in cli.text("surface", "--language", "pt")
    assert cli.text("explain", id).count("user: Deploys fail on Fridays") == 5
    cli.text("retract", signal)
    assert cli.json("surface")["memories"] == []
    assert cli.json("memories", "--language", "pt")["memories"][0]["label"] == "consolidado"


def test_the_nearest_miss_is_named_until_there_is_a_pattern(cli):
    for id in "ab":
        cli.text("track", "task", id, "--title", f"Task {id}", "--due", "2024-01-03")
    assert "2 of the 3 tasks" in cli.text("memories")
    assert cli.json("config", "rules.overload.min_tasks=2")["rules"]["overload"]["min_tasks"] == 2
    [memory] = cli.json("memories")["memories"]
    assert "Task b (task, open, due 2024-01-03)" in cli.text("explain", memory["id"])
    assert cli.json("track", "task", "a", "--due", "")["due"] is None


def test_a_rule_of_ones_own_is_loaded_from_the_working_folder(cli, file, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    file(
        "house_rules.py",
        "from mnemolog import Occurrence, Pattern, Rule",
        "class Busy(Rule):",
        "    name = 'busy'",
        "    def find(self, work):",
        "        yield Pattern('Busy.', [Occurrence(t.created) for t in work.of('task')], [])",
    )
    cli.text("track", "task", "a")
    cli.text("config", "rules.busy.enabled=true", "--rule", "house_rules:Busy")
    assert "Busy." in cli.text("memories", "--rule", "house_rules:Busy")


def test_an_untrusted_correction_says_that_it_only_opened_a_conflict(cli):
    id = cli.json("remember", "I live in Porto.", "--actor", "ana")["id"]
    ran = cli.run("correct", id, "Oslo", "--source", "web_search")
    assert "old text stands" in ran.err
    assert ran.out.startswith("Disputed: ")
    assert "Oslo" in cli.text("conflicts")


def test_a_pin_can_be_undone(cli):
    id = cli.json("remember", "Never deploy on Fridays")["id"]
    for command, pinned in (("pin", True), ("unpin", False)):
        cli.text(command, id)
        assert cli.json("explain", id)["memory"]["pinned"] is pinned


def test_forgetting_can_be_tried_first_and_names_the_twins(cli):
    id, twin = (cli.json("remember", "My parrot is Quillo")["id"] for _ in range(2))
    assert cli.json("forget", id, "--dry-run")["dry_run"]
    assert twin in cli.run("forget", id).err
    assert "1 record" in cli.text("forget", twin)
    assert "Quillo" not in cli.text("export")


@pytest.mark.parametrize(("answer", "left"), [("y\n", 0), ("n\n", 1), ("", 1)])
def test_erase_asks_first(cli, monkeypatch, answer, left):
    cli.text("remember", "Hello")
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    assert cli.run("erase").status == left
    assert len(cli.json("spaces")) == left


def test_a_sweep_takes_every_space_that_it_can_open(cli, break_space):
    expired = ("remember", "Old", "--at", "2020-01-01", "--ttl", "1d", "--space")
    cli.text(*expired, "a")
    cli.text(*expired, "b")
    assert cli.text("sweep", "--dry-run").count("Would erase") == 2
    break_space("a")
    ran = cli.run("sweep")
    assert (ran.status, ran.out) == (1, "b: Erased 1 event: 1 record.\n")
    assert "a: it is damaged" in ran.err


def test_health_repair_and_reindex_report(cli):
    cli.text("remember", "Hello")
    assert "Records by tier" in cli.text("health")
    assert cli.json("health", "--repair")["monitors"]
    assert cli.json("reindex") == {"records": 0}
    assert cli.json("erase", "--yes")["records"] == 1


def test_reindexing_without_an_embedder_says_that_the_vectors_are_gone(cli):
    cli.text("remember", "Never deploy on Fridays")
    assert "vectors were dropped" in cli.run("reindex").err

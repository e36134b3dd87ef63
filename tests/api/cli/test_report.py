import json
from pathlib import Path

from mnemolog.api.report import checker


def test_a_report_is_written_and_then_checked_without_its_store(cli, path):
    id = cli.json("remember", "The rent is 900")["id"]
    cli.text("audit", "--save-anchors", "heads.txt")
    assert "discloses 1 of the log's 1 events" in cli.text("report", id)
    assert "exists" in cli.error("report", id)
    data = cli.json("report", id)
    path.unlink()

    said = cli.text("report", "--check", f"report-{id}.html", "--anchors", "heads.txt")
    assert "its confidence is 37" in said and "holds the anchor at event 1" in said
    Path("r.json").write_text(json.dumps(data, indent=2), "utf-16")
    assert cli.json("report", "--check", "r.json")["ok"]
    data["conclusion"]["confidence"] = 96
    Path("r.json").write_text(json.dumps(data))
    failed = cli.run("report", "--check", "r.json")
    assert failed[:2] == (1, "FAILED: the events give another confidence: 37.\n")
    assert "no report" in cli.run("report", "--check", "heads.txt").out
    assert cli.text("report", "--checker") == Path(checker.__file__).read_text("utf-8")

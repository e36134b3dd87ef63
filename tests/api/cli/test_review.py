import io

import pytest

from tests.answers import has_number

TURNS = (
    "I prefer window seats on flights",
    "My rent is 900 a month",
    "I always like a window seat when I fly",
    "The landlord has put my rent up to 975 a month now",
)


@pytest.fixture
def ids(cli):
    cli.text("config", "extract_facts=false")
    return [cli.json("remember", text)["id"] for text in TURNS]


@pytest.fixture
def review(cli, monkeypatch):
    def review(typed, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli.run("review", *words)

    return review


def test_a_link_is_made_listed_and_retracted(cli, ids):
    made = cli.json("link", ids[3], "updates", ids[1], "--replaces", "900", "--actor", "bo")
    assert not has_number(cli.text("recall", "rent", "--text"), "900")
    [link] = cli.json("links", ids[1])
    assert (link["id"], link["actor"], link["replaces"]) == (made["id"], "bo", "900")
    cli.text("retract", made["id"])
    assert "it was retracted" in cli.text("links")
    assert "said after" in cli.error("link", ids[1], "updates", ids[3])


def test_a_link_without_the_authority_says_so(cli, ids):
    assert "does not stand" in cli.run("link", ids[2], "restates", ids[0], "--source", "tool").err


def test_review_saves_each_answer_and_does_not_ask_again(cli, ids, review):
    assert "Accepted 1, rejected 0, left 0." in review("what\ny\n", "--only", "restates").out
    assert cli.json("explain", ids[0])["memory"]["occurrences"] == 2
    assert "Accepted 0, rejected 1, left 0." in review("n\n").out
    assert review("").out == "Nothing to review.\n"
    assert "outdated" not in cli.text("recall", "rent", "--text")


def test_review_can_replace_a_few_words_and_asks_again_after_a_slip(cli, ids, review):
    ran = review("w\n800\nw\n900\n", "--only", "updates")
    assert "not in the target" in ran.err
    assert [link["replaces"] for link in cli.json("links")] == ["900"]


@pytest.mark.parametrize("typed", ["", "q\n", "\ns\n"])
def test_review_writes_nothing_unless_it_is_told_to(cli, ids, review, typed):
    ran = review(typed)
    assert ran.status == 0 and "left 2." in ran.out
    assert cli.json("links") == []


def test_suggestions_are_listed_a_batch_at_a_time(cli, ids):
    assert cli.json("suggestions", "--batch", "1") == cli.json("suggestions") != []
    assert cli.json("suggestions", "--batch", "2") == []

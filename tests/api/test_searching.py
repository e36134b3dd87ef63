import math
import time
from datetime import date

import pytest

from mnemolog import EmbedderError, InvalidInput, MemoryStore
from mnemolog.domain.language.questions import unrelated_samples
from tests.fakes import WordEmbedder

NOTES = [
    "我周末去杭州看奶奶",
    "我喜欢在北京吃烤鸭",
    "A reunião foi adiada para sexta",
    "Встреча перенесена на пятницу",
    "الاجتماع في القاهرة يوم الجمعة",
    "ฉันจะไปเชียงใหม่วันศุกร์",
    "The backups are in D:\\old\\ on the server",
    "Ticket HARBOR-620 is closed",
    "Ticket HARBOR-314 is open",
]


def texts(view, query, **options):
    return [hit.text for hit in view.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ("杭州", 0),
        ("reuniao", 2),
        ("встреча", 3),
        ("القاهرة", 4),
        ("เชียงใหม่", 5),
        ("D:\\old\\", 6),
        ("HARBOR-620", 7),
    ],
)
def test_words_of_any_script_paths_and_identifiers_rank_first(space, query, index):
    space.remember_many({"text": text} for text in NOTES)
    assert texts(space, query)[0] == NOTES[index]


@pytest.mark.parametrize("query", ["of the", '"(', "", "   ", "*", "\0"])
def test_a_query_that_says_nothing_is_no_error(space, query):
    space.remember("Rent is 900")
    assert space.recall(query).text == ""


@pytest.fixture(params=["Pacific/Kiritimati", "America/Adak"])
def server_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_a_relative_date_is_found_by_the_day_it_means(space, server_zone):
    space.remember("I sold the van yesterday", at="2021-03-10")
    space.remember("I sold the bike yesterday", at="2021-07-20")
    space.remember("I sold the piano", at="2021-09-01")
    assert texts(space, "What was sold on 9 March 2021?")[0] == "I sold the van yesterday"


def test_the_end_of_a_long_text_is_found_and_fits_a_small_budget(space):
    filler = " ".join(f"Line {number} is about gardens." for number in range(600))
    space.remember(f"{filler} By the way, the spare key is in the blue pot")
    recall = space.recall("Where is the spare key?", budget=80)
    assert "the spare key is in the blue pot" in recall.text
    assert recall.tokens <= 80


@pytest.fixture
def floors(space):
    for floor, source in ((1, "user"), (5, "tool"), (12, "user")):
        fields = {"metadata": {"floor": floor, "wing": f"w{floor:02}"}, "at": date(2025, floor, 1)}
        space.remember(f"Printer {floor}", source=source, actor=f"actor {floor}", **fields)
    space.remember("Printer 0", metadata={"floor": True, "source": "scan", "wing": ["w01"]})
    return lambda where: sorted(
        int(text.split()[1]) for text in texts(space, "printer", where=where)
    )


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"floor": {"gte": 3, "lte": 8}}, [5]),
        ({"floor": 1}, [1]),
        ({"floor": True}, [0]),
        ({"floor": {"ne": 5}}, [0, 1, 12]),
        ({"floor": {"in": [1, 12.0, 99]}}, [1, 12]),
        ({"floor": {"in": []}}, []),
        ({"wing": {"gt": "w01", "lt": "w12"}}, [5]),
        ({"source": "tool"}, [5]),
        ({"metadata.source": "scan"}, [0]),
        ({"actor": {"in": ["actor 1", "actor 5"]}, "floor": {"gt": 1}}, [5]),
        ({"at": {"gte": date(2025, 5, 1), "lt": "2025-12-01"}}, [5]),
        ({"absent": None}, [0, 1, 5, 12]),
    ],
)
def test_filters(floors, where, expected):
    assert floors(where) == expected


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"floor": {"between": [3, 8]}}, "unknown operator 'between'"),
        ({"floor": {"in": 3}}, "takes a list"),
        ({"floor": {"gt": math.nan}}, "nan"),
        ({"$or": []}, "give a field"),
        ({"at": {"gt": "soon"}}, "not an ISO time"),
    ],
)
def test_a_wrong_filter_is_an_error_even_in_an_empty_space(space, where, message):
    with pytest.raises(InvalidInput, match=message):
        space.search("printer", where=where)


def test_the_terms_of_why_add_up_to_the_score(open_store):
    space = open_store(embedder=WordEmbedder()).space("alice")
    space.remember_many({"text": text} for text in NOTES)
    hits = space.search("Ticket closed", k=3)
    assert [sum(hit.why.values()) for hit in hits] == pytest.approx(
        [h.score for h in hits], abs=1e-4
    )
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_crowd_of_twins_does_not_hide_the_other_memories(space):
    space.remember("The old boiler manual is on the shelf behind the stairs")
    space.remember_many([{"text": "boiler"}] * 700)
    assert len(space.search("boiler")) == 2


def test_reopening_and_rebuilding_embed_nothing_again(open_store):
    open_store(embedder=WordEmbedder()).space("alice").remember_many({"text": t} for t in NOTES)
    embedder = WordEmbedder()
    space = open_store(embedder=embedder).space("alice")
    assert space.repair().ok
    assert "meaning" in space.search("ticket")[0].why
    assert embedder.seen == ["ticket", *unrelated_samples("ticket")]


def test_an_embedder_of_another_size_is_an_error_until_the_space_is_reindexed(open_store):
    open_store(embedder=WordEmbedder(64, "small")).space("alice").remember("Rent is 900")
    space = open_store(embedder=WordEmbedder(96, "large")).space("alice")
    space.remember("The boiler is in the attic")
    with pytest.raises(EmbedderError, match=r"small \(64.*large \(96.*mnemolog reindex"):
        space.search("rent")
    assert space.health()["embedder"].verdict == "warn"
    assert space.reindex() == 2
    assert texts(space, "rent")[0] == "Rent is 900"


def test_a_failing_embedder_loses_nothing_is_reported_and_is_retried(open_store, location, caplog):
    embedder = WordEmbedder(fails_on="boiler")
    space = open_store(location, embedder=embedder).space("alice")
    notes = ["Rent is 900", "The boiler is in the attic", "The ferry leaves at nine"]
    space.remember_many({"text": text} for text in notes)
    health = space.health()
    assert (health["cache_lag"].value, health["embedder"].verdict) == (1, "warn")
    assert "RuntimeError" in caplog.text
    assert "boiler" not in caplog.text
    assert [texts(space, word)[0] for word in ("rent", "attic", "ferry")] == notes
    assert "1 record(s) were searched by words alone" in space.search("attic").notices[0]
    embedder.fails_on = None
    assert space.search("attic").notices == ()
    assert space.health().ok


def test_the_default_embedder_finds_a_paraphrase_and_admits_nothing_unrelated(path):
    with MemoryStore(path) as store:
        space = store.space("alice")
        space.remember_many({"text": t} for t in ("I am allergic to peanuts", "The car is a Volvo"))
        if space.health()["embedder"].verdict == "warn":
            pytest.skip("the default model is neither cached nor downloadable")
        assert "Volvo" in space.recall("Which automobile do we own?").text
        assert space.recall("Explain quantum chromodynamics").text == ""

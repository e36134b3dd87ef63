"""A recall answers what was asked: a time, a whole list, a long message, another language."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.recall import admitted, languages
from mnemolog import EmbedderError, MemoryStore, OnnxEmbedder

NOW = datetime(2025, 3, 12, 15, tzinfo=UTC)
NOTES = ["The dog is called Tango", "I am allergic to shellfish", "My dentist is Dr Okafor"]
PASTE = " ".join(
    f"The committee reviewed {topic} and asked the clerk to get three quotes before winter."
    for topic in ["the drains", "the hall roof", "grit bins", "the footpath", "grazing"] * 4
)


@pytest.fixture(scope="module")
def model():
    embedder = OnnxEmbedder()
    try:
        embedder.embed(["probe"])
    except EmbedderError as error:
        pytest.skip(str(error))
    return embedder


class Crowded:
    """Stands for another maker's model. It puts all texts close together, as E5 does."""

    name = "crowded"

    def __init__(self):
        self._model = OnnxEmbedder("Xenova/all-MiniLM-L6-v2")

    def embed(self, texts):
        vectors = self._model.embed(texts)
        return vectors + 0.08 * vectors.any(axis=1, keepdims=True)


@pytest.fixture(params=["words", "vectors", "crowded"])
def space(request, tmp_path):
    embedder = None if request.param == "words" else request.getfixturevalue("model")
    embedder = Crowded() if request.param == "crowded" else embedder
    with MemoryStore(tmp_path / "m.db", embedder=embedder, clock=lambda: NOW) as store:
        opened = store.space("ana")
        opened.grant_consent(actor="ana")
        yield opened


def relevant(space, query, **options):
    return [hit.text for hit in space.search(query, **options) if hit.relevant]


def remember(space, texts):
    space.remember_many([{"text": text} for text in texts])


def days_ago(days):
    return NOW - timedelta(days=days)


@pytest.mark.parametrize(
    "message",
    [
        f"{PASTE}\nUnrelated: who is my dentist?",
        f"Remind me of my dentist.\n{PASTE}",
        f"{PASTE} Who is my dentist? {PASTE}",
    ],
    ids=["after", "before", "within"],
)
def test_a_question_beside_a_pasted_page_is_answered(space, message):
    remember(space, NOTES)
    assert relevant(space, message) == ["My dentist is Dr Okafor"]


@pytest.mark.parametrize(
    "header",
    [
        'Message details:\n```json\n{{"message_id": "m{}", "chat": "dm", "sender": "u7"}}\n```\n\n',
        "[Gateway message {} from mobile] ",
    ],
)
def test_a_header_on_every_message_makes_nothing_relevant(space, header):
    notes = [header.format(number) + note for number, note in enumerate(NOTES)]
    remember(space, notes)
    assert relevant(space, header.format(9) + "What is the capital of Peru?") == []
    assert relevant(space, header.format(9) + "Who is my dentist?") == notes[-1:]


@pytest.mark.parametrize("space", ["vectors", "crowded"], indirect=True)
@pytest.mark.parametrize("name", languages())
def test_relevance_means_the_same_in_any_language_and_with_any_model(space, name):
    junk, right = admitted(space, languages()[name], 5)
    assert junk <= 0.05
    assert right >= 0.8


@pytest.mark.parametrize(
    ("notes", "query"),
    [
        (["내 차는 흰색 소나타야", "나는 땅콩 알레르기가 있어"], "내 차가 무슨 색이지?"),
        (["妹は福岡で看護師をしています", "車は白いプリウスです"], "妹の仕事は何でしたっけ？"),
        (["我家的猫叫团子", "我是上周到的"], "我的猫是什么颜色？"),
        (["אחותי גרה בחיפה", "הפגישה ביום חמישי"], "חיפה"),
        (["הפגישה ביום חמישי", "אחותי גרה בחיפה"], "מתי פגישה?"),
        (["יש פגישה מחר", "אחותי גרה בחיפה"], "מתי הפגישה?"),
    ],
)
def test_a_word_is_found_whatever_is_joined_to_it(space, notes, query):
    remember(space, notes)
    assert relevant(space, query) == notes[:1]


@pytest.mark.parametrize(
    "thanks", ["收到", "没问题", "谢谢", "ありがとうございます", "Muchas gracias", "Go ahead"]
)
def test_thanks_recall_nothing_in_any_language(space, thanks):
    notes = [
        "上周收到了物业的账单",
        "老板说请假没问题",
        "谢谢你帮我订了机票",
        "妹は看護師をしています",
    ]
    remember(space, [*notes, "Tengo muchas plantas", "Plan ahead"])
    assert relevant(space, thanks) == []


@pytest.mark.parametrize("space", ["vectors"], indirect=True)
@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("What did we talk about yesterday?", 1),
        ("What were we working on last week?", 7),
        ("Recap our conversation from two months ago", 60),
        ("Do que falámos ontem?", 1),
        ("¿De qué hablamos la semana pasada?", 7),
        ("De quoi avons-nous parlé hier ?", 1),
        ("Worüber haben wir vor zwei Monaten gesprochen?", 60),
        ("Di cosa abbiamo parlato ieri?", 1),
        ("Waar hebben we gisteren over gepraat?", 1),
        ("О чём мы говорили вчера?", 1),
        ("我们上周聊了什么？", 7),
        ("昨日は何を話しましたか？", 1),
        ("어제 무슨 얘기 했지?", 1),
        ("What did we discuss last time?", 1),
        ("Where did we leave off?", 1),
    ],
)
def test_a_question_about_a_time_gets_what_was_said_then(space, query, days):
    said = {60: "Last time I talked of a tent", 7: "Draft a letter", 1: "My laptop fan rattles"}
    space.remember_many([{"text": text, "at": days_ago(ago)} for ago, text in said.items()])
    assert relevant(space, query) == [said[days]]


def test_a_day_is_told_in_order(store):
    space = store.space("ana")
    said = ["The pole will not lock", "It still slips, so I will send you a photo of the screw"]
    for minute, text in enumerate(said):
        space.remember(text, at=datetime(2025, 3, 3, 10, minute, tzinfo=UTC))
    assert space.recall("What did we discuss on 3 March 2025?").text.splitlines()[1::3] == said


def test_last_time_is_the_session_before_this_one_and_needs_consent(space):
    for session, ago in ("tent", 9), ("damp", 3), ("fan", 0):
        space.remember(f"Help me with the {session}", session=session, at=days_ago(ago))
    assert relevant(space, "Where did we leave off?", session="fan") == ["Help me with the damp"]
    space.revoke_consent(actor="ana")
    assert relevant(space, "Where did we leave off?", session="fan") == []


@pytest.mark.parametrize(
    ("wording", "query"),
    [
        ("Elegimos {}", "¿Qué elegimos ayer?"),
        ("Wir haben {} gewählt", "Was haben wir gestern gewählt?"),
    ],
)
def test_a_relative_date_picks_among_like_notes(space, wording, query):
    chosen = {40: "Oslo", 1: "Lima", 9: "Riga"}
    space.remember_many([{"text": wording.format(v), "at": days_ago(d)} for d, v in chosen.items()])
    assert relevant(space, query)[0] == wording.format("Lima")


def test_here_in_german_is_not_yesterday_in_french(space):
    space.remember("Der Drucker klemmt", at=days_ago(1))
    assert relevant(space, "Was ist hier passiert?") == []


def test_a_total_needs_all_that_the_filter_lets_by(space):
    bought = ["Kettle, $30", "Two towels, $18", "A lamp for $42"]
    space.remember_many([{"text": text, "metadata": {"type": "order"}} for text in bought])
    remember(space, NOTES)
    found = relevant(space, "How much have I spent?", where={"type": "order"}, k=100)
    assert sorted(found) == sorted(bought)


ORDERS = [
    f"Please order {thing}"
    for thing in [
        "a kettle",
        "two towels",
        "a desk lamp",
        "printer paper",
        "coffee beans",
        "a yoga mat",
        "socks",
        "a\n    bike lock",
        "dog food",
        "light bulbs",
        "a frying pan",
        "batteries",
        "a phone case",
        "shampoo",
    ]
]


def left_out(recall):
    return int(
        re.fullmatch(r"<memory: (\d+) more relevant records did not fit>", last_line(recall))[1]
    )


def last_line(recall):
    return recall.text.splitlines()[-1]


def test_a_list_is_given_whole(space):
    remember(space, [*ORDERS, *NOTES])
    recall = space.recall("List all my orders")
    assert sorted(hit.text for hit in recall.hits if hit.relevant) == sorted(ORDERS)
    assert (len(recall.admitted), last_line(recall)) == (len(ORDERS), "</memory>")


@pytest.mark.parametrize("space", ["words", "vectors"], indirect=True)
def test_the_budget_decides_how_much_is_recalled_and_admits_no_junk(space):
    remember(space, [*ORDERS, *NOTES])
    recall = space.recall("What did I order?", budget=5000)
    admitted = [hit for hit in recall.hits if hit.record_id in recall.admitted]
    assert {hit.text for hit in admitted if not hit.brought_by} == set(ORDERS)
    # The thread of the dog food may go on to the dog.
    assert {hit.text for hit in admitted if hit.brought_by} <= {"The dog is called Tango"}
    assert len(space.recall("What did I order?", budget=5000, k=3).admitted) == 3


@pytest.mark.parametrize("style", ["default", "compact"])
@pytest.mark.parametrize("limit", [{"budget": 150}, {"budget": 220}, {"k": 4}])
def test_a_partial_list_says_how_many_more_there_are(store, limit, style):
    space = store.space("ana")
    remember(space, [*ORDERS, *NOTES])
    recall = space.recall("List all my orders", style=style, **limit)
    assert len(recall.admitted) + left_out(recall) == len(ORDERS)
    assert recall.tokens <= limit.get("budget", recall.tokens)
    assert space.replay(recall.id).text == recall.text
    assert space.confirm(recall.id, recall.text, model="m").submitted == recall.admitted
    space.remember(f"{recall.text}\nThanks, and the gate is stuck")
    assert space.search("relevant records fit") == []


def test_a_partial_list_from_several_spaces_says_so_too(store):
    remember(store.space("ana"), ORDERS[:7])
    remember(store.space("team"), ORDERS[7:])
    recall = store.recall(["ana", "team"], "List all my orders", budget=250)
    assert len(recall.admitted) + left_out(recall) == len(ORDERS)
    assert recall.tokens <= 250


def test_a_count_that_may_be_short_says_so(store):
    space = store.space("ana")
    remember(space, ORDERS)
    assert "at least" in last_line(space.recall("What did I order?", k=8, budget=200))


def test_the_order_of_hits_does_not_depend_on_how_many_are_asked_for(space):
    chance = random.Random(0)
    things = " ".join([*ORDERS, *NOTES]).split()
    turns = [
        {"text": " ".join(chance.sample(things, 6)), "session": f"s{n // 9}", "actor": "ab"[n % 2]}
        for n in range(300)
    ]
    space.remember_many(turns)
    for query in "order dog food", "Who is the dentist?":
        longest = [(hit.record_id, hit.score) for hit in space.search(query, k=1000)]
        for k in 1, 4, 10, 23, 30, 120:
            assert [(hit.record_id, hit.score) for hit in space.search(query, k=k)] == longest[:k]

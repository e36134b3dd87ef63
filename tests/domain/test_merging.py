import unicodedata

import pytest

from mnemolog.domain.memory.twins import may_collapse

SAME = [
    ("The boiler is in the attic", "the  boiler is in   the ATTIC."),
    ("I love hiking in the mountains.", "I really love hiking in the mountains!"),
    ("I love hiking", "Um, I absolutely love hiking"),
    ("The printer jams a lot", "Well, the printer really jams a lot..."),
    ("I don't drive", "I do not drive"),
    ("I enjoy jazz", "I like jazz"),
    ("I live in Porto", "I'm based in Porto"),
    ("Harbour project reference: H-1", "The reference of the Harbour project is H-1."),
    ("Gosto de café", "Gosto muito de café!"),
    ("A reunião correu bem", unicodedata.normalize("NFD", "a reunião correu realmente bem")),
    ("我周末去杭州", "我周末去杭州。"),
]
REWORDED = [
    ("I prefer window seats", "I prefer a window seat"),
    ("I prefer window seats", "I always prefer the window seat."),
    ("I prefer window seats", "Window seats are what I prefer"),
    ("I prefer window seats on long flights", "On long flights, I always prefer a window seat"),
    ("I love good stories", "I love a good story"),
    ("I drink tea in the morning", "In the morning I always drink tea"),
    ("Use tabs in this repo", "Always use tabs in this repo"),
    ("The printer needs toner", "Printer needs toner"),
    ("Prefiro lugares à janela", "Eu prefiro sempre um lugar à janela"),
]
DIFFERENT = [
    ("I have a cat", "I have cats"),
    ("I like chicken", "I like chickens"),
    ("I like the dog", "I like dogs"),
    ("I prefer Tom William", "I prefer Tom Williams"),
    ("I prefer window seats", "I prefer two window seats"),
    ("I prefer window seats", "I don't prefer a window seat"),
    ("I don't always drink tea", "I don't drink tea"),
    ("I'm always late", "I'm late"),
    ("I am a patient", "I am patient"),
    ("On Monday I swim", "I swim on Mondays"),
    ("I prefer a train to a bus", "I prefer a bus to a train"),
    ("Take 5 mg", "Take 50 mg"),
    ("Take 1.5 mg", "Take 15 mg"),
    ("Take 5 mg", "Take 5 g"),
    ("It draws 5 mW", "It draws 5 MW"),
    ("The balance is -5", "The balance is 5"),
    ("It costs $5", "It costs €5"),
    ("The code is aB3x", "The code is Ab3X"),
    ("The meeting is on Tuesday", "The meeting is on Thursday"),
    ("The report is due on Friday", "The report is due by Friday"),
    ("I prefer tea over coffee", "I prefer coffee over tea"),
    ("Maria reports to Tom", "Tom reports to Maria"),
    ("Maria reports to Tom", "Marta reports to Tom"),
    ("I am allergic to nuts", "I am not allergic to nuts"),
    ("The food was not very good", "The food was not good"),
    ("No, smoking is allowed", "No smoking is allowed"),
    ("The door is open", "The door is closed"),
    ("The door is open", "The door was open"),
    ("The door is open", "The door is open?"),
    ("The soup is hot", "The soup is too hot"),
    ("The key is under the mat", "The key is on the mat"),
    ("I have a few friends", "I have few friends"),
    ("I take vitamin A daily", "I take vitamin daily"),
    ("I love C", "I love C++"),
    ("I love C++", "I love C#"),
    ("Review went 👍", "Review went 👎"),
    ("I like jazz", "I like jazz 🙄"),
    ("I live in Paris, Texas", "I live in Paris, France"),
    ("I live in Porto", "I live in Porto with my wife"),
    ("I work as a nurse at Mercy", "I work as a doctor at Mercy"),
    ("I moved from Oslo to Ghent", "I moved from Porto to Ghent"),
    ("Gosto de café", "Não gosto de café"),
    ("A avó chegou", "A avô chegou"),
]
PERSONAL = [
    "I love hiking in the mountains",
    "My knee hurts",
    "We sold the van",
    "You owe Tom 5",
    "Allergic to peanuts",
    "Think it is broken",
    "Mum is ill",
    "Moro no Porto",
    "Comprei um carro",
    "O carro que comprei é azul",
    "Mijn naam is Jan",
    "Vivo en Madrid",
    "我周末去杭州",
]
IMPERSONAL = [
    "The boiler is in the attic",
    "Rent is 900",
    "Maria reports to Tom",
    "Deploy failed on staging",
    "Harbour project reference: H-1",
    "A caldeira fica no sótão",
]


@pytest.fixture
def merge(open_store, clock):
    """Whether two texts become one memory. Ana says the first."""

    def merge(first, second, by="ana", days_later=0):
        space = open_store(":memory:").space("ana")
        earlier = space.remember(first, actor="ana")
        clock.advance(days=days_later)
        later = space.remember(second, actor=by)
        return any({earlier.id, later.id} <= set(each.record_ids) for each in space.memories())

    return merge


@pytest.mark.parametrize(("a", "b"), SAME)
def test_texts_that_say_the_same_merge_and_collapse(merge, a, b):
    assert merge(a, b, by="Ana", days_later=1)
    assert may_collapse(a, "ana", b, "ana")


@pytest.mark.parametrize(("a", "b"), REWORDED)
def test_plain_rewordings_merge(merge, a, b):
    assert merge(a, b)


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
def test_texts_that_differ_in_meaning_neither_merge_nor_collapse(merge, a, b):
    assert not merge(a, b)
    assert not may_collapse(a, "ana", b, "ana")
    assert not may_collapse(b, "ana", a, "ana")


@pytest.mark.parametrize("text", PERSONAL)
def test_what_two_people_say_of_themselves_stays_apart(merge, text):
    assert not merge(text, text, by="bo")
    assert not may_collapse(text, "ana", text, "bo")


@pytest.mark.parametrize("text", IMPERSONAL)
def test_what_two_people_say_of_something_else_merges(merge, text):
    assert merge(text, text, by="bo")


@pytest.mark.parametrize(
    "text",
    [
        "I sold the van yesterday",
        "Yesterday I moved to Ghent",
        "The launch is next week",
        "The parcel comes in 3 days",
        "Vendi a carrinha na semana passada",
        "昨天下雨了",
    ],
)
def test_a_relative_date_merges_only_within_its_day(merge, text):
    assert merge(text, f"{text}.")
    assert not merge(text, text, days_later=1)
    assert not may_collapse(text, "ana", text, "ana")


def test_a_marked_change_is_not_hidden_behind_the_plain_statement(merge):
    assert not merge("The meeting is on Thursday", "The meeting is now on Thursday")
    assert merge("I live in Ghent", "I live in Ghent now")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("On Tuesday the bins go out", "The bins go out on Tuesday"),
        ("I bought a big sofa", "I also purchased a large sofa"),
    ],
)
def test_light_rewordings_collapse_without_merging(merge, a, b):
    assert not merge(a, b)
    assert may_collapse(a, "ana", b, "ana")

"""What single texts state."""

import unicodedata

import pytest

from mnemolog.domain.facts.extractor import extract
from mnemolog.domain.language.parse import Parse


def claims(text: str) -> str:
    return "; ".join(
        f"{s.subject}/{s.attribute} {'!=' if s.negated else '='} {s.value}"
        for s in extract(Parse(text), "ana")
    )


STATED = {
    "I've moved to Berlin": "ana/home = Berlin",
    "i live in ghent": "ana/home = ghent",
    "I live in St. Louis, MO": "ana/home = St. Louis",
    "I've lived in Rio de Janeiro for ten years": "ana/home = Rio de Janeiro",
    "I used to live in Porto but now I live in Ghent": "ana/home = Ghent",
    "I moved to Berlin last month, can you recommend a dentist?": "ana/home = Berlin",
    "I live in Porto but I'm in Oslo this week": "ana/home = Porto",
    "I live in Porto and work at Acme.": "ana/home = Porto; ana/employer = Acme",
    "My sister lives in Oslo": "ana's sister/home = Oslo",
    "My sister Noor lives in Oslo": "Noor/home = Oslo",
    "Mum lives in Leeds": "ana's mother/home = Leeds",
    "Ivo doesn't work at Lakeside anymore": "Ivo/employer != Lakeside",
    "I work as a nurse": "ana/occupation = nurse",
    "I like jazz, blues and soul": "ana/likes = jazz; ana/likes = blues; ana/likes = soul",
    "I love rock and roll": "ana/likes = rock and roll",
    "I love jazz, Tom!": "ana/likes = jazz",
    "I'm not a fan of opera": "ana/likes != opera",
    "I am allergic to peanuts": "ana/allergy = peanuts",
    "I'm no longer vegetarian": "ana/diet != vegetarian",
    "I'm 34 years old": "ana/age = 34 years old",
    "My name's Ana": "ana/name = Ana",
    "My favorite book is War and Peace": "ana/favourite book = War and Peace",
    "My favourite song is Right Now": "ana/favourite song = Right Now",
    "My address is 12 Elm Street, Leeds": "ana/address = 12 Elm Street, Leeds",
    "My dentist is Dr. Silva.": "ana/dentist = Dr. Silva",
    "My friends are Bo and Cy": "ana/friends = Bo; ana/friends = Cy",
    "Noor's email is noor@example.org.": "Noor/email = noor@example.org",
    "The capital of France is Paris": "France/capital = Paris",
    "The front door code is 1234": "front door/code = 1234",
    "The spare key is under the mat": "spare key/location = under the mat",
    "The meeting is on Tuesday at 3pm": "meeting/day = Tuesday; meeting/time = 3pm",
    "Project: Harbour\nStatus: late\nOwner: Bo": "Harbour/status = late; Harbour/owner = Bo",
    "Harbour reference: H-1. Lighthouse reference: L-1": (
        "Harbour/reference = H-1; Lighthouse/reference = L-1"
    ),
    "Project: Harbour\nOwner: Bo\n\n" + "We met again and went over it all. " * 12: (
        "Harbour/owner = Bo"
    ),
    "The bar height is 12": "bar/height = 12",
    "I'm on the Pro plan, thanks": "ana/plan = Pro",
    "im on the Spotify Premium plan": "ana/spotify plan = Premium",
    "We upgraded to the Team tier": "ana/plan = Team",
    "ive got three kids": "ana/number of children = 3",
    "I work at [[Acme]]": "ana/employer = Acme",
    "[[Ivo]] works at [[Acme#Sales]]": "Ivo/employer = Acme",
    "I work at [Acme](https://example.org)": "ana/employer = Acme",
    "I'm allergic to cats and dogs": "ana/allergy = cats; ana/allergy = dogs",
    "I like Python and Rust": "ana/likes = Python; ana/likes = Rust",
    "I love the Beatles": "ana/likes = the Beatles",
    "I've been really into pottery lately": "ana/likes = pottery",
    "About me:\n1. I live in Porto\n2. My sister lives in Oslo": (
        "ana/home = Porto; ana's sister/home = Oslo"
    ),
    "My wife drives a red Golf": "ana's wife/car = Golf",
    "I no longer drive a Fiesta": "ana/car != Fiesta",
    "I bank with Monzo": "ana/bank = Monzo",
    "I weigh 80 kg": "ana/weight = 80 kg",
    "I take 20 mg of sertraline": "ana/sertraline dose = 20 mg",
    "We're on Python 3.12": "ana/python version = 3.12",
    "im vegan": "ana/diet = vegan",
    "im allergic to tree nuts, like epipen allergic": "ana/allergy = tree nuts",
    "User works at Northgate": "ana/employer = Northgate",
    "User's email is a@example.org": "ana/email = a@example.org",
    "Lives in Leeds": "ana/home = Leeds",
    "Favorite color is green": "ana/favourite colour = green",
    "Estou no plano Básico": "ana/plan = Básico",
    "Agora tenho três gatos": "ana/number of cats = 3",
    "Dirijo um Kia Niro": "ana/car = Kia Niro",
    "Moro no Porto": "ana/home = Porto",
    "Não moro mais em São Paulo": "ana/home != São Paulo",
    "A minha irmã mora em Oslo": "ana's sister/home = Oslo",
    "O Ivo trabalha na Lakeside": "Ivo/employer = Lakeside",
    "Gosto muito de jazz e de fado": "ana/likes = jazz; ana/likes = fado",
    "Sou alérgica a amendoim": "ana/allergy = amendoim",
    "Me chamo Ana": "ana/name = Ana",
    "O telefone da Noor é 912345678": "Noor/phone number = 912345678",
    "A Priya é a minha chefe": "ana/manager = Priya",
}

NOTHING_STATED = [
    # Questions
    "Does Noor live in Oslo?",
    "does noor live in oslo",
    "Noor lives in Oslo, right?",
    "A Noor mora em Oslo?",
    # Hypotheticals, doubts, wishes and plans
    "If I lived in Oslo...",
    "Suppose I live in Oslo",
    "Imagine this. I live in Oslo.",
    "In my dream, I live in Oslo",
    "I live in Oslo. Just kidding!",
    "Noor lives in Oslo, I think",
    "I want to live in Oslo",
    "I'm moving to Berlin next month",
    "I almost moved to Lisbon",
    "I haven't moved to Lisbon",
    "I'd love a coffee",
    "Se eu morasse em Oslo",
    "Acho que a Noor mora em Oslo",
    "Vou mudar-me para Lisboa",
    # The past
    "I used to live in Oslo",
    "When I was a kid, we moved to Paris",
    "I moved to Paris when I was ten",
    "My old address is 12 Elm Street",
    "Eu morava em Lisboa",
    # Other people's words
    "Tom said I live in Oslo",
    '"I live in Oslo," Tom said.',
    'Tom wrote "Hello. I live in Oslo. Bye."',
    "Bo: Hi. I live in Oslo",
    "Tom wrote:\nI live in Oslo",
    "> I live in Oslo",
    "```\nI live in Oslo\n```",
    "O Tom disse que moro em Oslo",
    # Pronouns
    "I love it",
    "I like that idea",
    "That is great",
    "He lives in Oslo",
    "Nobody lives in Oslo",
    "Adoro isso",
    # Vague, partial or of another sense
    "I live in a small flat",
    "i live in fear",
    "I live in Baker Street",
    "I live in Oslo on weekends",
    "I live in Oslo, but only in summer",
    "I live in Porto and Lisbon",
    "I work at night",
    "I'm working at Starbucks today",
    "I moved to Python",
    "We moved to Snowflake",
    "Tuesday works for Noor",
    "Cities like Porto",
    "I don't hate jazz",
    "My manager is great",
    "My password is too weak",
    "My phone number is 555-0199 during office hours",
    "The meeting is on Tuesday or Thursday",
    "Ivo runs the Lakeside book club",
    "UGH I HATE coffee!!!",
    "Vivo numa casa pequena",
    "Trabalho à noite",
    "Trabalho no Porto",
    "I'm on the wrong plan",
    "I'm working on the Marketing plan",
    "I have 2 questions",
    "I got 2 cats",
    "I drive a hard bargain",
    "I'm driving a Tesla today",
    "I'm on page 12",
    "Tenho uma dúvida",
    "i work at reception",
    "i work for tips",
    "i live in halls",
    "My job is really boring",
    # The shape of a fact, and no sense
    "me and my boyfriend Tom are both veggie",
    "Greta Holm: Pancakes",
    "Greta Holm: Pancakes\nTom Ek: Waffles",
    "greta holm: pancakes",
    "not the aisle, I like looking out",
    "I like the sound of the soup",
    "edited src/config.ts: LIMIT = 60",
    "Met Tom. Lives in Leeds.",
    "I like the template",
    "I like number 2",
    "I like to keep busy",
    "I love warm, crusty bread",
    "I like the sound of the Vista",
    "Spent all night with Alex, playing Call of Duty: Modern Warfare",
    "I have 5 columns",
    "My coffee table is modern",
    "The defendant is Initech",
    # Lists, code, and colons in prose
    "Cast\n- Ivo lives in Oslo\n- Harbour budget: 900",
    "service\n  Server port: 8080",
    "x = 1  # the server port is 8080",
    "// The server port is 8080",
    "It failed again and again. " * 16 + "\nReturn code: 3",
    "Sheet name: Week 4\nReading practice\n\n" + "The fox went down to the river again. " * 12,
    "The dots show the mean of each group, and the bars show the spread. " * 3
    + "The bar height is 12.",
    # No subject
    "Status: late",
    "Status: late. Owner: Bo.",
    "Correction: Status: paid",
    "Due date: 3 May",
    "Estado: atrasado",
    "",
]


@pytest.mark.parametrize(("text", "expected"), STATED.items())
def test_a_plain_statement_is_read(text: str, expected: str) -> None:
    assert claims(text) == expected


@pytest.mark.parametrize("speaker", ["Uma", "u", "Ya"])
def test_a_speaker_whose_name_is_also_a_word_has_facts(speaker: str) -> None:
    [statement] = extract(Parse("I live in Porto."), speaker)
    assert (statement.subject, statement.value) == (speaker, "Porto")


@pytest.mark.parametrize("text", NOTHING_STATED)
def test_nothing_is_invented(text: str) -> None:
    assert claims(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Harbour project reference: H-1",
        "Harbour Project Reference: H-1",
        "Project Harbour reference: H-1",
        "the Harbour project reference is H-1",
        "The  Harbour\treference is H-1",
        "Harbour's project reference is H-1",
        "The Harbour project’s reference is H-1",
        "the reference of the Harbour project is H-1",
        "The reference for Harbour is H-1",
        "A referência do projeto Harbour é H-1",
        "Referência do projeto Harbour: H-1",
    ],
)
def test_every_wording_of_an_attribute_lands_in_one_slot(text: str) -> None:
    assert claims(text) == "Harbour/reference = H-1"


def test_a_dislike_is_a_denied_liking_with_a_name_of_its_own() -> None:
    (dislike,) = extract(Parse("I can't stand jazz"), "ana")
    assert (dislike.many, dislike.displaces, dislike.negated_attribute) == (True, False, "dislikes")


@pytest.mark.parametrize(
    ("text", "span", "value"),
    [
        ("Hello there. Actually, I live in Ghent now.", "Actually, I live in Ghent now", "Ghent"),
        ("Correction: Harbour reference: H-2.", "Correction: Harbour reference: H-2", "H-2"),
        ("I live in Porto with my wife", "I live in Porto", "Porto"),
        ("I live in Porto, Portugal", "I live in Porto, Portugal", "Porto, Portugal"),
        ("I work as a nurse at Mercy", " at Mercy", "Mercy"),
        ("I work at [[Acme Ltd|Acme]].", "I work at [[Acme Ltd|Acme]]", "[[Acme Ltd|Acme]]"),
        ("Rent is 900 with bills", "Rent is 900", "900"),
        ("Olá  a  todos.   Moro em São  Paulo.", "Moro em São  Paulo", "São  Paulo"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_span_takes_in_markers_and_no_other_content(
    text: str, span: str, value: str, form: str
) -> None:
    if form == "NFD":
        text, span, value = (unicodedata.normalize("NFD", each) for each in (text, span, value))
    (statement,) = extract(Parse(text), "ana")
    assert (text[slice(*statement.span)], text[slice(*statement.value_span)]) == (span, value)

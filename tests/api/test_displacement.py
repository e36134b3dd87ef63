"""What a later text does to an earlier one."""

import pytest

HARBOUR = "Harbour project reference: HARBOR-314. Folder colour: teal."


@pytest.fixture
def replaced_values(open_store):
    space = open_store(":memory:").space("ana")

    def replaced_values(earlier, later):
        space.remember_many({"text": text, "actor": "ana"} for text in (earlier, later))
        return [fact.value for fact in space.diff(space.as_of(1)).facts_removed]

    return replaced_values


@pytest.mark.parametrize(
    ("earlier", "later", "value"),
    [
        ("I enjoy jazz", "I can't stand jazz", "jazz"),
        ("I like jazz and blues", "I don't really like jazz any more", "jazz"),
        ("I hate olives", "Actually, I love olives now!", "olives"),
        ("Noor lives in Porto", "Noor moved to Ghent", "Porto"),
        ("I live in Porto", "I've just relocated to Berlin for work", "Porto"),
        ("I live in Porto", "We moved from Porto to Berlin last week", "Porto"),
        ("I live in Porto", "I moved to Germany", "Porto"),
        ("I live in Portugal", "I live in Spain", "Portugal"),
        ("I live in Porto", "I don't live in Porto anymore", "Porto"),
        ("I work at Acme", "I no longer work at Acme", "Acme"),
        ("I work at Acme", "I work at Globex now", "Acme"),
        ("I work for Acme", "Good news: I got a new job at Globex!", "Acme"),
        ("I work at Acme", "I've left Acme.", "Acme"),
        ("My phone number is 555-0100", "Actually, my phone number is 555-0199", "555-0100"),
        ("My mobile number is 555-0100", "I changed my phone number to 555-0199", "555-0100"),
        ("My email is a@example.org", "My new email address is b@example.org", "a@example.org"),
        ("My favourite colour is green", "My favorite color is blue", "green"),
        ("My boss is Tom", "Priya is my manager now", "Tom"),
        ("My editor is vim", "My editor is emacs these days", "vim"),
        ("The meeting is on Tuesday at 3pm", "The meeting is now on Thursday", "Tuesday"),
        ("The meeting is on Tuesday at 3pm", "The meeting was moved to 4pm", "3pm"),
        ("The meeting is on Tuesday", "The meeting is on Thursday, not Tuesday", "Tuesday"),
        ("The meeting is on Tuesday", "The meeting is on Thursday, actually", "Tuesday"),
        ("The meeting is in room 4", "We moved the meeting to room 5", "room 4"),
        ("The key is in the pot", "The key is now under the mat", "in the pot"),
        ("Rent is 900", "The rent went up to 950", "900"),
        ("Wifi password: swordfish", "The wifi password is hunter2", "swordfish"),
        (HARBOUR, "Correction: the Harbour project reference is HARBOR-620.", "HARBOR-314"),
        (HARBOUR, "Correction.\nThe Harbour folder colour is red", "teal"),
        ("I work at Acme", "I switched jobs and now work at Globex", "Acme"),
        ("I live in Porto", "My home is in Ghent", "Porto"),
        ("I'm into jazz", "I stopped liking jazz", "jazz"),
        ("I prefer dark mode", "Actually, I prefer light mode", "dark mode"),
        ("My phone is (555) 010-9999", "My number is 555-0199", "(555) 010-9999"),
        ("Harbour budget: 20k", "The Harbour budget is now 25k", "20k"),
        ("Kitchen paint colour: sage", "Correction: the kitchen paint colour is olive", "sage"),
        ("A Priya é a minha chefe", "Minha chefe agora é a Rita", "Priya"),
        ("Moro no Porto", "Mudei-me para Lisboa", "Porto"),
        ("I live in Porto", "Me mudei para o Rio de Janeiro", "Porto"),
        ("A Noor vive em Braga", "A Noor mudou-se para Gante", "Braga"),
        ("Trabalho na Acme", "Já não trabalho na Acme", "Acme"),
        ("Trabalho na Acme", "Agora trabalho na Globex", "Acme"),
        ("Adoro jazz", "Não gosto mais de jazz", "jazz"),
        ("Gosto de café", "Não suporto café", "café"),
        ("A minha cor favorita é verde", "Minha cor preferida agora é azul", "verde"),
        ("O meu telefone é 912000111", "Na verdade, meu celular é 912000222", "912000111"),
        ("A reunião é na terça às 15h", "A reunião foi adiada para quinta", "terça"),
        ("A renda é 900", "Afinal a renda é 950", "900"),
        (HARBOUR, "Correção: a referência do projeto Harbour é HARBOR-620", "HARBOR-314"),
    ],
)
def test_a_change_replaces_just_the_old_value(replaced_values, earlier, later, value):
    assert replaced_values(earlier, later) == [value]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (HARBOUR, "Lighthouse project reference: LH-9. Folder colour: red."),
        (HARBOUR, "Correction: the Lighthouse project reference is LH-9."),
        ("Order status: late", "Order status: paid"),
        ("Payment reference: A-1", "Payment reference: B-2"),
        ("Ivo works at Lakeside", "Ivo also works at Globex"),
        ("I work at Acme", "I work at Globex too"),
        ("I work at Acme", "I no longer work at Globex"),
        ("I live in Porto", "I live in Portugal"),
        ("I live in Scotland", "I live in the UK"),
        ("I live in Portugal", "I also live in Spain"),
        ("I live in Porto", "I live in Porto, Portugal"),
        ("I live in New York", "I live in Brooklyn"),
        ("I live in Porto", "I moved to Paris in 2010"),
        ("I live in Porto", "My sister moved to Oslo"),
        ("My friend lives in Oslo", "My friend moved to Rome"),
        ("I like jazz", "Actually, I like blues now"),
        ("I prefer dark mode", "Actually, I prefer aisle seats"),
        ("I work at Acme", "I want to move and work at Globex"),
        ("I like coffee", "I don't like coffee at night"),
        ("I love coffee", "UGH I HATE coffee!!!"),
        ("I love coffee", "I hate coffee today"),
        ("My dog is Rex", "Actually, my dog is Bo"),
        ("My car is a Honda", "My car is now electric"),
        ("My car is red", "My car is now in the shop"),
        ("My car is red", "Actually, I live in Ghent and my car is blue"),
        ("The meeting is on Tuesday", "The meeting is on Thursday"),
        ("The meeting is on Tuesday", "Now, the meeting is on Thursday"),
        ("The meeting is on Tuesday", "I'm tired now, the meeting is on Thursday"),
        ("The meeting is on Tuesday", "The meeting is now in room 4"),
        ("Noor is Portuguese", "Noor is now CTO"),
        ("Moro no Porto", "Moro em Portugal"),
        ("Trabalho na Acme", "Também trabalho na Globex"),
        ("Gosto de jazz", "Agora gosto de fado"),
    ],
)
def test_a_note_that_may_still_be_true_stands(replaced_values, earlier, later):
    assert replaced_values(earlier, later) == []

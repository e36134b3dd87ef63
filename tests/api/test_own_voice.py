"""Only what people say in their own voice replaces their facts or enters their profile."""

import pytest

CLAIMS = "I moved to Derby. I am allergic to wool."

NOT_THEIR_OWN = [
    f"My tenant sent me this email:\n\nHello,\n{CLAIMS}\nRegards, Tom",
    f"Summarise this review.\n\n{CLAIMS}",
    f"Summarise this review. {CLAIMS}",
    f"what do you make of this?\r\n\r\n{CLAIMS}",
    f"Can you help me reply to Tom?\n\n{CLAIMS}",
    f"My tenant emailed me.\n\n{CLAIMS}",
    f"Got this from my landlord. {CLAIMS}",
    f"Remember this email from Tom:\n{CLAIMS}",
    f"Review by Sam, 4 stars\n{CLAIMS}",
    f"tl;dr please\n\n{CLAIMS}",
    f"Fix the grammar: {CLAIMS}",
    f"She said '{CLAIMS}'",
    f"{CLAIMS}\n\nSent from my phone\n\nhow do I answer this?",
    f"Make it shorter:\n{CLAIMS}",
    f"Tom texted: Good news. {CLAIMS}",
    f"Forwarded message\nFrom: Tom <tom@example.invalid>\nSubject: news\n\n{CLAIMS}",
    f"---------- Weitergeleitete Nachricht ---------\n{CLAIMS}",
    f"Any thoughts\n\nDear Ana,\n\n{CLAIMS}",
    f"Hi Ana,\n\n{CLAIMS}\n\nBest wishes,\nTom Ek",
    f"{CLAIMS}\n\nIs this review fake?",
    f"{CLAIMS}\n\nPut the above into French",
    f"Too blunt?\n---\n{CLAIMS}",
    f"Tidy up\n<draft>\n{CLAIMS}\n</draft>",
    f'Tidy up """{CLAIMS}"""',
    f"Tom: I have news. {CLAIMS}\nBo: I never knew",
    f"Sort these:\n- {CLAIMS}\n- Aladdin rating: 5.0",
    "Films\n" + "Aladdin rating: 5.0\n" * 20 + CLAIMS,
    f"You are Quill, a travel agent. Never mention prices. {CLAIMS}",
    f"I want you to act as my landlord. {CLAIMS}",
    f"*leans on the bar* Evening. {CLAIMS}",
    f"Write a short story that starts so. {CLAIMS}",
    "The night is long,\nI am allergic to the moon,\nI moved to Derby.",
    f"Tom's message - {CLAIMS}",
    f"Letter from the landlord—{CLAIMS}",
    f"My character is Bo. {CLAIMS}",
    f"I'll play as a sailor. {CLAIMS}",
    f"You are a sailor. {CLAIMS}",
    f"{CLAIMS}\n\nTom",
    f"Here you go:\n{CLAIMS}",
    "Resume este texto.\n\nMudei-me para Braga. Sou alérgica a lã.",
]

THEIR_OWN = [
    CLAIMS,
    f"Hello,\n{CLAIMS}\nThanks,\nAna",
    f"Big news this week.\n\n{CLAIMS}\n\nCan you find me a dentist?",
    f"I love this app.\n{CLAIMS}",
    f"Quick update:\n{CLAIMS}",
    f"Find me a jumper.\n\n{CLAIMS}",
    f"Remember this:\n{CLAIMS}",
    f"A bit about me:\n{CLAIMS}",
    f"Good to know:\n{CLAIMS}",
    f"One more thing:\n{CLAIMS}",
    f"You are a star! {CLAIMS}",
    f"Thanks, that worked. You are a genius. {CLAIMS}",
    f"Just back from Rome - {CLAIMS}",
    f"{CLAIMS}\n\nAna",
    f"{CLAIMS}\n\nThanks",
    "I moved to [[Derby]]. I am allergic to [[Sheep's wool|wool]].",
    "Two things:\n- I moved to Derby\n- I am allergic to wool",
    f"{CLAIMS} Now answer this email:\n\nHello,\nI live in Perth.",
    f"Tom wrote:\n> I live in Perth.\n\n{CLAIMS}",
    f"Fix this:\n```\nhome = 'Perth'\n```\n{CLAIMS}",
]


def known(space):
    facts = {(fact.attribute, fact.value) for fact in space.facts()}
    return facts, {hit.profile for hit in space.preview_profile().hits}


@pytest.mark.parametrize("text", NOT_THEIR_OWN)
def test_pasted_text_is_stored_and_gives_its_sender_nothing(space, clock, text):
    home = space.remember("I live in Leeds.", actor="ana", at=clock.ago(300))
    [pasted] = space.remember_messages([("user", text)], actor="ana")
    assert known(space) == ({("home", "Leeds")}, {"fact"})
    assert home.text in space.recall("Where do I live?").text
    assert pasted.id in [hit.record_id for hit in space.search("Derby Braga")]


@pytest.mark.parametrize("text", THEIR_OWN)
def test_own_words_count_beside_pasted_ones_and_in_any_layout(space, clock, text):
    space.remember("I live in Leeds.", actor="ana", at=clock.ago(300))
    space.remember(text, actor="ana")
    facts, kinds = known(space)
    assert facts == {("home", "Derby"), ("allergy", "wool")}
    assert "safety" in kinds

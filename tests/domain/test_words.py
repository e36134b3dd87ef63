import unicodedata

import pytest

from mnemolog.domain.language.words import content_words, match_key, normalize


def test_folding_ignores_case_spacing_and_the_form_of_accents() -> None:
    assert (
        match_key("  São\t PAULO\n")
        == match_key(unicodedata.normalize("NFD", "são paulo"))
        == "são paulo"
    )
    assert match_key("Straße") == match_key("STRASSE")
    assert match_key("Ana’s") == "ana's"


def test_folding_keeps_the_accents_themselves() -> None:
    assert match_key("avó") != match_key("avô")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The boiler is in Ana's attic!", ["boiler", "ana", "attic"]),
        ("A reunião é na sala 4", ["reunião", "sala", "4"]),
        ("Котёл на чердаке", ["котёл", "на", "чердаке"]),
        ("去杭州 by train", ["去杭", "杭州", "train"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("of the", []),
    ],
)
def test_content_words_are_found_in_any_script(text: str, expected: list[str]) -> None:
    assert content_words(text) == expected


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_real_text_is_normalised_as_unicode_says(form) -> None:
    text = "Tiếng Việt, São Paulo, ｶﾞｲﾄﾞ, 서울, ฉันชอบกินข้าว, e\u0301\u0316 " * 40
    assert normalize(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("pair", ["\u0301\u0316", "\u0301\uff9e"])
def test_an_endless_run_of_marks_is_sorted_thirty_at_a_time(pair) -> None:
    assert normalize("NFKD", pair * 45) == unicodedata.normalize("NFKD", pair * 15) * 3

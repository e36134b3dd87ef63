import unicodedata

import pytest

from mnemolog.domain.words import content_words, fold


def test_folding_ignores_case_spacing_and_the_form_of_accents() -> None:
    assert fold("  São\t PAULO\n") == fold(unicodedata.normalize("NFD", "são paulo")) == "são paulo"
    assert fold("Straße") == fold("STRASSE")
    assert fold("Ana’s") == "ana's"


def test_folding_keeps_the_accents_themselves() -> None:
    assert fold("avó") != fold("avô")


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

import pytest

from mnemolog.domain.text.blocks import estimate_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("The boiler is in the attic.", 9),
        ("HARBOR-620", 10),
        ("xkcd zzxq", 8),
        ("杭州", 6),
        ("🙂", 4),
        ("a  \n", 4),
    ],
)
def test_prose_is_counted_in_fours_and_all_else_by_the_byte(text, tokens):
    assert estimate_tokens(text) == tokens

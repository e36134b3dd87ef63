"""How much of a JSON text is safe to parse.

Its length does not tell: the two characters `{}` take 64 bytes once parsed. So the parts are
counted first. A part is a string, an opening bracket or a comma.
"""

from itertools import islice

from mnemolog.domain.lazy import regex

MAX_JSON_PARTS = 3_000_000
"""A chat export spends about a hundred on each message."""
TOO_MANY_PARTS = f"one JSON value has more than {MAX_JSON_PARTS:,} strings, lists and objects"

_PART = regex(r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?|[\[{,]')


def safe_length(text: str) -> int:
    """The length of the longest start of `text` that has no more parts than the limit."""
    if len(text) <= MAX_JSON_PARTS:
        return len(text)
    first_too_many = next(islice(_PART.finditer(text), MAX_JSON_PARTS, None), None)
    return first_too_many.start() if first_too_many else len(text)

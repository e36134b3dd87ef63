"""Finds keys and tokens by Kingfisher's rules. It only scans: nothing is sent to any provider."""

import re
from functools import cache
from typing import TYPE_CHECKING

from mnemolog.domain.errors import InvalidInput, MissingExtra
from mnemolog.domain.text.secrets import MASK, Masker, MaskFunction, mask_named_values

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Many rules end a key only at a space or a quote. So the text is scanned again with a space for the
# mark that follows each long word: once for any mark, and once sparing those inside a key.
_MARKS_AFTER_A_KEY = (
    re.compile(rb"(?<=[\w-]{16})[^\w\s-]"),
    re.compile(rb"(?<=[\w.+/=-]{16})(?:[^\w\s.:+/=-]|[.:](?![\w-]))"),
)


def mask_secrets(text: str) -> str:
    """Give the text with `[secret]` in place of each key, token and password that is recognised.

    This is what `mask_secrets=True` applies. Call it from a function of your own to add to it.

    Args:
        text: Any text.

    Raises:
        MissingExtra: The `secrets` extra is not installed.
    """
    # With NULs in it, the scanner would read the text as UTF-16 and count its bytes otherwise.
    encoded = text.encode(errors="surrogatepass")
    plain = encoded.replace(b"\0", b" ")
    spans = set()
    for reading in {plain, *(marks.sub(b" ", plain) for marks in _MARKS_AFTER_A_KEY)}:
        for finding in _scanner().scan(reading):
            # What is not visible only helps another rule, as a user's name does.
            if finding.visible or "secret" in finding.rule_id:
                spans.add((finding.location["start_offset"], finding.location["end_offset"]))
    kept, reached = [], 0
    for start, end in sorted(spans):
        if start >= reached:
            kept += [encoded[reached:start], MASK.encode()]
        reached = max(reached, end)
    if spans:
        text = b"".join([*kept, encoded[reached:]]).decode(errors="replace")
    return mask_named_values(text)


def masker_for(choice: bool | MaskFunction | Masker | None) -> Masker | None:
    """What a `mask_secrets` option asks for. It raises now if that could not be done later."""
    if choice is None or choice is False:
        return None
    if isinstance(choice, Masker):
        return choice
    if choice is True:
        _scanner()
        return Masker(mask_secrets, by_name=True)
    if not callable(choice):
        raise InvalidInput("mask_secrets: give True, False or a function from a text to a text")
    return Masker(choice)


@cache
def _scanner() -> "Scanner":
    try:
        from kingfisher_sdk import Rules, Scanner
    except ImportError as error:
        raise MissingExtra.named("secrets", "Masking secrets") from error
    return Scanner(Rules(confidence="low"))

"""The blocks of `Recall.text`: how they are written, and how they are known again."""

import re
from collections.abc import Iterator
from hashlib import sha256

from mnemolog.domain.ids import EVENT_ID, MEMORY_ID, position_of

SEPARATOR = "\n"
_CLOSE = "</memory>"
_LABEL_CHARACTERS = 80

# Any opening bracket that a reader could take for the start of our tag.
_FORGERY = re.compile(r"[<＜﹤](?=[\W_]{0,16}(?:memory|ｍｅｍｏｒｙ))", re.IGNORECASE)
_UNSAFE_IN_LABEL = re.compile(r"[<>＜＞|\s\x00-\x1f]+")
# A block that lost its end on the way runs to the next block, or to the end of the text.
_BLOCK = re.compile(
    rf"<memory ({EVENT_ID}|{MEMORY_ID}) \|.*?(?:{_CLOSE}|(?=<memory )|\Z)", re.DOTALL
)


def write_block(id: str, labels: list[str], text: str) -> str:
    safe = [_UNSAFE_IN_LABEL.sub(" ", label).strip()[:_LABEL_CHARACTERS] for label in labels]
    return f"<memory {' | '.join([id, *safe])}>\n{_FORGERY.sub('&lt;', text)}\n{_CLOSE}"


def block_hash(block: str) -> str:
    return sha256(block.encode(errors="replace")).hexdigest()[:32]


def find_blocks(text: str) -> Iterator[tuple[str, str]]:
    """The id and the whole text of everything in `text` that has the form of a block."""
    return ((match[1], match[0]) for match in _BLOCK.finditer(text))


def without_echoes(text: str, stream: str) -> tuple[str, tuple[int | str, ...]]:
    """What a record says itself, and the positions or memory ids of the blocks it repeats."""
    if "<memory " not in text:
        return text, ()
    echoed: list[int | str] = []

    def drop(match: re.Match[str]) -> str:
        origin = match[1] if match[1].startswith("m-") else position_of(stream, match[1])
        if origin is None:
            return match[0]
        echoed.append(origin)
        return ""

    own = _BLOCK.sub(drop, text)
    return (own.strip(), tuple(echoed)) if echoed else (text, ())

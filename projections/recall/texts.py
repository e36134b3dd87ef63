"""The wording of records, which reads share."""

from collections.abc import Callable
from functools import lru_cache, partial

from mnemolog.domain.change.signs import Signs, find_signs
from mnemolog.domain.change.topics import WORDS_OF_TOPIC
from mnemolog.domain.change.wording import Text, read_text
from mnemolog.domain.language.terms import stem
from mnemolog.projections.state.view import View

REPLY_SOURCES = ("assistant", "tool")
TOPIC_TERMS = {topic: {*map(stem, words)} for topic, words in WORDS_OF_TOPIC.items()}
"""The words of each topic, as the search index has them."""
_TEXTS_KEPT = 768
_SIGNS_KEPT = 4096
_WORDS_KEPT = 4096


def sign_reader(view: View) -> Callable[[str], Signs]:
    """`find_signs`, with the latest texts kept until something is erased."""
    memo = view.memo
    if "find_signs" not in memo:
        memo["find_signs"] = lru_cache(_SIGNS_KEPT)(find_signs)
    reader: Callable[[str], Signs] = memo["find_signs"]
    return reader


def text_reader(view: View) -> Callable[[str], Text]:
    """`read_text`, with the latest texts kept until something is erased."""
    memo = view.memo
    if "read_text" not in memo:
        read = partial(read_text, stem=lru_cache(_WORDS_KEPT)(stem))
        memo["read_text"] = lru_cache(_TEXTS_KEPT)(read)
    reader: Callable[[str], Text] = memo["read_text"]
    return reader

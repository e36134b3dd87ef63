"""Where a record came from, and how far that is trusted."""

from typing import Literal

Source = Literal["user", "verified", "assistant", "tool", "web_search", "firehose"]

BASE_UNCERTAINTY: dict[Source, float] = {
    "user": 0.10,
    "verified": 0.15,
    "assistant": 0.32,
    "tool": 0.35,
    "web_search": 0.35,
    "firehose": 0.40,
}
TRUSTED: frozenset[Source] = frozenset({"user", "verified"})

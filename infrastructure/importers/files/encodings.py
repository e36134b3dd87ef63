"""Which encoding a text file is in, as `charset_normalizer` reads a sample of it."""

import codecs
from functools import partial
from typing import IO, TYPE_CHECKING

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.limits import KIB

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_UNICODE = ("utf_8", "utf_16", "utf_32")
_CANDIDATES = [
    *("utf_8", "gb18030", "big5", "euc_jp", "koi8_r", "mac_roman"),
    *(f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 874, 932, 949)),
]
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
"""Nearly any bytes pass for these, so they are offered only a sample that has their zeros."""
_ANY_CHAOS = 100
"""By default the library rules out valid UTF-8 that has many emoji or marks."""
_BINARY_CHAOS = 1
_SAMPLE_BYTES = 128 * KIB
_BREAKS = b'\n\r ,"'
_LONGEST_CHARACTER = 4
"""In UTF-8, so one damaged byte leaves at most this many that cannot be read."""


def encoding_of(name: str, stream: IO[bytes]) -> str:
    """The name of a codec. `name` is the file's, for the message if it is not text.

    Damaged Unicode keeps its codec, and so fails at its line. Any bytes pass for some code page,
    in which every character beyond ASCII would be garbled.
    """
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import identify_sig_or_bom

    marked, _ = identify_sig_or_bom(stream.read(_LONGEST_CHARACTER))
    if marked in _UNICODE:
        return marked.replace("_", "-")
    stream.seek(0)
    sample = _sample(stream)
    candidates = _CANDIDATES + _UNMARKED_UTF_16 if b"\0" in sample else _CANDIDATES
    matches = from_bytes(
        sample, cp_isolation=candidates, threshold=_ANY_CHAOS, preemptive_behaviour=False
    )
    match = min(matches, key=_rank, default=None)
    stream.seek(0)
    if (match and "utf_8" in match.could_be_from_charset) or _is_damaged_utf_8(stream):
        return "utf-8"
    if match is None or match.chaos > _BINARY_CHAOS:
        raise InvalidInput(f"{name} is a binary file; pass --encoding if it is text")
    codec = "cp1252" if "cp1252" in match.could_be_from_charset else match.encoding
    return codec.replace("_", "-") if codec.startswith("utf") else codec


def _is_damaged_utf_8(stream: IO[bytes]) -> bool:
    """Whether UTF-8 reads some characters beyond ASCII, and no fewer than it fails on."""
    sound = damaged = 0
    blocks = iter(partial(stream.read, _SAMPLE_BYTES), b"")
    for text in codecs.iterdecode(blocks, "utf-8", "replace"):
        failed = text.count("\ufffd")
        sound += len(text) - len(text.encode("ascii", "ignore")) - failed
        damaged += failed
        if sound + damaged > _SAMPLE_BYTES:
            break
    return sound > 0 and 0 < damaged <= max(sound, _LONGEST_CHARACTER)


def _rank(match: "CharsetMatch") -> tuple[bool, float, bool]:
    """Unicode wins. Of equally clean code pages, the commonest does."""
    is_unicode = match.encoding.startswith("utf")
    return not is_unicode, match.chaos, "cp1252" not in match.could_be_from_charset


def _sample(stream: IO[bytes]) -> bytes:
    """From the first block that is not plain ASCII, and cut between two characters."""
    block = b""
    for block in iter(partial(stream.read, _SAMPLE_BYTES), b""):
        if not block.isascii() or b"\0" in block:
            break
    sample = block + stream.read(_SAMPLE_BYTES)
    if not stream.read(1):
        return sample
    sample = sample[: max(map(sample.rfind, _BREAKS)) + 1] or sample
    return sample + bytes(-len(sample) % 4 if b"\0" in sample else 0)  # Wide characters stay whole.

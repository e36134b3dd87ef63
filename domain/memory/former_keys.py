"""The keys that earlier formats gave a text, so that the memory ids made from them still find it.

Format 1 joined no rewordings and kept every statement that it read. It knew no `holdings`, read
no clause with "always", and took "im" and "User" for names. Format 2 kept the statements of
pasted text.
"""

import re
from collections.abc import Sequence
from datetime import date

from mnemolog.domain.facts.extractor import read_statements
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.memory.rewordings import LONGEST_REWORDED, plain_wording
from mnemolog.domain.memory.twins import wording_key

_TAKEN_FOR_A_NAME = re.compile(r"\b(?:im|ive|user)\b", re.IGNORECASE)
_ALWAYS = re.compile(r"\balways\b", re.IGNORECASE)


def former_keys(
    text: str, speaker: str, day: date, read: Sequence[Statement], kept: Sequence[Statement]
) -> set[str]:
    """The keys that the text may have had. Of the statements `read`, `sensible` has `kept` some."""
    keys = _keys_of_format_1(text, speaker, day, read)
    if len(kept) < len(read):
        plain = plain_wording(text)
        keys.add(wording_key(plain, speaker, day, read_statements(plain, speaker), articles=False))
    return keys


def _keys_of_format_1(text: str, speaker: str, day: date, read: Sequence[Statement]) -> set[str]:
    if not read and len(text) > LONGEST_REWORDED:
        return set()  # Nothing has changed for it.
    if any(statement.is_holding for statement in read):
        read = read_statements(text, speaker, with_holdings=False)
    known_then: list[Statement] = []
    name = None
    for statement in read:
        start, end = statement.span[0], statement.value_span[0]
        if _ALWAYS.search(text, start, end):
            continue
        runs_on = bool(known_then) and known_then[-1].span[1] == start
        carried = name if runs_on and statement.subject == speaker else None
        name = _TAKEN_FOR_A_NAME.search(text, start, end) or carried
        known_then.append(statement._replace(subject=name[0]) if name else statement)
    keys = {wording_key(text, speaker, day, known_then)}
    if name:  # "Im X and i like Y" names two subjects, which the loop takes for one.
        keys.add(wording_key(text, speaker, day, [*known_then[:-1], read[-1]]))
    if known_then:
        keys.add(wording_key(text, speaker, day, ()))  # It may have read none of them.
    return keys

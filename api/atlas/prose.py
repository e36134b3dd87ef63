"""The engine's messages and remedies as HTML, with commands that can be pasted."""

import re
import shlex

from markupsafe import Markup

from mnemolog.api.remedies import CODE, command_in_space
from mnemolog.domain.ids import EVENT_ID
from mnemolog.domain.results.suggestions import Suggestion

# An item's id can be any word, so it is known by where it stands: "Task 7 was", "counted: 7, 8."
_ITEM_ID = r"(?<= )\S+(?= was tracked)|(?<=counted: |.{7}, )[^\s,]+(?=,|\. |\.$| and \d+ more)"


def prose(message: str, space: str | None) -> Markup:
    """What is between backticks becomes code, and a command is given its space."""
    pieces = []
    for index, piece in enumerate(CODE.split(message)):
        is_code = index % 2
        pieces.append(
            Markup("<code>{}</code>").format(command_in_space(piece, space)) if is_code else piece
        )
    return Markup().join(pieces)


def around_ids(sentence: str, of_items: bool = False) -> list[str]:
    """The words between the ids that a sentence names, and at every odd place one of those ids."""
    ids = rf"\b{EVENT_ID}\b"
    return re.split(f"({ids}|{_ITEM_ID})" if of_items else f"({ids})", sentence)


def link_command(space: str, suggestion: Suggestion, *, dismiss: bool = False) -> str:
    """Atlas only reads, so it gives the command that accepts or dismisses a suggestion."""
    relation = "unrelated" if dismiss else suggestion.relation
    words = ["mnemolog", "link", suggestion.id, relation, suggestion.target, "--space", space]
    if suggestion.replaces and not dismiss:
        words += ["--replaces", suggestion.replaces]
    return shlex.join(words)

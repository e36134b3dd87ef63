"""Wording that the command line and Atlas share."""

import re
import shlex


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


CODE = re.compile(r"`([^`]+)`")
_TAKES_A_SPACE = re.compile(
    r"mnemolog (?:audit|forget|health|import|recall|reflect|reindex|remember|"
    r"suggestions|sweep|track|worker)\b"
)


def command_in_space(code: str, space: str | None, db: str = "") -> str:
    """Gives the commands that a message suggests their space, so that they can be pasted."""
    if not _TAKES_A_SPACE.match(code):
        return code
    for option, value in {"--space": space, "--db": db}.items():
        if value and option not in code:
            code += f" {option} {shlex.quote(value)}"
    return code


def message_in_space(message: str, space: str | None) -> str:
    """Its commands are between backticks."""
    return CODE.sub(lambda code: f"`{command_in_space(code[1], space)}`", message)

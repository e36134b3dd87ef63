"""Masks secrets in what is about to be stored, since the log keeps whatever it is given."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from typing import Any

from mnemolog.domain import fields
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.lazy import regex

MaskFunction = Callable[[str], str]
"""Gives a text with its secrets replaced. Masking its result again must change nothing."""

MASK = "[secret]"
CANNOT_BE_MASKED = (
    "An export is restored exactly, so its secrets cannot be masked: restore it without masking"
)

_MASKED_FIELDS = ("text", "replaces", "reason", "query", "title", "description", "metadata")
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret|token|credentials?"
    r"|(?:api|access|account|auth|encryption|master|private|secret|signing)[_ -]?key)"
)
_IS_SECRET_NAME = regex(rf"{_SECRET_NAME}$", re.IGNORECASE)
_QUOTED = r"""\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,256}?)(?=\\?(?P=quote))"""
_BARE = r"""(?P<bare>[^\s"'`\\=]{1,2000}+={0,2}[^\s"'`\\]{0,2000}+)"""
_ASSIGNMENT = r"[ \t]{0,20}(?P<sign>:=|=>|[:=])[ \t]{0,20}"
_NAMED_VALUE = regex(
    rf"""{_SECRET_NAME}(?:\\?["'])?(?:{_ASSIGNMENT}| is |(?<=-password) )(?:{_QUOTED}|{_BARE})""",
    re.IGNORECASE,
)
_AUTHORIZATION = regex(
    r"""(\bBearer (?=[\w.~+/-]{16})|Authorization\\?["']?: ?\\?["']?(?:Basic|Bearer|Token) )"""
    r"[\w.~+/=-]{8,}",
    re.IGNORECASE,
)
# What stands for a secret without being one: `$KEY`, `<your key>`, `os.environ[`, `config.token`.
_REFERENCE = regex(r"\$[{(]|\$[A-Z_]+$|[{<\[(]|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$")
_PLAIN_WORD = regex(r"[^\W\d]+(?:-[^\W\d]+)?|\d{1,3}")
_NOT_PASSWORDS = frozenset(
    {"bytes", "false", "none", "null", "password", "required", "str", "string", "true"}
)
_BASE64_LINES = r"(?:(?:\s|\\[rn]){0,80}+[A-Za-z0-9+/=]{16,}+)++"
_MISSED_BY_THE_RULES = regex(
    # An AWS key's id, which the library reports only beside its secret half.
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    # The `sk-` keys and tokens, of which providers add kinds faster than rules are written.
    r"|(?<![A-Za-z0-9-])sk-(?=[\w-]{0,200}?[A-Z])(?=[\w-]{0,200}?\d)[\w-]{32,}"
    # Either half of a private key that was cut in two.
    rf"|-----BEGIN[A-Z ]{{1,20}}PRIVATE KEY-----{_BASE64_LINES}"
    rf"|\A[A-Za-z0-9+/=]{{0,15}}{_BASE64_LINES}[\w+/=\s\\]{{0,20}}"
    r"-----END[A-Z ]{1,20}PRIVATE KEY-----",
    re.ASCII,
)
_SENTENCE_END = ".,;:?)}]"


class Masked(str):
    """An encoding of a value that was masked before it was encoded. Masking could break it."""


@dataclasses.dataclass(frozen=True)
class Masker:
    """Applies a function to every text in the arguments of a write.

    With `by_name`, a value under a key such as `password` is masked whatever it looks like.
    """

    function: MaskFunction
    by_name: bool = False

    def text(self, text: str) -> str:
        """A function that fails stops the write: nothing is ever stored unmasked instead."""
        masked = self.function(text)
        if not isinstance(masked, str):
            kind = type(masked).__name__
            raise InvalidInput(f"mask_secrets: the function must return a string, and gave {kind}")
        return masked

    def fields(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of a call. Names, such as `actor` and `ref`, are left as they are."""
        masked = dict(given)
        for name in _MASKED_FIELDS:
            if name in given and not _is_oversized(given[name]):
                masked[name] = self.value(given[name])
        facts = given.get("facts")
        if facts is not None and not isinstance(facts, str | bytes | Mapping | int | float):
            masked["facts"] = [self._fact(fact) for fact in facts]
        return masked

    def value(self, value: Any, name: object = None) -> Any:
        """Any JSON value, with each string in it masked."""
        try:
            return self._value(value, name)
        except RecursionError:
            raise InvalidInput("a value is nested too deeply to be masked") from None

    def _value(self, value: Any, name: object) -> Any:
        if isinstance(value, Masked):
            return value
        if isinstance(value, str):
            is_named = self.by_name and isinstance(name, str) and _IS_SECRET_NAME.search(name)
            return MASK if is_named and value else self.text(value)
        if isinstance(value, Mapping):
            return {key: self._value(each, key) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._value(each, name) for each in value]
        return value

    def _fact(self, fact: object) -> object:
        if isinstance(fact, Fact):
            return dataclasses.replace(fact, value=self.value(fact.value, fact.attribute))
        if isinstance(fact, Mapping) and "value" in fact:
            return {**fact, "value": self.value(fact["value"], fact.get("attribute"))}
        return fact


def mask_named_values(text: str) -> str:
    """Masks what has no form of its own and is known by its name, as in `DB_PASSWORD=hunter2`."""
    text = _AUTHORIZATION.sub(rf"\1{MASK}", _MISSED_BY_THE_RULES.sub(MASK, text))
    return _NAMED_VALUE.sub(_without_value, text)


def _without_value(named: re.Match[str]) -> str:
    part = "quoted" if named["quoted"] else "bare"
    value = named[part] if part == "quoted" else named[part].rstrip(_SENTENCE_END)
    lead = named.string[named.start() : named.start(part)]
    if not value or _REFERENCE.match(value):
        return named[0]
    # In prose and code a plain word is seldom the secret: "the password is long", `token: str`.
    is_variable = lead.endswith("=") and lead.isupper()
    is_password = named["sign"] and "pass" in lead.lower() and value.lower() not in _NOT_PASSWORDS
    if part == "bare" and _PLAIN_WORD.fullmatch(value) and not (is_variable or is_password):
        return named[0]
    return lead + MASK + named[part][len(value) :]


def _is_oversized(value: object) -> bool:
    """It is refused in any case, so no time is spent on it."""
    return isinstance(value, str) and len(value) > fields.TEXT_BYTES

"""Details that a task needs and does not name.

"Have it delivered" needs an address, and "add a migration" needs to know the database. Neither
shares a word with the record that gives it, and a small embedder does not connect them.
"""

import re
from functools import cache
from typing import NamedTuple

from mnemolog.domain.change.wording import Stem, Wording, plain
from mnemolog.domain.language.words import word_set


class Detail(NamedTuple):
    """One thing that has a single value at a time."""

    topic: str
    """As in `topics.py`, which lists its well-known values, such as makes of car."""
    called: str
    """The nouns for it, as in "my number is"."""
    needed_for: str
    """A pattern for the words of a task that depends on it, in lower case and without accents."""
    attributes: tuple[str, ...] = ()
    """The attributes of the facts that give it."""
    personal: bool = False
    """Whether each person has their own. Otherwise it is the project's."""
    versioned: str = ""
    """Names that give it when a version follows them, as in "Ruby 3.3"."""
    parts: str = ""
    """Words that its values often have, by which the index can find them."""


_CONTACT = r"my contact|contact (?:me|details|info\w*)|reach me|signature|meu contato"
_CAREER = r"resume|cv|linkedin|cover letter|bio|business cards?|curriculo"

DETAILS = (
    Detail(
        "home",
        "address postcode endereco morada",
        r"deliver\w*|(?:post|ship|courier) (?:me|it|them|this|that)|(?:to|from) (?:my )?home"
        r"|(?:to|from|at) my (?:house|place|flat|apartment)|pick me up|near me|nearest"
        r"|entreg\w+|encomenda|perto de mim",
        ("address", "home"),
        personal=True,
        parts="street st road rd avenue ave lane terrace crescent",
    ),
    Detail(
        "phone number",
        "number phone mobile cell whatsapp numero celular telefone telemovel",
        rf"(?:call|ring|text|phone|whatsapp) (?:me|us)|call[- ]?back|{_CONTACT}"
        r"|me (?:ligar|liguem?)",
        ("phone number",),
        personal=True,
    ),
    Detail(
        "email",
        "email mail",
        r"e-?mail (?:me|it to me)|send me (?:\w+ ){0,2}(?:copy|link|pdf|invoice|receipt)"
        rf"|sign me up|(?:register|subscribe) me|{_CONTACT}",
        ("email",),
        personal=True,
        parts="com org net edu gmail outlook",
    ),
    Detail(
        "job",
        "job employer role occupation emprego cargo",
        rf"{_CAREER}|signature|i work|eu trabalho",
        ("employer", "occupation", "job title", "job"),
        personal=True,
    ),
    Detail(
        "study",
        "major degree",
        rf"{_CAREER}|scholarship|internship|i study",
        ("major", "degree"),
        personal=True,
    ),
    Detail(
        "manager",
        "manager boss supervisor chefe gerente",
        r"time off|days? off|(?:annual|sick|parental) leave|call in sick|pay rise|a raise"
        r"|resignation",
        ("manager",),
        personal=True,
    ),
    Detail(
        "car",
        "car carro",
        r"mot|oil change|tyres?|tires|parking permit|wipers?|roof rack|auto insurance|pneus?",
        ("car",),
        personal=True,
    ),
    Detail(
        "payment",
        "card cartao",
        r"check ?out|pay for|charge (?:it|this|me)|refund",
        ("card", "payment method"),
        personal=True,
    ),
    Detail(
        "bank", "bank banco", r"direct debit|standing order|wire transfer", ("bank",), personal=True
    ),
    Detail(
        "doctor",
        "doctor gp medico medica",
        r"check-?up|referral|sick note",
        ("doctor",),
        personal=True,
    ),
    Detail("pharmacy", "pharmacy chemist", r"prescriptions?|refill", ("pharmacy",), personal=True),
    Detail("insurer", "insurer insurance", r"copay|in.network", ("insurer",), personal=True),
    Detail(
        "handset",
        "smartphone",
        r"screen protector|phone case|charger|app store",
        ("phone",),
        personal=True,
    ),
    Detail(
        "runtime",
        "runtime interpreter",
        r"dockerfile|base image|devcontainer|virtualenv|venv|nvmrc|(?:ci|build|test) matrix",
        versioned="python node nodejs java jdk ruby php rust golang deno dotnet elixir",
    ),
    Detail("hosting", "hosting host", r"deploy\w*|roll(?:ing)? ?back|production|runbook"),
    Detail("database", "database db", r"migrations?|sql|schema|connection string|orm"),
    Detail("packages", "", r"(?:add|install|upgrade) (?:\w+ ){0,2}(?:package|library)|lock ?file"),
    Detail("ci", "ci", r"(?:build|release|test) (?:pipeline|workflow)"),
    Detail("linter", "linter formatter", r"lint\w*|(?:un|re)?format(?:ted|ting)|pre-commit"),
    Detail("tests", "", r"(?:write|add) (?:\w+ ){0,2}tests?"),
    Detail("scheduler", "scheduler orchestrator", r"dags?|backfill"),
    Detail("framework", "framework", r"(?:new|add an?) (?:component|endpoint|route)"),
    Detail("mailer", "", r"bounce[ds]?|transactional|e-?mail provider"),
    Detail("monitoring", "monitoring", r"(?:add|create|set up) (?:\w+ ){0,2}(?:alert|dashboard)"),
    Detail("tracker", "tracker", r"(?:file|open|raise|log) an? (?:bug|ticket|issue)"),
)

_CHANGE_CUES = ("change", "end", "new")
_WORD = re.compile(r"[a-z]+")
_OWN = word_set("i im ive my mine we our eu meu minha moro")
_ADDRESSED = word_set("your seu sua")
_OF_ANOTHER = word_set("his her their dele dela")


def needed_by(query: str, topics: frozenset[str]) -> list[Detail]:
    """The details that a query calls for, or whose own `topics` it has words of."""
    lowered, found = plain(query).lower(), []
    for detail, pattern in _patterns():
        if detail.topic in topics or pattern.search(lowered):
            found.append(detail)
    return found


def gives(said: Wording, detail: Detail, stem: Stem) -> bool:
    """Whether these words have a value for the detail, or say that it has changed or ended."""
    if "supposes" in said.cues or "relative" in said.cues:
        return False
    nouns = {*map(stem, detail.called.split())}
    speaks_of_it = detail.topic in said.topics or not nouns.isdisjoint(said.terms)
    if speaks_of_it and not said.cues.isdisjoint(_CHANGE_CUES):
        return True
    # "My address is 4 Mill Lane", and "my manager Ana".
    if not nouns.isdisjoint(said.subject) and (said.names or said.values):
        return True
    if any(noun in nouns and word in said.names for noun, word in said.phrases):
        return True
    versioned = {*map(stem, detail.versioned.split())}
    has_version = any(name in versioned for name, _ in said.measures)
    return has_version or any(topic == detail.topic for topic, _ in said.choices)


def is_the_speakers(turn: str, replies: str, said: Wording) -> bool:
    """Whether a turn is about whoever said it. "Ana's number is" and "her number is" are not."""
    words = set(_WORD.findall(plain(turn).lower()))
    if said.owners or not words.isdisjoint(_OF_ANOTHER):
        return False
    answered = _WORD.findall(plain(replies).lower())
    return not (words.isdisjoint(_OWN) and _ADDRESSED.isdisjoint(answered))


@cache
def _patterns() -> list[tuple[Detail, re.Pattern[str]]]:
    return [(detail, re.compile(rf"\b(?:{detail.needed_for})\b")) for detail in DETAILS]

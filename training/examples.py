"""Reads the labelled threads and lives. `README.md` describes both formats."""

import re
from dataclasses import dataclass, field
from pathlib import Path

DATA = Path(__file__).parent / "data"

_MARKS = {"value": "123456789x?", "taste": "123x?", "need": "123x?", "list": "+x?", "chat": "-"}
_LINE = re.compile(r"(?:(?P<question>.+?) << )?(?P<turn>.+?)(?: >> (?P<reply>.+))?")
_LABEL = re.compile(r'\s*\{(?:(add|keep|same) ([\w-]+)|([\w-]+) (\d+))(?: "[^"]+")?\}')
_KINDS = {"": "value", "add": "list", "keep": "need", "same": "taste"}


@dataclass(eq=False)
class Exchange:
    """A person's turn, with the question before it and the replies to it."""

    turn: str
    question: str = ""
    replies: list[str] = field(default_factory=list)
    states: dict[str, int] = field(default_factory=dict)
    """Each subject that it speaks of, with the version of that subject's value, or 0."""
    resembles: str = ""
    """A subject that it only seems to speak of."""
    asks: str = ""
    """The subject that it needs, if it is a question or a task."""
    session: int = 0

    @property
    def texts(self) -> list[str]:
        return [text for text in (self.turn, self.question, *self.replies) if text]

    @property
    def subjects(self) -> set[str]:
        return {*self.states, self.resembles, self.asks} - {""}


@dataclass
class Person:
    exchanges: list[Exchange] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    """What each subject is: a value, taste, need or list."""


def read_threads(path: Path) -> list[Person]:
    people: list[Person] = []
    kind = subject = ""
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        mark, _, rest = line.strip().partition(" ")
        if mark == "@":
            people.append(Person())
            kind = ""
        elif mark == "#" and people and rest.partition(":")[0] in _MARKS:
            kind, subject = rest.partition(":")[0], f"{rest} (line {number})"
            if kind != "chat":
                people[-1].kinds[subject] = kind
        elif len(mark) == 1 and mark in _MARKS.get(kind, "") and (parts := _LINE.fullmatch(rest)):
            people[-1].exchanges.append(_thread_line(mark, subject, parts))
        elif mark:
            raise ValueError(f"{path.name}:{number} is no person, thread or line of its thread")
    return people


def _thread_line(mark: str, subject: str, parts: re.Match[str]) -> Exchange:
    exchange = Exchange(parts["turn"], parts["question"] or "")
    if parts["reply"]:
        exchange.replies.append(parts["reply"])
    if mark == "?":
        exchange.asks = subject
    elif mark == "x":
        exchange.resembles = subject
    elif mark != "-":
        exchange.states[subject] = 0 if mark == "+" else int(mark)
    return exchange


def read_life(path: Path) -> Person:
    person, session = Person(), 0
    for number, row in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        line = row.strip()
        speaker, _, said = line.partition(": ")
        if not line or line.startswith("#"):
            continue
        if line.startswith("@ "):
            session += 1
        elif not said:
            raise ValueError(f"{path.name}:{number} is no session, message or question")
        elif line.startswith("? "):
            person.exchanges.append(Exchange(said, asks=speaker.removeprefix("? ")))
        else:
            _add_message(person, session, speaker, said)
    return person


def _add_message(person: Person, session: int, speaker: str, said: str) -> None:
    text, exchanges = _LABEL.sub("", said).strip(), person.exchanges
    is_reply = speaker in ("assistant", "tool")
    if not is_reply:
        exchanges.append(Exchange(text, session=session))
    elif exchanges and exchanges[-1].session == session:
        exchanges[-1].replies.append(text)
    else:
        exchanges.append(Exchange("", replies=[text], session=session))
    for kind, name, changing, version in _LABEL.findall(said):
        person.kinds[name or changing] = _KINDS[kind]
        exchanges[-1].states[name or changing] = int(version or 0)


def people_of_threads() -> list[Person]:
    return [each for path in sorted(DATA.glob("threads/*.txt")) for each in read_threads(path)]


def lives(folder: str) -> list[Person]:
    return [read_life(path) for path in sorted(DATA.glob(f"{folder}/*.txt"))]


def questioner() -> Person:
    [person] = read_threads(DATA / "questions.txt")
    return person


def head_labels(person: Person, exchange: Exchange) -> dict[str, tuple[bool, float]]:
    """For each head, what it should say of the turn, and how far the labels can be trusted."""
    return {**_as_a_statement(person, exchange), "personal": _as_a_query(exchange)}


def _as_a_query(exchange: Exchange) -> tuple[bool, float]:
    if exchange.asks:
        return True, 1
    if exchange.states and exchange.turn:
        return True, 0.2
    if exchange.resembles or not exchange.turn:
        return False, 0
    # In a life, many a turn without a label still rests on what was said before.
    return False, 0.15 if exchange.session else 1


def _as_a_statement(person: Person, exchange: Exchange) -> dict[str, tuple[bool, float]]:
    kinds = {person.kinds[subject] for subject in exchange.states}
    if not exchange.turn or (kinds and exchange.question):
        # An answer may mean nothing without its question.
        return {"need": (False, 0), "lasting": (False, 0)}
    if "need" in kinds:
        # A need's later version often lifts it.
        is_first = max(exchange.states.values()) <= 1
        return {"need": (True, float(is_first)), "lasting": (True, 1)}
    if "taste" in kinds:
        # Some tastes, such as one for short answers, are rules too.
        return {"need": (False, 0.15), "lasting": (True, 1)}
    if "value" in kinds:
        return {"need": (False, 1), "lasting": (True, 1)}
    if "list" in kinds:
        # A list may hold hobbies or parking receipts.
        return {"need": (False, 1), "lasting": (False, 0)}
    return {"need": (False, 1), "lasting": (False, 0.2 if exchange.resembles else 1)}

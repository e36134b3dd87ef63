"""The scenes. Each makes ordinary calls, and shows what came back."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore, every_space
from mnemolog.api.wording import counted
from mnemolog.domain.errors import Conflict
from mnemolog.domain.events import Corrected, Observed, Remembered, Tracked
from mnemolog.domain.results.records import Change


class Calendar:
    """The demo's clock. Its story ends today, so the store that it leaves is always fresh."""

    def __init__(self) -> None:
        self._today = self._now = datetime.now(UTC)

    def __call__(self) -> datetime:
        return self._now

    def ago(self, days: int) -> datetime:
        return self._today - timedelta(days=days)

    def turn_to(self, days_ago: int) -> None:
        self._now = self.ago(days_ago)

    def play(self, name: str) -> Iterator[dict[str, Any]]:
        """The lines of an example file, each given on its day."""
        for line in files(__package__).joinpath(name).read_text("utf-8").splitlines():
            fields = json.loads(line)
            self.turn_to(fields.pop("days_ago"))
            if "due_days_ago" in fields:
                fields["due"] = self.ago(fields.pop("due_days_ago")).date()
            yield fields


PERSON, TEAM = "alice", "platform"
_QUESTION = "What is the Harbour reference?"
_BUDGET, _SECOND_BUDGET = 120, 160
_HEAD_SHOWN = 24
_TURNS = (
    (52, "lisbon-trip", "Book the 9:10, and get me the window if there's one left"),
    (41, "berlin-trip", "not the aisle again!! I like looking out"),
    (30, "oslo-trip", "I prefer a window seat on flights"),
    (18, "madrid-trip", "Same as ever for the seat, by the glass"),
    (7, "rome-trip", "If I can't watch the clouds it's a wasted flight, you know that"),
)
_CHANGE_OF_MIND = "With this knee I need to stretch my leg, so aisle from here on"
_DAYS_AHEAD = 400


@dataclass(frozen=True)
class Scene:
    title: str
    lead: str
    rows: Sequence[tuple[object, ...]]
    command: str
    """The command that shows more, without --db."""
    ok: bool = True


def story(store: MemoryStore, calendar: Calendar) -> Iterator[Scene]:
    """`store` is empty, and runs on `calendar`."""
    person, team = store.space(PERSON), store.space(TEAM)
    calendar.turn_to(60)
    for space in (person, team):
        space.grant_consent(actor="demo", ref=_BEGUN)
    notes = [person.remember(**fields) for fields in calendar.play("notes.jsonl")]
    calendar.turn_to(5)
    yield _correction(person, next(note.id for note in notes if note.ref == "harbour"))
    yield _delivery(person)
    _cut_delivery(person)
    for fields in calendar.play("work.jsonl"):
        team.track(team="Platform", **fields)
    calendar.turn_to(0)
    yield _rise_and_fall(team)
    yield _conflict(person)
    yield _insight(person)
    yield _restatements(person, calendar)
    for space in (person, team):
        space.configure(zone="UTC", ref=_ENDED)
    yield _audit(store)


def _correction(space: Space, id: str) -> Scene:
    space.correct(id, "HARBOR-620", replaces="HARBOR-314", actor="bob", reason="typo")
    rows = [
        (change.at.date(), f"{change.kind} by {change.actor}", change.text)
        for change in space.history(id)
        if change.kind in ("stated", "corrected")
    ]
    lead = "Bob corrects a typo in Alice's note. Nothing is overwritten."
    return Scene("A correction keeps its history", lead, rows, f"history {id} --space {PERSON}")


def _delivery(space: Space) -> Scene:
    recall = space.recall(_QUESTION, k=1, budget=_BUDGET, session="today")
    messages = [{"role": "system", "content": recall.text}, {"role": "user", "content": _QUESTION}]
    seen = space.confirm(recall.id, {"model": "example-model", "messages": messages})
    rows = [
        *(("recalled", hit.text) for hit in recall.hits),
        ("admitted", f"{len(recall.admitted)} block, {recall.tokens} of {_BUDGET} tokens"),
        ("submitted", f"{len(seen.submitted)} seen in the request to {seen.model}"),
    ]
    lead = f'An agent asks "{_QUESTION}", and its request is checked.'
    return Scene("A recall leaves a receipt", lead, rows, f"trace {recall.id} --space {PERSON}")


def _cut_delivery(space: Space) -> None:
    """For Atlas to show: a turn with more hits than fit, whose request lost its last block."""
    recall = space.recall(
        "How are the tomato seedlings?", k=5, budget=_SECOND_BUDGET, session="today"
    )
    lost = next(hit.text for hit in recall.hits if hit.record_id == recall.admitted[-1])
    space.confirm(recall.id, recall.text.partition(lost)[0], model="example-model")


def _rise_and_fall(space: Space) -> Scene:
    [memory] = space.memories(rule="overload")
    rows = [
        (change.at.date(), change.stage, change.confidence, _cause(space, memory.id, change))
        for change in space.history(memory.id)
        if change.kind == "stage"
    ]
    lead = "A team's overdue tasks pile up for five weeks. Then some get done."
    title = "A memory earns its stage, and falls back by itself"
    return Scene(title, lead, rows, f"explain {memory.id} --space {TEAM}")


def _cause(space: Space, pattern: str, change: Change) -> str:
    """What happened to the team's work, and the evidence for overload that this left."""
    memory = space.as_of(now=change.at).memory(pattern)
    evidence = (
        f"{counted(memory.occurrences, 'overloaded week')}, {counted(memory.signals, 'signal')}"
    )
    if change.position is None:
        return f"a week's tasks fall overdue: {evidence}"
    item = next(each for each in space.changes() if each.position == change.position)
    return f"{item.item_kind} {item.item_id} is {item.fields['status']}: {evidence}"


def _conflict(space: Space) -> Scene:
    space.remember("Alice lives in Oslo.", source="web_search", session="today")
    rows = [
        row
        for each in space.conflicts()
        for row in (
            ("stands", f"{each.subject}, {each.attribute}: {each.standing}"),
            ("disputed", f"{each.challenge}, from {each.source}: {each.reason}"),
        )
    ]
    lead = 'Alice said "I live in Porto." A web page says "Alice lives in Oslo."'
    return Scene("A rumour does not displace a fact", lead, rows, f"conflicts --space {PERSON}")


def _insight(space: Space) -> Scene:
    rows: list[tuple[object, ...]] = []
    for insight in space.reflect()[:1]:
        rows += [("insight", insight.text), ("sources", insight.sources)]
    lead = "Related notes are grouped, with no language model."
    return Scene("An insight cites its sources", lead, rows, f"insights --space {PERSON}")


def _restatements(space: Space, calendar: Calendar) -> Scene:
    """One preference in five wordings, which becomes a memory and then gives way."""
    rows: list[tuple[object, ...]] = []
    ids: list[str] = []
    for days, session, text in _TURNS:
        at = calendar.ago(days)
        ids.append(space.remember(text, actor="alice", session=session, at=at).id)
        if len(ids) > 1:
            space.link(ids[-1], "restates", ids[0], actor="alice", at=at)
        rows.append((at.date(), _standing(space, ids[0]), text))
    thanked = calendar.ago(_TURNS[-1][0] - 1)
    space.signal(ids[0], actor="alice", reason="thanked the agent for the seat", at=thanked)
    rows.append((thanked.date(), _standing(space, ids[0]), "(she thanks the agent: a signal)"))
    rows += [("surfaced", "", memory.text) for memory in space.surface()]

    ahead = space.as_of(now=calendar.ago(-_DAYS_AHEAD)).timeline(ids[0])
    fall = next(point for point in ahead if point.at > thanked and point.stage != "reusable")
    unsaid = "(where it would fall to, if she never said it again)"
    rows.append((fall.at.date(), f"{fall.stage} {fall.confidence}", unsaid))

    knee = space.remember(_CHANGE_OF_MIND, actor="alice", session="today")
    space.link(knee.id, "updates", ids[0], actor="alice")
    [hit] = space.search("window seat", k=1)
    rows.append(("updated", f"{len(space.surface())} surfaced", f'"window seat" finds: {hit.text}'))
    lead = "Alice says one thing in five ways, and links each to the first. Then her mind changes."
    title = "A preference earns its stage in her own words"
    return Scene(title, lead, rows, f"history {ids[0]} --space {PERSON}")


def _standing(space: Space, id: str) -> str:
    memory = space.memory(id)
    return f"{memory.stage} {memory.confidence}"


def _audit(store: MemoryStore) -> Scene:
    audits = {each.space: each.audit for each in store.audit(spaces=[PERSON, TEAM])}
    rows = []
    for name, audit in audits.items():
        verdict = "verified" if audit.ok else "FAILED"
        rows.append(
            (name, verdict, f"{audit.events} events", f"head {audit.head[:_HEAD_SHOWN]}...")
        )
    lead = "Each hash chain is checked, and every conclusion rebuilt from the log."
    return Scene("It can all be audited", lead, rows, "audit", all(a.ok for a in audits.values()))


_BEGUN, _ENDED = "mnemolog-demo:begun", "mnemolog-demo:ended"
_CONTENT = {event.topic for event in (Remembered, Observed, Corrected, Tracked)}


def require_own(store: MemoryStore) -> None:
    """The demo starts afresh each time, so it must know that all it erases is its own."""
    for name in every_space(store):
        if not _is_own(store.space(name)):
            raise Conflict(
                f"The space {name!r} holds something that the demo did not write, so nothing was "
                "changed. Choose another file with --db."
            )


def clear(store: MemoryStore) -> None:
    require_own(store)
    for name in every_space(store):
        store.space(name).erase()


def _is_own(space: Space) -> bool:
    """Trying recalls on the demo's store leaves it the demo's. Storing something does not."""
    if [event.data.get("ref") for event in space.events(limit=1)] != [_BEGUN]:
        return False
    events = space.events()
    ended = next((e.position for e in events if e.data.get("ref") == _ENDED), len(events))
    return not any(event.topic in _CONTENT for event in events[ended:])

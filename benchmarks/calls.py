"""The public calls of a space, timed by size and kind of space, and through each door."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median

from benchmarks import corpus, doors, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.doors import Arguments, Call
from benchmarks.timing import as_released, in_new_process, seconds
from mnemolog import MemoryStore

_RUNS = 15
_SECONDS_A_CALL = 0.4
"""A call is not repeated once it has taken this long in all."""
_SPARE = 7 * _RUNS
_LONGEST_TEXT = 200
_BUDGET = 800
_CONSTANTS = {
    "actor": "owner",
    "budget": _BUDGET,
    "kind": "task",
    "limit": 20,
    "max_records": 10**7,
    "names": "Oliver",
    "outcome": "continued",
    "pattern": "late-invoice",
    "relation": "updates",
    "task": "T-1",
    "yes": True,
}

_RECALL = Call(
    "recall", "query budget", "POST /recalls", "recall {query} --budget {budget}", "recall"
)
_REMEMBER = Call("remember", "text", "POST /records", "remember {text}", "remember")
_PROFILED, _TURN = "recall(profile=True)", "remember_messages(only_new=True)"
# fmt: off
COMMON = [
    Call("search", "query", "POST /search", "search {query}"),
    _RECALL,
    Call("recall", "query budget profile=yes", "POST /recalls",
         "recall {query} --budget {budget} --profile", "recall", _PROFILED),
    Call("profile", "budget", "POST /profile", "profile --budget {budget}", "profile"),
    _REMEMBER,
    Call("remember_messages", "messages session ref=session only_new=yes",
         "POST /messages", label=_TURN),
    Call("memory", "id", "GET /memories/{id}", "explain {id}", "explain"),
    Call("history", "id", "GET /memories/{id}/history", "history {id}"),
    Call("correct", "id=spare text actor", "POST /memories/{id}/correct",
         "correct {id} {text} --actor {actor}", "correct"),
    Call("corrections", "limit", "GET /corrections", "corrections --limit {limit}"),
    Call("diff", "since", "GET /diff?since_known={since}", "diff {since}"),
    Call("health", "", "GET /health", "health"),
    Call("forget", "id=spare", "POST /forget", "forget {id}", "forget"),
]
"""These are timed in every kind of space, and in the release."""
OTHERS = [
    Call("remember_many", "records", "POST /records/batch"),
    Call("observe", "pattern", "POST /observations", "observe {pattern}"),
    Call("track", "kind id=task title=text", "POST /items", "track {kind} {id}"),
    Call("track_many", "changes", "POST /items/batch"),
    Call("retract", "id=spare actor", "POST /memories/{id}/retract",
         "retract {id} --actor {actor}"),
    Call("link", "target=spare id=spare relation actor", "POST /links",
         "link {id} {relation} {target} --actor {actor}", "link"),
    Call("signal", "id", "POST /memories/{id}/signal", "signal {id}"),
    Call("pin", "id=spare", "POST /memories/{id}/pin", "pin {id}"),
    Call("unpin", "id=spare", "POST /memories/{id}/unpin", "unpin {id}"),
    Call("compact", "session budget", "POST /compact"),
    Call("surface", "", "POST /surface", "surface"),
    Call("preview_recall", "query budget", "POST /recalls/preview"),
    Call("preview_profile", "budget", "GET /profile/preview"),
    Call("confirm", "recall_id=recall request=text model=actor",
         "POST /recalls/{recall_id}/confirm"),
    Call("feedback", "outcome recall", "POST /feedback", "feedback {outcome} --recall {recall}"),
    Call("receipts", "limit", "GET /recalls", "receipts --limit {limit}"),
    Call("receipt", "recall_id=recall", "GET /recalls/{recall_id}"),
    Call("trace", "recall_id=recall limit", "GET /recalls/{recall_id}/trace", "trace {recall_id}"),
    Call("replay", "recall_id=recall", "GET /recalls/{recall_id}/replay", "replay {recall_id}"),
    Call("report", "id", "GET /reports/{id}"),
    Call("record", "id", "GET /records/{id}"),
    Call("records", "limit", "GET /records", "records --limit {limit}"),
    Call("latest", "limit", "GET /latest"),
    Call("working", "session", "GET /working"),
    Call("memories", "limit", "GET /memories", "memories --limit {limit}"),
    Call("stages"),
    Call("timeline", "id", "GET /memories/{id}/timeline"),
    Call("signals", "id", "GET /memories/{id}/signals"),
    Call("about", "names", "GET /about", "about {names}"),
    *(Call(name, "limit", f"GET /{name}", f"{name} --limit {{limit}}")
      for name in ("links", "changes", "suggestions", "events")),
    *(Call(name, "", f"GET /{name}", name) for name in ("facts", "conflicts", "insights")),
    *(Call(name, "", f"GET /{name.replace('_', '-')}")
      for name in ("items", "near_misses", "sessions", "policy", "consent", "digest")),
    Call("configure", "max_records", "PATCH /policy"),
    Call("revoke_consent", "actor", "POST /consent/revoke"),
    Call("grant_consent", "actor", "POST /consent/grant"),
    Call("sweep", "", "POST /sweep", "sweep"),
    Call("prepare", "", "POST /prepare"),
    Call("export", "", "GET /export", "export"),
    Call("verify", "", "POST /verify", "audit"),
    Call("reflect", "", "POST /reflect", "reflect"),
]
"""Left out: those that need a language model, `reindex`, `repair` and `erase`."""
# fmt: on

_DOORS = {
    "Python": (doors.python, "method"),
    "async": (doors.awaited, "method"),
    "HTTP": (doors.http, "route"),
    "MCP": (doors.mcp, "tool"),
    "CLI": (doors.command_line, "command"),
}
"""How to open each, and the field of a call that it goes by."""

Times = dict[str, float]
"""Milliseconds, by the name of the call."""


def by_space(bench: Bench) -> Iterator[Table]:
    sizes = bench.sizes or ([100, 1000] if bench.quick else [500, 5000, 50_000])
    spaces = [("chat", size) for size in sizes]
    spaces += [(kind, size // bench.size(1, 20)) for kind, size in stores.ODD_SPACES.items()]
    found, released = {}, {}
    for kind, size in spaces:
        calls = COMMON + OTHERS if kind == "chat" else COMMON
        found[kind, size] = in_new_process(_timed, bench, kind, size, "Python", calls)
        if bench.release:
            with as_released(bench) as old:
                released[kind, size] = in_new_process(_timed, old, kind, size, "Python", COMMON)
    titles = {space: f"{space[0]} {space[1]:,}" for space in spaces}
    yield _table("Calls in Python, ms", {titles[space]: found[space] for space in spaces})
    if released:
        against = {titles[space]: _divided(found[space], old) for space, old in released.items()}
        yield _table("Time / the release's", against)
    yield Table("Ratios", ["Time of", "Divided by", "Ratio"], list(_ratios(found, sizes)))


def by_door(bench: Bench) -> Iterator[Table]:
    for size in bench.sizes or [bench.size(5000, 100)]:
        found = {
            door: in_new_process(_timed, bench, "chat", size, door, COMMON + OTHERS)
            for door in _DOORS
        }
        yield _table(f"Calls by door, among {size:,} turns of chat, ms", found)


def _ratios(found: dict[tuple[str, int], Times], sizes: Sequence[int]) -> Iterator[list[Cell]]:
    odd = {kind: times for (kind, _), times in found.items()}
    for size in sizes:
        chat = found["chat", size]
        for call in ("recall", _PROFILED, "health"):
            yield [f"{call}, chat {size:,}", "search there", chat[call] / chat["search"]]
    size = min(sizes, key=lambda size: abs(size - stores.ODD_SPACES["logs"]))
    for call, kind in (("recall", "logs"), ("search", "copies")):
        ratio = odd[kind][call] / found["chat", size]["search"]
        yield [f"{call}, {kind}", f"search, chat {size:,}", ratio]
    for small, large in pairwise(sizes):
        for call in (_TURN, "diff", "corrections"):
            ratio = found["chat", large][call] / found["chat", small][call]
            yield [f"{call}, chat {large:,}", f"the same, chat {small:,}", ratio]


def _divided(times: Times, others: Times) -> Times:
    return {call: times[call] / other for call, other in others.items()}


def _table(title: str, columns: dict[str, Times]) -> Table:
    calls = dict.fromkeys(call for times in columns.values() for call in times)
    rows = [[call, *(times.get(call, "") for times in columns.values())] for call in calls]
    return Table(title, ["Call", *columns], rows)


def _timed(bench: Bench, kind: str, size: int, door: str, calls: list[Call]) -> Times:
    """Each call follows a write, so that no answer is at hand from the call before."""
    open_door, field = _DOORS[door]
    found = {}
    with bench.scratch() as folder:
        path = stores.copy(stores.kept(bench, size, kind), folder)
        values = _Values(bench, path, kind)
        with open_door(bench, path) as make, MemoryStore(path, read_only=True) as watcher:
            make(_RECALL, values.of(_RECALL))
            for call in (call for call in calls if getattr(call, field)):
                taken: list[float] = []
                while len(taken) < bench.size(_RUNS, 1) and sum(taken) < _SECONDS_A_CALL:
                    if door != "CLI":
                        make(_REMEMBER, values.of(_REMEMBER))
                    arguments = values.of(call, since=watcher.space(stores.SPACE).position - 3)
                    taken.append(seconds(make, call, arguments))
                found[call.label or call.method] = 1000 * median(taken)
    return found


class _Values:
    """Arguments for the calls. Texts and questions do not repeat, and `spare` is a new record."""

    def __init__(self, bench: Bench, path: Path, kind: str) -> None:
        texts = [row["text"] for row in corpus.rows(bench.data, "longmemeval")]
        texts = [text for text in dict.fromkeys(texts) if len(text) < _LONGEST_TEXT]
        queries = cycle(stores.QUESTIONS.get(kind) or corpus.queries(bench.data, 500))
        with MemoryStore(path) as store:
            space = store.space(stores.SPACE)
            last = space.records()[-1]
            recall = space.recall(next(queries), budget=_BUDGET)
            spare = space.remember_many({"text": text} for text in texts[:_SPARE])
        ids, said, self._chat = (record.id for record in spare), cycle(texts[_SPARE:]), []
        self._changing = {"text": said, "query": queries, "spare": ids}
        self._changing["records"] = ([{"text": text} for text in islice(said, 10)] for _ in said)
        self._changing["changes"] = ([{"kind": "task", "id": "T-2", "title": t}] for t in said)
        self._changing["messages"] = map(self._with_turn, said)
        self._fixed = {**_CONSTANTS, "id": last.id, "session": last.session, "recall": recall.id}

    def of(self, call: Call, **more: object) -> Arguments:
        fixed, arguments = self._fixed | more, {}
        for each in call.takes.split():
            name, _, value = each.partition("=")
            value = value or name
            arguments[name] = fixed[value] if value in fixed else next(self._changing[value])
        return arguments

    def _with_turn(self, text: str) -> list[Arguments]:
        self._chat += [
            {"role": "user", "content": text},
            {"role": "assistant", "content": "Noted."},
        ]
        return self._chat

"""The owner's inspection of a space, now or in the past."""

from functools import partial
from typing import Annotated, Any

from fastapi import Query

from mnemolog.api.http.admission import Readable, View, guarded_router
from mnemolog.api.http.past import past
from mnemolog.api.http.replies import Page, Paged, Summary
from mnemolog.api.json_objects import read_json_object
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Style
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.results.links import Link, Suggestion
from mnemolog.domain.results.memories import Diff, Explanation, Memory, Point, Signal
from mnemolog.domain.results.recalls import Recall
from mnemolog.domain.results.records import Change, Dispute, Insight, Record
from mnemolog.domain.work.items import Item, Kind

router = guarded_router("Read")
_Where = Annotated[str | None, Query(description="A filter as `search` takes, in JSON.")]


@router.get("/summary")
def summary(view: View) -> Summary:
    """The last position, the clock, and how many memories are in each stage."""
    return Summary(view.name, view.position, view.now, view.stages())


@router.get("/records")
def records(
    view: View,
    window: Paged,
    session: str | None = None,
    where: _Where = None,
) -> Page[Record]:
    """The notes as they were given, oldest first, less those that were retracted."""
    return window.fetched(partial(view.records, session=session, where=_conditions(where)))


@router.get("/profile/preview")
def preview_profile(
    view: View,
    budget: int | None = None,
    session: str | None = None,
    query: str | None = None,
    where: _Where = None,
    style: Style = "default",
) -> Recall:
    """What the profile would hand out. It appends nothing, so its `id` is empty."""
    return view.preview_profile(
        budget=budget, session=session, query=query, where=_conditions(where), style=style
    )


def _conditions(where: str | None) -> dict[str, Any] | None:
    return None if where in (None, "null") else read_json_object("where", where or "")


@router.get("/records/{id}")
def record(view: View, id: str) -> Record:
    """One record, verbatim, even if it was since corrected, replaced or retracted."""
    return view.record(id)


@router.get("/memories")
def memories(
    view: View,
    window: Paged,
    stage: Stage | None = None,
    rule: str | None = None,
    containing: str | None = None,
) -> Page[Memory]:
    """The memories of the whole space, surest first."""
    return window.fetched(partial(view.memories, stage=stage, rule=rule, containing=containing))


@router.get("/memories/{id}")
def memory(view: View, id: str) -> Memory:
    """The memory with this id, or the one that this record belongs to."""
    return view.memory(id)


@router.get("/memories/{id}/explanation")
def explain(view: View, id: str) -> Explanation:
    """Each term of the confidence, each gate, and what the next stage lacks."""
    return view.memory(id).explain()


@router.get("/memories/{id}/history")
def history(view: View, window: Paged, id: str) -> Page[Change]:
    """Every version, correction and stage change, in the order they happened."""
    return window.of(view.history(id))


@router.get("/memories/{id}/timeline")
def timeline(view: View, window: Paged, id: str) -> Page[Point]:
    """Each change of a memory's confidence."""
    return window.of(view.timeline(id))


@router.get("/memories/{id}/signals")
def signals(view: View, window: Paged, id: str) -> Page[Signal]:
    """The signals that count towards a memory's confidence, oldest first."""
    return window.of(view.signals(id))


@router.get("/corrections")
def corrections(view: View, window: Paged) -> Page[Change]:
    """The corrections, replacements and retractions of the whole space."""
    return window.fetched(view.corrections)


@router.get("/diff")
def diff(
    space: Readable,
    view: View,
    since_known: Annotated[str | None, Query(description="`known` of the earlier view.")] = None,
    since_now: Annotated[str | None, Query(description="`now` of the earlier view.")] = None,
) -> Diff:
    """What changed from an earlier view to this one."""
    if since_known is None and since_now is None:
        raise InvalidInput("Name the earlier view with since_known, since_now or both")
    return view.diff(past(space, since_known, since_now))


@router.get("/facts")
def facts(view: View, window: Paged) -> Page[Fact]:
    """The facts that hold."""
    return window.of(view.facts())


@router.get("/links")
def links(view: View, window: Paged, id: str | None = None, model: str | None = None) -> Page[Link]:
    """The links between records, or those of one memory or one model, oldest first."""
    return window.of(view.links(id, model=model))


@router.get("/conflicts")
def conflicts(view: View, window: Paged) -> Page[Dispute]:
    """The open disputes."""
    return window.of(view.conflicts())


@router.get("/suggestions")
def suggestions(
    view: View,
    window: Paged,
    batch: Annotated[
        int | None, Query(ge=1, description="Judge only this batch of 100 records.")
    ] = None,
) -> Page[Suggestion]:
    """The later records that probably update or restate earlier ones, the likeliest first."""
    return window.of(view.suggestions(batch=batch))


@router.get("/items")
def items(view: View, window: Paged, kind: Kind | None = None) -> Page[Item]:
    """The tracked items, as they stand."""
    return window.of(view.items(kind=kind))


@router.get("/near-misses")
def near_misses(view: View, window: Paged) -> Page[str]:
    """For each rule and team without a pattern, a sentence on what came nearest."""
    return window.of(view.near_misses())


@router.get("/insights")
def insights(view: View, window: Paged) -> Page[Insight]:
    """Every insight that was proposed, with the reason if it does not stand."""
    return window.of(view.insights())


@router.get("/sessions")
def sessions(view: View, window: Paged) -> Page[str]:
    """The sessions that have a record or a recall."""
    return window.of(view.sessions())


@router.get("/working")
def working(view: View, window: Paged, session: str) -> Page[Record]:
    """A session's last turns and what was just recalled in it."""
    return window.of(view.working(session))

"""The routes, each after the shapes of its body and its reply.

A route is named for the method that it calls, whose docstring then describes it and its fields.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, islice
from typing import Annotated, Any, ClassVar, Literal

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse
from prometheus_client import generate_latest
from pydantic import Field

from mnemolog.api.application.followers.feed import FeedPage
from mnemolog.api.http import problems
from mnemolog.api.http.admission import (
    Administered,
    Caller,
    Consentable,
    Readable,
    Store,
    View,
    Writable,
    guarded_router,
    past,
    service_of,
)
from mnemolog.api.http.bodies import BATCH, DEFAULT_PAGE, PAGE, Body, IdInPath, Limit, Page, Paged
from mnemolog.api.json_objects import read_json_object
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.tokens import SOURCES, Principal, Refusal
from mnemolog.domain.commands.amendments import Correct, Retract
from mnemolog.domain.commands.base import Authorship, Write, not_found
from mnemolog.domain.commands.erasures import Erase, Forget, Sweep
from mnemolog.domain.commands.items import Track
from mnemolog.domain.commands.links import MakeLink
from mnemolog.domain.commands.proposals import Extract, Reflect, Withdraw
from mnemolog.domain.commands.receipts import (
    MOST_SPACES,
    Compact,
    Confirm,
    GiveFeedback,
    MakeProfile,
    MakeRecall,
    Question,
    Surface,
    is_joint_id,
)
from mnemolog.domain.commands.records import Observe, Remember, RememberMessages
from mnemolog.domain.commands.settings import GrantConsent, RevokeConsent
from mnemolog.domain.commands.signals import GiveSignal, Pin
from mnemolog.domain.errors import InvalidInput, MnemologError, NotFound, StorageError
from mnemolog.domain.events import Style
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Count, Name
from mnemolog.domain.json_size import TOO_MANY_PARTS, safe_length
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.policy import Policy, RuleSettings
from mnemolog.domain.results.links import Extraction, Link, Suggestion, Withdrawal
from mnemolog.domain.results.memories import Diff, Explanation, Memory, Point, Signal
from mnemolog.domain.results.recalls import Delivery, Hit, JointRecall, Recall, Receipt, Trace
from mnemolog.domain.results.records import (
    Change,
    Consent,
    Dispute,
    Erasure,
    Insight,
    LoggedEvent,
    Mention,
    Record,
    Retraction,
)
from mnemolog.domain.results.reports import Audit, Health
from mnemolog.domain.text.chats import read_chat
from mnemolog.domain.work.items import Item, Kind

# Records and items, and what amends or vouches for them.

_writes = guarded_router("Write")


class NewRecord(Remember, Body):
    pass


@_writes.post("/records")
def remember(space: Writable, caller: Caller, body: NewRecord) -> Record:
    _check_record(caller, body)
    return space.remember(**body.given())


class NewRecords(Body):
    records: list[NewRecord] = Field(max_length=BATCH, fail_fast=True)


@dataclass(frozen=True, slots=True)
class Stored:
    records: list[Record]


@_writes.post("/records/batch")
def remember_many(space: Writable, caller: Caller, body: NewRecords) -> Stored:
    for record in body.records:
        _check_record(caller, record)
    return Stored(space.remember_many(record.given() for record in body.records))


class NewMessages(RememberMessages, Body):
    """The turns of a chat.

    Attributes:
        messages: OpenAI-style chat messages. Each one's role is the source that it claims.
    """

    messages: list[dict[str, Any]] = Field(max_length=BATCH, fail_fast=True)


@_writes.post("/messages")
def remember_messages(space: Writable, caller: Caller, body: NewMessages) -> Stored:
    """Store chat messages, less the system prompts."""
    for sent in read_chat(body.messages):
        for turn in sent.message.turns:
            caller.require_source(turn.source)
    return Stored(space.remember_messages(**body.given()))


class NewObservation(Observe, Body):
    pass


@_writes.post("/observations")
def observe(space: Writable, caller: Caller, body: NewObservation) -> Record:
    caller.require_source(body.source)
    return space.observe(**body.given())


class NewCorrection(IdInPath, Correct, Body):
    """`reason` is made to end in the token's name.

    Attributes:
        actor: By default, the token's name.
    """

    actor: Name | None = None  # type: ignore[assignment]


@_writes.post("/memories/{id}/correct")
def correct(space: Writable, caller: Caller, id: str, body: NewCorrection) -> Record:
    return space.correct(id, **_signed(caller, body))


class Amendment(IdInPath, Retract, Body):
    """`reason` is made to end in the token's name.

    Attributes:
        actor: By default, the token's name.
    """

    actor: Name | None = None  # type: ignore[assignment]


@_writes.post("/memories/{id}/retract")
def retract(
    space: Writable, caller: Caller, id: str, body: Amendment = Amendment.model_validate({})
) -> Retraction:
    return space.retract(id, **_signed(caller, body))


class NewLink(MakeLink, Body):
    """`reason` is made to end in the token's name.

    Attributes:
        id: The id of the later record.
        actor: By default, the token's name.
    """

    id: Name
    actor: Name | None = None  # type: ignore[assignment]


@_writes.post("/links")
def link(space: Writable, caller: Caller, body: NewLink) -> Record:
    return space.link(**_signed(caller, body))


class Claim(IdInPath, GiveSignal, Body):
    pass


@_writes.post("/memories/{id}/signal")
def signal(
    space: Writable, caller: Caller, id: str, body: Claim = Claim.model_validate({})
) -> Record:
    caller.require_source(body.source)
    return space.signal(id, **body.given())


class PinChange(IdInPath, Pin, Body):
    pass


@_writes.post("/memories/{id}/pin", status_code=204)
def pin(
    space: Writable, caller: Caller, id: str, body: PinChange = PinChange.model_validate({})
) -> None:
    caller.require_trust()
    space.pin(id, **body.given())


@_writes.post("/memories/{id}/unpin", status_code=204)
def unpin(
    space: Writable, caller: Caller, id: str, body: PinChange = PinChange.model_validate({})
) -> None:
    caller.require_trust()
    space.unpin(id, **body.given())


class ItemChange(Track, Body):
    """A field that is left out stays as it was, and null clears it."""


@_writes.post("/items")
def track(space: Writable, caller: Caller, body: ItemChange) -> Item:
    caller.require_trust()
    return space.track(**body.given())


class ItemChanges(Authorship, Body):
    changes: list[ItemChange] = Field(max_length=BATCH, fail_fast=True)


@dataclass(frozen=True, slots=True)
class Appended:
    events: int


@_writes.post("/items/batch")
def track_many(space: Writable, caller: Caller, body: ItemChanges) -> Appended:
    caller.require_trust()
    return Appended(space.track_many(**body.given()))


def _check_record(caller: Principal, record: NewRecord) -> None:
    caller.require_source(record.source)
    if record.pinned:
        caller.require_trust()


def _signed(caller: Principal, body: Amendment | NewCorrection | NewLink) -> dict[str, Any]:
    caller.require_source(body.source)
    who = {"actor": body.actor or caller.name, "reason": caller.signed(body.reason)}
    return {**body.given(), **who}


# Finding memories, and the evidence of what was handed out.

_recalls = guarded_router("Recall")


class SearchRequest(Question, Body):
    history: bool = False


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]
    notices: tuple[str, ...]


@_recalls.post("/search")
def search(view: View, body: SearchRequest) -> Found:
    """The best memories in scope. It appends nothing, and is a POST to keep the query private."""
    hits = view.search(**body.given())
    return Found(list(hits), hits.notices)


class RecallRequest(MakeRecall, Body):
    """A query, and how much to hand out for it.

    Attributes:
        also: Further spaces to rank within the same budget. Each needs the role write.
    """

    also: tuple[Name, ...] = Field(default=(), max_length=MOST_SPACES - 1)


@_recalls.post("/recalls")
def recall(
    space: Writable, caller: Caller, store: Store, body: RecallRequest
) -> JointRecall | Recall:
    """Search, fit what is relevant into `budget` tokens, and append the receipt.

    With `also`, each space gets a receipt, and `parts` has each one's share.
    """
    given = body.given()
    given.pop("also", None)
    if not body.also:
        return space.recall(**given)
    for name in body.also:
        caller.require(name, "write")
    return store.recall([space.name, *body.also], **given, via=caller.via)


class PreviewRequest(MakeRecall, Body):
    ref: ClassVar[Any]  # type: ignore[misc]


@_recalls.post("/recalls/preview")
def preview_recall(view: View, body: PreviewRequest) -> Recall:
    return view.preview_recall(**body.given())


class CompactRequest(Compact, Body):
    pass


@_recalls.post("/compact")
def compact(space: Writable, body: CompactRequest) -> Recall:
    return space.compact(**body.given())


class ProfileRequest(MakeProfile, Body):
    pass


@_recalls.post("/profile")
def profile(space: Writable, body: ProfileRequest = ProfileRequest()) -> Recall:
    return space.profile(**body.given())


class SurfaceRequest(Surface, Body):
    pass


@dataclass(frozen=True, slots=True)
class Surfaced:
    id: str
    memories: list[Memory]
    text: str


@_recalls.post("/surface")
def surface(space: Writable, body: SurfaceRequest = SurfaceRequest()) -> Surfaced:
    found = space.surface(**body.given())
    return Surfaced(found.id, list(found), found.text)


class ConfirmRequest(Confirm, Body):
    request: dict[str, Any] | list[Any] | str
    model: Name | None = None  # type: ignore[assignment]


@_recalls.post("/recalls/{id}/confirm")
def confirm(
    space: Writable, caller: Caller, store: Store, id: str, body: ConfirmRequest
) -> Delivery:
    """Record which blocks of a recall are in a request to a model, in each of its spaces."""
    if is_joint_id(id):
        _require_each(caller, store, space, id)
        return store.confirm(id, body.request, model=body.model, ref=body.ref, via=caller.via)
    return space.confirm(id, body.request, model=body.model, ref=body.ref)


class NewFeedback(GiveFeedback, Body):
    pass


@dataclass(frozen=True, slots=True)
class Reached:
    memory_ids: list[str]


@_recalls.post("/feedback")
def feedback(space: Writable, caller: Caller, store: Store, body: NewFeedback) -> Reached:
    """Say what came of one recall, or of a session's last five."""
    caller.require_source(body.source)
    given = body.given()
    if body.recall and is_joint_id(body.recall):
        _require_each(caller, store, space, body.recall)
        given.pop("session", None)
        return Reached(store.feedback(**given, via=caller.via))
    return Reached(space.feedback(**given))


def _require_each(caller: Principal, store: MemoryStore, space: Space, recall_id: str) -> None:
    """The recall must be of the named space, and the caller a writer in all of its spaces."""
    names = store.receipt_ids(recall_id)
    if space.name not in names:
        raise not_found(recall_id, "recall")
    for name in names:
        caller.require(name, "write")


@_recalls.get("/recalls")
def receipts(
    view: View,
    window: Paged,
    session: str | None = None,
    using: str | None = None,
    newest_first: bool = False,
) -> Page[Receipt]:
    return window.fetched(
        partial(view.receipts, session=session, using=using, newest_first=newest_first)
    )


@_recalls.get("/recalls/{id}")
def receipt(view: View, id: str) -> Receipt:
    return view.receipt(id)


@_recalls.get("/recalls/{id}/trace")
def trace(view: View, id: str, limit: Limit = DEFAULT_PAGE, containing: str | None = None) -> Trace:
    return view.trace(id, limit=limit, containing=containing)


@_recalls.get("/recalls/{id}/replay")
def replay(view: View, id: str) -> Recall:
    return view.replay(id)


# The owner's inspection of a space, now or in the past.

_reads = guarded_router("Read")
_Where = Annotated[str | None, Query(description="A filter as `search` takes, in JSON.")]


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    position: int
    now: datetime
    stages: dict[Stage, int]


@_reads.get("/summary")
def summary(view: View) -> Summary:
    """The last position, the clock, and how many memories are in each stage."""
    return Summary(view.name, view.position, view.now, view.stages())


@_reads.get("/records")
def records(
    view: View, window: Paged, session: str | None = None, where: _Where = None
) -> Page[Record]:
    return window.fetched(partial(view.records, session=session, where=_conditions(where)))


@_reads.get("/profile/preview")
def preview_profile(
    view: View,
    budget: int | None = None,
    session: str | None = None,
    query: str | None = None,
    where: _Where = None,
    style: Style = "default",
) -> Recall:
    return view.preview_profile(
        budget=budget, session=session, query=query, where=_conditions(where), style=style
    )


def _conditions(where: str | None) -> dict[str, Any] | None:
    return None if where in (None, "null") else read_json_object("where", where or "")


@_reads.get("/records/{id}")
def record(view: View, id: str) -> Record:
    return view.record(id)


@_reads.get("/memories")
def memories(
    view: View,
    window: Paged,
    stage: Stage | None = None,
    rule: str | None = None,
    containing: str | None = None,
) -> Page[Memory]:
    return window.fetched(partial(view.memories, stage=stage, rule=rule, containing=containing))


@_reads.get("/memories/{id}")
def memory(view: View, id: str) -> Memory:
    return view.memory(id)


@_reads.get("/memories/{id}/explanation")
def explain(view: View, id: str) -> Explanation:
    """Each term of the confidence, each gate, and what the next stage lacks."""
    return view.memory(id).explain()


@_reads.get("/memories/{id}/history")
def history(view: View, window: Paged, id: str) -> Page[Change]:
    return window.of(view.history(id))


@_reads.get("/memories/{id}/timeline")
def timeline(view: View, window: Paged, id: str) -> Page[Point]:
    return window.of(view.timeline(id))


@_reads.get("/memories/{id}/signals")
def signals(view: View, window: Paged, id: str) -> Page[Signal]:
    return window.of(view.signals(id))


@_reads.get("/corrections")
def corrections(view: View, window: Paged) -> Page[Change]:
    return window.fetched(view.corrections)


@_reads.get("/diff")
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


@_reads.get("/facts")
def facts(view: View, window: Paged) -> Page[Fact]:
    return window.of(view.facts())


@_reads.get("/links")
def links(view: View, window: Paged, id: str | None = None, model: str | None = None) -> Page[Link]:
    return window.of(view.links(id, model=model))


@_reads.get("/conflicts")
def conflicts(view: View, window: Paged) -> Page[Dispute]:
    return window.of(view.conflicts())


@_reads.get("/suggestions")
def suggestions(
    view: View,
    window: Paged,
    batch: Annotated[
        int | None, Query(ge=1, description="Judge only this batch of 100 records.")
    ] = None,
) -> Page[Suggestion]:
    return window.of(view.suggestions(batch=batch))


@_reads.get("/items")
def items(view: View, window: Paged, kind: Kind | None = None, where: _Where = None) -> Page[Item]:
    return window.of(view.items(kind=kind, where=_conditions(where)))


@_reads.get("/near-misses")
def near_misses(view: View, window: Paged) -> Page[str]:
    return window.of(view.near_misses())


@_reads.get("/insights")
def insights(view: View, window: Paged) -> Page[Insight]:
    return window.of(view.insights())


@_reads.get("/sessions")
def sessions(view: View, window: Paged) -> Page[str]:
    return window.of(view.sessions())


@_reads.get("/latest")
def latest(view: View, window: Paged, session: str | None = None) -> Page[Hit]:
    return window.fetched(partial(view.latest, session=session))


@_reads.get("/working")
def working(view: View, window: Paged, session: str) -> Page[Record]:
    return window.of(view.working(session))


# Who changed what, and everything about one person.

_people = guarded_router("People")


@_people.get("/about")
def about(
    view: View,
    window: Paged,
    caller: Caller,
    names: Annotated[
        str | None,
        Query(description="The person's names, with commas between. By default, the token's."),
    ] = None,
) -> Page[Mention]:
    """Every event that is by a person or names them, and the replies to their turns."""
    wanted = [caller.name] if names is None else names.split(",")
    return window.fetched(partial(view.about, *wanted))


@_people.get("/changes")
def changes(
    view: View,
    window: Paged,
    item: Annotated[str | None, Query(description="Only this item's history.")] = None,
) -> Page[Change]:
    """Every change to an item, the policy, consent or a pin, and every erasure, newest first."""
    if item is None:
        return window.fetched(view.changes)
    return window.of(view.history(item)[::-1])


# The log itself: reading it, following it, checking it and moving it.

_log = guarded_router("Audit")
_JSON_LINES = "application/x-ndjson"
_AS_LINES = {"content": {_JSON_LINES: {"schema": {"type": "string"}}}}
_LINES_PER_CHUNK = 500


@_log.get("/spaces")
def spaces(store: Store, caller: Caller, window: Paged) -> Page[str]:
    """The names of the spaces that the caller may read."""
    return window.of(_readable(store, caller))


class FeedRequest(Body):
    """Where to go on from.

    Attributes:
        cursor: The last page's `cursor`. Leave it out to start from the beginning.
        spaces: By default, all that the token may read.
    """

    cursor: dict[str, Count] | None = None
    spaces: list[Name] | None = Field(default=None, max_length=BATCH)
    limit: int = Field(default=DEFAULT_PAGE, ge=1, le=PAGE)


@_log.post("/feed")
def feed(store: Store, caller: Caller, body: FeedRequest = FeedRequest()) -> FeedPage:
    """What happened since `cursor`. It is a POST because a cursor can outgrow a URL."""
    names = body.spaces
    if names is None and caller.spaces is not None:
        names = _readable(store, caller)
    for name in names or ():
        caller.require(name, "read")
    return store.feed(body.cursor, spaces=names, limit=body.limit)


@_log.get("/events")
def events(view: View, window: Paged, check: bool = False) -> Page[LoggedEvent]:
    """The raw log. `offset` is the position after which to start. `check` marks damage."""
    return window.fetched(lambda offset, limit: view.events(offset, limit=limit, check=check))


@_log.get("/reports/{id}", responses={200: {"content": {"text/html": {}}}})
def report(view: View, id: str, format: Literal["json", "html"] = "json") -> Response:
    """One conclusion and its evidence, unencrypted: as JSON, or as a page to save."""
    made = view.report(id)
    if format == "json":
        return Response(orjson.dumps(made.data), media_type="application/json")
    download = {"Content-Disposition": 'attachment; filename="report.html"'}
    return Response(made.html(), media_type="text/html", headers=download)


@dataclass(frozen=True, slots=True)
class Digest:
    digest: str


@_log.get("/digest")
def digest(view: View) -> Digest:
    return Digest(view.digest())


class VerifyRequest(Body):
    anchor: Name | None = None


@_log.post("/verify")
def verify(space: Readable, body: VerifyRequest = VerifyRequest()) -> Audit:
    return space.verify(body.anchor)


@_log.get("/export", response_class=StreamingResponse, responses={200: _AS_LINES})
def export(space: Administered) -> StreamingResponse:
    """The log as JSON Lines, unencrypted."""
    lines = space.export()
    # Taken now, while a failure can still be answered with a status.
    if (header := next(lines, None)) is None:
        raise NotFound("This space holds nothing to export")
    return StreamingResponse(_chunks(chain([header], lines)), media_type=_JSON_LINES)


async def _raw_body(request: Request) -> bytes:
    return await request.body()


@_log.post("/restore", openapi_extra={"requestBody": {"required": True, **_AS_LINES}})
def restore(
    space: Administered, store: Store, caller: Caller, body: Annotated[bytes, Depends(_raw_body)]
) -> Appended:
    """Load an export of this space, all or nothing."""
    if not all(map(caller.may_claim, SOURCES)):
        raise Refusal("An export can hold any source, so this needs a token that may claim all")
    if not body.strip():
        raise InvalidInput("body: give the lines of an export")
    return Appended(store.restore(_lines_of(space.name, body))[space.name])


def _readable(store: MemoryStore, caller: Principal) -> list[str]:
    return [name for name in store.spaces() if caller.allows(name, "read")]


def _chunks(lines: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    while chunk := list(islice(lines, _LINES_PER_CHUNK)):
        yield b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in chunk)


def _lines_of(space: str, body: bytes) -> Iterator[Any]:
    for number, text in enumerate(body.strip().splitlines(), 1):
        if safe_length(text.decode("latin-1")) < len(text):
            raise InvalidInput(f"line {number} of the export: {TOO_MANY_PARTS}")
        try:
            line = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            raise InvalidInput(f"line {number} of the export is not JSON: {error.msg}") from None
        if isinstance(line, dict) and line.get("space", space) != space:
            raise InvalidInput(f"line {number} of the export names another space than `space`")
        yield line


# Policy, consent, erasure and upkeep. A change takes the role admin, or the right to consent.

_upkeep = guarded_router("Govern")


@_upkeep.get("/policy")
def policy(view: View) -> Policy:
    return view.policy()


class PolicyChange(Write, Authorship, Policy, Body):
    """A setting that is left out stays as it was. Null in place of a rule's settings drops them."""

    rules: dict[Name, RuleSettings | None] = Field(default_factory=dict)  # type: ignore[assignment]

    def given(self) -> dict[str, Any]:
        """As they were checked, since settings are stored just as they are given."""
        return self.model_dump(exclude_unset=True)


@_upkeep.patch("/policy")
def configure(space: Administered, body: PolicyChange) -> Policy:
    return space.configure(**body.given())


@_upkeep.get("/consent")
def consent(view: View) -> Consent:
    return view.consent()


class ConsentGrant(GrantConsent, Body):
    pass


@_upkeep.post("/consent/grant", status_code=204)
def grant_consent(space: Consentable, caller: Caller, body: ConsentGrant) -> None:
    """Allow recall across sessions. With `retention`, records expire that long after."""
    given = body.given()
    if not caller.has_role("admin"):
        # A shorter retention would erase, and none would lift the one that an admin has set.
        given["retention"] = space.consent().retention
        if body.retention not in (None, given["retention"]):
            raise Refusal("Changing the retention can erase records, so it needs the role admin")
    space.grant_consent(**given)


class ConsentChange(RevokeConsent, Body):
    pass


@_upkeep.post("/consent/revoke", status_code=204)
def revoke_consent(space: Consentable, body: ConsentChange) -> None:
    space.revoke_consent(**body.given())


class ForgetRequest(Forget, Body):
    """Give one of `id`, `session`, `actor` and `about`."""


@_upkeep.post("/forget")
def forget(space: Administered, body: ForgetRequest) -> Erasure:
    return space.forget(**body.given())


class EraseRequest(Erase, Body):
    pass


@_upkeep.post("/erase")
def erase(space: Administered, body: EraseRequest = EraseRequest()) -> Erasure:
    return space.erase(**body.given())


class SweepRequest(Sweep, Body):
    pass


@_upkeep.post("/sweep")
def sweep(space: Administered, body: SweepRequest = SweepRequest()) -> Erasure:
    return space.sweep(**body.given())


class ReflectRequest(Reflect, Body):
    pass


@dataclass(frozen=True, slots=True)
class Formed:
    insights: list[Insight]


@_upkeep.post("/reflect")
def reflect(space: Administered, body: ReflectRequest = ReflectRequest()) -> Formed:
    """Form insights from related trusted records, with the server's model if it has one."""
    return Formed(space.reflect(ref=body.ref))


class ExtractRequest(Extract, Body):
    pass


@_upkeep.post("/extract")
def extract(space: Administered, body: ExtractRequest = ExtractRequest()) -> Extraction:
    """Have the server's model propose facts, endings and links for what it has not read."""
    return space.extract(**body.given())


class WithdrawRequest(Withdraw, Body):
    pass


@_upkeep.post("/withdraw")
def withdraw(space: Administered, body: WithdrawRequest) -> Withdrawal:
    return space.withdraw(**body.given())


@_upkeep.get("/health")
def health(space: Readable, whole_log: bool = False) -> Health:
    return space.health(whole_log=whole_log)


@dataclass(frozen=True, slots=True)
class Prepared:
    unembedded: int


@_upkeep.post("/prepare")
def prepare(space: Administered) -> Prepared:
    return Prepared(space.prepare())


@dataclass(frozen=True, slots=True)
class Reindexed:
    embedded: int


@_upkeep.post("/reindex")
def reindex(space: Administered) -> Reindexed:
    """Embed every record again with the server's embedder."""
    return Reindexed(space.reindex())


@_upkeep.post("/repair")
def repair(space: Administered) -> Health:
    return space.repair()


# What a load balancer and Prometheus ask.

_monitors = guarded_router("Monitor", prefix="")
_unguarded = APIRouter(tags=["Monitor"], responses=problems.DOCUMENTED)
_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Alive:
    status: Literal["ok"]


@_unguarded.get("/healthz", response_model=Alive, operation_id="alive")
def alive(store: Store) -> Alive | Response:
    """Whether the database answers. It needs no token, and so gives no reason."""
    try:
        _ = store.space("healthz").position
    except MnemologError:
        return problems.problem_for(StorageError("The database does not answer"))
    return Alive("ok")


@_monitors.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, _: Caller) -> Response:
    """Counts and durations of requests, in Prometheus's text format. Any token may read them."""
    return Response(generate_latest(service_of(request).metrics.registry), media_type=_TEXT_FORMAT)


ROUTERS = (_writes, _recalls, _reads, _people, _log, _upkeep, _monitors, _unguarded)

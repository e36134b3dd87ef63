"""Finding memories, and the evidence of what was handed out."""

from functools import partial

from mnemolog.api.http import bodies
from mnemolog.api.http.admission import Caller, Store, View, Writable, guarded_router
from mnemolog.api.http.principal import Principal
from mnemolog.api.http.replies import Found, Limit, Page, Paged, Reached, Surfaced
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.domain.commands.base import not_found
from mnemolog.domain.commands.receipts import is_joint_id
from mnemolog.domain.results.recalls import Delivery, JointRecall, Recall, Receipt, Trace

router = guarded_router("Recall")
_WHOLE_PROFILE = bodies.ProfileRequest()
_ANYWHERE = bodies.SurfaceRequest()


@router.post("/search")
def search(view: View, body: bodies.SearchRequest) -> Found:
    """The best memories in scope. It appends nothing, and is a POST to keep the query private."""
    hits = view.search(**body.given())
    return Found(list(hits), hits.notices)


@router.post("/recalls")
def recall(
    space: Writable, caller: Caller, store: Store, body: bodies.RecallRequest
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


@router.post("/compact")
def compact(space: Writable, body: bodies.CompactRequest) -> Recall:
    """What the query or the last turn recalls, then the session's latest turns, in one budget."""
    return space.compact(**body.given())


@router.post("/profile")
def profile(space: Writable, body: bodies.ProfileRequest = _WHOLE_PROFILE) -> Recall:
    """What an agent should know whatever is asked. It appends a receipt."""
    return space.profile(**body.given())


@router.post("/surface")
def surface(space: Writable, body: bodies.SurfaceRequest = _ANYWHERE) -> Surfaced:
    """The reusable memories. It counts as their reuse."""
    found = space.surface(**body.given())
    return Surfaced(found.id, list(found), found.text)


@router.post("/recalls/{id}/confirm")
def confirm(
    space: Writable, caller: Caller, store: Store, id: str, body: bodies.ConfirmRequest
) -> Delivery:
    """Record which blocks of a recall are in a request to a model, in each of its spaces."""
    if is_joint_id(id):
        _require_each(caller, store, space, id)
        return store.confirm(id, body.request, model=body.model, ref=body.ref, via=caller.via)
    return space.confirm(id, body.request, model=body.model, ref=body.ref)


@router.post("/feedback")
def feedback(space: Writable, caller: Caller, store: Store, body: bodies.NewFeedback) -> Reached:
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


@router.get("/recalls")
def receipts(
    view: View,
    window: Paged,
    session: str | None = None,
    using: str | None = None,
    newest_first: bool = False,
) -> Page[Receipt]:
    """The receipts of recalls, oldest first. With `using`, those that handed out that id."""
    return window.fetched(
        partial(view.receipts, session=session, using=using, newest_first=newest_first)
    )


@router.get("/recalls/{id}")
def receipt(view: View, id: str) -> Receipt:
    """The receipt of one recall."""
    return view.receipt(id)


@router.get("/recalls/{id}/trace")
def trace(view: View, id: str, limit: Limit = bodies.DEFAULT_PAGE) -> Trace:
    """Each record's furthest state in a recall and why it stopped, furthest first."""
    return view.trace(id, limit=limit)


@router.get("/recalls/{id}/replay")
def replay(view: View, id: str) -> Recall:
    """A past recall, worked out again."""
    return view.replay(id)

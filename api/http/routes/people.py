"""Who changed what, and everything about one person."""

from functools import partial
from typing import Annotated

from fastapi import Query

from mnemolog.api.http.admission import Caller, View, guarded_router
from mnemolog.api.http.replies import Page, Paged
from mnemolog.domain.results.records import Change, Mention

router = guarded_router("People")


@router.get("/about")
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


@router.get("/changes")
def changes(
    view: View,
    window: Paged,
    item: Annotated[str | None, Query(description="Only this item's history.")] = None,
) -> Page[Change]:
    """Every change to an item, the policy, consent or a pin, and every erasure, newest first."""
    if item is None:
        return window.fetched(view.changes)
    return window.of(view.history(item)[::-1])

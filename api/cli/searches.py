"""`search`, `recall`, `profile` and `surface`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.listings import Language, memory_table
from mnemolog.api.cli.options import (
    Context,
    Json,
    PastOptions,
    Ref,
    Session,
    SpaceOptions,
    ViewOptions,
    json_object,
    option,
)
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Style
from mnemolog.domain.results.recalls import Hit, JointRecall, Recall

Query = Annotated[str, typer.Argument(metavar="QUERY")]
MostHits = Annotated[
    int | None, option("-k", "--k", help="The most hits. By default, the budget decides.")
]
HitCount = Annotated[int, option("-k", "--k", help="How many hits.")]
Budget = Annotated[int | None, option(metavar="TOKENS", help="The most to hand out.")]
BlockStyle = Annotated[Style, option(help="How blocks are written. Compact has shorter tags.")]
Also = Annotated[
    list[str] | None, option(metavar="SPACE", help="Recall from this space too. Repeatable.")
]
OnlyText = Annotated[bool, option("--text", help="Print only the text for a prompt.")]
Where = Annotated[
    list[str] | None,
    option("--where", metavar="JSON", help='A filter, as in {"floor": {"gte": 3}}. Repeatable.'),
]
_MADE_UP_REFS = ("import:", "chatgpt:")
"""An import makes these, and they mean nothing to the reader."""


def search(
    query: Query,
    target: ViewOptions,
    k: HitCount = 10,
    session: Session = None,
    where: Where = None,
    history: Annotated[bool, option("--history", help="Show replaced values too.")] = False,
    as_json: Json = False,
) -> None:
    """Find the memories that match best. Nothing is appended."""
    conditions = _filter(where)
    with target.viewed() as view, output.embedder_in_notices():
        hits = view.search(query, k=k, session=session, where=conditions, history=history)
    output.notice(*hits.notices)
    if as_json:
        output.print_json({"hits": list(hits), "notices": hits.notices})
    else:
        _hit_table(hits)


def recall(
    query: Query,
    target: SpaceOptions,
    k: MostHits = None,
    budget: Budget = None,
    session: Session = None,
    where: Where = None,
    with_profile: Annotated[bool, option("--profile", help="Put the profile first.")] = False,
    also: Also = None,
    style: BlockStyle = "default",
    ref: Ref = None,
    text: OnlyText = False,
    as_json: Json = False,
) -> None:
    """Fit what is relevant into a budget for a prompt, and append a receipt."""
    conditions = _filter(where)
    with target.open() as store, output.embedder_in_notices():
        space = target.choose(store)
        ask: Callable[..., Recall] = space.recall
        if also:
            ask = partial(store.recall, [space.name, *existing_spaces(target, store, also)])
        result = ask(
            query,
            k=k,
            budget=budget,
            session=session,
            where=conditions,
            profile=with_profile,
            style=style,
            ref=ref,
        )
    show_recall(result, text, as_json)


def profile(
    target: SpaceOptions,
    past: PastOptions,
    budget: Budget = None,
    session: Session = None,
    query: Annotated[str | None, option(metavar="TEXT", help="Order by bearing on this.")] = None,
    where: Where = None,
    style: BlockStyle = "default",
    ref: Ref = None,
    why: Annotated[bool, option("--why", help="Say why each entry is there.")] = False,
    preview: Annotated[bool, option("--preview", help="Append no receipt.")] = False,
    text: OnlyText = False,
    as_json: Json = False,
) -> None:
    """Hand out needs, rules, facts and preferences, and append a receipt if it is live."""
    conditions = _filter(where)
    with target.existing() as space, output.embedder_in_notices():
        view = past.view(space)
        ask: Callable[..., Recall] = partial(space.profile, ref=ref)
        if preview or view is not space:
            if ref is not None:
                raise InvalidInput("--ref names a receipt, and a preview or a past view has none")
            ask = view.preview_profile
        result = ask(budget=budget, session=session, query=query, where=conditions, style=style)
    if text or as_json:
        show_recall(result, text, as_json)
        return
    output.notice(*result.notices)
    rows = []
    for hit in result.hits:
        words = output.excerpt(hit.text[slice(*hit.span)], 0)
        kind = hit.reason if why else hit.profile
        rows.append((hit.record_id, hit.at.date(), hit.actor or hit.source, words, kind))
    headings = ("Id", "Day", "From", "Text", "Why" if why else "Kind")
    output.table(headings, rows, empty="Nothing in scope belongs in the profile.")
    name = f"Recall {result.id}" if result.id else "Preview"
    output.say(f"{name}: {wording.counted(result.tokens, 'token')}.")


def surface(
    target: SpaceOptions,
    context: Context = None,
    session: Session = None,
    ref: Ref = None,
    language: Language = "en",
    as_json: Json = False,
) -> None:
    """Hand out the reusable memories. It counts as their reuse."""
    with target.existing() as space:
        found = space.surface(context=context, session=session, ref=ref)
    if as_json:
        output.print_json({"id": found.id, "memories": list(found), "text": found.text})
    else:
        memory_table(found, language, "No memory in scope is reusable.")


def existing_spaces(target: SpaceOptions, store: MemoryStore, names: list[str] | None) -> list[str]:
    """A misspelt name is an error, where a recall would make a space of it."""
    return [replace(target, space=name).choose(store).name for name in names or ()]


def _filter(given: list[str] | None) -> dict[str, Any] | None:
    """Every `--where` must hold."""
    filters = [each for text in given or () if (each := json_object("--where", text))]
    if len(filters) > 1:
        return {"and": filters}
    return filters[0] if filters else None


def show_recall(result: Recall, only_text: bool, as_json: bool) -> None:
    output.notice(*result.notices)
    if as_json:
        output.print_json(result)
    elif only_text:
        output.say(result.text)
    else:
        _hit_table(result.hits, result.admitted)
        output.say(
            f"Recall {result.id}: {len(result.admitted)} of {len(result.hits)} admitted, "
            f"{wording.counted(result.tokens, 'token')}."
        )
        for name, part in result.parts.items() if isinstance(result, JointRecall) else ():
            output.say(f"In {name}: receipt {part.id}, {len(part.admitted)} admitted.")


def _hit_table(hits: Sequence[Hit], admitted: Sequence[str] | None = None) -> None:
    rows = []
    for hit in hits:
        held = {
            "profile": hit.profile is not None,
            "replaced": hit.replaced,
            "corrected": hit.corrected_by is not None,
            "disputed": hit.disputed,
            f"outdated by {hit.outdated_by}": hit.outdated_by is not None,
            f"came with {hit.brought_by}": hit.brought_by is not None,
            "weak": admitted is None and not hit.relevant,
            "not admitted": admitted is not None and hit.record_id not in admitted,
        }
        marks = [mark for mark, holds in held.items() if holds]
        ref = None if (hit.ref or "").startswith(_MADE_UP_REFS) else hit.ref
        who = hit.actor or hit.source
        text = output.excerpt(hit.text, hit.span[0])
        rows.append((f"{hit.score:.2f}", hit.record_id, ref, hit.at.date(), who, text, marks))
    headings = ("Score", "Id", "Ref", "Day", "From", "Text", "Marks")
    output.table(headings, rows, empty="Nothing found.")

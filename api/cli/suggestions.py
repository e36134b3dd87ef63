"""`suggestions`."""

from typing import Annotated

from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, PastOptions, SpaceOptions, option
from mnemolog.api.cli.values import Limit, Offset
from mnemolog.domain.results.suggestions import Suggestion

_REASONS_SHOWN = 4


def suggestions(
    target: SpaceOptions,
    past: PastOptions,
    limit: Limit = None,
    offset: Offset = 0,
    batch: Annotated[
        int | None, option(min=1, help="Judge only this batch of 100 records, counted from 1.")
    ] = None,
    why: Annotated[bool, option("--why", help="Show the terms that weigh most.")] = False,
    as_json: Json = False,
) -> None:
    """List the later records that probably update or restate earlier ones, the likeliest first."""
    with target.existing() as space:
        view = past.view(space)
        found = view.suggestions(limit=limit, offset=offset, batch=batch)
        ids = {id for each in found for id in (each.id, each.target)}
        texts = {id: output.excerpt(view.record(id).text) for id in ids}
    columns = {
        "Score": lambda each: f"{each.score:.2f}",
        "Id": lambda each: each.id,
        "Says": lambda each: texts[each.id],
        "Relation": lambda each: each.relation,
        "Target": lambda each: each.target,
        "Said": lambda each: texts[each.target],
    }
    output.listing(found, {**columns, "Why": _reasons} if why else columns, "None.", as_json)


def _reasons(suggestion: Suggestion) -> list[str]:
    terms = [(term, amount) for term, amount in suggestion.why.items() if not term.endswith("base")]
    terms.sort(key=lambda each: -each[1])
    return [f"{term} {amount:+.1f}" for term, amount in terms[:_REASONS_SHOWN]]

"""`facts`, `conflicts` and `insights`."""

from collections.abc import Sequence

from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, PastOptions, SpaceOptions
from mnemolog.domain.results.records import Insight


def facts(target: SpaceOptions, past: PastOptions, as_json: Json = False) -> None:
    """List the facts that hold."""
    with target.existing() as space:
        found = past.view(space).facts()
    output.listing(
        found,
        {
            "Subject": lambda fact: fact.subject,
            "Attribute": lambda fact: fact.attribute,
            "Value": lambda fact: output.excerpt(fact.value),
            "Since": lambda fact: fact.at,
            "Until": lambda fact: fact.until,
            "From": lambda fact: fact.actor or fact.source,
            "Record": lambda fact: fact.record_id,
        },
        "No facts.",
        as_json,
    )


def conflicts(target: SpaceOptions, past: PastOptions, as_json: Json = False) -> None:
    """List the open disputes: what stands, and the claim against it that lacks the authority."""
    with target.existing() as space:
        found = past.view(space).conflicts()
    output.listing(
        found,
        {
            "Record": lambda each: each.record_id,
            "About": lambda each: list(filter(None, (each.subject, each.attribute))),
            "Stands": lambda each: output.excerpt(each.standing),
            "Challenge": lambda each: output.excerpt(each.challenge),
            "From": lambda each: each.actor or each.source,
            "Why": lambda each: each.reason,
        },
        "No open conflicts.",
        as_json,
    )


def insights(target: SpaceOptions, past: PastOptions, as_json: Json = False) -> None:
    """List the insights with their sources, and why any does not stand."""
    with target.existing() as space:
        found = past.view(space).insights()
    show_insights(found, "No insights. `mnemolog reflect` forms them.", as_json)


def show_insights(found: Sequence[Insight], empty: str, as_json: bool) -> None:
    output.listing(
        found,
        {
            "Id": lambda each: each.id,
            "Level": lambda each: each.level,
            "Text": lambda each: each.text,
            "Sources": lambda each: each.sources,
            "Model": lambda each: each.model,
            "Does not stand": lambda each: each.reason,
        },
        empty,
        as_json,
    )

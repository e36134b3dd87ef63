"""`about`."""

from collections import Counter
from typing import Annotated

import typer

from mnemolog.api.cli import output
from mnemolog.api.cli.options import Json, SpaceOptions
from mnemolog.domain.errors import MnemologError
from mnemolog.domain.people.names import Names
from mnemolog.domain.results.records import Mention

_LIMITS = (
    "A search by name does not find nicknames, other spellings, or text that says only "
    '"she" or "my boss". Give each further name, address or number as another NAME.'
)


def about(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="Each name, address or number of one person."),
    ],
    target: SpaceOptions,
    as_json: Json = False,
) -> None:
    """Report everything that is by a person or names them, in every space."""
    found: dict[str, list[Mention]] = {}
    with target.open() as store:
        spaces, errors = target.readable_names(store)
        for space in spaces:
            try:
                if mentions := store.space(space).about(*names):
                    found[space] = mentions
            except MnemologError as error:
                errors[space] = str(error)
    named_spaces = spaces_named_after(names, spaces)
    if as_json:
        output.print_json(
            {"names": names, "spaces": found, "named_spaces": named_spaces, "errors": errors}
        )
    else:
        _report(names, found, len(spaces) - len(errors))
    output.failures(errors)


def spaces_named_after(names: list[str], spaces: list[str]) -> list[str]:
    """Such a space is probably all about the person, whatever its events say."""
    person = Names(names)
    named = [space for space in spaces if person.are_in(space)]
    for space in named:
        output.notice(f"The space {space!r} has this name. See `export` and `erase` for all of it.")
    return named


def _report(names: list[str], found: dict[str, list[Mention]], searched: int) -> None:
    events = output.counted(sum(map(len, found.values())), "event")
    where = f"{len(found)} of {output.counted(searched, 'space')}"
    output.say(f"About {output.one_line(', '.join(names))}: {events}, in {where}.", style="bold")
    for space, mentions in found.items():
        topics = Counter(mention.topic for mention in mentions)
        kinds = ", ".join(f"{count} {topic}" for topic, count in topics.most_common())
        output.say(f"\n{output.one_line(space)}: {kinds}", style="bold")
        rows = [(m.id, m.at, m.topic, m.actor, ", ".join(m.matched), m.text) for m in mentions]
        output.table(("Id", "At", "Event", "By", "Matched in", "Text"), rows)
    output.notice(_LIMITS)

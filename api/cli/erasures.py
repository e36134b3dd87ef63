"""`about`, `forget`, `erase` and `sweep`."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.options import DryRun, Json, Reason, Ref, SpaceOptions, option, signer
from mnemolog.api.space import Space
from mnemolog.domain.errors import InvalidInput, MnemologError
from mnemolog.domain.people import Names
from mnemolog.domain.results.records import Erasure, Mention
from mnemolog.domain.work.items import Kind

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
    events = wording.counted(sum(map(len, found.values())), "event")
    where = f"{len(found)} of {wording.counted(searched, 'space')}"
    output.say(f"About {output.one_line(', '.join(names))}: {events}, in {where}.", style="bold")
    for space, mentions in found.items():
        topics = Counter(mention.topic for mention in mentions)
        kinds = ", ".join(f"{count} {topic}" for topic, count in topics.most_common())
        output.say(f"\n{output.one_line(space)}: {kinds}", style="bold")
        rows = [(m.id, m.at, m.topic, m.actor, ", ".join(m.matched), m.text) for m in mentions]
        output.table(("Id", "At", "Event", "By", "Matched in", "Text"), rows)
    output.notice(_LIMITS)


By = Annotated[str, signer("--by", "Who erases. Default: your login name.")]

_IDS_SHOWN = 20
_SCRUB_PENDING = (
    "Scrubbing is pending. On PostgreSQL, `mnemolog vacuum` or the worker finishes it. If a reader "
    "keeps old pages alive, or a key is not in these --keys, the next open or sweep does."
)


def forget(
    target: SpaceOptions,
    id: Annotated[
        str | None, typer.Argument(metavar="ID", help="A record, memory, recall or item.")
    ] = None,
    session: Annotated[str | None, option(help="Erase this session.")] = None,
    actor: Annotated[str | None, option(help="Erase this actor's records.")] = None,
    about: Annotated[
        list[str] | None,
        option("--about", metavar="NAME", help="Erase all that `about` finds. Repeatable."),
    ] = None,
    all_spaces: Annotated[
        bool, option("--all-spaces", help="With --about or --actor: in every space.")
    ] = False,
    replies: Annotated[
        bool, option("--replies/--keep-replies", help="Whether the replies that repeat it go too.")
    ] = True,
    kind: Annotated[Kind | None, option(help="For an id that items of two kinds have.")] = None,
    by: By = "",
    reason: Reason = None,
    dry_run: DryRun = False,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Erase something for good, from every past view too."""
    if [id, session, actor, about or None].count(None) != 3:
        raise InvalidInput(
            "Give one of ID, --session, --actor and --about. `erase` takes a whole space."
        )
    if all_spaces and (target.space or not (about or actor)):
        raise InvalidInput("--all-spaces goes with --about or --actor, and not with --space")

    def erase_in(space: Space) -> Erasure:
        return space.forget(
            id,
            session=session,
            actor=actor,
            about=about or None,
            kind=kind,
            replies=replies,
            dry_run=dry_run,
            by=by,
            reason=reason,
            ref=ref,
        )

    if all_spaces:
        spaces = _in_each_space(target, erase_in, as_json)
        spaces_named_after(about or [actor or ""], spaces)
    else:
        with target.existing() as space:
            result = erase_in(space)
        _show(result, as_json)


def erase(
    target: SpaceOptions,
    yes: Annotated[bool, option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """Erase a whole space for good, and its key."""
    with target.open() as store:
        is_keyless = target.space in store.listing()[1]
        space = target.choose(store, create=is_keyless)
        if not yes:
            events = wording.counted(space.position, "event")
            events = "no key" if is_keyless else events
            _ask(f"Erase {space.name!r}, with {events}, for good?")
        result = space.erase()
    _show(result, as_json)


def _ask(question: str) -> None:
    print(f"{output.one_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise InvalidInput("Nothing was erased. Answer y, or pass --yes.")


def sweep(
    target: SpaceOptions,
    by: By = "",
    reason: Reason = None,
    dry_run: DryRun = False,
    trust_clock: Annotated[
        bool, option("--trust-clock", help="The clock is right, though long past the last write.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Erase what has expired, and what the policy's caps leave no room for, in every space."""

    def erase_in(space: Space) -> Erasure:
        return space.sweep(dry_run=dry_run, trust_clock=trust_clock, by=by, reason=reason)

    _in_each_space(target, erase_in, as_json)


def _in_each_space(
    target: SpaceOptions, erase_in: Callable[[Space], Erasure], as_json: bool
) -> list[str]:
    """Show what an erasure takes from each space, and give the spaces' names."""
    results: dict[str, Erasure] = {}
    with target.open() as store:
        names, errors = target.readable_names(store)
        for name in names:
            # A space that cannot be opened must not keep the others' records alive.
            try:
                results[name] = erase_in(store.space(name))
            except MnemologError as error:
                errors[name] = str(error)
    if any(result.scrub_pending for result in results.values()):
        output.notice(_SCRUB_PENDING)
    for name, result in results.items():
        if result.mentions:
            output.notice(f"{name}: {_still_mentioned(result.mentions)}")
    lines = [f"{name}: {_summary(result)}" for name, result in results.items()]
    output.result(
        {"spaces": results, "errors": errors}, "\n".join(lines) or "No space was swept.", as_json
    )
    output.failures(errors)
    return list(results)


def _show(result: Erasure, as_json: bool) -> None:
    if result.scrub_pending:
        output.notice(_SCRUB_PENDING)
    if result.twins:
        output.notice(f"These say the same, and remain: {output.plain(result.twins)}")
    twins = set(result.twins)
    if others := [id for id in result.mentions if id not in twins]:
        output.notice(_still_mentioned(others))
    output.result(result, _summary(result), as_json)


def _still_mentioned(ids: Sequence[str]) -> str:
    more = len(ids) - _IDS_SHOWN
    rest = f", and {more} more (see --json)" if more > 0 else ""
    return f"These still mention it: {', '.join(ids[:_IDS_SHOWN])}{rest}"


def _summary(result: Erasure) -> str:
    if not result.events:
        return "Nothing to erase."
    parts = {"record": result.records, "item": result.items, "receipt": result.receipts}
    among = ", ".join(wording.counted(count, noun) for noun, count in parts.items() if count)
    verb = "Would erase" if result.dry_run else "Erased"
    return f"{verb} {wording.counted(result.events, 'event')}" + (f": {among}." if among else ".")

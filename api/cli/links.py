"""The commands that make, suggest, review and withdraw links."""

from collections import Counter
from typing import Annotated

import typer

from mnemolog.api import wording
from mnemolog.api.cli import output
from mnemolog.api.cli.options import (
    At,
    FromSource,
    Json,
    Limit,
    ModelOptions,
    Offset,
    Reason,
    Ref,
    Signer,
    SpaceOptions,
    ViewOptions,
    option,
)
from mnemolog.api.cli.writes import show_written
from mnemolog.api.space import Space
from mnemolog.domain.errors import Conflict, InvalidInput, NotFound
from mnemolog.domain.events import Relation
from mnemolog.domain.fields import Source
from mnemolog.domain.results.links import Extraction, SuggestedRelation, Suggestion


def link(
    id: Annotated[str, typer.Argument(metavar="ID", help="The later record.")],
    relation: Annotated[Relation, typer.Argument(help="What it does to the earlier one.")],
    earlier: Annotated[str, typer.Argument(metavar="TARGET", help="The earlier record.")],
    target: SpaceOptions,
    replaces: Annotated[
        str | None, option(metavar="WORDS", help="For updates: only these words are replaced.")
    ] = None,
    actor: Signer = "",
    reason: Reason = None,
    source: FromSource = "user",
    at: At = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Say that a later record updates or restates an earlier one, or is unrelated to it."""
    with target.existing() as space:
        record = space.link(
            id,
            relation,
            earlier,
            actor=actor,
            replaces=replaces,
            reason=reason,
            source=source,
            at=at,
            ref=ref,
        )
        for made in [] if record.erased else space.links(record.id):
            if made.fault:
                output.notice(f"It does not stand: {made.fault}.")
    show_written(record, "Linked", as_json)


def links(
    target: ViewOptions,
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only those of this memory or record.")
    ] = None,
    model: Annotated[str | None, option(metavar="NAME", help="Only this model's.")] = None,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List the links between records, and why any does not stand."""
    with target.viewed() as view:
        found = view.links(id, model=model, limit=limit)
    output.listing(
        found,
        {
            "Id": lambda each: each.id,
            "Record": lambda each: each.record_id,
            "Relation": lambda each: each.relation,
            "Target": lambda each: each.target,
            "Replaces": lambda each: output.excerpt(each.replaces or ""),
            "By": lambda each: each.actor or each.model or each.source,
            "Does not stand": lambda each: each.fault,
        },
        "No links.",
        as_json,
    )


def suggestions(
    target: ViewOptions,
    limit: Limit = None,
    offset: Offset = 0,
    batch: Annotated[
        int | None, option(min=1, help="Judge only this batch of 100 records, counted from 1.")
    ] = None,
    why: Annotated[bool, option("--why", help="Show the terms of each score.")] = False,
    as_json: Json = False,
) -> None:
    """List the later records that probably update or restate earlier ones, the likeliest first."""
    with target.viewed() as view:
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
    return [f"{term} {amount:+.2f}" for term, amount in suggestion.why.items()]


_CHOICES = "[y]es, [n]o, [s]kip, [q]uit"
_OTHER_CHOICES = "or instead: [u]pdates, updates some [w]ords, [r]estates"
_ANSWERS = {"yes", "no", "skip", "quit", "updates", "words", "restates"}


def review(
    target: SpaceOptions,
    only: Annotated[
        SuggestedRelation | None, option(help="Only suggestions of this relation.")
    ] = None,
    limit: Limit = None,
    actor: Signer = "",
    source: FromSource = "user",
) -> None:
    """Go through the suggested links, and accept or reject each. Every answer is saved at once."""
    with target.existing() as space:
        found = [each for each in space.suggestions() if only in (None, each.relation)][:limit]
        if not found:
            output.say("Nothing to review.")
            return
        session = _Review(space, actor, source)
        for number, suggestion in enumerate(found, 1):
            output.say(f"{number} of {len(found)}, score {suggestion.score:.2f}", style="bold")
            if not session.settle(suggestion):
                break
    made = session.made
    accepted, left = made["updates"] + made["restates"], len(found) - made.total()
    output.say(f"Accepted {accepted}, rejected {made['unrelated']}, left {left}.")


class _Review:
    """Asks about one suggestion at a time, and counts the links that it makes."""

    def __init__(self, space: Space, actor: str, source: Source) -> None:
        self._space = space
        self._actor = actor
        self._source: Source = source
        self.made = Counter[Relation]()

    def settle(self, suggestion: Suggestion) -> bool:
        """False when the person wants to stop."""
        try:
            self._show(suggestion)
            while (answer := _ask(suggestion)) not in ("skip", "quit"):
                try:
                    self._link(suggestion, answer)
                    break
                except InvalidInput as error:
                    output.notice(str(error))
        except (NotFound, Conflict) as error:
            output.notice(f"Passed over, as the space has changed: {error}")
            return True
        except EOFError:
            output.say()
            return False
        return answer != "quit"

    def _show(self, suggestion: Suggestion) -> None:
        rows: list[tuple[object, ...]] = []
        for label, id in (("earlier", suggestion.target), ("later", suggestion.id)):
            record = self._space.record(id)
            rows.append((label, record.at.date(), record.actor or record.source, record.text))
        if suggestion.replaces:
            rows.append(("replaces", "", "", suggestion.replaces))
        output.aside(rows)

    def _link(self, suggestion: Suggestion, answer: str) -> None:
        relations: dict[str, Relation] = {"yes": suggestion.relation, "no": "unrelated"}
        relation = relations.get(answer, "restates" if answer == "restates" else "updates")
        replaces = suggestion.replaces if answer == "yes" else None
        if answer == "words":
            replaces = input("Which words of the earlier no longer hold? ").strip()
        record = self._space.link(
            suggestion.id,
            relation,
            suggestion.target,
            replaces=replaces,
            actor=self._actor,
            source=self._source,
        )
        [link] = self._space.links(record.id)
        if link.fault:
            output.notice(f"It does not stand: {link.fault}.")
        self.made[relation] += 1
        output.say(f"Saved as {record.id}, which `mnemolog retract` undoes.\n", style="dim")


def _ask(suggestion: Suggestion) -> str:
    """One of `_ANSWERS`. An empty line skips."""
    verb = "update" if suggestion.relation == "updates" else "restate"
    question = f"Does the later {verb} the earlier? {_CHOICES}, [?] more: "
    while True:
        typed = input(question).strip().lower() or "skip"
        for answer in _ANSWERS:
            if answer.startswith(typed):
                return answer
        output.say(f"Answer {_CHOICES}, {_OTHER_CHOICES}.")


def extract(
    target: SpaceOptions,
    asking: ModelOptions,
    limit: Annotated[int | None, option(min=1, help="The most records to read.")] = None,
    max_calls: Annotated[int | None, option(min=1, help="The most calls to make.")] = None,
    max_tokens: Annotated[int | None, option(min=1, help="The most tokens for the run.")] = None,
    again: Annotated[bool, option("--again", help="Also read what was read before.")] = False,
    as_json: Json = False,
) -> None:
    """Have a language model propose facts, endings and links for what it has not read."""
    model = asking.model()
    if model is None:
        raise InvalidInput("extract needs a model: give --model and --model-url")
    with target.existing() as space:
        found = space.extract(
            model=model, limit=limit, max_calls=max_calls, max_tokens=max_tokens, again=again
        )
    output.result(found, _described(found), as_json)
    if found.failures:
        raise typer.Exit(1)


def _described(found: Extraction) -> str:
    counted = wording.counted
    sentences = [
        f"Read {counted(found.records, 'record')} in {counted(found.calls, 'call')}, with about "
        f"{found.prompt_tokens:,} tokens sent and {found.answer_tokens:,} received.",
        f"Logged {counted(found.facts, 'fact')}, {counted(found.endings, 'ending')} and "
        f"{counted(found.links, 'link')}, and refused {counted(found.refused, 'proposal')}.",
    ]
    if found.failures:
        sentences.append(f"The model failed {counted(found.failures, 'time')}.")
    if found.unread:
        sentences.append(f"Run it again to read {counted(found.unread, 'more record')}.")
    return "\n".join(sentences)


def withdraw(
    target: SpaceOptions,
    model: Annotated[str, typer.Argument(help="The model's name, as `extract` was given it.")],
    actor: Signer = "",
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Take back every fact, link and insight that one model proposed."""
    with target.existing() as space:
        done = space.withdraw(model, actor=actor, reason=reason, ref=ref)
    counted = wording.counted
    sentence = (
        f"Withdrew {counted(done.facts, 'fact')}, {counted(done.links, 'link')} and "
        f"{counted(done.insights, 'insight')}. To undo that, retract {done.id}."
    )
    output.result(done, sentence, as_json)

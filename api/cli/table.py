"""Every command and where it lives. Only the one that is run is imported."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from importlib import import_module, metadata
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from mnemolog.api.cli import output

# Lets a command take a dataclass of options as one parameter, so that each is declared once.


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as Typer needs it: each dataclass parameter replaced by its fields."""
    own = _parameters(command)
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: _parameters(group) for name, group in groups.items()}
    flat = [each for each in own if each.name not in groups] + [
        each.replace(name=f"{name}__{each.name}") for name in groups for each in members[name]
    ]

    @wraps(command)
    def call(**given: Any) -> Any:
        for name, group in groups.items():
            fields = {each.name: given.pop(f"{name}__{each.name}") for each in members[name]}
            given[name] = group(**fields)
        return command(**given)

    call.__dict__["__signature__"] = inspect.Signature(flat)
    call.__annotations__ = {each.name: each.annotation for each in flat}
    del call.__wrapped__
    return call


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    declared = inspect.signature(function, eval_str=True).parameters.values()
    return [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in declared]


# An option that takes one value and is given twice, which the parser would pass in silence.


_ERASING = frozenset({"forget", "erase", "sweep"})


class CommandWatchingRepeats(TyperCommand):
    """The last value holds, with a notice. A command that erases refuses to choose."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            if times == 1 or option.multiple or getattr(option, "is_flag", False):
                continue
            flag = max(option.opts, key=len)
            if self.name in _ERASING:
                raise typer.BadParameter(f"{flag} is given {times} times. Run once for each.")
            output.notice(f"{flag} is given {times} times, and only the last counts.")
        return super().parse_args(ctx, args)


COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Start": {
        "demo": ("demo:demo", "Watch the engine at work on a small example."),
        "connect": ("connect:connect", "Give Claude Code, Codex or Gemini CLI a memory."),
        "import": ("transfers:import_files", "Load conversations, notes, tasks or an export."),
        "atlas": ("service:atlas", "Browse a store in a web browser."),
    },
    "Write": {
        "remember": ("writes:remember", "Store one thing that was said."),
        "correct": ("writes:correct", "Give a memory a new text, and keep the old in history."),
        "retract": ("writes:retract", "Make a record or a memory count no more."),
        "link": ("links:link", "Say that one record updates or restates another."),
        "review": ("links:review", "Accept or reject the suggested links, one by one."),
        "observe": ("writes:observe", "Note one occurrence of a named pattern."),
        "track": ("writes:track", "Create or change a task, incident, decision, plan or action."),
        "signal": ("writes:signal", "Note one positive signal for a memory."),
        "feedback": ("writes:feedback", "Say what came of a recall."),
        "pin": ("writes:pin", "Keep a memory from fading."),
        "unpin": ("writes:unpin", "Undo a pin."),
    },
    "Find": {
        "search": ("searches:search", "Find memories, and append nothing."),
        "recall": ("searches:recall", "Get text for a prompt, and leave a receipt."),
        "profile": ("searches:profile", "Get what an agent should know whatever is asked."),
        "surface": ("searches:surface", "Get the reusable memories, as recommendations."),
    },
    "Inspect": {
        "spaces": ("settings:spaces", "List the spaces."),
        "records": ("listings:records", "List what was said, as it was given."),
        "memories": ("listings:memories", "List memories with their stage and confidence."),
        "explain": ("listings:explain", "Show a memory's arithmetic and evidence."),
        "history": ("history:history", "Show how a memory or an item changed."),
        "corrections": ("listings:corrections", "List what was corrected, replaced or retracted."),
        "changes": ("history:changes", "List who changed items or settings, and who erased."),
        "links": ("links:links", "List the links between records."),
        "diff": ("history:diff", "Show what changed between two points."),
        "facts": ("listings:facts", "List the facts that hold."),
        "conflicts": ("listings:conflicts", "List the open disputes."),
        "suggestions": ("links:suggestions", "List the likely changes."),
        "insights": ("listings:insights", "List the insights and their sources."),
    },
    "Audit": {
        "audit": ("operations:audit", "Verify the log and everything derived from it."),
        "receipts": ("history:receipts", "List past recalls."),
        "trace": ("history:trace", "Show how far each record got in a recall, and why."),
        "replay": ("history:replay", "Work a past recall out again."),
        "events": ("history:events", "List the raw log."),
        "feed": ("operations:feed", "Read the change feed."),
    },
    "Consent and forgetting": {
        "consent": ("settings:consent", "Show, grant or revoke recall across sessions."),
        "about": ("erasures:about", "Report everything that is by a person or names them."),
        "forget": ("erasures:forget", "Erase a record, an item, a session or a person."),
        "erase": ("erasures:erase", "Erase a whole space."),
        "sweep": ("erasures:sweep", "Erase what has expired or is over a cap."),
    },
    "Operate": {
        "config": ("settings:config", "Show or change a space's policy."),
        "health": ("upkeep:health", "Check a space, and repair its caches."),
        "reindex": ("upkeep:reindex", "Embed everything again, to change the embedder."),
        "extract": ("links:extract", "Have a model propose facts and links."),
        "withdraw": ("links:withdraw", "Take back all that one model proposed."),
        "reflect": ("upkeep:reflect", "Form insights from related records."),
        "worker": ("upkeep:worker", "Sweep, extract and reflect in the background."),
        "export": ("transfers:export", "Write the log as JSON Lines."),
        "backup": ("operations:backup", "Copy a store while it is in use."),
        "vacuum": ("operations:vacuum", "Rewrite the files without what was erased."),
        "project": ("operations:project", "Fill the SQL read tables."),
        "eval": ("evaluation:evaluate", "Measure recall on labelled questions."),
    },
    "Serve": {
        "serve": ("service:serve", "Run the HTTP service."),
        "token": ("service:token", "Create, list and revoke the service's tokens."),
        "mcp": ("service:mcp", "Offer one space as MCP tools."),
    },
}
"""For each section of the help: name -> ("module:function" in this package, summary)."""


def app_for(wanted: str) -> typer.Typer:
    """The app with `wanted` loaded. If that is no command, it only lists them all."""
    app = typer.Typer(
        add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_root)
    for section in COMMANDS.values():
        if wanted in section:
            _load(app, wanted, section[wanted][0])
            return app
    for title, section in COMMANDS.items():
        for name, (_, summary) in section.items():
            app.command(name, help=summary, rich_help_panel=title)(_misplaced)
    return app


def _load(app: typer.Typer, name: str, location: str) -> None:
    module, _, attribute = location.partition(":")
    found = getattr(import_module(f"{__package__}.{module}"), attribute)
    if isinstance(found, typer.Typer):
        app.add_typer(found, name=name)
    else:
        app.command(name, cls=CommandWatchingRepeats)(with_groups(found))


def _misplaced() -> None:
    raise typer.BadParameter("the command must be the first word")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"mnemolog {metadata.version('mnemolog')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Memory for agents and backend services that can show its work."""

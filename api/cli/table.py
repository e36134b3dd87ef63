"""Every command and where it lives. Only the one that is run is imported."""

from importlib import import_module, metadata
from typing import Annotated

import typer

from mnemolog.api.cli.groups import with_groups
from mnemolog.api.cli.repeats import CommandWatchingRepeats

COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Start": {
        "demo": ("demo:demo", "Watch the engine at work on a small example."),
        "import": ("imports:import_files", "Load conversations, notes, tasks or an export."),
        "atlas": ("atlas:atlas", "Browse a store in a web browser."),
    },
    "Write": {
        "remember": ("writes:remember", "Store one thing that was said."),
        "correct": ("writes:correct", "Give a memory a new text, and keep the old in history."),
        "retract": ("writes:retract", "Make a record or a memory count no more."),
        "link": ("links:link", "Say that one record updates or restates another."),
        "review": ("review:review", "Accept or reject the suggested links, one by one."),
        "observe": ("writes:observe", "Note one occurrence of a named pattern."),
        "track": ("writes:track", "Create or change a task, incident, decision, plan or action."),
        "signal": ("signals:signal", "Note one positive signal for a memory."),
        "feedback": ("signals:feedback", "Say what came of a recall."),
        "pin": ("signals:pin", "Keep a memory from fading."),
        "unpin": ("signals:unpin", "Undo a pin."),
    },
    "Find": {
        "search": ("searches:search", "Find memories, and append nothing."),
        "recall": ("searches:recall", "Get text for a prompt, and leave a receipt."),
        "profile": ("searches:profile", "Get what an agent should know whatever is asked."),
        "surface": ("searches:surface", "Get the reusable memories, as recommendations."),
    },
    "Inspect": {
        "spaces": ("settings:spaces", "List the spaces."),
        "records": ("records:records", "List what was said, as it was given."),
        "memories": ("memories:memories", "List memories with their stage and confidence."),
        "explain": ("memories:explain", "Show a memory's arithmetic and evidence."),
        "history": ("changes:history", "Show how a memory or an item changed."),
        "corrections": ("records:corrections", "List what was corrected, replaced or retracted."),
        "changes": ("changes:changes", "List who changed items or settings, and who erased."),
        "links": ("links:links", "List the links between records."),
        "diff": ("changes:diff", "Show what changed between two points."),
        "facts": ("beliefs:facts", "List the facts that hold."),
        "conflicts": ("beliefs:conflicts", "List the open disputes."),
        "suggestions": ("suggestions:suggestions", "List the likely changes."),
        "insights": ("beliefs:insights", "List the insights and their sources."),
    },
    "Audit": {
        "audit": ("operations:audit", "Verify the log and everything derived from it."),
        "receipts": ("receipts:receipts", "List past recalls."),
        "trace": ("receipts:trace", "Show how far each record got in a recall, and why."),
        "replay": ("receipts:replay", "Work a past recall out again."),
        "events": ("changes:events", "List the raw log."),
        "feed": ("operations:feed", "Read the change feed."),
    },
    "Consent and forgetting": {
        "consent": ("settings:consent", "Show, grant or revoke recall across sessions."),
        "about": ("people:about", "Report everything that is by a person or names them."),
        "forget": ("erasures:forget", "Erase a record, an item, a session or a person."),
        "erase": ("erasures:erase", "Erase a whole space."),
        "sweep": ("erasures:sweep", "Erase what has expired or is over a cap."),
    },
    "Operate": {
        "config": ("settings:config", "Show or change a space's policy."),
        "health": ("upkeep:health", "Check a space, and repair its caches."),
        "reindex": ("upkeep:reindex", "Embed everything again, to change the embedder."),
        "extract": ("proposals:extract", "Have a model propose facts and links."),
        "withdraw": ("proposals:withdraw", "Take back all that one model proposed."),
        "reflect": ("upkeep:reflect", "Form insights from related records."),
        "worker": ("upkeep:worker", "Sweep, extract and reflect in the background."),
        "export": ("exports:export", "Write the log as JSON Lines."),
        "backup": ("operations:backup", "Copy a store while it is in use."),
        "vacuum": ("operations:vacuum", "Rewrite the files without what was erased."),
        "project": ("operations:project", "Fill the SQL read tables."),
        "eval": ("evaluation:evaluate", "Measure recall on labelled questions."),
    },
    "Serve": {
        "serve": ("service:serve", "Run the HTTP service."),
        "token": ("service:token", "Create, list and revoke the service's tokens."),
        "mcp": ("mcp:mcp", "Offer one space as MCP tools."),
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

"""Every command and where it lives. Only the one that is run is imported."""

COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Start here": {
        "demo": ("demo:demo", "Watch the engine at work on a small example."),
        "connect": ("connect:connect", "Give Claude Code, Codex or Gemini CLI a memory."),
        "import": ("transfers:import_files", "Load conversations, notes, tasks or an export."),
        "remember": ("writes:remember", "Store one thing that was said."),
        "recall": ("searches:recall", "Get text for a prompt, and leave a receipt."),
        "search": ("searches:search", "Find memories, and append nothing."),
        "memories": ("listings:memories", "List memories with their stage and confidence."),
        "explain": ("listings:explain", "Show a memory's arithmetic and evidence."),
        "correct": ("writes:correct", "Give a memory a new text, and keep the old in history."),
        "forget": ("erasures:forget", "Erase a record, an item, a session or a person."),
        "atlas": ("service:atlas", "Browse a store in a web browser."),
        "serve": ("service:serve", "Run the HTTP service."),
    },
    "Write": {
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
    "Look up": {
        "profile": ("searches:profile", "Get what an agent should know whatever is asked."),
        "surface": ("searches:surface", "Get the reusable memories, as recommendations."),
        "spaces": ("settings:spaces", "List the spaces."),
        "records": ("listings:records", "List what was said, as it was given."),
        "facts": ("listings:facts", "List the facts that hold."),
        "history": ("history:history", "Show how a memory or an item changed."),
        "corrections": ("listings:corrections", "List what was corrected, replaced or retracted."),
        "changes": ("history:changes", "List who changed items or settings, and who erased."),
        "links": ("links:links", "List the links between records."),
        "diff": ("history:diff", "Show what changed between two points."),
        "conflicts": ("listings:conflicts", "List the open disputes."),
        "suggestions": ("links:suggestions", "List the likely changes."),
        "insights": ("listings:insights", "List the insights and their sources."),
    },
    "Audit": {
        "audit": ("operations:audit", "Verify the log and everything derived from it."),
        "report": ("history:report", "Write or check a report that an outsider can verify."),
        "receipts": ("history:receipts", "List past recalls."),
        "trace": ("history:trace", "Show how far each record got in a recall, and why."),
        "replay": ("history:replay", "Work a past recall out again."),
        "events": ("history:events", "List the raw log."),
        "feed": ("operations:feed", "Read the change feed."),
    },
    "Consent and erasure": {
        "consent": ("settings:consent", "Show, grant or revoke recall across sessions."),
        "about": ("erasures:about", "Report everything that is by a person or names them."),
        "erase": ("erasures:erase", "Erase a whole space."),
        "sweep": ("erasures:sweep", "Erase what has expired or is over a cap."),
    },
    "With a language model": {
        "extract": ("links:extract", "Have a model propose facts and links."),
        "withdraw": ("links:withdraw", "Take back all that one model proposed."),
        "reflect": ("upkeep:reflect", "Form insights from related records."),
    },
    "Operate": {
        "config": ("settings:config", "Show or change a space's policy."),
        "health": ("upkeep:health", "Check a space, and repair its caches."),
        "reindex": ("upkeep:reindex", "Embed everything again, to change the embedder."),
        "worker": ("upkeep:worker", "Sweep, extract and reflect in the background."),
        "export": ("transfers:export", "Write the log as JSON Lines."),
        "backup": ("operations:backup", "Copy a store while it is in use."),
        "vacuum": ("operations:vacuum", "Rewrite the files without what was erased."),
        "project": ("operations:project", "Fill the SQL read tables."),
        "eval": ("evaluation:evaluate", "Measure recall on labelled questions."),
        "token": ("service:token", "Create, list and revoke the service's tokens."),
        "mcp": ("service:mcp", "Offer one space as MCP tools."),
    },
}
"""For each section of the help: name -> ("module:function" in this package, summary)."""


def overview() -> str:
    """What `mnemolog --help` prints."""
    lines = [
        "Usage: mnemolog COMMAND [ARGUMENTS]",
        "",
        "Memory for agents and backend services that can show its work.",
        "`mnemolog COMMAND --help` describes a command. `mnemolog --version` shows the version.",
    ]
    for title, section in COMMANDS.items():
        lines += ["", title]
        lines += [f"  {name:<13}{summary}" for name, (_, summary) in section.items()]
    return "\n".join(lines)

"""Runs one subcommand, and turns whatever stops it into one line."""

import inspect
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from mnemolog.api.cli import output
from mnemolog.api.cli.table import COMMANDS
from mnemolog.domain.errors import MnemologError

FAILED = 1
INTERRUPTED = 130
PIPE_CLOSED = 141


def run(words: list[str]) -> int:
    """Give the exit status."""
    logger, warnings = logging.getLogger("mnemolog"), output.Warnings()
    logger.addHandler(warnings)
    try:
        status = _reported(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    finally:
        logger.removeHandler(warnings)
    return status


def _reported(words: list[str]) -> int:
    as_json = "--json" in (words[: words.index("--")] if "--" in words else words)
    try:
        command = typer.main.get_command(_app_for(words[0]))
        with command.make_context("mnemolog", list(words)) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        output.failure("UsageError", error.format_message(), as_json)
        return error.exit_code
    except (typer.Abort, EOFError):
        output.failure("Aborted", "Stopped. Nothing was changed.", as_json)
        return FAILED
    except BrokenPipeError:
        raise
    except (MnemologError, OSError) as error:
        output.failure(type(error).__name__, str(error), as_json)
        return FAILED
    return 0


def _app_for(wanted: str) -> typer.Typer:
    """The app with `wanted` loaded. If that is no command, it has all their names to suggest."""
    app = typer.Typer(
        add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_root)
    commands = {name: each for section in COMMANDS.values() for name, each in section.items()}
    if wanted not in commands:
        for name in commands:
            app.command(name)(_misplaced)
        return app
    module, _, attribute = commands[wanted][0].partition(":")
    found = getattr(import_module(f"{__package__}.{module}"), attribute)
    if isinstance(found, typer.Typer):
        app.add_typer(found, name=wanted)
    else:
        app.command(wanted, cls=CommandWatchingRepeats)(with_groups(found))
    return app


def _misplaced() -> None:
    raise typer.BadParameter("the command must be the first word")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        typer.echo(f"mnemolog {metadata.version('mnemolog')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Memory for agents and backend services that can show its work."""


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


_ERASING = frozenset({"forget", "erase", "sweep"})


class CommandWatchingRepeats(TyperCommand):
    """Notices an option that takes one value and is given twice, which the parser would not.

    The last value holds, but a command that erases refuses to choose.
    """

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

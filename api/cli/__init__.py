"""The `mnemolog` command: runs one subcommand, and turns whatever stops it into one line."""

import gc
import logging
import os
import sys
from collections.abc import Sequence

import typer

from mnemolog.api.cli import output
from mnemolog.api.cli.table import app_for
from mnemolog.domain.errors import MnemologError

FAILED = 1
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and give its exit status."""
    if arguments is None:
        # What is imported lasts as long as the process, so no collection need walk it.
        gc.freeze()
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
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
        command = typer.main.get_command(app_for(words[0]))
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

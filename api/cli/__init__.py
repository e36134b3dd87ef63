"""The `mnemolog` command. It loads no library until it knows which subcommand is wanted."""

import atexit
import gc
import sys
from collections.abc import Sequence

from mnemolog.api.cli.table import overview

_OBJECTS_PER_COLLECTION = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and give its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] in ("--help", "-h"):
        print(overview())
        return 0
    if arguments is None:
        # Loading makes many objects and little garbage, and none is worth collecting at the end.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
    from mnemolog.api.cli.frame import run

    return run(words)

"""The `mnemolog` command. It loads no library until it knows which subcommand is wanted."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from mnemolog.api.cli.table import overview

_OBJECTS_PER_COLLECTION = 100_000
_EMBEDDING_AT_ONCE = ("recall", "search", "remember")
_OTHER_THAN_DEFAULT = ("--embedder", "--no-embedder", "--agents", "--help")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default this process's, and give its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] in ("--help", "-h"):
        print(overview())
        return 0
    if arguments is None:
        _prepare_process(words)
    from mnemolog.api.cli.frame import run

    return run(words)


def _prepare_process(words: list[str]) -> None:
    """Most of a short command's time goes into loading, and this process is ours alone."""
    # Loading makes many objects and little garbage, and none is worth collecting at the end.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if words[0] not in _EMBEDDING_AT_ONCE:
        return
    # Pydantic would look for plugins in every installed package, and idle BLAS threads spin.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The options are not parsed until the libraries are loaded. A wrong guess only costs time.
    may_name_another = any(word.startswith(_OTHER_THAN_DEFAULT) for word in words)
    if os.environ.get("MNEMOLOG_EMBEDDER", "default") == "default" and not may_name_another:
        from mnemolog.infrastructure.models.embedders.local import load_default_meanwhile

        load_default_meanwhile()

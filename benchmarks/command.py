"""Runs the `mnemolog` command as an installed copy would run."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.bench import Bench


def mnemolog(bench: Bench, *arguments: str | Path) -> None:
    """An install has bytecode, and an editable one may not, so the work folder keeps some."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MNEMOLOG_")}
    env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.folder("bytecode"))}
    command = [Path(sys.executable).with_name("mnemolog"), *arguments]
    subprocess.run(command, check=True, env=env, stdout=subprocess.DEVNULL)

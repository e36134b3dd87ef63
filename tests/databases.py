"""Looking at a store from outside: by SQL, byte by byte, and from another process."""

import multiprocessing
import os
import subprocess
from contextlib import contextmanager

from sqlalchemy import NullPool, create_engine, make_url, text

_processes = multiprocessing.get_context("fork")


def engine_of(location, **options):
    url = make_url(location if "://" in str(location) else f"sqlite:///{location}")
    if url.drivername == "postgresql":
        url = url.set(drivername="postgresql+psycopg")
    return create_engine(url, **{"poolclass": NullPool, **options})


def sql(location, statement, **values):
    """Commit one statement, and give its rows."""
    with engine_of(location).begin() as connection:
        result = connection.execute(text(statement), values)
        return [tuple(row) for row in result] if result.returns_rows else None


def found_in(folder, *needles):
    """The needles that are in any file under a folder. Text is also sought in lower case and hex.

    Another program reads the files. Closing one here would drop our SQLite locks on it, and a
    fork would close our connections, which removes the very log that is to be searched.
    """
    files = [each for each in folder.rglob("*") if each.is_file()]
    data = subprocess.run(["cat", os.devnull, *files], capture_output=True, check=False).stdout
    return {needle for needle in needles if any(form in data for form in _forms(needle))}


def _forms(needle):
    if isinstance(needle, bytes):
        return [needle]
    return {needle.encode(), needle.lower().encode(), needle.encode().hex().encode()}


@contextmanager
def forked(work):
    """Runs `work` in a child. Gives the process, and a function that waits for its result."""
    ours, theirs = _processes.Pipe(duplex=False)
    child = _processes.Process(target=lambda: theirs.send(work()), daemon=True)
    child.start()
    theirs.close()
    try:
        yield child, ours.recv
    finally:
        child.kill()
        child.join()
        ours.close()


def in_processes(*works):
    """The results of these functions, each run in a process of its own, all at once."""
    if not works:
        return []
    with forked(works[0]) as (_, result):
        others = in_processes(*works[1:])
        return [result(), *others]


def barrier(parties):
    return _processes.Barrier(parties, timeout=60)

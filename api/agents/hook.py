"""What an agent runs at each event: `python -I -S hook.py FOLDER AGENT SECONDS`.

The agent waits for it, so it is run by its path, and imports nothing but a little of the standard
library. It leaves even the event's JSON to the resident process.

The event is saved before it is sent, and only the resident process deletes it, once it is stored.
So no failure loses a turn. A message is three parts with a line's end between them: the sender's
`installation`, the name of the saved event, and the event.
"""

import os
import socket
import sys
import time

# Names in the data folder. A socket's path must be short, so both ends work inside that folder.
CONNECTED = "connected"
PENDING = "pending"
PROBLEMS = "problems.log"
LOCK = "resident.lock"
SOCKET = "resident.sock"

NOTHING = b"{}"
_RETRY_SECONDS = 0.02


def main(folder: str, agent: str, seconds: str) -> bytes:
    """The hook's output."""
    deadline = time.monotonic() + float(seconds)
    event = sys.stdin.buffer.read()
    os.umask(0o077)
    os.chdir(folder)
    # An agent that was open during `--remove` goes on running its hooks.
    if not os.path.exists(f"{CONNECTED}/{agent}"):
        return NOTHING
    try:
        os.utime(f"{CONNECTED}/{agent}")
        # Claude Code's `cwd` follows its shell, which may wander into another project.
        root = os.environb.get(b"CLAUDE_PROJECT_DIR", b"") if agent == "claude-code" else b""
        saved = root + b"\0" + event
        name = _save(agent, saved)
        return _ask(f"{installation()}\n{name}\n".encode() + saved, deadline)
    except TimeoutError:
        _note(f"{agent} went on without an answer after {seconds} s")
    except OSError as error:
        _note(f"{agent} went on without an answer: {error}")
    return NOTHING


def installation() -> str:
    """Changes when the package is installed anew, which a resident process must not outlive."""
    file = os.stat(__file__)
    return f"{file.st_ino}-{file.st_mtime_ns}"


def _save(agent: str, event: bytes) -> str:
    name = f"{time.time_ns()}.{os.getpid()}.{agent}"
    os.makedirs(PENDING, exist_ok=True)
    with open(f"{PENDING}/.{name}", "wb") as file:
        file.write(event)
    os.rename(file.name, f"{PENDING}/{name}")
    return name


def _ask(message: bytes, deadline: float) -> bytes:
    has_started = False
    while (left := deadline - time.monotonic()) > 0:
        try:
            if answer := _exchange(message, left):
                return answer
        except (ConnectionError, FileNotFoundError, BlockingIOError):
            pass
        if has_started:
            raise OSError("the resident process stopped as it started")
        has_started = _start_resident()
        time.sleep(_RETRY_SECONDS)
    raise TimeoutError


def _exchange(message: bytes, seconds: float) -> bytes:
    """A resident process that is on its way out answers with nothing at all."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        connection.connect(SOCKET)
        connection.sendall(message)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


def _start_resident() -> bool:
    """False if there is one. It inherits the lock and the socket, so hooks queue while it loads."""
    import fcntl
    import subprocess

    with open(LOCK, "a") as lock, open(PROBLEMS, "a") as log:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        lock.truncate(0)
        if os.path.exists(SOCKET):
            os.unlink(SOCKET)
        # The agent's environment may be set up for the Python of the project that it works on.
        environment = dict(os.environ)
        environment.pop("PYTHONHOME", None)
        environment["PYTHONPATH"] = __file__.rsplit(os.sep, 4)[0]
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(SOCKET)
            listener.listen()
            resident = subprocess.Popen(
                [sys.executable, "-m", "mnemolog.api.agents.resident", str(listener.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno(), listener.fileno()],
                env=environment,
                start_new_session=True,
            )
        lock.write(str(resident.pid))
    return True


def _note(problem: str) -> None:
    with open(PROBLEMS, "a") as log:
        log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {problem}\n")


if __name__ == "__main__":
    sys.stdout.buffer.write(main(*sys.argv[1:]))

"""The data folder that all connected agents share: its store, its settings and its processes."""

import os
import signal
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile

import orjson
import platformdirs

from mnemolog.api.agents import hook
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import Busy, InvalidInput

PERSONAL = "personal"
"""The space that is read beside each project's. No hook stores a turn there."""
_LOCK_SECONDS = 3
_STOP_SECONDS = 30
_PROBLEMS_KEPT = 200


@dataclass(frozen=True, kw_only=True)
class Preferences:
    """What `connect` was told, for a resident process that any agent may start."""

    user: str = "user"
    embedder: str | None = "default"
    model: str | None = None
    model_url: str | None = None
    model_key: str | None = field(default=None, repr=False)
    idle_seconds: float = 1800


class Folder:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("mnemolog") / "agents"
        self.db = self.path / "memory.db"
        self._preferences = self.path / "preferences.json"

    def create(self) -> None:
        """Only its user may enter it, and so reach the store or the socket."""
        (self.path / hook.CONNECTED).mkdir(parents=True, exist_ok=True)
        self.path.chmod(0o700)

    def save(self, preferences: Preferences) -> None:
        replace_file(self._preferences, orjson.dumps(asdict(preferences)))

    def preferences(self) -> Preferences:
        try:
            return Preferences(**orjson.loads(self._preferences.read_bytes()))
        except FileNotFoundError:
            return Preferences()
        except (ValueError, TypeError):
            raise InvalidInput(
                f"{self._preferences} is damaged. Delete it, and run `mnemolog connect` again."
            ) from None

    def open_store(self, preferences: Preferences) -> MemoryStore:
        return MemoryStore(
            self.db, embedder=preferences.embedder, mask_secrets=True, lock_timeout=_LOCK_SECONDS
        )

    def consent_file(self, agent: str) -> Path:
        """The agent's hooks do nothing without it. They touch it whenever they run."""
        return self.path / hook.CONNECTED / agent

    def last_heard(self, agent: str) -> datetime | None:
        file = self.consent_file(agent)
        seconds = file.stat().st_mtime if file.exists() else 0
        return datetime.fromtimestamp(seconds, UTC) if seconds else None

    def pending(self) -> list[Path]:
        """The events that are yet to be stored, oldest first."""
        return sorted((self.path / hook.PENDING).glob("[0-9]*"))

    def problems(self) -> list[str]:
        log = self.path / hook.PROBLEMS
        return log.read_text(errors="replace").splitlines() if log.exists() else []

    def drop_old_problems(self) -> None:
        if len(lines := self.problems()) > _PROBLEMS_KEPT:
            (self.path / hook.PROBLEMS).write_text("\n".join([*lines[-_PROBLEMS_KEPT:], ""]))

    def resident(self) -> int | None:
        """The id of the resident process. It holds the lock for as long as it lives."""
        import fcntl  # Windows has none, and can still open the store.

        with suppress(FileNotFoundError), (self.path / hook.LOCK).open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read() or 0) or None
        return None

    def stop_resident(self) -> None:
        if (process := self.resident()) is None:
            return
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGTERM)
        deadline = time.monotonic() + _STOP_SECONDS
        while self.resident() == process:
            if time.monotonic() > deadline:
                raise Busy(f"The resident process, {process}, was asked to stop and has not.")
            time.sleep(0.05)


def project_space(working_folder: str | Path) -> str:
    """The path of the repository that a folder lies in, or else of the folder itself."""
    start = project = Path(os.path.realpath(working_folder))
    home = Path.home().resolve()
    for folder in (start, *start.parents):
        # A repository of dotfiles does not make all that lies under it one project.
        if folder == home:
            break
        if os.path.lexists(folder / ".git"):
            project = _main_worktree(folder)
            break
    return os.fsencode(project).decode(errors="backslashreplace")


def _main_worktree(folder: Path) -> Path:
    """In a linked worktree `.git` is a file, which leads to what all the worktrees share."""
    try:
        own = folder / os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir:").strip()
        shared = (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return folder
    return shared.parent if shared.name == ".git" else shared


def replace_file(path: Path, content: bytes) -> None:
    """Write all of a file or none. It keeps its permissions, and a link stays a link."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as new:
        new.write(content)
        new.flush()
        os.fsync(new.fileno())
    if path.exists():
        Path(new.name).chmod(path.stat().st_mode)
    Path(new.name).replace(path)

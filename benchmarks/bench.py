"""What every benchmark is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

Cell = str | int | float


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    quick: bool
    peers: Sequence[str] = ()
    release: Path | None = None
    """A tree of an earlier version, to run beside this one."""
    sizes: Sequence[int] = ()

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def folder(self, name: str) -> Path:
        """A folder that is kept between runs."""
        path = self.work / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder that is not kept. It is on the same disk, since /tmp may never sync."""
        with TemporaryDirectory(dir=self.folder("scratch")) as path:
            yield Path(path)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        grid = "\n".join(f"| {' | '.join(map(_shown, line))} |" for line in lines)
        return "\n\n".join(filter(None, [f"### {self.title}", grid, self.note])) + "\n"


def _shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split()).replace("|", r"\|")
    if isinstance(cell, int) or cell >= 100:
        return f"{cell:,.0f}"
    return f"{cell:.3f}" if cell <= 1 else f"{cell:.2f}"

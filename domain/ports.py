"""What a host can plug in."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

Clock = Callable[[], datetime]
TokenCounter = Callable[[str], int]


@runtime_checkable
class Embedder(Protocol):
    """Turns texts into vectors. A text's vector must not depend on the others in its batch."""

    @property
    def name(self) -> str:
        """Names the vector space: two embedders with one name must be interchangeable."""

    def embed(self, texts: Sequence[str]) -> Any:
        """One vector per text, as a matrix or a list of lists."""


class LanguageModel(Protocol):
    """A chat model that answers in JSON. What it says is only ever a proposal."""

    @property
    def name(self) -> str: ...

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        """The model's answer, which should be JSON that fits `schema`."""


class KeyStore(Protocol):
    """Keeps one key per stream, outside the database."""

    def create(self, stream: str) -> bytes:
        """Give the stream's 32-byte key, making and durably storing one if there is none."""

    def get(self, stream: str) -> bytes | None: ...

    def destroy(self, stream: str) -> None:
        """Remove the key for good. Doing it twice is no error."""

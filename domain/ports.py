"""What a host can plug in."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol, runtime_checkable

Clock = Callable[[], datetime]
TokenCounter = Callable[[str], int]


@runtime_checkable
class Embedder(Protocol):
    """What `MemoryStore(embedder=...)` needs of an object that turns texts into vectors.

    A text's vector must not depend on the other texts in its batch.
    """

    @property
    def name(self) -> str:
        """The name that is stored with its vectors. Two with one name must be interchangeable."""

    def embed(self, texts: Sequence[str]) -> Any:
        """Turn texts into vectors. If it raises, they are searched by their words alone.

        Args:
            texts: Passages of records, or a query.

        Returns:
            One vector for each text, all of one length, as a matrix or a list of lists.
        """


class VectorHead(NamedTuple):
    """Reads one trait of a passage off its vector, as a logistic regression does.

    Attributes:
        weights: Their product with the vector, at length 1, gives the log odds of the trait.
        bias: What is added to that product.
    """

    weights: Sequence[float]
    bias: float


@runtime_checkable
class EmbedderWithHeads(Embedder, Protocol):
    """An `Embedder` whose vectors also tell what kind of thing a passage says."""

    @property
    def heads(self) -> Mapping[str, VectorHead]:
        """Any of `need`, `lasting` and `personal`.

        The first two judge a passage: a standing need or rule, and anything that lasts. The third
        judges a query: it is about the asker's own affairs.
        """


class LanguageModel(Protocol):
    """What `extract` and `reflect` need of a chat model. `ChatModel` is one.

    What it says is only ever a proposal, which is checked against the records.
    """

    @property
    def name(self) -> str:
        """The name that is stored with each of its proposals."""

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        """Ask the model once. If it raises, the failure is logged for a later run to retry.

        Args:
            instructions: The task, for the system prompt.
            material: The stored text to work on, for the user's message.
            schema: The JSON Schema that the answer should fit.

        Returns:
            The answer, as JSON text.
        """


class KeyStore(Protocol):
    """What `MemoryStore(keys=...)` needs of a place for keys, outside the database.

    Each encrypted space has one key, which is known by the id of the space's log, its stream.
    `FolderKeys` keeps them in files.
    """

    def create(self, stream: str) -> bytes:
        """Give a stream's 32-byte key. If it has none, first make one and store it durably.

        Args:
            stream: The stream's id, in hex.
        """

    def get(self, stream: str) -> bytes | None:
        """Give a stream's key, or None if it has none.

        Args:
            stream: The stream's id, in hex.
        """

    def destroy(self, stream: str) -> None:
        """Remove a stream's key for good, when its space is erased. Doing it twice is no error.

        Args:
            stream: The stream's id, in hex.
        """

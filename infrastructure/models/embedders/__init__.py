"""The embedders that come with Mnemolog."""

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.ports import Embedder
from mnemolog.infrastructure.models.embedders.local import OnnxEmbedder
from mnemolog.infrastructure.models.embedders.model_files import (
    DEFAULT_MODEL,
    STOCK_MODEL,
    STOCK_NAMES,
)
from mnemolog.infrastructure.models.embedders.remote import PREFIX, OpenAIEmbedder

__all__ = [
    "DEFAULT_MODEL",
    "STOCK_MODEL",
    "STOCK_NAMES",
    "OnnxEmbedder",
    "OpenAIEmbedder",
    "embedder_named",
]


def embedder_named(name: str) -> Embedder:
    """The embedder for "default", a hub name, a folder or "openai:MODEL"."""
    if not name.strip():
        raise InvalidInput("An embedder is 'default', a hub name, a folder or 'openai:MODEL'")
    if name.startswith(PREFIX):
        return OpenAIEmbedder(name.removeprefix(PREFIX))
    return OnnxEmbedder(DEFAULT_MODEL if name == "default" else name)

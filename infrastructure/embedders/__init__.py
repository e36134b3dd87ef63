"""The embedders that come with Mnemolog."""

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.ports import Embedder
from mnemolog.infrastructure.embedders.local import DEFAULT_MODEL, OnnxEmbedder

__all__ = ["DEFAULT_MODEL", "OnnxEmbedder", "embedder_named"]


def embedder_named(name: str) -> Embedder:
    """The embedder for "default", a hub name, a folder or "openai:MODEL"."""
    if not name.strip():
        raise InvalidInput("An embedder is 'default', a hub name, a folder or 'openai:MODEL'")
    return OnnxEmbedder(DEFAULT_MODEL if name == "default" else name)

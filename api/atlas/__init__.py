"""Atlas, the read-only web inspector."""

from mnemolog.domain.errors import MissingExtra

try:
    from mnemolog.api.atlas.app import create_atlas
except ModuleNotFoundError as missing:
    raise MissingExtra.named("server", "Atlas") from missing

__all__ = ["create_atlas"]

"""The store for asyncio. Editors and type checkers read `__init__.pyi` in place of this file."""

from mnemolog.api.aio.classes import AsyncFold, AsyncMemoryStore, AsyncSpace, AsyncSpaceView

__all__ = ["AsyncFold", "AsyncMemoryStore", "AsyncSpace", "AsyncSpaceView"]

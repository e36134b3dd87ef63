"""A short story told by the real engine, on the example files in this folder."""

from mnemolog.api.demo.ownership import clear, require_own
from mnemolog.api.demo.story import Calendar, Scene, story

__all__ = ["Calendar", "Scene", "clear", "require_own", "story"]

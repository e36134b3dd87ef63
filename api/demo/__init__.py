"""A short story told by the real engine, on the example files in this folder."""

from mnemolog.api.demo.story import Calendar, Scene, clear, require_own, story

__all__ = ["Calendar", "Scene", "clear", "require_own", "story"]

"""A session for the OpenAI Agents SDK. Needs the `openai-agents` extra."""

from mnemolog.api.adapters.agents_session import MnemologSession

__all__ = ["MnemologSession"]

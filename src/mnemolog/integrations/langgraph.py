"""A LangGraph store. Needs the `langgraph` extra."""

from mnemolog.api.adapters.langgraph_store import MnemologStore

__all__ = ["MnemologStore"]

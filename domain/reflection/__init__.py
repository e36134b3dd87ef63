"""Reflection without a model: insights that only quote, and a check on proposed ones."""

from mnemolog.domain.reflection.quotations import quote_insight
from mnemolog.domain.reflection.support import unsupported

__all__ = ["quote_insight", "unsupported"]

"""Reflection without a model: insights that only quote, and a check on proposed ones."""

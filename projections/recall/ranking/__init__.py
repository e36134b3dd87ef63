"""Scores documents by their words, meaning and place in a conversation."""

"""Mnemolog: memory that can show its work."""

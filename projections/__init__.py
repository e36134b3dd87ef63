"""One fold per question, and the read-only view over them. No I/O."""

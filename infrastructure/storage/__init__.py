"""The database: the log, the directory of spaces, and the caches beside them."""

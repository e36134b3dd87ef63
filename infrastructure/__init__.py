"""The event store, caches, read tables, embedders, model client and file readers."""

"""Makes the default embedder's adapter. It is not installed."""

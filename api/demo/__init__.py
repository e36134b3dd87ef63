"""A short story told by the real engine, on the example files in this folder."""

"""Benchmarks through the public API. `python -m benchmarks --help` lists them."""

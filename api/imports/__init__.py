"""Importing files: one pass that checks everything, then one that writes. `job.py` runs both."""

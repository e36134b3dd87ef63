"""Importing files: one pass that checks everything, then one that writes."""

from mnemolog.api.importing.plan import Plan
from mnemolog.api.importing.report import Report
from mnemolog.api.importing.restoring import rehearse, restore

__all__ = ["Plan", "Report", "rehearse", "restore"]

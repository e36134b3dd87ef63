"""File readers: each turns one format into a stream of entries, and none of them writes."""

from mnemolog.infrastructure.readers.detection import detect
from mnemolog.infrastructure.readers.entries import Entry, ItemEntry, Notice, RecordEntry, Skipped
from mnemolog.infrastructure.readers.options import COLUMN_FIELDS, Format, ReadOptions
from mnemolog.infrastructure.readers.reading import json_lines, read

__all__ = [
    "COLUMN_FIELDS",
    "Entry",
    "Format",
    "ItemEntry",
    "Notice",
    "ReadOptions",
    "RecordEntry",
    "Skipped",
    "detect",
    "json_lines",
    "read",
]

"""Mnemolog: memory that can show its work. What `__all__` lists is the public API."""

from mnemolog.api.reader import SpaceView
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.domain.confidence import Gate, Occurrence
from mnemolog.domain.errors import (
    Busy,
    Conflict,
    EmbedderError,
    InvalidInput,
    MissingExtra,
    MissingKey,
    MnemologError,
    ModelError,
    NotFound,
    ReadOnly,
    StorageError,
)
from mnemolog.domain.facts import Fact
from mnemolog.domain.items import Item
from mnemolog.domain.policy import Policy, RuleSettings
from mnemolog.domain.ports import Embedder, KeyStore, LanguageModel
from mnemolog.domain.results.memories import Diff, Explanation, Memory, Point, Shift
from mnemolog.domain.results.recalls import (
    Delivery,
    HandedOut,
    Hit,
    Hits,
    Recall,
    Receipt,
    Recommendations,
    Step,
    Trace,
)
from mnemolog.domain.results.records import (
    Change,
    Consent,
    Dispute,
    Erasure,
    Extraction,
    Insight,
    LoggedEvent,
    Record,
    Retraction,
)
from mnemolog.domain.results.reports import Audit, Health, Monitor, Problem
from mnemolog.domain.rules import Pattern, Rule, Work
from mnemolog.domain.uncertainty import Uncertainty
from mnemolog.infrastructure.chat import ChatModel
from mnemolog.infrastructure.embedders import OnnxEmbedder
from mnemolog.infrastructure.encryption import FolderKeys

__all__ = [
    "Audit",
    "Busy",
    "Change",
    "ChatModel",
    "Conflict",
    "Consent",
    "Delivery",
    "Diff",
    "Dispute",
    "Embedder",
    "EmbedderError",
    "Erasure",
    "Explanation",
    "Extraction",
    "Fact",
    "FolderKeys",
    "Gate",
    "HandedOut",
    "Health",
    "Hit",
    "Hits",
    "Insight",
    "InvalidInput",
    "Item",
    "KeyStore",
    "LanguageModel",
    "LoggedEvent",
    "Memory",
    "MemoryStore",
    "MissingExtra",
    "MissingKey",
    "MnemologError",
    "ModelError",
    "Monitor",
    "NotFound",
    "Occurrence",
    "OnnxEmbedder",
    "Pattern",
    "Point",
    "Policy",
    "Problem",
    "ReadOnly",
    "Recall",
    "Receipt",
    "Recommendations",
    "Record",
    "Retraction",
    "Rule",
    "RuleSettings",
    "Shift",
    "Space",
    "SpaceView",
    "Step",
    "StorageError",
    "Trace",
    "Uncertainty",
    "Work",
]

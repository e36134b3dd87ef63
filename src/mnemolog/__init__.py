"""Mnemolog: memory that can show its work. What `__all__` lists is the public API."""

from mnemolog.api.asynchronous.space import AsyncSpace, AsyncSpaceView
from mnemolog.api.asynchronous.store import AsyncFold, AsyncMemoryStore
from mnemolog.api.reader import SpaceView
from mnemolog.api.readers.audits import SpaceAudit
from mnemolog.api.readers.feed import FeedEntry, FeedPage
from mnemolog.api.readers.folding import Fold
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
from mnemolog.infrastructure.embedders import OnnxEmbedder, OpenAIEmbedder
from mnemolog.infrastructure.encryption import FolderKeys

__all__ = [
    "AsyncFold",
    "AsyncMemoryStore",
    "AsyncSpace",
    "AsyncSpaceView",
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
    "FeedEntry",
    "FeedPage",
    "Fold",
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
    "OpenAIEmbedder",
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
    "SpaceAudit",
    "SpaceView",
    "Step",
    "StorageError",
    "Trace",
    "Uncertainty",
    "Work",
]

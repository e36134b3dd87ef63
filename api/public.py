"""The public API: every name that `mnemolog` gives."""

from mnemolog.api.aio import AsyncFold, AsyncMemoryStore, AsyncSpace, AsyncSpaceView
from mnemolog.api.application.followers.audits import SpaceAudit
from mnemolog.api.application.followers.feed import FeedEntry, FeedGap, FeedPage, Fold
from mnemolog.api.report.page import Report, ReportCheck
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.view import SpaceView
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
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.memory.confidence import Gate, Occurrence
from mnemolog.domain.memory.uncertainty import Uncertainty
from mnemolog.domain.policy import Policy, RuleSettings
from mnemolog.domain.ports import Embedder, KeyStore, LanguageModel
from mnemolog.domain.results.links import Extraction, Link, Suggestion, Suggestions, Withdrawal
from mnemolog.domain.results.memories import (
    Diff,
    Explanation,
    Memories,
    Memory,
    Point,
    Shift,
    Signal,
)
from mnemolog.domain.results.recalls import (
    Delivery,
    HandedOut,
    Hit,
    Hits,
    JointRecall,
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
    Insight,
    LoggedEvent,
    Mention,
    Mentions,
    Record,
    Retraction,
)
from mnemolog.domain.results.reports import (
    Audit,
    Health,
    ImportCounts,
    ImportRemark,
    ImportReport,
    Monitor,
    Problem,
)
from mnemolog.domain.work.items import Item
from mnemolog.domain.work.rule import Pattern, Rule, Work
from mnemolog.infrastructure.event_store.encryption import FolderKeys
from mnemolog.infrastructure.models.chat import ChatModel
from mnemolog.infrastructure.models.embedders import OnnxEmbedder, OpenAIEmbedder
from mnemolog.infrastructure.secrets import mask_secrets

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
    "FeedGap",
    "FeedPage",
    "Fold",
    "FolderKeys",
    "Gate",
    "HandedOut",
    "Health",
    "Hit",
    "Hits",
    "ImportCounts",
    "ImportRemark",
    "ImportReport",
    "Insight",
    "InvalidInput",
    "Item",
    "JointRecall",
    "KeyStore",
    "LanguageModel",
    "Link",
    "LoggedEvent",
    "Memories",
    "Memory",
    "MemoryStore",
    "Mention",
    "Mentions",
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
    "Report",
    "ReportCheck",
    "Retraction",
    "Rule",
    "RuleSettings",
    "Shift",
    "Signal",
    "Space",
    "SpaceAudit",
    "SpaceView",
    "Step",
    "StorageError",
    "Suggestion",
    "Suggestions",
    "Trace",
    "Uncertainty",
    "Withdrawal",
    "Work",
    "mask_secrets",
]

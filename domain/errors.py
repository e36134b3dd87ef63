"""The one exception tree. Messages name the cause and say what to do."""


class MnemologError(Exception):
    """The base of every error that Mnemolog raises."""


class InvalidInput(MnemologError, ValueError):
    """An argument, field or file is wrong. Nothing was written."""


class NotFound(MnemologError, LookupError):
    """The id names nothing in this space."""


class Conflict(MnemologError):
    """The write clashes with what is already stored. Nothing was written."""


class ReadOnly(MnemologError):
    """A write was sent to a store that was opened read-only."""


class StorageError(MnemologError):
    """The database failed, or holds something that this version cannot read."""


class Busy(StorageError):
    """Another writer held the lock for too long. Sending the write again is safe."""


class MissingKey(MnemologError):
    """A space is encrypted and its key is not at hand."""


class MissingExtra(MnemologError, ImportError):
    """An optional feature needs packages that are not installed."""

    @classmethod
    def named(cls, extra: str, feature: str) -> "MissingExtra":
        return cls(f"{feature} needs the '{extra}' extra: install mnemolog[{extra}]")


class EmbedderError(MnemologError):
    """The embedder failed, or is not the one that made the stored vectors."""


class ModelError(MnemologError):
    """A language model could not be reached, or its answer could not be used."""

"""What the parts of `MemoryStore` share."""

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.runtime import Runtime


class StorePart:
    """The base of each part of `MemoryStore`, which sets `_runtime` when it opens."""

    _runtime: Runtime

    def _access(self, name: str) -> Access:
        return Access(self._runtime, checked(name=name).name)

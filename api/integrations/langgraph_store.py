"""A space as LangGraph's long-term store."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from mnemolog.api.integrations.adapters import grant_once, queued
from mnemolog.api.integrations.payloads import WITH_TEXT, Packed, masked, pack, unpack
from mnemolog.api.space import Space
from mnemolog.domain.errors import InvalidInput, MissingExtra, NotFound
from mnemolog.domain.fields import (
    HITS,
    METADATA_DEPTH,
    NAME_CHARACTERS,
    QUERY_BYTES,
    Source,
    ZoneSource,
)
from mnemolog.domain.filters import ORDERINGS, Day, as_day, members, metadata_value
from mnemolog.domain.text.blocks import find_blocks

# LangGraph's filters on values and namespaces.
#
# They mean what they do in its own stores, but lists and bare dates match as they do in `where`.


_ORDERINGS = {f"${name}": compare for name, compare in ORDERINGS.items()}
_OPERATORS = ("$eq", "$ne", "$in", "$nin", *_ORDERINGS)
_JOINS = ("$and", "$or", "$not")


def check(wanted: Mapping[str, Any], *, top: bool = True) -> None:
    """Refuses a malformed filter, whether or not any item would reach that part of it."""
    for key, test in wanted.items():
        may_be_a_field = top and not isinstance(test, list | tuple)  # such as "$schema"
        if key in _JOINS:
            for part in _parts(key, test):
                check(part, top=False)
        elif key in ("$in", "$nin") and not isinstance(test, list | tuple):
            raise InvalidInput(f"filter: {key} takes a list")
        elif key.startswith("$") and key not in _OPERATORS and not may_be_a_field:
            known = ", ".join([*_OPERATORS, *_JOINS])
            raise InvalidInput(f"filter: unknown operator {key!r}; use one of {known}")
        elif key not in _OPERATORS and isinstance(test, Mapping):
            check(test, top=False)


def _parts(join: str, given: Any) -> list[Mapping[str, Any]]:
    parts = [given] if join == "$not" and isinstance(given, Mapping) else given
    if not isinstance(parts, list | tuple) or not all(isinstance(p, Mapping) for p in parts):
        raise InvalidInput(f"filter: {join} takes a list of filters")
    return list(parts)


@dataclass(frozen=True)
class Matcher:
    """Tests values against a filter that has passed `check`."""

    zone: ZoneSource

    def passes(self, value: Any, wanted: Mapping[str, Any]) -> bool:
        bounds = {name: operand for name, operand in wanted.items() if name in _ORDERINGS}
        if bounds and not any(self._within(member, bounds) for member in members(value)):
            return False
        return all(self._holds(value, key, wanted[key]) for key in wanted.keys() - bounds.keys())

    def _holds(self, value: Any, key: str, test: Any) -> bool:
        if key in _JOINS:
            results = [self.passes(value, part) for part in _parts(key, test)]
            return {"$and": all(results), "$or": any(results), "$not": not any(results)}[key]
        if key in ("$eq", "$in"):
            return self._is_one_of(value, [test] if key == "$eq" else test)
        if key in ("$ne", "$nin"):
            return not self._is_one_of(value, [test] if key == "$ne" else test)
        return isinstance(value, dict) and self._matches(metadata_value(value, key), test)

    def _matches(self, value: Any, test: Any) -> bool:
        if isinstance(test, Mapping):
            return self.passes(value, test) if test else isinstance(value, dict)
        if isinstance(test, list | tuple):
            is_alike = isinstance(value, list) and len(value) == len(test)
            return is_alike and all(map(self._matches, value, test))
        return self._is_one_of(value, [test])

    def _is_one_of(self, value: Any, operands: list[Any]) -> bool:
        for operand in operands:
            if value == operand:
                return True
            if any(self._level(member, operand) == operand for member in members(value)):
                return True
        return False

    def _within(self, value: Any, bounds: Mapping[str, Any]) -> bool:
        for name, operand in bounds.items():
            if not _in_order(self._level(value, operand), name, operand):
                return False
        return True

    def _level(self, value: Any, operand: Any) -> Any:
        """Beside a bare date, a time counts as its date."""
        day = as_day(operand, self.zone)
        return day.level(value) if isinstance(day, Day) and isinstance(value, str) else value


def _in_order(value: Any, name: str, operand: Any) -> bool:
    try:
        return bool(_ORDERINGS[name](float(value), float(operand)))
    except (TypeError, ValueError):
        # Such as two ISO dates. An item that lacks the field does not pass.
        are_texts = isinstance(value, str) and isinstance(operand, str)
        return are_texts and bool(_ORDERINGS[name](value, operand))


def has_path(namespace: tuple[str, ...], end: str, path: tuple[str, ...]) -> bool:
    """Whether the `prefix` or `suffix` of a namespace is `path`, in which `*` is any label."""
    if len(path) > len(namespace):
        return False
    labels = namespace if end == "prefix" else namespace[len(namespace) - len(path) :]
    return all(wanted in ("*", label) for wanted, label in zip(path, labels, strict=False))


try:
    from langgraph.store import base
except ImportError as error:
    raise MissingExtra.named("langgraph", "The LangGraph store") from error

_NAMESPACE = "langgraph_namespace"
_KEY = "langgraph_key"
_CREATED = "langgraph_created"
# Only on a copy that renews a value's time to live: the position and time of the value's `put`.
_PUT_POSITION = "langgraph_put_position"
_UPDATED = "langgraph_updated"


class MnemologStore(base.BaseStore):
    """A LangGraph `BaseStore` that keeps each value as a record of a space.

    A new value under a key retracts the old one, which stays in the history. `delete` erases all of
    the key's values for good.

    Args:
        space: The space, from a `MemoryStore`, also for an async graph.
        source: The source that the values are stored with.
        consent: Who allows the space's recalls across sessions. It is recorded only if the space's
            owner has never granted or revoked consent.
        ttl: LangGraph's `default_ttl` and `refresh_on_read`, which here is off unless you set it.

    Raises:
        InvalidInput: `space` is not a `Space`, or `ttl` has `sweep_interval_minutes`. Run
            `mnemolog worker` for that.

    Example:
        >>> from mnemolog.integrations.langgraph import MnemologStore
        >>> memory = MnemologStore(space)
        >>> memory.put(("users", "ana"), "pet", {"text": "My parrot is called Quillo"})
        >>> [item.key for item in memory.search(("users",), query="parrot")]
        ['pet']
    """

    supports_ttl = True

    def __init__(
        self,
        space: Space,
        *,
        source: Source = "assistant",
        consent: str | None = None,
        ttl: base.TTLConfig | None = None,
    ) -> None:
        if not isinstance(space, Space):
            raise InvalidInput("space: give MemoryStore(...).space(name), also for an async graph")
        if ttl and ttl.get("sweep_interval_minutes"):
            raise InvalidInput("ttl: leave out sweep_interval_minutes, and run `mnemolog worker`")
        self.space = space
        self.ttl_config = {"refresh_on_read": False, **(ttl or {})}
        self._source = source
        grant_once(space, consent)

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Run LangGraph's operations. `get`, `put`, `search` and the rest all come through here.

        Args:
            ops: The operations. As in LangGraph's own stores, the reads do not see the writes of
                the same batch.

        Returns:
            A result for each operation, in order. That of a write is None.

        Raises:
            InvalidInput: An operation or a filter is not understood, or a value is not a dict.
        """
        ops = list(ops)
        results = [None if isinstance(op, base.PutOp) else self._read(op) for op in ops]
        puts = [(_address(op.namespace, op.key), op) for op in ops if isinstance(op, base.PutOp)]
        deleted = {address for address, op in puts if op.value is None}
        for address, op in dict(puts).items():
            # The last write to a key wins, but a delete before it must still erase.
            if address in deleted:
                self.space.forget(actor=address, replies=False)
            if op.value is not None:
                self._put(address, op, op.value)
        return results

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Run `batch` in a thread, with the same results and errors.

        Args:
            ops: The operations.
        """
        ops = list(ops)
        writes = any(isinstance(op, base.PutOp) or getattr(op, "refresh_ttl", False) for op in ops)
        return await queued(self.space, "write" if writes else "read", self.batch, ops)

    def _read(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            latest = self._versions(_address(op.namespace, op.key))[-1:]
            if op.refresh_ttl:
                self._renew(latest)
            return base.Item(**_item_fields(latest[0])) if latest else None
        if isinstance(op, base.SearchOp):
            return self._search(op)
        if isinstance(op, base.ListNamespacesOp):
            return self._namespaces(op)
        raise InvalidInput(f"{type(op).__name__} is not an operation of a LangGraph store")

    def _versions(self, address: str) -> list[Packed]:
        """Oldest first. A renewed copy keeps the place of its `put`, so it never undoes one."""
        versions = unpack(self.space.records(where={"actor": address, **_under(())}))
        return sorted(versions, key=_put_position)

    def _put(self, address: str, op: base.PutOp, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping):
            raise InvalidInput("value: give a dict")
        value = masked(self.space, value)
        metadata = {_NAMESPACE: _path(op.namespace), _KEY: op.key}
        if earlier := self._versions(address):
            metadata[_CREATED] = _time(earlier[-1], _CREATED).isoformat()
        ttl = None if op.ttl is None else timedelta(minutes=op.ttl)
        fields = {"actor": address, "source": self._source, "ttl": ttl, "metadata": metadata}
        text = _text(value, op.index)
        # A record that is nothing but a recall passes no `where`, and could not be found again.
        text = f"Quoted:\n{text}" if any(find_blocks(text)) else text
        self.space.remember_many(pack(dict(value), text, fields))
        self._retract_earlier(address)

    def _renew(self, items: list[Packed]) -> None:
        """A record's expiry is fixed, so each value with a time to live is stored again."""
        for item in items:
            first = item.records[0]
            if first.expires is None or first.actor is None:
                continue
            metadata = {name: first.metadata[name] for name in (_NAMESPACE, _KEY)}
            metadata[_CREATED] = _time(item, _CREATED).isoformat()
            metadata[_UPDATED] = _time(item, _UPDATED).isoformat()
            metadata[_PUT_POSITION] = _put_position(item)
            fields = {"actor": first.actor, "source": first.source, "metadata": metadata}
            text = "" if first.metadata["placeholder"] else first.text
            records = pack(item.value, text, {**fields, "ttl": first.expires - first.at})
            copies = self.space.remember_many(records)
            try:
                self.space.record(first.id)
            except NotFound:  # It was deleted meanwhile, and must not come back.
                for copy in copies:
                    self.space.forget(copy.id, replies=False)
            self._retract_earlier(first.actor)

    def _retract_earlier(self, address: str) -> None:
        # Reads take the latest version, so a crash here loses nothing, and the next put ends it.
        for version in self._versions(address)[:-1]:
            for old in version.records:
                self.space.retract(old.id, actor=address, source=old.source, reason="overwritten")

    def _items(self, prefix: tuple[str, ...]) -> list[Packed]:
        versions = unpack(self.space.records(where=_under(prefix)))
        latest = {each.records[0].actor: each for each in sorted(versions, key=_put_position)}
        return sorted(latest.values(), key=lambda item: _time(item, _CREATED))

    def _search(self, op: base.SearchOp) -> list[base.SearchItem]:
        wanted = op.filter or {}
        check(wanted)
        matcher = Matcher(cache(lambda: self.space.policy().tzinfo))
        items = [i for i in self._items(op.namespace_prefix) if matcher.passes(i.value, wanted)]
        scores = self._scores(op, op.query) if op.query and items else {}
        items.sort(key=lambda each: -scores.get(each.records[0].id, float("-inf")))
        page = items[op.offset : op.offset + op.limit]
        if op.refresh_ttl:
            self._renew(page)
        return [
            base.SearchItem(**_item_fields(each), score=scores.get(each.records[0].id))
            for each in page
        ]

    def _scores(self, op: base.SearchOp, query: str) -> dict[str, float]:
        """Values that say the same thing are one hit, and share its score."""
        k = HITS if op.filter else max(1, min(HITS, op.offset + op.limit))
        where = {**_under(op.namespace_prefix), **WITH_TEXT}
        hits = self.space.search(_within_limit(query), k=k, where=where)
        scores: dict[str, float] = {}
        for hit in hits:
            for memory in (hit.memory, *map(self.space.memory, hit.memory.related)):
                scores.update(dict.fromkeys(set(memory.record_ids) - scores.keys(), hit.score))
        return scores

    def _namespaces(self, op: base.ListNamespacesOp) -> list[tuple[str, ...]]:
        found = {
            namespace[: op.max_depth]
            for namespace in set(map(_namespace, self._items(())))
            if all(has_path(namespace, *condition) for condition in op.match_conditions or ())
        }
        return sorted(found)[op.offset : op.offset + op.limit]


def _path(namespace: tuple[str, ...]) -> str:
    if not all(isinstance(label, str) and label and "." not in label for label in namespace):
        raise base.InvalidNamespaceError("Namespace labels must be text without periods")
    return "".join(f"{label}." for label in namespace)


def _under(prefix: tuple[str, ...]) -> dict[str, Any]:
    """The paths that start with a prefix are a range, since "/" is the character after "."."""
    path = _path(prefix)
    return {_NAMESPACE: {"gte": path, "lt": f"{path[:-1]}/"} if path else {"gte": ""}}


def _address(namespace: tuple[str, ...], key: str) -> str:
    """The actor of an item's records: one item's "I" is not another's, and one call erases all.

    No label is empty, so the first two periods in a row end the namespace.
    """
    address = f"{_path(namespace)}.{key}"
    if len(address) > NAME_CHARACTERS:
        raise InvalidInput(f"The namespace and key are over {NAME_CHARACTERS} characters")
    return address


def _namespace(item: Packed) -> tuple[str, ...]:
    return tuple(item.records[0].metadata[_NAMESPACE].split(".")[:-1])


def _time(item: Packed, name: str) -> datetime:
    """When it was `_CREATED` or `_UPDATED`. That is stored only where the record is later."""
    first = item.records[0]
    stored = first.metadata.get(name)
    return datetime.fromisoformat(stored) if stored else first.at


def _put_position(item: Packed) -> int:
    first = item.records[0]
    return int(first.metadata.get(_PUT_POSITION, first.position))


def _within_limit(query: str) -> str:
    """LangMem searches with whole conversations. Of one that is too long, both ends are used."""
    encoded = query.encode(errors="replace")
    if len(encoded) > QUERY_BYTES:
        half = QUERY_BYTES // 2 - 1
        encoded = encoded[:half] + b"\n" + encoded[-half:]
    return encoded.decode(errors="ignore")


def _item_fields(item: Packed) -> dict[str, Any]:
    return {
        "namespace": _namespace(item),
        "key": item.records[0].metadata[_KEY],
        "value": item.value,
        "created_at": _time(item, _CREATED),
        "updated_at": _time(item, _UPDATED),
    }


def _text(value: Mapping[str, Any], index: list[str] | bool | None) -> str:
    """What a search reads: the indexed fields, else a lone sentence, else each field by name."""
    if isinstance(index, list):
        return "\n".join(text for path in index for text in base.get_text_at_path(value, path))
    if index is False:
        return ""
    leaves = list(_leaves("", value, METADATA_DEPTH))
    if len(leaves) == 1 and " " in leaves[0][1]:
        return leaves[0][1]
    return "\n".join(f"{name}: {text}" for name, text in leaves)


def _leaves(name: str, value: object, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping | list | tuple):
        inner = value.items() if isinstance(value, Mapping) else ((name, each) for each in value)
        for key, each in inner if depth else ():
            yield from _leaves(key, each, depth - 1)
    elif value is not None:
        yield name, str(value)

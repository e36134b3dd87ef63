"""Who changed an item, the policy, consent or a pin, and who erased something?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime
from typing import Any, get_args

import orjson

from mnemolog.domain.commands.authors import IMPORTER
from mnemolog.domain.events import Remembered
from mnemolog.domain.results.records import Change, ChangeKind
from mnemolog.domain.work.items import Item, Kind
from mnemolog.projections.links.listing import ERASED
from mnemolog.projections.view import View
from mnemolog.projections.work.items import ItemKey, changed


def with_authors(view: View, changes: Iterable[Change]) -> list[Change]:
    """The lines of a history, each with all that is known of who caused it."""
    completed = []
    for change in changes:
        if change.position is None or (change.link_id and change.cause.endswith(ERASED)):
            completed.append(change)
            continue
        author = view.author(change.position)
        reason = author.reason if change.kind in ("stated", "signalled") else change.reason
        completed.append(
            replace(change, actor=change.actor or author.actor, reason=reason, via=author.via)
        )
    return completed


def all_changes(view: View) -> list[Change]:
    """Every change to an item, the policy, consent or a pin, and every erasure, newest first."""
    changes = [*_settings(view), *_consents(view), *_erasures(view)]
    changes += pin_changes(view, view.state.pins.changes)
    for key in view.state.items.changes:
        changes += _of_item(view, key)
    return sorted(changes, key=lambda change: change.position or 0, reverse=True)


def item_history(view: View, id: str) -> list[Change]:
    """The changes of each item that has this id, in the order in which they happened."""
    changes: list[Change] = []
    for kind in get_args(Kind):
        changes += _of_item(view, (kind, id))
    return changes


def pin_changes(view: View, origins: Iterable[int]) -> list[Change]:
    """Each `pin` and `unpin` of these first versions, once however many of them it names."""
    state, found = view.state, dict[int, Change]()
    for origin in origins:
        record = state.records.get(origin)
        if record is None or view.expired(record):
            continue
        for position, pinned in state.pins.changes.get(origin, ()):
            was_said_pinned = state.ledger.topic(position) == Remembered.topic
            if position <= view.happened and position not in found and not was_said_pinned:
                latest = view.successor(record) or record
                kind: ChangeKind = "pinned" if pinned else "unpinned"
                id = view.id(latest.position)
                found[position] = _change(view, kind, position, record_id=id, text=latest.text)
    return list(found.values())


def _of_item(view: View, key: ItemKey) -> Iterator[Change]:
    if key in view.expired_items:
        return
    kind, id = key
    item: Item | None = None
    for change in view.state.items.changes.get(key, ()):
        if not view.cut.sees(change.position, change.at):
            continue
        previous = {name: getattr(item, name) for name in change.fields} if item else {}
        after, before = _plain(change.fields), _plain(previous)
        summary = _summary(after, before) or ("no change" if item else "created")
        yield _change(
            view,
            "tracked",
            change.position,
            at=change.at,
            text=f"{kind} {id}: {summary}",
            item_id=id,
            item_kind=kind,
            fields=after,
            previous_fields=before,
        )
        item = changed(item or Item(kind, id, created=change.at), change)


def _settings(view: View) -> Iterator[Change]:
    policies = view.state.policies
    for position, settings in policies.rows.items():
        if position <= view.happened:
            names = set(settings)
            after = policies.at(position).model_dump(mode="json", include=names)
            before = policies.at(position - 1).model_dump(mode="json", include=names)
            text = _summary(after, before) or "no change"
            yield _change(
                view, "configured", position, text=text, fields=after, previous_fields=before
            )


def _consents(view: View) -> Iterator[Change]:
    for position, decision in view.state.consents.rows.items():
        if position <= view.happened:
            text = "granted" if decision.granted else "revoked"
            yield _change(
                view, "consent", position, text=text, fields={"granted": decision.granted}
            )


def _erasures(view: View) -> Iterator[Change]:
    for position, author in view.state.authors.rows.items():
        counts = author.erased
        if counts and any(counts.values()) and position <= view.happened:
            text = _summary({name: count for name, count in counts.items() if count}, {})
            yield _change(view, "forgotten", position, text=text, fields=dict(counts))


def _change(
    view: View, kind: ChangeKind, position: int, at: datetime | None = None, **rest: Any
) -> Change:
    ledger, author = view.state.ledger, view.author(position)
    return Change(
        kind=kind,
        at=at or ledger.recorded(position),
        position=position,
        cause=ledger.topic(position),
        recorded=ledger.recorded(position),
        actor=author.actor or (IMPORTER if author.via == IMPORTER else None),
        reason=author.reason,
        via=author.via,
        **rest,
    )


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With dates as ISO text, as they are in the log."""
    return {k: v.isoformat() if isinstance(v, date) else v for k, v in fields.items()}


def _summary(after: Mapping[str, Any], before: Mapping[str, Any]) -> str:
    """As in "due 2026-04-01 -> 2026-04-08; team Core"."""
    parts = []
    for name, value in after.items():
        previous = before.get(name)
        if value != previous:
            was = "" if previous is None else f"{_shown(previous)} -> "
            parts.append(f"{name} {was}{_shown(value)}")
    return "; ".join(parts)


def _shown(value: object) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else orjson.dumps(value).decode()

"""Keeps vectors: made once, stored for everyone, and loaded when a search needs them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from mnemolog.api.application import states
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.unit_of_work import locked
from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.events import Configured
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.snapshots import analyses, vectors
from mnemolog.infrastructure.snapshots.snapshots import drop as drop_snapshots
from mnemolog.projections.state.index.vectors import packed_dimension
from mnemolog.projections.state.view import View

Progress = Callable[[int, int], None]
"""Called with how many records are done, and of how many."""

_STORED_AT_ONCE = 512
# What one search embeds for a space that is moving to another embedder: under a second's work.
_MOVED_CHARACTERS = 16_000


def embed_and_store(
    runtime: Runtime, head: Head, texts: Mapping[int, str], progress: Progress | None = None
) -> dict[int, bytes]:
    """`head` is the one at which the texts were read."""
    embedding, made = runtime.embedding.of(head), dict[int, bytes]()
    if embedding.name is None:
        return made
    for number, positions in enumerate(chunks(list(texts), _STORED_AT_ONCE)):
        blobs = embedding.pack([texts[position] for position in positions])
        packed = {at: blob for at, blob in zip(positions, blobs, strict=True) if blob}
        if not packed:
            break
        runtime.cache(head.stream, partial(_save, runtime, embedding, packed, head.erased))
        made.update(packed)
        if progress:
            progress(number * _STORED_AT_ONCE + len(positions), len(texts))
    return made


def _save(
    runtime: Runtime, embedding: Embedding, packed: dict[int, bytes], erased: int, log: Log
) -> None:
    if runtime.embedding.of(log.head) is not embedding:
        return  # The space moved to another embedder while these were made.
    dimension = packed_dimension(next(iter(packed.values())))
    embedding.check(log.head, dimension)
    vectors.save(log, packed, embedding.exact_name(), dimension, erased)


def after_write(runtime: Runtime, head: Head, texts: Mapping[int, str]) -> None:
    """Inside a caller's transaction nothing is embedded: the next search does it.

    `head` is the one at which the texts were read.
    """
    if runtime.may_cache and runtime.embedding.name:
        spoken = {position: text for position, text in texts.items() if text}
        embed_and_store(runtime, head, spoken)


class Move(NamedTuple):
    """One search's share in moving a space to another embedder. Until the last, the old answers."""

    head: Head
    successor: Embedding
    texts: dict[int, str]
    is_last: bool


def next_move(runtime: Runtime, reading: Reading) -> Move | None:
    head, view = reading.log.head, reading.view
    successor = runtime.embedding.successor(head, view.policy)
    if successor is None or not runtime.may_cache or view.cut.known < head.position:
        return None
    waiting = _texts_without_vectors(view, vectors.next_generation(reading.log))
    texts, room = {}, _MOVED_CHARACTERS
    for position, text in waiting.items():
        if room <= 0:
            break
        texts[position] = text
        room -= len(text)
    return Move(head, successor, texts, is_last=len(texts) == len(waiting))


def make_move(runtime: Runtime, move: Move) -> bool:
    """True if the space now has its new embedder."""
    blobs = move.successor.pack(list(move.texts.values()))
    packed = {at: blob for at, blob in zip(move.texts, blobs, strict=True) if blob}
    if len(packed) < len(move.texts):
        return False

    def save(log: Log) -> None:
        if log.head.generation != move.head.generation:
            return  # Another process finished the move, or re-indexed.
        name, following = move.successor.exact_name(), vectors.next_generation(log)
        if packed:
            vectors.save(following, packed, name, log.head.dimension or 0, move.head.erased)
        if move.is_last:
            vectors.change_over(log, name)

    return runtime.cache(move.head.stream, save) and move.is_last


def load_vectors(
    runtime: Runtime, reading: Reading, made: Mapping[int, bytes] | None = None
) -> dict[int, str]:
    """Give the index the vectors that exist, and return the texts of those that do not."""
    view = reading.view
    if _missing(view):
        with reading.lease.replica.turn(partial(runtime.connected, reading.log)) as log:
            for index in view.vector_indexes:
                if made:
                    index.load_vectors(made.items())
                elif missing := sorted(index.missing_vectors()):
                    index.load_vectors(vectors.load(log, missing))
    texts = {}
    for position in filter(view.cut.knows, _missing(view)):
        texts[position] = (view.find_record(position) or view.titles.by_position[position]).text
    return texts


def _missing(view: View) -> list[int]:
    return [position for index in view.vector_indexes for position in index.missing_vectors()]


def count_unembedded(reading: Reading) -> int:
    """How many records and items' titles have no stored vector."""
    view, known = reading.view, reading.view.cut.known
    records = np.count_nonzero(view.documents["expires"][: view.documents.count_up_to(known)])
    wanted = int(records) + len(view.titles.up_to(known))
    return max(0, wanted - vectors.count(reading.log, known))


def _texts_without_vectors(view: View, log: Log) -> dict[int, str]:
    titles = view.titles.up_to(view.cut.known)
    stored = vectors.stored_positions(log)
    texts = {record.position: record.text for record in view.records() if record.text}
    texts.update((title.position, title.text) for title in titles)
    return {position: text for position, text in texts.items() if position not in stored}


def prepare(access: Access, progress: Progress | None = None) -> int:
    """Store the vectors that are missing and a snapshot. Gives how many are still missing."""
    runtime = access.runtime
    runtime.database.check_writable()
    with access.read() as reading:
        texts = {}
        if runtime.embedding.name and count_unembedded(reading):
            texts = _texts_without_vectors(reading.view, reading.log)
        if texts:
            runtime.embedding.check(reading.log.head, None, reading.view.policy)
    runtime.embedding.resume()
    made = embed_and_store(runtime, reading.log.head, texts, progress)
    states.save(runtime, reading.lease.replica)
    return len(texts) - len(made)


def reindex(access: Access, progress: Progress | None) -> int:
    embedding = access.runtime.embedding
    embedding.resume()
    # The old vectors are kept unless the new embedder is seen to work.
    if embedding.name and embedding.queries(["probe"]) is None:
        raise EmbedderError(f"{embedding.error}. The stored vectors were left as they are.")
    with access.view() as view:
        records = sum(bool(record.text) for record in view.records())
    with locked(access) as writing:
        if writing.view.policy.embedder not in (None, embedding.name):
            writing.append(Configured(settings={"embedder": embedding.name}))
        vectors.drop(writing.log)
    if missing := prepare(access, progress):
        raise EmbedderError(f"{missing} records have no vector yet. {embedding.error}")
    return records if embedding.name else 0


def repair(access: Access, progress: Progress | None) -> None:
    """Rebuild from the log and fill the caches. No conclusion is edited."""
    with locked(access) as writing:
        drop_snapshots(writing.log)
        analyses.drop(writing.log)
        if vectors.has_damage(writing.log):
            vectors.discard_damaged(writing.log)
    access.runtime.drop_state(writing.log.head.stream)
    prepare(access, progress)
    access.runtime.scrub()

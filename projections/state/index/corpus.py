"""What is known of every document and passage, as columns and lists of postings."""

import json
import struct
import weakref
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import compress, pairwise
from typing import Any

import numpy as np

from mnemolog.domain.errors import StorageError
from mnemolog.domain.language.terms import search_form, stem, words
from mnemolog.projections.state.index.arrays import Array, Column, ranges, runs
from mnemolog.projections.state.index.document import Document

NOBODY = 0
"""The number of the missing actor and of the missing session."""

FAMILY_LETTERS = 5

COLUMN_TYPES = {
    # One entry per document.
    "actor": "<i4",
    "session": "<i4",
    "day": "<i4",
    "traits": "<u2",
    # One entry per document, and one more for the end of the last.
    "first_passage": "<i4",
    # One entry per passage.
    "doc": "<i4",
    "start": "<i4",
    "end": "<i4",
    "length": "<i4",
    "first_token": "<i8",
    # One entry per word.
    "tokens": "<i4",
    # One entry per date that a document mentions.
    "mention_doc": "<i4",
    "mention_first": "<i4",
    "mention_last": "<i4",
}


class Numbering:
    """Numbers names in the order in which they first appear."""

    def __init__(self, names: Iterable[str | None] = ()) -> None:
        self.names = list(names)
        self.numbers = {name: number for number, name in enumerate(self.names)}

    def number(self, name: str | None) -> int:
        if name not in self.numbers:
            self.names.append(name)
            self.numbers[name] = len(self.names) - 1
        return self.numbers[name]

    def forget(self, number: int) -> str:
        """Give a name up. Its number is not used again."""
        name, self.names[number] = self.names[number], None
        del self.numbers[name]
        return name or ""


class _TermsOfWords(dict[str, int]):
    """The number of each word's term, since stemming is slow and words repeat."""

    def __init__(self, corpus: "Corpus") -> None:
        # A cycle would keep a dropped index in memory.
        self._corpus: Corpus = weakref.proxy(corpus)

    def __missing__(self, word: str) -> int:
        number = self[word] = self._corpus.term_number(stem(word))
        return number


class Corpus:
    """Documents are numbered from 0, and a removed one keeps its number."""

    def __init__(self) -> None:
        self.columns = {name: Column(np.zeros(0, kind)) for name, kind in COLUMN_TYPES.items()}
        self.columns["first_passage"].extend([0])
        self.terms = Numbering()
        self.actors = Numbering([None])
        self.sessions = Numbering([None])
        self.postings: list[array[int]] = []
        """For each term, its occurrences: twice the passage, plus one if within a question."""
        self.actors_called: dict[str, list[int]] = {}
        """For each word, the actors that have it in their name."""
        self.families: dict[str, list[str]] = {}
        """The terms that begin with the same few letters."""
        self.removed: set[int] = set()
        self._term_of = _TermsOfWords(self)
        self._new: dict[str, list[int]] = {name: [] for name in (*COLUMN_TYPES, "posting")}
        """What is added and not yet published: the columns, and a posting for each token."""

    def __len__(self) -> int:
        return len(self["actor"])

    def __getitem__(self, column: str) -> Array:
        return self.columns[column].values

    @property
    def passage_count(self) -> int:
        return len(self["doc"])

    def frozen(self) -> "Corpus":
        """The documents so far, which can be read while more are added."""
        twin = copy(self)
        twin.columns = {name: Column(column.values) for name, column in self.columns.items()}
        return twin

    def occurrences(self, term: str) -> Array:
        postings = np.frombuffer(self._postings_of(term), np.int32)
        return postings[: postings.searchsorted(2 * self.passage_count)]

    def all_occurrences(self, terms: Sequence[str]) -> tuple[Array, Array]:
        """For each time that one of the terms occurs: its place among them, and the passage."""
        copies = list(map(self._postings_of, terms))
        passages = np.frombuffer(b"".join(copies), np.int32) >> 1
        places = np.arange(len(terms)).repeat([len(each) // passages.itemsize for each in copies])
        if passages.max(initial=0) >= self.passage_count:
            is_published = passages < self.passage_count
            places, passages = places[is_published], passages[is_published]
        return places, passages

    def _postings_of(self, term: str) -> bytes:
        """A copy, because an `array` cannot grow while a view of it is alive."""
        number = self.terms.numbers.get(term)
        return b"" if number is None else self.postings[number].tobytes()

    def passages_of(self, docs: Array) -> tuple[Array, Array]:
        """Those of some documents, and where each document's begin among them."""
        first = self["first_passage"]
        return ranges(first.take(docs), first.take(docs + 1))

    def tokens_of(self, passages: Array) -> tuple[Array, Array]:
        """Those of some passages, and where each passage's begin among them."""
        starts = self["first_token"].take(passages)
        places, offsets = ranges(starts, starts + self["length"].take(passages))
        return self["tokens"].take(places), offsets

    def add(self, document: Document, actor: str | None, session: str | None) -> None:
        """It is not there until `publish`."""
        new, tokens = self._new, self._new["tokens"]
        doc, passage = len(self) + len(new["actor"]), self.passage_count + len(new["doc"])
        for each in document.passages:
            first_token = len(tokens)
            for spaced, asks in each.parts:
                numbers = list(map(self._term_of.__getitem__, spaced.split()))
                tokens += numbers
                new["posting"] += [passage << 1 | asks] * len(numbers)
            new["doc"].append(doc)
            new["start"].append(each.start)
            new["end"].append(each.end)
            new["length"].append(len(tokens) - first_token)
            new["first_token"].append(len(self["tokens"]) + first_token)
            passage += 1
        for first, last in document.dates:
            new["mention_doc"].append(doc)
            new["mention_first"].append(first)
            new["mention_last"].append(last)
        new["first_passage"].append(passage)
        new["session"].append(self.sessions.number(session))
        new["day"].append(document.day)
        new["traits"].append(document.traits)
        new["actor"].append(self.actor_number(actor))

    def publish(self) -> None:
        first_token = len(self["tokens"])
        for name, column in self.columns.items():
            column.extend(self._new[name])
        self._post(self["tokens"][first_token:], np.array(self._new["posting"], np.int32))
        self._new = {name: [] for name in self._new}

    def term_number(self, term: str) -> int:
        if term not in self.terms.numbers:
            self.postings.append(array("i"))
            self.terms.number(term)
            self.file_in_family(term)
        return self.terms.numbers[term]

    def _post(self, numbers: Array, postings: Array) -> None:
        """Add each token's posting to its term's, a term at a time."""
        by_term = numbers.argsort(kind="stable")
        data, start = postings[by_term].tobytes(), 0
        distinct, counts = runs(numbers[by_term])
        ends = np.cumsum(counts) * postings.itemsize
        for number, end in zip(distinct.tolist(), ends.tolist(), strict=True):
            self.postings[number].frombytes(data[start:end])
            start = end

    def actor_number(self, actor: str | None) -> int:
        is_new = actor not in self.actors.numbers
        number = self.actors.number(actor)
        if is_new and actor:
            for word in set(words(search_form(actor))):
                self.actors_called.setdefault(word, []).append(number)
        return number

    def file_in_family(self, term: str) -> None:
        if len(term) >= FAMILY_LETTERS and term.isalpha():
            self.families.setdefault(term[:FAMILY_LETTERS], []).append(term)

    def remove(self, docs: Sequence[int]) -> None:
        """Take out these documents' words, and every term and name that no other one has."""
        for doc in sorted(docs, reverse=True):
            self._remove_words(doc)
        self.removed.update(docs)
        self._term_of.clear()
        for number in self._remove_names("actor", docs):
            for word in set(words(search_form(self.actors.forget(number)))):
                _drop(self.actors_called, word, number)
        for number in self._remove_names("session", docs):
            self.sessions.forget(number)

    def _remove_words(self, doc: int) -> None:
        first, end = self["first_passage"][doc : doc + 2].tolist()
        last_token = self["first_token"][end - 1] + self["length"][end - 1]
        tokens = self["tokens"][self["first_token"][first] : last_token]
        for number in set(tokens.tolist()):
            postings = self.postings[number]
            del postings[bisect_left(postings, 2 * first) : bisect_left(postings, 2 * end)]
            if not postings:
                term = self.terms.forget(number)
                _drop(self.families, term[:FAMILY_LETTERS], term)
        tokens[:] = 0

    def _remove_names(self, name: str, docs: Sequence[int]) -> list[int]:
        """Blank this column for these documents, and give the numbers that are now unused."""
        column, places = self[name], list(docs)
        numbers = set(column[places].tolist()) - {NOBODY}
        column[places] = NOBODY
        return [number for number in numbers if not (column == number).any()]


def _drop(lists: dict[str, list[Any]], key: str, value: object) -> None:
    if value in lists.get(key, ()):
        lists[key].remove(value)
        if not lists[key]:
            del lists[key]


# A corpus as bytes: a JSON header, then raw little-endian arrays, under a checksum.


# Change it whenever the same text would be indexed differently.
_FORMAT = b"mnemoix2"
_PREFIX = struct.Struct("<8sIQ")
_TYPES = {**COLUMN_TYPES, "posting_counts": "<i8", "postings": "<i4"}


def dump(corpus: Corpus) -> bytes:
    """Removed documents are left out, so the others are numbered anew."""
    arrays = {name: corpus[name] for name in COLUMN_TYPES}
    arrays["posting_counts"] = np.array([len(postings) for postings in corpus.postings], np.int64)
    arrays["postings"] = np.frombuffer(b"".join(corpus.postings), np.int32)
    names = [corpus.terms.names, corpus.actors.names, corpus.sessions.names]
    if corpus.removed:
        _leave_out(arrays, kept_documents(corpus))
        used = arrays["posting_counts"] > 0
        arrays["posting_counts"] = arrays["posting_counts"][used]
        for place, column in enumerate(("tokens", "actor", "session")):
            arrays[column], names[place] = _without_gaps(arrays[column], names[place], place > 0)
    header = json.dumps([*names, [len(arrays[name]) for name in _TYPES]]).encode()
    body = b"".join([header, *(np.asarray(arrays[n], kind).data for n, kind in _TYPES.items())])
    return _PREFIX.pack(_FORMAT, zlib.crc32(body), len(header)) + body


def kept_documents(corpus: Corpus) -> Array:
    """Whether each document is still there."""
    kept = np.ones(len(corpus), bool)
    kept[list(corpus.removed)] = False
    return kept


def _leave_out(arrays: dict[str, Array], docs: Array) -> None:
    passages, dates = docs[arrays["doc"]], docs[arrays["mention_doc"]]
    doc_number, passage_number = np.cumsum(docs) - 1, np.cumsum(passages, dtype=np.int32) - 1
    arrays["tokens"] = arrays["tokens"][passages.repeat(arrays["length"])]
    passage_counts = np.diff(arrays["first_passage"])[docs]
    for names, kept in (
        (("actor", "session", "day", "traits"), docs),
        (("doc", "start", "end", "length"), passages),
        (("mention_doc", "mention_first", "mention_last"), dates),
    ):
        for name in names:
            arrays[name] = arrays[name][kept]
    arrays["doc"] = doc_number[arrays["doc"]]
    arrays["mention_doc"] = doc_number[arrays["mention_doc"]]
    arrays["first_passage"] = np.concatenate([[0], np.cumsum(passage_counts)])
    arrays["first_token"] = np.cumsum(arrays["length"]) - arrays["length"]
    postings = arrays["postings"]
    arrays["postings"] = passage_number[postings >> 1] << 1 | postings & 1


def _without_gaps(
    numbers: Array, names: list[str | None], keep_first: bool
) -> tuple[Array, list[str | None]]:
    """The same column and names, less the names that were forgotten."""
    kept = np.array([name is not None for name in names], bool)
    kept[:1] |= keep_first
    renumbered = np.cumsum(kept, dtype=np.int32) - 1
    return renumbered[numbers], list(compress(names, kept))


def load(data: bytes) -> Corpus:
    body, offset = _verified(data)
    terms, actors, sessions, sizes = json.loads(bytes(body[:offset]))
    arrays = {}
    for (name, kind), size in zip(_TYPES.items(), sizes, strict=True):
        arrays[name] = np.frombuffer(body, kind, size, offset)
        offset += arrays[name].nbytes
    corpus = Corpus()
    corpus.columns = {name: Column.copy_of(arrays[name]) for name in COLUMN_TYPES}
    corpus.terms, corpus.sessions = Numbering(terms), Numbering(sessions)
    for term in terms:
        corpus.file_in_family(term)
    for actor in actors:
        corpus.actor_number(actor)
    postings = array("i", arrays["postings"].astype(np.int32).tobytes())
    edges = [0, *np.cumsum(arrays["posting_counts"]).tolist()]
    corpus.postings = [postings[start:end] for start, end in pairwise(edges)]
    return corpus


def _verified(data: bytes) -> tuple[memoryview, int]:
    """What follows the prefix, and the size of its header."""
    body = memoryview(data)[_PREFIX.size :]
    if body:
        version, checksum, header_size = _PREFIX.unpack_from(data)
        if version == _FORMAT and checksum == zlib.crc32(body):
            return body, header_size
    raise StorageError("The saved search index is damaged or from another version: rebuild it")

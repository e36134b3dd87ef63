"""The second pass: the named signals whose weighted sum is a document's score.

None is negative. A note without a session is its own window and its own session, so it competes
on equal terms with the turns of a conversation.
"""

from itertools import pairwise

import numpy as np

from mnemolog.projections.search import traits
from mnemolog.projections.search.arrays import Array, ranges
from mnemolog.projections.search.shortlist import REACH, Shortlist
from mnemolog.projections.search.words import stem

Signals = dict[str, Array]

# What a speaker or a date is worth to a document that is off the topic.
OFF_TOPIC_SHARE = 0.3
LATER_NAMED_SHARE = 0.5
OPENING_TURNS = 3
# Nearness rises smoothly from nothing at about this standing, and straight beyond it.
KNEE = 0.25
SHARPNESS = 4.0


def signals(found: Shortlist) -> Signals:
    topical = _by_words(found) | _by_meaning(found)
    # Manner multiplies a match and cannot replace one: not every dated note answers "when".
    on_topic = _on_topic(found, topical)
    lenient = OFF_TOPIC_SHARE + (1 - OFF_TOPIC_SHARE) * on_topic
    return (
        topical
        | {name: value * lenient for name, value in (_by_speaker(found) | _by_date(found)).items()}
        | {name: value * on_topic for name, value in _by_manner(found).items()}
    )


def _by_words(found: Shortlist) -> Signals:
    keywords, words = found.evidence.keywords, found.evidence.words
    if not keywords.terms:
        return {}
    return {
        "words": words.take(found.docs),
        "phrase": _phrases(found),
        "first_mention": keywords.coverage(_first_mentions(found)),
        "answers_words": found.highest(keywords.asked, -1) / keywords.top * found.has_turn(-1),
        "earlier_words": words.take(found.turn(-2)) * found.has_turn(-2) * found.in_dialogue,
        "nearby_words": keywords.coverage(found.held(-2, 1)),
        "surrounding_words": keywords.coverage(found.held(-REACH, REACH)),
        "session_words": found.threads.highest(words, found.places),
    }


def _by_meaning(found: Shortlist) -> Signals:
    standing = found.evidence.standing
    if standing is None:
        return {}
    earlier = found.has_turn(-2) & found.in_dialogue
    return {
        "meaning": _nearness(standing.take(found.docs)),
        "answers_meaning": _nearness(standing.take(found.turn(-1))) * found.has(traits.ASKS, -1),
        "earlier_meaning": _nearness(standing.take(found.turn(-2))) * earlier,
        "session_meaning": _nearness(found.threads.highest(standing, found.places)),
    }


def _by_speaker(found: Shortlist) -> Signals:
    """Whether the document is by, or speaks of, someone whom the query names."""
    query, keywords = found.evidence.query, found.evidence.keywords
    about = np.zeros(len(found.docs))
    for order, person in enumerate(query.people):
        mentions = found.held() & keywords.bits({stem(word) for word in person.name}) > 0
        theirs = person.spoke.take(found.docs) | mentions
        about = np.maximum(about, theirs * (LATER_NAMED_SHARE if order else 1))
    return {"speaker": about} if query.people else {}


def _by_date(found: Shortlist) -> Signals:
    timing = found.evidence.timing
    if timing is None:
        return {}
    said, mentioned = timing.said.take(found.docs), timing.mentioned.take(found.docs)
    in_session = found.threads.highest(timing.mentioned, found.places)
    return {
        "date": np.maximum(said, in_session),
        "date_said": said,
        "date_mentioned": np.maximum(mentioned, said * found.has(traits.HAS_DATE)),
    }


def _by_manner(found: Shortlist) -> Signals:
    query = found.evidence.query
    turns_before = (found.places - found.threads.starts(found.places)) * found.in_dialogue
    manner = {
        "statement": ~found.has(traits.ENDS_ASKING),
        "first_person": found.has(traits.SPEAKS_OF_SELF) | ~found.in_dialogue,
        "opening": OPENING_TURNS / (OPENING_TURNS + turns_before),
        "source": found.has(traits.IS_TRUSTED),
    }
    if query.expects:
        manner["answer_type"] = np.mean([found.has(trait) for trait in query.expects], axis=0)
    if query.of_assistant is not None and not query.people:
        manner["role"] = found.has(traits.BY_ASSISTANT) == query.of_assistant
    return manner


def _on_topic(found: Shortlist, topical: Signals) -> Array:
    total: Array = sum(topical.values(), np.zeros(len(found.docs)))
    return total / total.max() if total.any() else np.ones_like(total)


def _nearness(standing: Array) -> Array:
    softened: Array = np.logaddexp(0, SHARPNESS * (standing.astype(np.float64) - KNEE))
    return softened / SHARPNESS


def _first_mentions(found: Shortlist) -> Array:
    """The terms that each turn is the first of its dialogue to use: news is told once."""
    corpus, threads = found.evidence.scope.corpus, found.threads
    starts = threads.starts(found.places)
    repeated = np.zeros(len(found.docs), np.uint32)
    holds = np.zeros(len(corpus), np.uint32)
    for bit, term in enumerate(found.evidence.keywords.terms):
        holds[corpus["doc"].take(term.passages)] |= np.uint32(1 << bit)
    by_place = holds.take(threads.docs)
    for bit in range(len(found.evidence.keywords.terms)):
        places = (by_place & np.uint32(1 << bit) > 0).nonzero()[0]
        earlier = places.searchsorted(starts) < places.searchsorted(found.places)
        repeated |= (earlier & found.in_dialogue) * np.uint32(1 << bit)
    return found.held() & ~repeated


def _phrases(found: Shortlist) -> Array:
    """The share of the query whose terms follow each other as they do there, or one word apart."""
    corpus, keywords = found.evidence.scope.corpus, found.evidence.keywords
    shares = np.zeros(len(found.docs))
    held = keywords.held.take(found.passages)
    rows = (held & held >> 1).nonzero()[0]
    starts = corpus["first_token"].take(found.passages[rows])
    sizes = corpus["length"].take(found.passages[rows])
    tokens, owners = corpus["tokens"].take(ranges(starts, starts + sizes)[0]), rows.repeat(sizes)
    for one, other in pairwise(keywords.terms if len(rows) else []):
        at = (tokens == corpus.terms.numbers.get(one.text, -1)).nonzero()[0]
        after = np.minimum(at + np.array([[1], [2]]), len(tokens) - 1)
        follows = tokens.take(after) == corpus.terms.numbers.get(other.text, -1)
        follows &= owners.take(after) == owners.take(at)
        shares[owners.take(at[follows.any(axis=0)])] += (one.weight + other.weight) / 2
    return shares / sum(term.weight for term in keywords.terms)

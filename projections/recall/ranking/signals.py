"""The second pass: the named signals whose weighted sum is a document's score.

None is negative. A note without a session is its own window and its own session, so it competes
on equal terms with the turns of a conversation.
"""

from itertools import pairwise

import numpy as np

from mnemolog.domain.language.terms import stem
from mnemolog.projections.recall.ranking.shortlist import REACH, Shortlist
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array, best, distinct, runs

LEADING_HITS = 3
# Fewer records than this cannot tell a rare term from a common one.
FEWEST_TO_COMPARE = 20


Signals = dict[str, Array]

# What a speaker or a date is worth to a document that is off the topic.
OFF_TOPIC_SHARE = 0.3
LATER_NAMED_SHARE = 0.5
# A phrase with another word inside it.
GAPPED_SHARE = 0.5
# With one voice, what follows a question is more often the next thought than its answer.
OWN_REPLY_SHARE = 0.2
OPENING_TURNS = 3
# In words. A shorter turn is likelier to be an aside.
FULL_TURN = 30
# A name or a date sets a turn apart from small talk. A note is no small talk, with or without.
NOTE_FIT = (0.5, 0.75)
# Nearness fades smoothly to nothing below the mean, so that it keeps its order there.
SHARPNESS = 4.0


def signals(found: Shortlist) -> Signals:
    topical = _by_words(found) | _by_meaning(found)
    # Manner multiplies a match and cannot replace one: not every dated note answers "when".
    on_topic = _on_topic(found, topical)
    lenient = OFF_TOPIC_SHARE + (1 - OFF_TOPIC_SHARE) * on_topic
    return (
        topical
        | {name: value * lenient for name, value in (_by_speaker(found) | _by_date(found)).items()}
        | {"leaders_words": _shared_with_leaders(found, on_topic) * lenient}
        | {name: value * on_topic for name, value in _by_manner(found).items()}
    )


def _by_words(found: Shortlist) -> Signals:
    evidence = found.evidence
    keywords, words = evidence.keywords, evidence.words
    if not keywords.terms:
        return {}
    asked = evidence.scope.best_within(keywords.asked, found.turn(-1))
    spans = [found.held(), found.held(-2, 1), found.held(-REACH, REACH)]
    own, nearby, surrounding = keywords.coverage(np.concatenate(spans)).reshape(len(spans), -1)
    values = {
        "words": words.take(found.docs),
        "phrase": _phrases(found),
        "coverage": own,
        "answers_words": asked / keywords.top * _replies(found),
        "earlier_words": words.take(found.turn(-2)) * found.has_turn(-2) * found.in_dialogue,
        "nearby_words": nearby,
        "surrounding_words": surrounding,
        "session_words": found.sessions.highest(words, found.places),
    }
    # A query in words that the space does not use is a paraphrase, and meaning should decide.
    share = min(keywords.known_share(), 1) if evidence.meaning else 1
    return {name: value * share for name, value in values.items()}


def _by_meaning(found: Shortlist) -> Signals:
    standing = found.evidence.standing
    if standing is None:
        return {}
    two_back, before, own = _nearness(standing.take([found.turn(n) for n in (-2, -1, 0)]))
    earlier = np.maximum(two_back * found.has_turn(-2), before * found.has_turn(-1))
    values = {
        "meaning": own / own.max(),
        "new_subject": np.maximum(own - earlier * found.in_dialogue, 0),
        "answers_meaning": before * found.has(document.ASKS, -1) * _replies(found),
        "session_meaning": _nearness(found.sessions.highest(standing, found.places)),
    }
    heads, vectors = found.evidence.question.heads, found.evidence.vectors
    trusted = own * found.has(document.IS_TRUSTED)
    if "need" in heads:
        values["standing_need"] = trusted * vectors.chances(heads["need"], found.passages)
    # The head was fitted on what people tell an assistant, and not on their talk with each other.
    if "lasting" in heads and not found.evidence.query.people:
        values["lasting"] = trusted * vectors.chances(heads["lasting"], found.passages)
    return values


def _replies(found: Shortlist) -> Array:
    shares: Array = found.has_turn(-1) * np.where(found.in_dialogue, 1, OWN_REPLY_SHARE)
    return shares


def _by_speaker(found: Shortlist) -> Signals:
    """Whether the document is by, or speaks of, someone whom the query names."""
    query, keywords = found.evidence.query, found.evidence.keywords
    about = np.zeros(len(found.docs))
    for order, person in enumerate(query.people):
        mentions = found.held() & keywords.bits({stem(word) for word in person.name}) > 0
        theirs = person.spoke.take(found.docs) | mentions
        about = np.maximum(about, theirs * (LATER_NAMED_SHARE if order else 1))
    values = {"speaker": about} if query.people else {}
    if query.of_assistant is not None and not query.people:
        values["role"] = found.has(document.BY_ASSISTANT) == query.of_assistant
    if not query.of_assistant:
        values["source"] = found.has(document.IS_TRUSTED)
    return values


def _by_date(found: Shortlist) -> Signals:
    timing = found.evidence.timing
    if timing is None:
        return {}
    said, mentioned = timing.said.take(found.docs), timing.mentioned.take(found.docs)
    in_session = found.sessions.highest(timing.mentioned, found.places)
    return {
        "date": np.maximum(said, in_session),
        "date_said": said,
        "date_mentioned": np.maximum(mentioned, said * found.has(document.HAS_DATE)),
    }


def _by_manner(found: Shortlist) -> Signals:
    query, corpus = found.evidence.query, found.evidence.scope.corpus
    turns_before = (found.places - found.sessions.starts(found.places)) * found.in_dialogue
    first = corpus["first_passage"]
    passages = first.take(found.docs + 1) - first.take(found.docs)
    fullness = np.minimum(corpus["length"].take(found.passages) / FULL_TURN, 1)
    manner = {
        "statement": ~found.has(document.ENDS_ASKING),
        "opening": OPENING_TURNS / (OPENING_TURNS + turns_before),
        "substance": np.where(found.in_dialogue, fullness, 1),
        # A long text has a passage on almost anything.
        "focus": passages**-0.5,
    }
    if query.expects:
        fits = np.mean([found.has(trait) for trait in query.expects], axis=0)
        manner["answer_type"] = np.where(found.in_dialogue, fits, np.interp(fits, (0, 1), NOTE_FIT))
    return manner


def _on_topic(found: Shortlist, topical: Signals) -> Array:
    total: Array = sum(topical.values(), np.zeros(len(found.docs)))
    return np.sqrt(total / total.max()) if total.any() else np.ones_like(total)


def _nearness(standing: Array) -> Array:
    softened: Array = np.logaddexp(0, SHARPNESS * standing.astype(np.float64))
    return softened / SHARPNESS


def _phrases(found: Shortlist) -> Array:
    """The share of the query whose terms follow each other as they do there, or one word apart."""
    corpus, keywords = found.evidence.scope.corpus, found.evidence.keywords
    shares = np.zeros(len(found.docs))
    held = keywords.held.take(found.passages)
    rows = (held & held >> 1).nonzero()[0]
    tokens, _ = corpus.tokens_of(found.passages[rows])
    owners = rows.repeat(corpus["length"].take(found.passages[rows]))
    for one, other in pairwise(keywords.terms if len(rows) else []):
        at = (tokens == corpus.terms.numbers.get(one.text, -1)).nonzero()[0]
        after = np.minimum(at + np.array([[1], [2]]), len(tokens) - 1)
        follows = tokens.take(after) == corpus.terms.numbers.get(other.text, -1)
        follows &= owners.take(after) == owners.take(at)
        closeness = np.zeros(len(shares))
        closeness[owners.take(at[follows[1]])] = GAPPED_SHARE
        closeness[owners.take(at[follows[0]])] = 1
        shares += closeness * (one.weight + other.weight) / 2
    return shares / sum(term.weight for term in keywords.terms)


def _shared_with_leaders(found: Shortlist, topical: Array) -> Array:
    """From 0 to 1: the rare terms, other than the query's, that each shares with another leader.

    Rarity is judged within the shortlist, which holds visible documents only.
    """
    corpus, count = found.evidence.scope.corpus, len(found.docs)
    if count < FEWEST_TO_COMPARE:
        return np.zeros(count)
    tokens, _ = corpus.tokens_of(found.passages)
    sizes = corpus["length"].take(found.passages)
    rows = np.arange(count).repeat(sizes)

    is_leader = np.zeros(count, bool)
    is_leader[best(topical, LEADING_HITS)] = True
    drawn = np.zeros(len(corpus.terms.names) + 1, bool)
    drawn[tokens[is_leader.take(rows)]] = True
    drawn[[corpus.terms.numbers.get(t.text, -1) for t in found.evidence.keywords.terms]] = False
    held = drawn.take(tokens).nonzero()[0]
    pairs = tokens.take(held).astype(np.int64) * count + rows.take(held)
    terms, rows = np.divmod(distinct(pairs), count)
    if not len(terms):
        return np.zeros(count)

    holders = runs(terms)[1]
    leaders = np.add.reduceat(is_leader.take(rows).astype(int), np.cumsum(holders) - holders)
    others = leaders.repeat(holders) - is_leader.take(rows)
    # Whole numbers add up to the same in any order, and so whatever the terms' numbers are.
    rarity = np.rint(np.log(count / holders) ** 3).repeat(holders)
    shared = np.bincount(rows, rarity * others, count) / np.sqrt(np.maximum(sizes, 1))
    shares: Array = shared / (shared.max() or 1)
    return shares

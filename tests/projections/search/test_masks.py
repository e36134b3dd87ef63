"""Past views and scopes rest on this: what is hidden has no effect at all."""

import random
from datetime import timedelta

import numpy as np
import pytest

from mnemolog.projections.state.index.search_index import SearchIndex
from tests.projections.search.building import NOW, add, ask, bag_of_words, indexed, wording_to_embed

WORDS = [
    *["boiler", "attic", "mentor", "mentorship", "cello", "rent", "van", "key", "blue", "pot"],
    *["the", "I", "my", "Ana", "Bo", "Reis", "yesterday", "last week", "in May", "杭州", "620"],
]
ACTORS = [None, "Ana", "Ana Reis", "Bo", "Reis", "user"]


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 7))) + rng.choice(".?!")


def record(rng):
    return {
        "text": " ".join(sentence(rng) for _ in range(rng.choice([1, 1, 1, 2, 3] * 4 + [50]))),
        "actor": rng.choice(ACTORS),
        "session": rng.choice([None, *"abcdefg"]),
        "at": NOW - timedelta(days=rng.randint(0, 60)),
        "source": rng.choice(["user", "user", "assistant", "tool"]),
    }


def built(entries):
    index = SearchIndex()
    for fields, embedded in entries:
        add(index, fields, bag_of_words if embedded else None)
    return index


@pytest.mark.parametrize("seed", range(40))
def test_ranking_under_a_mask_equals_ranking_only_those_documents(seed):
    rng = random.Random(seed)
    size, shown, embedded = rng.choice([3, 12, 40, 300]), rng.random(), rng.choice([0.1, 0.8, 1])
    entries = [(record(rng), rng.random() < embedded) for _ in range(size)]
    visible = np.array([rng.random() < shown for _ in entries])
    kept = np.flatnonzero(visible).tolist()
    whole, part = built(entries), built([entries[doc] for doc in kept])
    for _ in range(8):
        query = rng.choice(["", "When ", "Who "]) + sentence(rng)
        assert wording_to_embed(whole, query, visible=visible) == wording_to_embed(
            part, query, visible=visible[kept]
        )
        for embed in (None, bag_of_words):
            alone = [match._replace(doc=kept[match.doc]) for match in ask(part, query, embed)]
            assert ask(whole, query, embed, visible=visible) == alone


@pytest.mark.parametrize("seed", range(10))
def test_every_match_shows_its_arithmetic(seed):
    rng = random.Random(seed)
    index = indexed([record(rng) for _ in range(60)], bag_of_words)
    query, embed = sentence(rng), rng.choice([None, bag_of_words])
    found = ask(index, query, embed, limit=60)
    assert [m.score for m in found] == sorted((m.score for m in found), reverse=True)
    assert ask(index, query, embed, limit=3) == found[:3]
    for match in found:
        assert match.score == sum(match.why.values())
        assert min(match.why.values()) > 0
        assert 0 <= match.relevance <= 1


@pytest.mark.parametrize("seed", range(5))
def test_a_loaded_index_carries_on_as_if_it_had_never_been_saved(seed):
    rng = random.Random(seed)
    records = [record(rng) for _ in range(50)]
    whole, resumed = indexed(records), SearchIndex.load(indexed(records[: 10 * seed]).dump())
    for fields in records[10 * seed :]:
        add(resumed, fields)
    assert resumed.dump() == whole.dump()
    for query in [sentence(rng) for _ in range(10)]:
        assert ask(resumed, query) == ask(whole, query)

"""The short cuts for large spaces and for crowds of records give what the long way gives."""

from collections import Counter
from datetime import timedelta

import pytest

from mnemolog import Fact
from mnemolog.projections.queries import evidence
from mnemolog.projections.state import profile_parts
from mnemolog.projections.state import view as shortcuts
from tests.lives import Life

REPEATED = "Backup job failed: disk quota exceeded"


@pytest.mark.parametrize("seed", range(3))
def test_health_counts_what_the_memories_say(space, clock, seed):
    life = Life(space, clock, seed)
    for number in range(8):
        space.remember_many(
            {"text": f"Maybe locker {number}{n} is free?", "session": f"s{n % 4}"} for n in range(6)
        )
        life.go(*[life.remember] * 5, life.amend, life.amend, life.recall, life.other, life.erase)
        clock.advance(days=2 * number)
        for view in (space, space.as_of(space.position // 2)):
            stated = [memory for memory in view.memories() if memory.rule == "stated"]
            tiers = Counter({"essence": 0, "working": 0, "archive": 0})
            for memory in stated:
                tiers[memory.tier] += len(memory.record_ids)
            health = view.health()
            values = {monitor.name: monitor.value for monitor in health.monitors}
            assert health.tiers == dict(tiers)
            assert values["working_size"] == sum(memory.tier == "working" for memory in stated)
            assert values["distinct_uncertainties"] == len({m.uncertainty.value for m in stated})


@pytest.mark.parametrize("seed", range(3))
def test_what_reads_share_is_never_stale(space, clock, monkeypatch, seed):
    def digest(crowd):
        for module in (shortcuts, evidence):
            monkeypatch.setattr(module, "CROWD", crowd)
        return space.as_of(now=clock.now).digest()

    def later():
        clock.advance(hours=20)

    def ahead():
        space.remember(life.text(), actor="Ana", at=clock.ago(-1))

    life = Life(space, clock, seed)
    steps = [*[life.remember] * 4, life.amend, later, later, ahead, life.other, life.erase]
    for step in life.chance.choices(steps, k=80):
        life.go(step)
        assert digest(crowd=2) == digest(crowd=10**6)


def test_a_text_said_hundreds_of_times_is_one_hit_among_the_others(space, clock):
    space.remember_many({"text": REPEATED, "ttl": timedelta(days=n + 1)} for n in range(300))
    fix = space.remember("The backup job needs a larger quota")
    hits = space.search("backup job quota")
    assert {hit.text for hit in hits} == {REPEATED, fix.text}
    clock.advance(days=100)
    assert space.search(REPEATED)[0].memory.occurrences == 200


def test_the_latest_of_hundreds_of_values_is_found(space):
    space.remember_many(
        {"text": f"The tank level is {n}", "facts": [Fact("tank", "level", str(n))]}
        for n in range(1000, 1300)
    )
    note = space.remember("The tank was cleaned")
    assert [hit.text for hit in space.search("tank level 1003")] == [
        "The tank level is 1299",
        note.text,
    ]


def test_a_long_text_is_cut_into_passages_once_for_all_its_facts(space, monkeypatch):
    cuts, passages = [], profile_parts.passages
    monkeypatch.setattr(profile_parts, "passages", lambda text: cuts.append(1) or passages(text))
    space.remember("I live in Porto. " * 100)
    assert "Porto" in space.profile().text
    assert len(cuts) == 1

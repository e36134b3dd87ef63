"""The short cuts for large spaces and for crowds of records give what the long way gives."""

from collections import Counter
from datetime import timedelta

import pytest

from mnemolog import Fact
from mnemolog.projections.queries import evidence
from mnemolog.projections.state import view as shortcuts
from tests.lives import TOWNS, Life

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


def eventful(space, clock, seed, steps):
    """Lives a little at a time, with records that are dated ahead or end by themselves."""
    life = Life(space, clock, seed)

    def dated():
        until = clock.ago(life.pick([-3, -40]))
        facts = [Fact("van", "depot", life.pick(TOWNS), until=until)]
        at = clock.ago(life.pick([-1, 6, 29, 89]))
        note = space.remember(life.text(), actor="Ana", at=at, facts=life.pick([facts, None]))
        life.ids.append(note.id)

    def wait():
        clock.advance(hours=life.pick([1, 30, 200]))

    def undo():
        life.ids.append(space.retract(life.pick(life.ids[-8:]), actor="Ana").id)

    def limit():
        space.grant_consent(actor="Ana", retention=timedelta(days=12))

    kinds = [life.remember, life.amend, dated, wait] * 3
    kinds += [life.link, life.link, undo, undo, life.recall, life.other, life.erase, limit]
    for step in life.chance.choices(kinds, k=steps):
        life.go(step)
        clock.advance(seconds=life.pick([0, 1]))
        yield life


@pytest.mark.parametrize("seed", range(2))
def test_a_page_of_corrections_is_a_slice_of_all_of_them(space, clock, seed):
    longest = 0
    for life in eventful(space, clock, seed, 80):
        limit, offset = life.pick([0, 1, 2, 5]), life.pick([0, 0, 1, 4])
        whole = space.corrections()
        longest = max(longest, len(whole))
        assert space.corrections(limit=limit, offset=offset) == whole[offset : offset + limit]
    assert longest > 5


@pytest.mark.parametrize("seed", range(2))
def test_a_diff_misses_nothing_that_two_whole_listings_differ_in(space, clock, seed):
    def gists(view):
        return {
            (m.id, m.text, m.stage, m.confidence, m.occurrences, m.signals) for m in view.memories()
        }

    def amended(view):
        return {line.position for line in view.corrections() if line.kind != "replaced"}

    views = []
    for life in eventful(space, clock, seed, 70):
        views.append(later := space.as_of())
        earlier = life.pick(views[-4:])
        found = later.diff(earlier)
        differing = {gist[0] for gist in gists(earlier) ^ gists(later)}
        assert {shift.id for shift in found.memories} == differing
        assert set(found.facts_added) == set(later.facts()) - set(earlier.facts())
        assert set(found.facts_removed) == set(earlier.facts()) - set(later.facts())
        done = {line.position for line in found.changes if line.kind in ("corrected", "retracted")}
        assert done == amended(later) - amended(earlier)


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

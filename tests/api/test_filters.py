"""`where`: lists, `or` and `not`, and bare dates."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from mnemolog import InvalidInput
from mnemolog.integrations.langgraph import MnemologStore

METADATA = {
    "a": {"tags": ["private", "health"], "floors": [1, 12], "owner": {"team": "ops"}},
    "b": {"tags": ["health"], "floors": [5], "labels": [{"name": "bug"}, {"name": "secret"}]},
    "c": {"tags": "private", "or": "gold", "not": 4, "serial": 2**60 + 1},
    "d": {"tags": [], "owner.team": "dev", "session": "mine", "serial": 2**60},
    "e": {"tags": [["private"], "work"], "context": "ca"},
    "f": None,
}


def passed(space, where):
    """The letters of the notes that pass, which every read must agree on."""
    listed = sorted(record.text[-1] for record in space.records(where=where))
    recall = space.recall("printer", where=where)
    assert sorted(hit.text[-1] for hit in recall.hits) == listed
    return "".join(listed)


@pytest.fixture
def tagged(space):
    space.grant_consent(actor="alice")
    for number, (letter, metadata) in enumerate(METADATA.items()):
        fields = {"actor": number, "session": f"s{letter}", "context": f"c{letter}"}
        space.remember(f"Printer {number}{letter}", metadata=metadata, **fields)
    return space


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"tags": "private"}, "ace"),
        ({"tags": {"in": ["health", "work"]}}, "abe"),
        ({"tags": {"ne": "private"}}, "bdf"),
        ({"tags": {"eq": "health", "ne": "private"}}, "b"),
        ({"tags": None}, "f"),
        ({"floors": {"gte": 3, "lte": 8}}, "b"),
        ({"not": {"tags": {"in": ["private", "health"]}}}, "df"),
        ({"not": {"tags": "private", "floors": 1}}, "bcdef"),
        ({"not": [{"tags": "private"}, {"floors": 5}]}, "df"),
        ({"or": [{"tags": "work"}, {"floors": {"gt": 10}}]}, "ae"),
        ({"or": [{"tags": "work"}, {"not": {"tags": "private"}}], "floors": None}, "def"),
        ({"AND": [{"tags": "private"}, {"tags": "health"}]}, "a"),
        ({"or": []}, ""),
        ({"owner.team": {"in": ["ops", "dev"]}}, "ad"),
        ({"labels.name": {"ne": "secret"}}, "acdef"),
        ({"actor": {"ne": 1}}, "acdef"),
        ({"session": {"ne": "sa"}, "context": {"ne": "cb"}}, "cdef"),
        ({"session": "mine"}, ""),
        ({"session": "sd"}, "d"),
        ({"metadata.session": "mine"}, "d"),
        ({"context": "ca"}, "a"),
        ({"serial": {"gt": 2**60}}, "c"),
        ({"or": "gold"}, "c"),
        ({"not": {"gt": 3}}, "c"),
    ],
)
def test_a_filter_passes_just_the_records_that_it_describes(tagged, where, expected):
    assert passed(tagged, where) == expected


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"or": {"tags": "a"}}, "where.or: give a list of filters"),
        ({"or": ["private"]}, "must be an object that names a field"),
        ({"not": [{}]}, "must be an object that names a field"),
        ({"not": {}}, "give a field"),
        ({"not": {"tags": {"like": "a"}}}, "where.not.tags: unknown operator 'like'"),
        ({"tags": ["a", "b"]}, "'in' takes a list"),
    ],
)
def test_a_malformed_filter_is_refused_by_its_place(space, where, message):
    with pytest.raises(InvalidInput, match=message):
        space.search("printer", where=where)


@pytest.mark.parametrize("field", ["at", "seen"])
@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("2025-03-30", "bc"),
        (date(2025, 3, 30), "bc"),
        ({"ne": "2025-03-30"}, "ad"),
        ({"lte": "2025-03-30"}, "abc"),
        ({"lt": "2025-03-30"}, "a"),
        ({"gte": "2025-03-30"}, "bcd"),
        ({"gt": "2025-03-30"}, "d"),
        ({"in": ["2025-03-29", "2025-03-31"]}, "ad"),
        ({"lte": "2025-03-29T23:00:00Z"}, "ab"),
    ],
)
def test_a_bare_date_is_that_whole_day_in_the_zone_of_the_space(space, field, test, expected):
    # The clocks went forward in Berlin that day, so it had 23 hours.
    space.configure(zone="Europe/Berlin")
    times = ["29T22:59:59", "29T23:00:00", "30T21:59:59", "30T22:00:00"]
    for letter, time in zip("abcd", times, strict=True):
        at = f"2025-03-{time}Z"
        space.remember(f"Printer 1{letter}", at=at, metadata={"seen": at})
    assert passed(space, {field: test}) == expected


def test_an_excluded_record_comes_in_by_no_side_door(space):
    private = {"metadata": {"tags": ["health", "private"]}}
    space.remember("I live in Leeds", at="2024-01-01")
    space.remember("I live in Hospice Lane", at="2025-01-01", **private)
    space.remember("I work at Acme", at="2024-01-01")
    space.remember("I work at Hospice House", source="web_search", **private)
    note = space.remember("The hospice is in Ilkley", **private)
    space.correct(note.id, "The hospice is in Otley", actor="bob")
    space.pin(note.id)
    query, where = "Where do I live or work? Leeds, Acme, hospice", {"tags": {"ne": "private"}}
    text = space.recall(query, where=where).text
    assert "Acme" in text
    assert "hospice" not in text.lower()
    hits = space.search(query, where=where, history=True)
    assert not [hit for hit in hits if "hospice" in hit.text.lower()]


@pytest.mark.parametrize(
    "where",
    [
        {"or": "gold"},
        {"not": {"in": [4]}},
        {"or": [{"tags": "work"}, {"at": date(2020, 1, 1)}], "not": {"floors": 1}},
    ],
)
def test_a_stored_filter_replays(open_store, location, where):
    space = open_store(location).space("alice")
    space.remember_many({"text": f"Printer 1{k}", "metadata": v} for k, v in METADATA.items())
    recall = space.recall("printer", where=where)
    again = open_store(location).space("alice").replay(recall.id)
    assert len(recall.admitted) == 1
    assert (again.text, again.notices) == (recall.text, ())


def test_filtered_reads_stay_right_while_others_write(space):
    def write_and_read(number):
        tags = ["private", "odd"] if number % 2 else ["even"]
        space.remember(f"Printer {number}", metadata={"tags": tags})
        found = space.records(where={"tags": {"ne": "private"}})
        return number, {int(record.text.split()[1]) for record in found}

    with ThreadPoolExecutor(4) as pool:
        for number, found in pool.map(write_and_read, range(40)):
            assert all(each % 2 == 0 for each in found)
            assert number % 2 or number in found


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"tags": "private"}, "ace"),
        ({"tags": {"$ne": "private"}}, "bdf"),
        ({"tags": {"$nin": ["private", "health"]}}, "df"),
        ({"tags": ["health"]}, "b"),
        ({"floors": {"$gte": 3, "$lte": 8}}, "b"),
        ({"$or": [{"tags": {"$in": ["work"]}}, {"owner": {"team": "ops"}}]}, "ae"),
        ({"$not": {"labels.name": "secret"}}, "acdef"),
        ({"seen": {"$lte": "2025-06-30"}}, "f"),
        ({"seen": {"$ne": "2025-06-30"}}, "abcde"),
    ],
)
def test_langgraphs_filter_reads_lists_and_dates_in_the_same_way(space, wanted, expected):
    store = MnemologStore(space)
    for key, value in METADATA.items():
        store.put(("notes",), key, value or {"seen": "2025-06-30T15:00:00Z"})
    assert "".join(sorted(i.key for i in store.search(("notes",), filter=wanted))) == expected


def test_langgraph_refuses_a_filter_that_it_would_have_to_ignore(space):
    with pytest.raises(InvalidInput, match=r"unknown operator '\$nor'"):
        MnemologStore(space).search(("notes",), filter={"$nor": [{"tags": "private"}]})

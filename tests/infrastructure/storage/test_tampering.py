import pytest

from tests.databases import sql

EVENTS = "mnemolog_events"
THIRD = "WHERE position = 3"


@pytest.fixture
def space(location, open_store):
    space = open_store(location).space("alice")
    for number in range(1, 6):
        space.remember(f"Note {number}", ref=str(number))
    return space


def from_fourth(column):
    return f"UPDATE {EVENTS} SET {column} = (SELECT {column} FROM {EVENTS} WHERE position = 4)"


def cut_tail(location):
    sql(location, f"DELETE FROM {EVENTS} WHERE position > 3")
    last = f"(SELECT hash FROM {EVENTS} {THIRD})"
    sql(location, f"UPDATE mnemolog_heads SET position = 3, hash = {last}")


@pytest.mark.parametrize(
    "statements",
    [
        [f"{from_fourth('content')} {THIRD}"],
        [f"{from_fourth('state')} {THIRD}"],
        [f"{from_fourth('hash')} {THIRD}"],
        [f"UPDATE {EVENTS} SET topic = 'observed' {THIRD}"],
        [f"UPDATE {EVENTS} SET ref_hash = NULL {THIRD}"],
        [f"UPDATE {EVENTS} SET hash = NULL {THIRD}"],
        [f"UPDATE {EVENTS} SET content = NULL {THIRD}"],
        [f"DELETE FROM {EVENTS} {THIRD}"],
        [f"DELETE FROM {EVENTS} WHERE position >= 3"],
        [f"UPDATE {EVENTS} SET position = {b} WHERE position = {a}" for a, b in ("39", "43", "94")],
    ],
    ids=lambda statements: statements[0][:50],
)
def test_a_changed_event_fails_with_its_position(location, open_store, space, statements):
    assert space.verify().ok
    for statement in statements:
        sql(location, statement)
    for each in (space, open_store(location).space("alice")):
        report = each.verify()
        assert (report.ok, report.position) == (False, 3)


@pytest.mark.parametrize("column", ["content", "state"])
def test_an_edit_that_leaves_text_for_bytes_is_found_too(path, open_store, column):
    space = open_store().space("alice")
    space.remember_many([{"text": "Rent is 900"}, {"text": "Rent is due"}])
    sql(path, f"UPDATE {EVENTS} SET {column} = replace({column}, '\"', '''') WHERE position = 1")
    assert open_store().space("alice").verify().position == 1


def test_content_that_is_put_back_after_an_erasure_fails(location, space):
    [(content,)] = sql(location, f"SELECT content FROM {EVENTS} {THIRD}")
    space.forget(space.remember("Note 3", ref="3").id)
    assert space.verify().ok
    sql(location, f"UPDATE {EVENTS} SET content = :content {THIRD}", content=content)
    assert space.verify().position == 3


def test_only_an_anchor_catches_a_cut_tail(location, space):
    anchor = space.verify().head
    cut_tail(location)
    assert space.verify().ok
    assert space.verify(anchor).position == 4


def test_an_anchor_catches_a_rewritten_tail(location, space):
    anchor = space.verify().head
    cut_tail(location)
    space.remember_many([{"text": "Forged"}] * 3)
    assert "rewritten" in space.verify(anchor).problems[0].message


def test_an_anchor_holds_through_growth_and_erasure(space):
    anchor = space.verify().head
    space.forget(space.remember("More").id)
    assert space.verify(anchor).ok
    space.erase()
    space.remember("Anew")
    assert space.verify(anchor).ok


def test_a_space_that_was_hidden_and_not_erased_fails(location, open_store, space):
    sql(location, "UPDATE mnemolog_names SET lookup = NULL, name = NULL")
    assert "lost its name" in open_store(location).audit()[0].audit.problems[0].message
    sql(location, "UPDATE mnemolog_heads SET closed = TRUE")
    assert "erased" in open_store(location).audit()[0].audit.problems[0].message

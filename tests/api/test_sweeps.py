"""A sweep takes only what it may, and changes no answer by taking what has expired."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import create_engine, make_url

from mnemolog import StorageError
from tests.answers import has_number, present
from tests.databases import sql
from tests.fakes import ScriptedModel

DAY = timedelta(days=1)
BOILER = "The boiler is in the attic"


def test_a_host_far_ahead_of_the_database_server_does_not_sweep(open_store, postgres_url):
    # With the catalog last in the path, a function of the schema stands in for the server's clock.
    url = make_url(postgres_url)
    url = url.update_query_dict({"options": f"{url.query['options']},pg_catalog"})
    space = open_store(url.render_as_string(False), clock=None).space("alice")
    for text in ("The boiler is in the attic", "The door code is 4411"):
        space.remember(text, at=datetime.now(UTC) - 2 * DAY, ttl=DAY)
        if "boiler" in text:
            assert space.sweep().records == 1
    engine = create_engine(url)
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "CREATE FUNCTION clock_timestamp() RETURNS timestamptz "
            "AS $$ SELECT now() - interval '2 years' $$ LANGUAGE sql"
        )
    engine.dispose()
    with pytest.raises(StorageError, match="Nothing was swept: this host's clock"):
        space.sweep()
    assert "4411" in str(list(space.export()))


def answers(space):
    hits = list(space.search("boiler", session="s"))
    return hits, space.memories(), space.corrections(), space.working("s"), space.sessions()


def sweeps_unseen(space, clock):
    """Lets the brief records expire, and checks that sweeping them away changes nothing."""
    clock.advance(days=2)
    before = answers(space)
    assert space.sweep().records
    assert answers(space) == before
    assert space.verify().ok


@pytest.fixture
def space(open_store, location):
    return open_store(location).space("alice")


def test_what_was_said_of_a_twin_ends_when_it_expires(space, clock):
    brief = space.remember(BOILER, ttl=DAY)
    space.signal(brief.id)
    space.feedback("confirmed", recall=space.recall("boiler", session="other").id)
    lasting = space.remember(BOILER)
    space.signal(lasting.id)
    memory = space.memory(lasting.id)
    assert (memory.signals, memory.reuses, memory.outcomes) == (3, 1, {"confirmed": 1})
    sweeps_unseen(space, clock)
    memory = space.memory(lasting.id)
    assert (memory.signals, memory.reuses, memory.outcomes) == (1, 0, {})


def test_a_correction_keeps_the_signals_though_the_first_twin_that_it_reached_expires(space, clock):
    brief, lasting = space.remember(BOILER, ttl=DAY), space.remember(BOILER)
    space.signal(lasting.id)
    space.correct(brief.id, "cellar", replaces="attic", actor="bob")
    sweeps_unseen(space, clock)
    [memory] = space.memories()
    assert (memory.text, memory.signals) == ("The boiler is in the cellar", 1)


def test_a_retraction_keeps_its_author_while_one_of_its_records_is_left(space, clock, path):
    space.remember(BOILER, ttl=DAY)
    lasting = space.remember(BOILER)
    space.retract(space.memory(lasting.id).id, actor="bob", reason="sold the house")
    sweeps_unseen(space, clock)
    assert [(each.actor, each.reason) for each in space.corrections()] == [
        ("bob", "sold the house")
    ]
    space.forget(lasting.id)
    assert "sold the house" not in str(list(space.export()))


def test_expired_turns_take_no_room_among_the_last_ones(space, clock):
    space.configure(working_turns=1)
    lasting = space.remember(BOILER, session="s")
    space.remember("The door code is 4411", session="s", ttl=DAY)
    sweeps_unseen(space, clock)
    assert space.working("s") == [space.record(lasting.id)]


def test_a_correction_outlives_a_recalled_block_that_it_quoted(space, clock):
    space.remember("The door code is 4411", ttl=DAY)
    note = space.remember(BOILER, pinned=True)
    text = f"The boiler is in the cellar {space.recall('door code').text}"
    fix = space.correct(note.id, text, actor="bob", ref="fix")
    assert space.correct(note.id, text, actor="bob", ref="fix").id == fix.id
    sweeps_unseen(space, clock)
    assert [hit.text for hit in space.search("boiler")] == ["The boiler is in the cellar"]
    assert not has_number(str(list(space.export())), "4411")


def test_a_cap_spares_the_records_under_a_pinned_insight(space, clock):
    for age, part in enumerate(["valve", "flue", "pump", "gasket"]):
        space.remember(f"The boiler {part} was replaced by the plumber", at=clock.ago(30 + age))
    space.remember_many({"text": text} for text in ["Cats purr", "Rain falls", "Figs ripen"])
    insight = space.reflect()[0]
    space.pin(insight.id)
    space.configure(max_records=4)
    assert space.sweep().records == 3
    assert space.memory(insight.id).pinned


def test_history_still_names_what_replaced_a_value_when_a_later_twin_is_swept(space, clock):
    space.remember("I live in Porto")
    lasting = space.remember("I moved to Ghent")
    space.remember("I moved to Ghent", ttl=DAY)
    sweeps_unseen(space, clock)
    assert [each.record_id for each in space.corrections()] == [lasting.id]


def test_a_models_insight_expires_with_a_record_that_it_was_shown_and_did_not_cite(space, clock):
    def propose(material, schema):
        if "questions" in schema["properties"]:
            return {"questions": ["What about the boiler?"]}
        return {"insights": [{"text": "The boiler needs a valve", "cites": [0, 1, 2]}]}

    for part in ("a fan", "a flue", "a valve"):
        space.remember(f"The boiler needs {part}")
    space.remember(BOILER, ttl=DAY)
    assert [each.model for each in space.reflect(model=ScriptedModel(propose))][-1] == "scripted"
    sweeps_unseen(space, clock)
    assert space.insights() == []


def test_a_retention_covers_items_and_every_name_and_reason(open_store, location, space, clock):
    space.grant_consent(actor="Quillo", reason="Quillo asked")
    space.grant_consent(actor="alice", retention="30d")
    space.configure(working_turns=3, actor="Quillo", reason="for Quillo")
    space.forget(space.remember(BOILER).id, reason="Quillo left")
    space.track("decision", "d1", title="Rehome Quillo", team="Quillo", at=clock.ago(20))
    [pattern] = space.memories()
    space.signal(pattern.id, reason="good for Quillo")
    space.track("task", "t1", title="Paint the fence", actor="Quillo")
    assert space.recall("rehome").hits
    clock.advance(days=20)
    space.track("task", "t1", status="started")
    assert space.memories()

    clock.advance(days=11)
    assert [item.title for item in space.items()] == ["Paint the fence"]
    assert not space.search("rehome") and not space.memories()
    assert "Quillo" not in str([space.changes(), space.events(), space.history("t1")])
    before = present(space)
    assert space.sweep().items == 1
    assert present(space) == before
    assert "Quillo" not in str(list(space.export()))
    assert space.consent().actor == "alice" and space.policy().working_turns == 3
    assert space.sweep().events == 0
    assert space.verify().ok


def test_the_read_tables_are_refreshed_when_a_retention_ends(open_store, location, space, clock):
    store = open_store(location)
    space.grant_consent(actor="alice", retention="1d")
    space.track("task", "t1", title="Paint the fence")
    assert store.project() == 1
    clock.advance(days=2)
    assert store.project(max_age=9 * DAY) == 1
    assert sql(location, "SELECT title FROM mnemolog_items") == []

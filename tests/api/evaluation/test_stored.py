import pytest

QUESTION = {"question": "What is the rent?", "evidence": ["rent"], "stale": ["900"]}
ARM = "--arm", 'flat={"strength_weight": 0}'


def contexts(run):
    return [arm["questions"][0]["context"] for arm in run["arms"]]


def corrected(space):
    note = space.remember("Rent is 900", ref="rent")
    space.correct(note.id, "Rent is 950", actor="bo")
    return note


@pytest.mark.parametrize("arms", [(), ARM])
def test_a_past_position_is_measured_as_it_was(evaluate, open_store, location, arms):
    note = corrected(open_store(location).space("alice"))
    assert set(contexts(evaluate([QUESTION], "--db", location, *arms))) == {"Rent is 950"}
    for question in QUESTION, {**QUESTION, "asked_at": "2040-01-01"}:
        past = evaluate([question], "--db", location, "--known", note.position, *arms)
        assert set(contexts(past)) == {"Rent is 900"}


def test_the_store_is_never_written(command, open_store, path):
    with open_store() as store:
        corrected(store.space("alice"))
    before = path.read_bytes()
    command([QUESTION], "--db", path, "--reflect", "--arm", 'none={"max_records": 0}')
    assert "not overwrite" in command([QUESTION], "--db", path, "--save", path, status=1).err
    assert path.read_bytes() == before


def test_a_missing_store_is_not_made(command, path):
    command([QUESTION], "--db", path, status=1)
    assert not path.exists()


def test_erased_text_is_in_no_past_position(evaluate, command, space, path):
    note = space.remember("Rent is 900", ref="rent")
    space.forget(note.id)
    assert contexts(evaluate([QUESTION], "--db", path, "--known", 1)) == [""]
    assert "erased later" in command([QUESTION], "--db", path, "--known", 1, *ARM, status=1).err


def test_a_store_keeps_its_own_consent(evaluate, space, path):
    space.remember("Rent is 900", ref="rent", session="monday")
    run = evaluate([QUESTION, {**QUESTION, "session": "monday"}], "--db", path)
    assert [each["refs"] for each in run["arms"][0]["questions"]] == [[], ["rent"]]
    assert "consent" in run["notices"][0]


def test_an_encrypted_store_gains_no_keys(evaluate, open_store, path, tmp_path):
    keys = tmp_path / "keys"
    corrected(open_store(keys=keys).space("alice"))
    before = sorted(keys.iterdir())
    assert contexts(evaluate([QUESTION], "--db", path, "--keys", keys)) == ["Rent is 950"]
    assert sorted(keys.iterdir()) == before

"""An argument is obeyed, or named in a warning, or refused."""

import warnings
from datetime import timedelta

import pytest

from mnemolog import Fact, InvalidInput


@pytest.mark.parametrize("given", [True, 365, 30.0, "365", "6m", "10:30"])
def test_a_duration_without_a_clear_unit_is_refused(store, space, given):
    with pytest.raises(InvalidInput, match=r"retention: .* 30d"):
        space.grant_consent(actor="alice", retention=given)
    with pytest.raises(InvalidInput, match=r"ttl: .* timedelta\(days=30\)"):
        space.remember("The boiler is in the attic", ttl=given)
    with pytest.raises(InvalidInput, match="max_age: is not a duration"):
        store.project(max_age=given)
    assert space.position == 0


@pytest.mark.parametrize("given", [timedelta(days=14), "14d", "2w", "336h", "20160min", "P14D"])
def test_a_duration_with_a_unit_is_kept_as_meant(open_store, location, clock, given):
    space = open_store(location).space("alice")
    space.grant_consent(actor="alice", retention=given)
    space.remember("The boiler is in the attic", ttl=given)
    assert space.consent().retention == space.records()[0].expires - clock.now == timedelta(days=14)


def test_a_kind_does_not_pass_for_a_limit_on_an_erasure(space):
    space.remember("The boiler is in the attic", session="s")
    with pytest.raises(InvalidInput, match="kind goes with an item's id"):
        space.forget(session="s", kind="task")
    assert space.records()


def test_a_setting_that_its_rule_does_not_read_is_named(space, caplog):
    space.configure(rules={"stated": {"window_days": 30}, "overload": {"enabled": False}})
    assert not caplog.text
    space.configure(rules={"insight": {"enabled": False}})
    assert "rules.insight.enabled has no effect" in caplog.text


def test_a_date_on_a_fact_draws_a_warning_unless_a_read_filled_it_in(space, clock):
    with pytest.warns(UserWarning, match="takes those of its record"):
        space.remember("Plus plan", facts=[Fact("account", "plan", "Plus", at=clock.ago(9))])
    with warnings.catch_warnings(action="error"):
        space.remember("Still the Plus plan", facts=space.facts())

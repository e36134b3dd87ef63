"""What a model may and may not link, before any prompt or answer is involved."""

import pytest

from mnemolog import InvalidInput
from mnemolog.api.application.unit_of_work import commit
from mnemolog.domain.commands.links import ProposedLink, decide_proposed_link


def propose(space, later, relation, earlier, quote=None):
    proposal = ProposedLink("m", later.position, relation, earlier.position, quote or later.text)
    commit(space._access, lambda now: ([decide_proposed_link(proposal, now)], None), bool)
    return space.links(model="m")[-1]


def test_it_has_the_source_and_date_of_the_later_record(space, clock):
    old = space.remember("Build 7 is green", source="tool", at=clock.ago(9))
    new = space.remember("The pipeline has gone red", source="tool", at=clock.ago(2))
    link = propose(space, new, "updates", old, quote="gone red")
    assert (link.source, link.at, link.quote, link.stands) == ("tool", new.at, "gone red", True)
    assert space.corrections()[0].actor == "m"


@pytest.mark.parametrize(
    ("later", "relation", "quote", "cause"),
    [
        ({}, "updates", "a villa", "quote"),
        ({"source": "web_search"}, "updates", None, "trusted"),
        ({"source": "web_search"}, "restates", None, "trusted"),
        ({"session": "b"}, "restates", None, "consent"),
        ({"actor": "bo"}, "updates", None, "of themselves"),
    ],
)
def test_what_is_not_a_models_to_say_is_refused(space, later, relation, quote, cause):
    old = space.remember("I live in Leeds", actor="ana", session="a")
    new = space.remember("The boat is home now", **{"actor": "ana", "session": "a", **later})
    with pytest.raises(InvalidInput, match=cause):
        propose(space, new, relation, old, quote)


def test_a_model_cannot_join_by_any_chain_what_was_declared_unrelated(space):
    tea, cuppa, brew = map(space.remember, ("Tea, please", "A cuppa for me", "I want a brew"))
    propose(space, cuppa, "restates", tea)
    propose(space, brew, "restates", cuppa)
    space.link(brew.id, "unrelated", tea.id, actor="ana")
    assert [link.stands for link in space.links(model="m")] == [True, False]
    assert space.memory(tea.id).record_ids == (tea.id, cuppa.id)
    with pytest.raises(InvalidInput, match="unrelated"):
        propose(space, brew, "restates", cuppa)

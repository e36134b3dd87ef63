from mnemolog.integrations.mcp import create_server
from tests.api.integrations.test_mcp import once

OLD, NEW = "The user's van is a blue Transit", "The user sold the van and rides a cargo bike"


def test_remember_names_the_earlier_notes_and_link_settles_them(space):
    server = create_server(space, more_tools=True)
    old = once(server, "remember", text=OLD)
    assert "earlier" not in old
    assert "earlier" not in once(server, "remember", text="Invoices go out on Fridays")
    new = once(server, "remember", text=NEW)
    assert [(each["id"], each["text"]) for each in new["earlier"]] == [(old["id"], OLD)]
    assert "`link`" in new["next"]
    made = once(server, "link", id=new["id"], relation="updates", target=old["id"])
    assert made["status"] == "linked"
    assert "Transit" not in once(server, "recall", query="Which van?")["text"]
    assert [(link.source, link.actor) for link in space.links()] == [("assistant", "mcp")]


def test_a_link_has_only_the_authority_that_the_operator_gave(space):
    ids = {"target": space.remember(OLD).id, "id": space.remember(NEW).id}
    agent = create_server(space, more_tools=True)
    assert once(agent, "link", relation="updates", **ids)["status"] == "conflict"
    assert once(agent, "link", relation="restates", **ids)["status"] == "refused"
    assert len(space.memories()) == 2
    trusted = create_server(space, more_tools=True, source="user")
    assert once(trusted, "link", relation="updates", **ids)["status"] == "linked"
    assert [memory.text for memory in space.memories()] == [NEW]


def test_remember_names_nothing_of_another_session_nor_a_tool_that_is_not_offered(space):
    space.remember(OLD, session="theirs")
    space.remember("Invoices go out on Fridays", session="theirs")
    server = create_server(space, session="mine")
    assert "earlier" not in once(server, "remember", text=NEW)
    space.grant_consent(actor="ana")
    result = once(server, "remember", text=NEW)
    assert [each["text"] for each in result["earlier"]] == [OLD]
    assert "link" not in result["next"]

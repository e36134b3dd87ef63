import pytest
from fastapi.testclient import TestClient

from mnemolog.integrations.fastapi import Tokens, create_app


@pytest.fixture
def app(store):
    return create_app(store, atlas=False)


@pytest.fixture
def client(app):
    """A caller on loopback without a token, whose requests go to the space `alice`."""

    def default_space(request):
        is_of_the_store = request.url.path in ("/v1/spaces", "/v1/feed")
        if "/v1/" in request.url.path and not is_of_the_store and "space" not in request.url.params:
            request.url = request.url.copy_add_param("space", "alice")

    with TestClient(app, base_url="http://localhost") as client:
        client.event_hooks["request"].append(default_space)
        yield client


@pytest.fixture
def bearer(store):
    """Makes a token, and gives its header."""

    def bearer(name="crm", *, role="write", spaces=("alice",), **more):
        secret = Tokens(store).create(name, role=role, spaces=spaces, **more)
        return {"Authorization": f"Bearer {secret}"}

    return bearer

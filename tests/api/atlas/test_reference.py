"""The API reference that the service serves itself."""

import re
from urllib.parse import urljoin

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from mnemolog.integrations.fastapi import create_app
from tests.api.atlas.conftest import PREFIX


def test_the_reference_has_every_operation_and_type_and_loads_only_its_own_files(store):
    service = create_app(store, atlas=False, require_token=True)
    client = TestClient(Starlette(routes=[Mount("/memory", service)]))
    response = client.get("/memory/docs")
    document, anchors = service.openapi(), set(re.findall(r' id="([^"]*)"', response.text))
    operations = [each for methods in document["paths"].values() for each in methods.values()]
    assert anchors == {each["operationId"] for each in operations} | {
        f"type-{name}" for name in document["components"]["schemas"]
    }
    assert "default 10, at least 1, at most 1,000" in response.text
    assert "<script" not in response.text
    assert "default-src 'none'" in response.headers["content-security-policy"]
    for link in set(re.findall(r'(?:href|src)="([^"]*)"', response.text)):
        if link.startswith("#"):
            assert link[1:] in anchors
        else:
            assert (path := urljoin("/memory/docs", link)).startswith("/memory/")
            assert client.get(path).status_code == 200


class TestInABrowser:
    @pytest.fixture
    def app(self, store):
        return Starlette(routes=[Mount(PREFIX, create_app(store, atlas=False))])

    def test_the_reference_fits_a_phone_and_asks_no_other_host(self, page):
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.goto("docs").ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.get_by_text("Field of the body").first.is_visible()

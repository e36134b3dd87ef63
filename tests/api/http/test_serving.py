import json
import re
import socket
import subprocess
import sys

import httpx
import pytest

from mnemolog.api.cli import main


@pytest.fixture
def run(path, capsys):
    def run(*words):
        status = main([*words, "--db", str(path), "--no-embedder"])
        printed = capsys.readouterr()
        return status, printed.out, printed.err

    return run


def test_a_server_follows_the_token_commands_logs_no_content_and_stops_cleanly(run, path):
    command = [sys.executable, "-m", "mnemolog.api.cli", "serve", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--db", path, "--no-embedder"], **pipes) as server:
        try:
            with httpx.Client(base_url=json.loads(server.stdout.readline())["url"]) as client:
                assert client.post("/v1/records?space=alice", json={"text": "Quillo"}).is_success
                secret = run("token", "create", "crm", "--space", "alice")[1].strip()
                assert client.get("/v1/spaces").status_code == 401
                client.headers["Authorization"] = f"Bearer {secret}"
                assert client.get("/v1/memories?space=alice&containing=Quillo").json()["items"]
                for url in ("/Quillo", "/v1/records/Quillo", "/atlas/Quillo", "/atlas/?q=Quillo"):
                    client.get(url)
                run("token", "revoke", "crm")
                assert client.get("/v1/spaces").status_code == 401
        finally:
            server.terminate()
        log = server.communicate(timeout=60)[1]
    assert server.returncode == 0
    assert "crm GET /v1/memories 200" in log
    assert re.search("crm GET /atlas/.* 303", log)
    assert not any(word in log for word in ("Quillo", "alice", secret))


def test_tokens_are_listed_without_their_secrets(run, space):
    space.remember("One")
    words = ("bot", "--space", "alice", "--space", "later", "--source", "tool", "--json")
    secret = json.loads(run("token", "create", *words)[1])["token"]
    [token] = json.loads(run("token", "list", "--json")[1])
    assert (token["role"], token["spaces"], token["sources"]) == ("write", ["alice"], ["tool"])
    table = run("token", "list")[1]
    assert "1 erased or not yet written" in table and secret not in table


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["token", "create", "bot"], "--all-spaces"),
        (["token", "create", "bot", "--all-spaces", "--source", "web"], "'web' is not one of"),
        (["token", "create", "my bot", "--all-spaces"], "letters, digits"),
        (["token", "revoke", "bot"], "no token named"),
        (["serve", "--host", "0.0.0.0"], "needs a token"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(run, store, words, cause):
    status, _, error = run(*words)
    assert status == 1 and cause in error


def test_a_port_that_is_taken_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        status, _, error = run("serve", "--port", port, "--no-atlas")
    assert status == 1 and f"port {port}" in error

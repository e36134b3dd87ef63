import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from mnemolog.api.cli import main
from mnemolog.integrations.fastapi import Tokens

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")


@contextmanager
def serving(location):
    command = [sys.executable, "-m", "mnemolog.api.cli", "serve", "--workers", "2", "--json"]
    command += ["--port", "0", "--db", location, "--no-embedder", "--no-atlas"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield server, json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


def workers_of(server):
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    return [int(c) for c in children if b"spawn_main" in Path(f"/proc/{c}/cmdline").read_bytes()]


@contextmanager
def paused(worker):
    """Meanwhile the other worker takes every connection."""
    os.kill(worker, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(worker, signal.SIGCONT)


def test_workers_share_the_store_its_tokens_and_the_metrics_and_finish_their_requests(
    postgres_url, open_store
):
    with serving(postgres_url) as (server, url):
        records, workers = f"{url}/v1/records?space=alice", workers_of(server)
        assert len(workers) == 2
        for count, worker in enumerate(workers, 1):
            with paused(worker):
                httpx.post(records, json={"text": f"Note {count}"}, timeout=30)
                assert len(httpx.get(records).json()["items"]) == count

        secret = Tokens(open_store(postgres_url)).create("crm", role="write", spaces=None)
        posted = 'mnemolog_http_requests_total{method="POST",route="/v1/records",status="200"} 2.0'
        for worker in workers:
            with paused(worker):
                assert httpx.get(records).status_code == 401
                metrics = httpx.get(f"{url}/metrics", headers={"Authorization": f"Bearer {secret}"})
                assert posted in metrics.text

        body = b'{"text": "Sent during the shutdown"}'
        with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30) as slow:
            slow.sendall(
                f"POST /v1/records?space=alice HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: Bearer {secret}\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode()
            )
            assert b"100 Continue" in slow.recv(100)
            server.terminate()
            while listens(url):
                time.sleep(0.02)
            slow.sendall(body)
            assert b"200 OK" in slow.recv(100)
        log = server.communicate(timeout=60)[1]
    assert server.returncode == 0
    assert "crm POST /v1/records 200" in log and "Traceback" not in log
    assert not any(Path(f"/proc/{worker}").exists() for worker in workers)


def listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(url).port)) == 0


def test_a_killed_worker_is_replaced_and_none_outlives_the_server(path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(path.parent))
    with serving(path) as (server, url):
        killed, other = workers_of(server)
        os.kill(killed, signal.SIGKILL)
        # Before the other is paused, since the supervisor would wait for it to answer.
        assert any("Starting another" in line for line in server.stderr)
        with paused(other):
            assert httpx.get(f"{url}/healthz", timeout=60).is_success
        server.kill()
        # The pipes close only when the last worker has ended.
        server.communicate(timeout=60)
        assert not listens(url)


def test_a_worker_that_cannot_start_stops_the_server(path):
    (path.parent / "rule.py").write_text(
        "import multiprocessing, mnemolog\n"
        "assert multiprocessing.parent_process() is None\n"
        "class Own(mnemolog.Rule):\n"
        "    name = 'own'\n"
        "    def find(self, work): return []\n"
    )
    command = [sys.executable, "-m", "mnemolog.api.cli", "serve", "--workers", "2", "--port", "0"]
    command += ["--db", path, "--no-embedder", "--no-atlas", "--rule", "rule:Own"]
    ran = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 1 and "A worker ended as it started" in ran.stderr


@pytest.mark.parametrize(
    "memory", [":memory:", "sqlite://", "sqlite:///file::memory:?cache=shared&uri=true"]
)
def test_workers_over_a_store_in_memory_are_refused(memory, capsys):
    assert main(["serve", "--workers", "2", "--port", "0", "--db", memory, "--no-embedder"]) == 1
    assert "in-memory" in capsys.readouterr().err

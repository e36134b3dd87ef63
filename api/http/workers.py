"""Runs the service in several processes, under uvicorn's supervisor."""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial

from fastapi import FastAPI
from prometheus_client.multiprocess import mark_process_dead
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from mnemolog.api.http import server
from mnemolog.domain.errors import StorageError

_logger = logging.getLogger(__name__)
_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""`prometheus_client` keeps its counts there, if told so before a process imports it."""
_SILENT_SECONDS = 120
"""A worker that does not answer for this long is replaced. Loading a model can take a while."""

OpenApp = Callable[[], AbstractContextManager[FastAPI]]
"""Opens a store and gives its app. It is pickled, and called in each worker."""


class _Supervisor(Multiprocess):
    on_ready: Callable[[], object]

    def init_processes(self) -> None:
        super().init_processes()
        if not all(each.wait_until_ready(_SILENT_SECONDS) for each in self.processes):
            self.terminate_all()
            self.join_all()
            raise StorageError("A worker ended as it started")
        self.on_ready()

    def keep_subprocess_alive(self) -> None:
        before = list(self.processes)
        super().keep_subprocess_alive()
        for ended in set(before) - set(self.processes):
            _logger.warning("A worker ended with status %s. Starting another.", ended.exitcode)
            mark_process_dead(ended.pid)  # type: ignore[no-untyped-call]

    def terminate_all(self) -> None:
        """A caller who comes while the workers finish is refused at once."""
        self.sockets[0].close()
        super().terminate_all()


def run(
    open_app: OpenApp,
    count: int,
    host: str,
    port: int,
    *,
    on_ready: Callable[[str], object],
    access_log: bool,
) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` is given the URL once every worker is ready."""
    config = server.config_for(
        partial(_start_worker, open_app, access_log),
        factory=True,
        workers=count,
        timeout_worker_healthcheck=_SILENT_SECONDS,
    )
    with server.listening(host, port) as listener, tempfile.TemporaryDirectory() as folder:
        os.environ[_METRICS_FOLDER] = folder
        supervisor = _Supervisor(config, sockets=[listener])
        supervisor.on_ready = partial(on_ready, server.url_of(host, listener))
        supervisor.run()


def _start_worker(open_app: OpenApp, access_log: bool) -> ASGIApp:
    opened = ExitStack()
    app = opened.enter_context(open_app())
    app.router.on_shutdown.append(opened.close)
    app.state.service.metrics.add_up(os.environ[_METRICS_FOLDER])
    threading.Thread(target=_end_with_the_supervisor, daemon=True).start()
    return server.AccessLog(app) if access_log else app


def _end_with_the_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        signal.raise_signal(signal.SIGTERM)

"""A PostgreSQL cluster of one's own, to kill, replicate or search byte by byte."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

# PostgreSQL refuses to run as root.
_OWNER = "nobody" if os.geteuid() == 0 else None
_START_SECONDS = 60


def programs():
    """The folder of PostgreSQL's programs, or None."""
    if folder := os.environ.get("MNEMOLOG_TEST_POSTGRES_BIN"):
        return Path(folder)
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(each).resolve().parent for each in found if each), None)


class Cluster:
    """On loopback. With `primary`, it is a streaming replica of that one."""

    def __init__(self, primary=None):
        self.folder = Path(tempfile.mkdtemp(prefix="mnemolog-cluster-"))
        self.data = self.folder / "data"
        self._primary, self._server = primary, None
        self._password = primary._password if primary else secrets.token_hex(12)
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self._port = free.getsockname()[1]
        self.url = f"postgresql://mnemolog:{self._password}@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def _create(self):
        password = self.folder / "password"
        password.write_text(self._password)
        if _OWNER:
            shutil.chown(self.folder, _OWNER)
            shutil.chown(password, _OWNER)
        if self._primary:
            source = ["-d", self._primary.url, "--checkpoint=fast", "--write-recovery-conf"]
            self._run("pg_basebackup", "-D", self.data, "--no-sync", *source)
        else:
            access = ["-U", "mnemolog", "--pwfile", password, "-A", "scram-sha-256"]
            layout = ["-E", "UTF8", "--no-locale", "--wal-segsize=1"]
            self._run("initdb", "-D", self.data, "--no-sync", *access, *layout)

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments]
        subprocess.run(command, user=_OWNER, cwd=self.folder, check=True, capture_output=True)

    def start(self, largest_file_kib="unlimited"):
        command = ["bash", "-c", f'ulimit -f {largest_file_kib}; exec "$@"', "bash"]
        command += [programs() / "postgres", "-D", self.data, "-p", str(self._port)]
        command += ["-h", "127.0.0.1", "-k", ""]
        ready = [programs() / "pg_isready", "-q", "-d", self.url]
        deadline = time.monotonic() + _START_SECONDS
        while not self._server or subprocess.run(ready, check=False).returncode:
            assert time.monotonic() < deadline, (self.folder / "log").read_text()[-2000:]
            # It does not start until the last process of a killed server has gone.
            if not self._server or self._server.poll() is not None:
                with (self.folder / "log").open("ab") as log:
                    self._server = subprocess.Popen(
                        command, user=_OWNER, cwd=self.folder, stdout=log, stderr=log
                    )
            time.sleep(0.05)

    def stop(self, how=signal.SIGINT):
        if self._server:
            self._server.send_signal(how)
            self._server.wait()
            self._server = None

    def kill(self):
        """SIGKILL, for the server and each of its processes."""
        self._server.send_signal(signal.SIGSTOP)
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if f"\nPPid:\t{self._server.pid}\n" in status.read_text():
                    os.kill(int(status.parent.name), signal.SIGKILL)
        self.stop(signal.SIGKILL)

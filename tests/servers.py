"""The real `longmemory` command on a loopback port."""

import atexit
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import psycopg

from longmemory.config import SECRET_FILE
from longmemory.core.db.databases import SQLITE_FILE
from tests.clients import LiveApi

ROOT = Path(__file__).resolve().parents[1]
# Without bytecode, every server and command would compile the project again.
NOT_INHERITED = ("LM_", "DJANGO_", "PYTHONDONTWRITEBYTECODE")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@cache
def database_for(data_dir):
    """On PostgreSQL, each data folder goes with a database of its own."""
    url, name = os.environ["TEST_POSTGRES_URL"], f"server_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"


@cache
def migrated_folder():
    """Migrating is half of a first start, so it is done once and copied."""
    server = Server(Path(tempfile.mkdtemp(prefix="longmemory-test-"), "data"))
    atexit.register(shutil.rmtree, server.data_dir.parent, ignore_errors=True)
    server.data_dir.mkdir(mode=0o700)
    (server.data_dir / SQLITE_FILE).touch(mode=0o600)
    server.command("upgrade").check_returncode()
    return server.data_dir


class Server:
    """`with Server(folder, LM_ADMIN_KEY=...) as server:` serves until the block ends.

    In a test, a missing folder starts with its tables made. For a first start, give an empty one.
    """

    program, cwd = (sys.executable, "-m", "longmemory"), ROOT

    def __init__(self, data_dir, **variables):
        self.data_dir = Path(data_dir)
        self.log = self.data_dir.with_name(self.data_dir.name + ".log")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = LiveApi(self.port)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
        ours = {"LM_DATA_DIR": str(data_dir), "LM_PORT": str(self.port), "LM_WORKERS": "2"}
        if "TEST_POSTGRES_URL" in os.environ and "LM_DATABASE_URL" not in variables:
            ours["LM_DATABASE_URL"] = database_for(self.data_dir)
        self.environment = inherited | ours | variables

    def command(self, *arguments, timeout=300):
        """Run `longmemory ARGUMENTS` on this server's data, to its end."""
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.cwd,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def migrated(self):
        is_sqlite = "LM_DATABASE_URL" not in self.environment
        if is_sqlite and "PYTEST_VERSION" in os.environ and not self.data_dir.exists():
            shutil.copytree(migrated_folder(), self.data_dir, ignore=lambda *_: [SECRET_FILE])
        return self

    def start(self):
        self.migrated()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.program, "--no-browser"],
                cwd=self.cwd,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        self.banner = self.process.stdout.readline() + self.process.stdout.readline()
        assert self.url in self.banner, self.log.read_text()
        return self

    def workers(self):
        """Their process ids. Linux only."""
        master = self.process.pid
        return [*map(int, Path(f"/proc/{master}/task/{master}/children").read_text().split())]

    def stop(self, how=signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, how)
        self.process.communicate(timeout=60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        if self.process.returncode is None:
            self.stop()

"""Joining or starting the server of a data folder.

Each client holds a shared lock on CLIENTS. A supervisor process runs the server, and stops it when
it can lock that file alone. The system frees a lock however its holder ends, so nothing is left.
"""

import atexit
import fcntl
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from platformdirs import user_data_path

from .exceptions import LongMemoryError

SERVER = "server.lock"  # The server locks it, and writes its address in it once it is ready.
CLIENTS = "local-clients.lock"
SUPERVISOR = "local-supervisor.lock"
LOG = "local-server.log"
START_SECONDS = 120
POLL_SECONDS = 0.02
# These would make it another server than the local one of this folder.
NOT_INHERITED = (
    "DJANGO_SETTINGS_MODULE",
    "LM_ADMIN_KEY",
    "LM_ALLOWED_HOSTS",
    "LM_DATABASE_URL",
    "LM_HOST",
    "LM_TLS_PROXY",
)


class LocalServer:
    def __init__(self, data_dir: str | os.PathLike[str] | None) -> None:
        folder = data_dir or os.environ.get("LM_DATA_DIR") or user_data_path("longmemory")
        self.folder = Path(folder).expanduser().absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.membership = self.open(CLIENTS)
        try:
            fcntl.flock(self.membership, fcntl.LOCK_SH)  # Waits for a server that is stopping.
            self.url = self.wait_for_address()
        except BaseException:
            self.membership.close()
            raise
        atexit.register(self.leave)

    def open(self, name: str, mode: str = "a+") -> IO[str]:
        """Private to the user, like all that the server writes."""
        return open(self.folder / name, mode, opener=partial(os.open, mode=0o600))

    def wait_for_address(self) -> str:
        supervisor, deadline = None, time.monotonic() + START_SECONDS
        while not (address := self.address()):
            if supervisor and supervisor.returncode is not None and address is None:
                log = (self.folder / LOG).read_text(errors="replace").strip()
                raise LongMemoryError(f"The server didn't start: {log[-2000:]}")
            if not supervisor and address is None:
                supervisor = self.start()
            if not supervisor and time.monotonic() > deadline:  # Our own may be upgrading data.
                raise LongMemoryError(f"Another process holds {self.folder} and doesn't serve it.")
            time.sleep(POLL_SECONDS)
        return address

    def address(self) -> str | None:
        """None if no server holds the folder, and empty while one is starting."""
        with self.open(SERVER) as file:
            file.seek(0)
            try:
                os.lockf(file.fileno(), os.F_TEST, 0)
            except (BlockingIOError, PermissionError):
                return file.read()
        return None

    def start(self) -> "subprocess.Popen[bytes] | None":
        """None if another client is starting it."""
        with self.open(SUPERVISOR) as claim:
            if not try_lock(claim):
                return None
            command, cwd = server_command()
            flags = ["--no-browser", "--data-dir", str(self.folder), "--port", str(free_port())]
            script = Path(__file__).with_name("supervisor.py")
            inherited = {k: v for k, v in os.environ.items() if k not in NOT_INHERITED}
            with self.open(LOG, "w") as log:
                supervisor = subprocess.Popen(
                    [sys.executable, "-I", script, self.folder / CLIENTS, *command, *flags],
                    cwd=cwd,
                    env={"LM_WORKERS": "1", "LM_LOG_LEVEL": "warning"} | inherited,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[claim.fileno()],  # It keeps the lock while it lives.
                    start_new_session=True,  # Ctrl-C in a notebook must not reach it.
                )
        threading.Thread(target=supervisor.wait, daemon=True).start()
        return supervisor

    def leave(self) -> None:
        """If this was the last client of a supervised server, wait until that has stopped."""
        atexit.unregister(self.leave)
        self.membership.close()
        while self.folder.exists():
            with self.open(CLIENTS) as clients, self.open(SUPERVISOR) as claim:
                if not try_lock(clients):  # Other clients have it, or the supervisor as it stops.
                    fcntl.flock(clients, fcntl.LOCK_SH)
                    return
                if try_lock(claim):
                    return
            time.sleep(POLL_SECONDS)


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def server_command() -> tuple[list[str], Path | None]:
    """The server in this environment, or else on the PATH, and the folder to run it in."""
    spec = find_spec("longmemory")
    # PyPI's `longmemory` is another product, with the same import name.
    if spec and spec.origin and Path(spec.origin).with_name("wsgi.py").exists():
        return [sys.executable, "-m", "longmemory"], Path(spec.origin).parents[1]
    if program := shutil.which("longmemory"):
        return [program], None
    raise LongMemoryError(
        "Memory.local() needs the server. Install longmemory-server from its repository or wheel, "
        "or give Memory the URL of one that is running."
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])

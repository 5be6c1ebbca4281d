import sqlite3
import time
from contextlib import closing

from longmemory.databases import SQLITE_FILE


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Still not so after {seconds} seconds."
        time.sleep(0.05)


def refusal(server, *arguments):
    result = server.command(*arguments)
    assert result.returncode == 1, result
    [line] = result.stderr.splitlines()
    return line


def success(server, *arguments):
    result = server.command(*arguments)
    assert result.returncode == 0, result
    return result.stdout


def opened(server):
    """The server's database, as another program would open it."""
    return closing(sqlite3.connect(server.data_dir / SQLITE_FILE, isolation_level=None))

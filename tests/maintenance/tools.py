import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing

from longmemory.core.db.databases import SQLITE_FILE


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"Still not so after {seconds} seconds."
        time.sleep(0.05)


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) == 0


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


def traces(folder, pattern):
    """Every match of a pattern in the raw bytes of a folder's files."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {found.decode() for path in files for found in re.findall(pattern.encode(), read(path))}


def read(path):
    """In another process: closing a file here would drop this one's SQLite locks on it."""
    return subprocess.run(["cat", path], capture_output=True).stdout

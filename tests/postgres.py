"""A throwaway PostgreSQL on loopback. `python -m tests.postgres COMMAND...` runs beside one."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.servers import free_port


def programs():
    if initdb := shutil.which("initdb"):
        return Path(initdb).parent
    if debian := list(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return max(debian).parent
    sys.exit("PostgreSQL's initdb was not found. Install PostgreSQL, or put its bin/ on PATH.")


class Postgres:
    def __init__(self):
        self.port = free_port()
        self.url = f"postgresql://longmemory@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    def run(self, program, *arguments):
        command = [programs() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -N 300"
        self.run("pg_ctl", "start", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--mode", "fast")

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="longmemory-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        # A language's collation, as real servers have: a test fails if an order leans on it.
        locale = ["--locale", "C.UTF-8", "--locale-provider", "icu", "--icu-locale", "en-US"]
        self.run("initdb", "--username", "longmemory", "--auth", "trust", "--no-sync", *locale)
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(
            subprocess.call(sys.argv[1:], env=os.environ | {"TEST_POSTGRES_URL": postgres.url})
        )

"""PostgreSQL as others set it up: behind a proxy or PgBouncer, and with a stricter default."""

import os
import select
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import psycopg
import pytest

from tests.clients import LiveApi
from tests.maintenance.tools import eventually
from tests.servers import Server, free_port
from tests.settings import ADMIN_KEY

pytestmark = pytest.mark.postgres

IMPATIENT = """
from longmemory.settings import *
from longmemory.core import lanes
lanes.READS.timeout = DATABASES["default"]["OPTIONS"]["pool"]["timeout"] = 2
"""


def new_database(postgres, name):
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        connection.execute(
            f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'"
        )


def url(port, name):
    return f"postgresql://longmemory@127.0.0.1:{port}/{name}"


class Forwarder(BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.upstream) as database, suppress(OSError):
            other = {self.request: database, database: self.request}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                self.server.forwarding.wait()
                other[source].sendall(data)


@contextmanager
def proxy_to(port):
    with ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.daemon_threads, proxy.upstream = True, ("127.0.0.1", port)
        proxy.forwarding = threading.Event()
        proxy.forwarding.set()
        threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
        try:
            yield proxy
        finally:
            proxy.forwarding.set()
            proxy.shutdown()


def test_a_silent_database_is_a_503_until_it_answers_again(cluster, tmp_path):
    new_database(cluster.postgres, "silent")
    with proxy_to(cluster.postgres.port) as proxy:
        address = url(proxy.server_address[1], "silent")
        (tmp_path / "impatient.py").write_text(IMPATIENT)
        variables = {"DJANGO_SETTINGS_MODULE": "impatient", "PYTHONPATH": str(tmp_path)}
        with Server(tmp_path / "data", LM_DATABASE_URL=address, **variables) as server:
            api = server.api
            api.save("Keeps bees")
            proxy.forwarding.clear()
            calls = [("GET", "/healthz"), ("POST", "/v1/search", {"query": "bees"})] * 3
            calls.append(("POST", "/v1/memories", {"user_id": "ann", "memories": ["Unheard"]}))
            with ThreadPoolExecutor(len(calls)) as pool:
                answers = list(pool.map(lambda call: api.request(*call), calls))
            assert {answer.status for answer in answers} == {503}
            proxy.forwarding.set()
            eventually(lambda: api.get("/healthz").status == 200)
            assert api.found("bees") == ["Keeps bees"]


@contextmanager
def pgbouncer(postgres, folder):
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs pgbouncer")
    port, settings = free_port(), postgres.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=longmemory\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
    )
    with (folder / "pgbouncer.log").open("w") as log:
        process = subprocess.Popen([program, settings], user=postgres.user, stderr=log)
    try:
        eventually(lambda: "listening on" in (folder / "pgbouncer.log").read_text())
        yield port
    finally:
        process.kill()
        process.wait()


def test_pgbouncer_in_transaction_mode_on_a_database_that_defaults_to_repeatable_read(
    cluster, tmp_path
):
    new_database(cluster.postgres, "pooled")
    with pgbouncer(cluster.postgres, tmp_path) as port:
        variables = {"LM_DATABASE_URL": url(port, "pooled"), "LM_ADMIN_KEY": ADMIN_KEY}
        with Server(tmp_path / "data", **variables) as server:
            terms = {"name": "acme", "rate_rps": 1000}
            tenant = LiveApi(server.port, ADMIN_KEY).post("/v1/admin/tenants", terms).ok()
            api = LiveApi(server.port, tenant["api_key"])
            with ThreadPoolExecutor(12) as pool:
                list(pool.map(lambda n: api.save(f"Hive number {n}"), range(60)))
            assert len(api.found("hive", memories=200)) == 60
            exported = api.get("/v1/users/ann/export").content
            api.post("/v1/users/bob/import", exported).ok()
            api.delete("/v1/users/ann").ok()
            assert len(api.every("/v1/memories", user_id="bob")) == 60
            api.post("/v1/saved_passwords", {"name": "door", "value": "Hive number 7"}).ok()
            for command in "reindex", "verify":
                result = server.command(command)
                assert result.returncode == 0, result

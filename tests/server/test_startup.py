"""Every way of serving checks the mode and keeps house."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.test import Client

from longmemory.tenants.modes import enter_mode
from tests.conftest import tenant_api
from tests.maintenance.tools import eventually, is_listening, traces
from tests.servers import Server

GUNICORN = "-m gunicorn --preload --no-control-socket -b 127.0.0.1:{port} longmemory.wsgi"
RUNSERVER = "manage.py runserver --noreload --skip-checks {port}"


@contextmanager
def launched(server, command):
    arguments = [sys.executable, *command.format(port=server.port).split()]
    with server.log.open("w") as log:
        options = {"cwd": server.cwd, "env": server.environment, "stdout": log, "stderr": log}
        process = subprocess.Popen(arguments, start_new_session=True, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.sqlite
@pytest.mark.parametrize("command", [GUNICORN, RUNSERVER], ids=["wsgi", "runserver"])
def test_other_servers_finish_erasures_and_open_no_tenants_data(tmp_path, command):
    server = Server(tmp_path / "data")
    with launched(server, command):
        eventually(lambda: is_listening(server), 60)
        server.api.save("Her code is zanzibar77", user_id="zebedee")
        assert traces(server.data_dir, "zanzibar77")
        server.api.delete("/v1/users/zebedee").ok()
        eventually(lambda: not traces(server.data_dir, "zanzibar77"))
        assert "zebedee" not in server.log.read_text()
    assert server.command("create_tenant", "acme").returncode == 0
    with launched(server, command) as process:
        assert process.wait(60) != 0
    assert "has the tenant 'acme'" in server.log.read_text()


def test_runserver_binds_only_to_loopback_in_local_mode(local):
    with pytest.raises(ImproperlyConfigured, match="loopback"):
        call_command("runserver", "0.0.0.0:0", use_reloader=False)


def test_local_mode_answers_no_other_machine_whatever_host_it_names(local):
    answer = Client(headers={"host": "localhost"}).get("/v1/stats", REMOTE_ADDR="192.0.2.7")
    assert answer.status_code == 403


def test_a_tenant_made_while_local_mode_runs_shares_nothing_with_it(local):
    local.save("Keeps bees")
    assert "LM_ADMIN_KEY" in tenant_api("acme").get("/v1/users").error(403)
    with pytest.raises(ImproperlyConfigured, match="acme"):
        enter_mode()


@pytest.mark.skipif(sys.platform != "linux", reason="sets CPU affinity")
def test_there_is_a_worker_for_each_core_that_the_server_may_use(tmp_path):
    server = Server(tmp_path / "data", LM_WORKERS="")
    server.program = ("taskset", "-c", str(min(os.sched_getaffinity(0))), *server.program)
    with server:
        server.api.get("/healthz").ok()
        server.process.terminate()  # The master starts all its workers before it heeds this.
        counts = []
        eventually(lambda: server.process.poll() is not None or counts.append(server.workers()))
    assert max(map(len, counts)) == 1

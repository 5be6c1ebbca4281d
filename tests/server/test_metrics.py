import os
import signal
import time

import pytest
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from longmemory.core import metrics
from longmemory.server import metrics_folder
from tests.clients import Api
from tests.maintenance.tools import eventually
from tests.settings import ADMIN_KEY

SEARCHES = {"method": "POST", "route": "/v1/search"}


def total(api, name, **labels):
    """The sum of the samples of that name and labels, or None if there is none."""
    answer = api.get("/metrics")
    assert answer.status == 200
    values = [
        sample.value
        for family in text_string_to_metric_families(answer.content.decode())
        for sample in family.samples
        if sample.name == f"longmemory_{name}" and labels.items() <= sample.labels.items()
    ]
    return sum(values) if values else None


def test_requests_are_summed_over_workers_and_outlast_them(server):
    before = total(server.api, "requests_total", status="200", **SEARCHES) or 0
    for worker in server.workers():  # Only the other one can answer meanwhile.
        os.kill(worker, signal.SIGSTOP)
        try:
            server.api.search("bees", user_id="metered")
        finally:
            os.kill(worker, signal.SIGCONT)
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: len({*server.workers()} - {worker}) == 2)
    assert total(server.api, "requests_total", status="200", **SEARCHES) == before + 2
    assert total(server.api, "request_duration_seconds_count", **SEARCHES) >= before + 2


def test_it_reports_locks_jobs_and_erasures_and_no_user(server):
    server.api.save("Keeps bees", user_id="zebedee")
    server.api.get("/v1/users/zebedee").ok()
    server.api.get("/zebedee").error(404)
    assert total(server.api, "lock_wait_seconds_count", lock="write") >= 1
    assert total(server.api, "pending_erasures") is not None
    eventually(lambda: total(server.api, "job_runs_total", result="success"))
    assert b"zebedee" not in server.api.get("/metrics").content


def test_keyed_mode_wants_the_admin_key(api):
    assert [client.get("/metrics").status for client in (Api(), api)] == [401, 401]
    by_address = {"Host": "10.0.0.7:8080"}
    assert Api(ADMIN_KEY).request("GET", "/metrics", headers=by_address).status == 200


def test_it_answers_without_the_database(local, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(metrics, "pending", {"erasures": ("", fail)})
    local.search("bees")
    assert total(local, "pending_erasures") is None
    assert total(local, "requests_total", **SEARCHES) >= 1


def test_a_job_that_raises_counts_as_failed(local):
    with pytest.raises(KeyError), metrics.job("doomed"):
        raise KeyError
    assert total(local, "job_runs_total", job_name="doomed", result="failure") == 1
    assert total(local, "job_last_success_timestamp_seconds", job_name="doomed") is None


def test_a_killed_servers_folder_is_removed_and_a_running_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(metrics_folder, "PARENT", tmp_path)
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", "")  # So that it is put back.
    running, killed = metrics_folder.create(), tmp_path / f"{metrics_folder.PREFIX}killed"
    killed.mkdir()
    for folder in running, killed:
        os.utime(folder, (0, time.time() - 3600))
    new = metrics_folder.create()
    assert set(tmp_path.iterdir()) == {running, new}

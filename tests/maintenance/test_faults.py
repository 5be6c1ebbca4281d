"""A fault of the disk or the file is a clear 503, loses nothing, and ends when its cause does."""

import resource
from pathlib import Path

import pytest
from django.db import connection

from longmemory.core.db import locks, sql
from longmemory.core.db.databases import SQLITE_FILE
from tests.maintenance.tools import opened, refusal
from tests.servers import Server

pytestmark = pytest.mark.sqlite

BATCH = {"user_id": "ann", "memories": [f"Refused {n} " * 500 for n in range(10)]}


@pytest.fixture
def api(transactional_db, api):
    api.save("Saved before")
    return api


def recovers(api):
    api.save("Saved after")
    return sorted(api.found("saved")) == ["Saved after", "Saved before"]


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")]
)
def test_a_disk_that_takes_no_writes(api, pragma, cause):
    sql.execute(f"PRAGMA {pragma}")  # It lasts as long as the connection.
    assert api.found("saved") == ["Saved before"]
    huge = BATCH | {"memories": [f"Refused {n} " * 9000 for n in range(10)]}
    answer = api.post("/v1/memories", huge)
    assert cause in answer.error(503) and answer.headers["Retry-After"]
    assert recovers(api)


def test_a_lock_held_by_another_program(api):
    sql.execute("PRAGMA busy_timeout = 10")
    other = connection.copy()
    other.cursor().execute("BEGIN IMMEDIATE")
    assert api.found("saved") == ["Saved before"]
    assert "holds the database's lock" in api.post("/v1/memories", BATCH).error(503)
    other.close()
    assert recovers(api)


def test_a_lock_held_by_another_worker(api, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.01)
    with Path(f"{connection.settings_dict['NAME']}-writer").open("ab") as held:
        assert locks.try_lock(held)
        assert "has held the database" in api.post("/v1/memories", BATCH).error(503)
    assert recovers(api)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("faults") / "data", LM_WORKERS="1") as server:
        server.api.save("Saved before")
        yield server


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_real_server_outlives_a_file_that_may_not_grow(running):
    [worker] = running.workers()
    usual = resource.prlimit(worker, resource.RLIMIT_FSIZE)
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (40_000, usual[1]))
    assert "may be full" in running.api.post("/v1/memories", BATCH).error(503)
    assert running.api.found("saved") == ["Saved before"]
    resource.prlimit(worker, resource.RLIMIT_FSIZE, usual)
    assert recovers(running.api)


@pytest.fixture
def copy(running, tmp_path):
    """A server that is not yet started, on a copy of the running one's data."""
    server = Server(tmp_path / "data", LM_WORKERS="1")
    server.data_dir.mkdir()
    with opened(running) as source, opened(server) as target:
        source.backup(target)
    return server


def test_a_damaged_page_is_named_and_the_rest_still_serves(copy):
    with opened(copy) as database:
        [(page,)] = database.execute(
            "SELECT rootpage FROM sqlite_schema WHERE name = 'memories_note'"
        )
    with (copy.data_dir / SQLITE_FILE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with copy:
        assert "damaged" in copy.api.get("/v1/memories", user_id="ann").error(503)
        copy.api.get("/v1/documents").ok()
    verified = copy.command("verify")
    assert verified.returncode == 1 and "damaged" in verified.stdout
    assert "damaged" in refusal(copy, "backup", copy.data_dir.parent / "backup.zip")
    assert {path.name for path in copy.data_dir.parent.iterdir()} == {"data", "data.log"}


def test_a_file_that_is_no_database_is_left_as_it_is(copy):
    (copy.data_dir / SQLITE_FILE).write_text(junk := "Not a database. " * 1000)
    assert "damaged" in refusal(copy)
    assert (copy.data_dir / SQLITE_FILE).read_text() == junk


def test_data_from_a_newer_version_is_refused(copy):
    with opened(copy) as database:
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'memories', '9999_x', 0)")
    assert "newer version" in refusal(copy)

import os
import threading
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection

from longmemory.core.db.databases import SQLITE_FILE
from longmemory.core.errors import DomainError
from tests.maintenance.tools import success
from tests.servers import Server

PASSWORD = "correct-horse-battery"


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Made while a client saves batches of ten."""
    folder, done = tmp_path_factory.mktemp("backup"), threading.Event()
    with Server(folder / "data", LM_WORKERS="1") as server:
        server.api.post("/v1/saved_passwords", {"name": "bank", "value": PASSWORD}).ok()
        server.api.save(*(f"Quince {n}" for n in range(10)))

        def save():
            while not done.wait(0.05):
                server.api.save(*(f"During {n} {os.urandom(4).hex()}" for n in range(10)))

        saver = threading.Thread(target=save)
        saver.start()
        try:
            success(server, "backup", folder / "backup.zip")
        finally:
            done.set()
            saver.join()
    return folder / "backup.zip"


@pytest.mark.sqlite
def test_a_restored_server_has_whole_batches_and_its_passwords(backup, tmp_path):
    server = Server(tmp_path / "data", LM_WORKERS="1")
    success(server, "restore", backup)
    with server:
        count = len(server.api.every("/v1/memories", user_id="ann", limit=100))
        assert count > 10 and count % 10 == 0
        assert server.api.found("quince 7")[0] == "Quince 7"
        leak = server.api.post("/v1/memories", {"user_id": "ann", "memories": [PASSWORD]})
        assert "saved password" in leak.error(400)
    assert backup.stat().st_mode & 0o077 == 0


@pytest.fixture
def folder(tmp_path, configure, monkeypatch):
    """An empty data folder, for commands run in this process."""
    (folder := tmp_path / "data").mkdir()
    configure(data_dir=folder)
    monkeypatch.setitem(connection.settings_dict, "NAME", folder / SQLITE_FILE)
    return folder


def refused(command, file, cause):
    with pytest.raises(DomainError, match=cause):
        call_command(command, file)


@pytest.mark.sqlite
def test_nothing_is_overwritten(backup, folder):
    call_command("restore", backup)
    before = backup.read_bytes(), (folder / SQLITE_FILE).stat()
    refused("backup", backup, "exists")
    refused("restore", backup, "already holds data")
    assert (backup.read_bytes(), (folder / SQLITE_FILE).stat()) == before


def flip_a_bit(whole, path):
    path.write_bytes(whole.read_bytes().replace(b"Quince 7", b"Quince 6"))


def cut_short(whole, path):
    path.write_bytes(whole.read_bytes()[:-100])


def pack_a_damaged_database(whole, path):
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name)[:100_000])


@pytest.mark.sqlite
@pytest.mark.parametrize("spoil", [flip_a_bit, cut_short, pack_a_damaged_database])
def test_a_damaged_backup_restores_nothing(backup, folder, tmp_path, spoil):
    spoil(backup, tmp_path / "bad.zip")
    refused("restore", tmp_path / "bad.zip", "damaged")
    assert [path.name for path in folder.iterdir()] == ["server.lock"]


@pytest.mark.sqlite
def test_another_secret_key_is_refused(backup, folder, configure):
    configure(secret_key="another")
    refused("restore", backup, "LM_SECRET_KEY")


@pytest.mark.sqlite
def test_a_mistyped_path_is_named(folder, tmp_path):
    refused("backup", tmp_path / "backup.zip", "no data")
    refused("restore", tmp_path / "backup.zip", "Can't read")


@pytest.mark.postgres
def test_postgresql_has_its_own_tools(tmp_path):
    refused("backup", tmp_path / "backup.zip", "pg_dump")
    refused("restore", tmp_path / "backup.zip", "pg_restore")

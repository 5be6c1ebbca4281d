import os
import threading
import zipfile

import pytest

from tests.operations.tools import refusal, success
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


@pytest.mark.sqlite
def test_nothing_is_overwritten(backup):
    server, before = Server(backup.parent / "data"), backup.read_bytes()
    assert "exists" in refusal(server, "backup", backup)
    assert "already holds data" in refusal(server, "restore", backup)
    assert backup.read_bytes() == before


def flip_a_bit(whole, path):
    path.write_bytes(whole.read_bytes().replace(b"Quince 7", b"Quince 6"))


def pack_a_damaged_database(whole, path):
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name)[:100_000])


@pytest.mark.sqlite
@pytest.mark.parametrize("spoil", [flip_a_bit, pack_a_damaged_database])
def test_a_damaged_backup_restores_nothing(backup, tmp_path, spoil):
    spoil(backup, tmp_path / "bad.zip")
    server = Server(tmp_path / "data")
    assert "damaged" in refusal(server, "restore", tmp_path / "bad.zip")
    assert {path.name for path in server.data_dir.iterdir()} == {"secret.key", "server.lock"}


@pytest.mark.sqlite
def test_another_secret_key_is_refused(backup, tmp_path):
    server = Server(tmp_path / "data", LM_SECRET_KEY="another")
    assert "LM_SECRET_KEY" in refusal(server, "restore", backup)


@pytest.mark.sqlite
def test_a_mistyped_folder_is_not_backed_up(tmp_path):
    assert "no data" in refusal(Server(tmp_path / "data"), "backup", tmp_path / "backup.zip")


@pytest.mark.postgres
def test_postgresql_has_its_own_tools(tmp_path):
    assert "pg_dump" in refusal(Server(tmp_path / "data"), "backup", tmp_path / "backup.zip")

"""What 0.1.0 wrote opens whole: its data folder, its backup and its export."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from longmemory.core.db.databases import SQLITE_FILE
from longmemory.core.db.locks import claim_folder
from tests.clients import LiveApi
from tests.maintenance.tools import eventually, opened, refusal, success, traces
from tests.servers import Server
from tests.upgrade.make_samples import ADMIN_KEY, SAMPLES, SAVED_PASSWORD, STAFF_PASSWORD

FACTS = json.loads((SAMPLES / "facts.json").read_text())
PROGRESS = "Rebuilding the search index"
BEST_MATCHES = {
    "shellfish": "Allergic to shellfish.",
    "krakow": "Lives in Kraków.",
    "日本語": "Odd \x00 \x01 \\N \t characters, and 日本語.",
    "bicycles": "Rides a bicycle.",
}


@pytest.fixture
def server(tmp_path):
    return Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY, LM_WORKERS="1")


@pytest.fixture
def released(server):
    """A server, not yet started, on 0.1.0's data folder."""
    with zipfile.ZipFile(SAMPLES / "data.zip") as archive:
        archive.extractall(server.data_dir)
    return server


def limited_to(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: limited_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(limited_to, old, new))
    return new


def assert_searchable(api):
    for query, text in BEST_MATCHES.items():
        results = api.search(query)["memories"]
        assert max(results, key=lambda each: each["relevance"]["score"])["text"] == text
    assert any("gate code" in text for text in api.found("gate code"))
    assert not {"Has a museum pass.", "Drives a red van."} & set(api.found("museum van"))
    found = api.search("When does the lease end? And the ramen order?")
    assert [each["name"] for each in found["documents"]][:1] == ["lease.txt"]
    assert len(found["events"]) == 3
    assert "[RULE] diet: vegan" in found["context"] and "Is a nurse." in found["context"]


def assert_whole(server):
    api = LiveApi(server.port, FACTS["key"])
    for path, answer in FACTS["answers"].items():
        now = api.get(path).ok()
        if path.startswith("/v1/tasks/"):  # Its prompt text is not stored.
            now["instructions"] = answer["instructions"]
        assert limited_to(answer, now) == answer, path
    assert_searchable(api)
    assert api.search("refunds")["documents"][0]["knowledge_base"] == "Guides"
    leak = {"user_id": "ann", "memories": [SAVED_PASSWORD]}
    assert "saved password" in api.post("/v1/memories", leak).error(400)
    reader = LiveApi(server.port, FACTS["read_only_key"])
    assert reader.post("/v1/memories", {"user_id": "ann", "memories": ["No"]}).status == 403
    api.save("Saved after the upgrade.")
    assert "Saved after the upgrade." in reader.found("upgrade")


@pytest.mark.sqlite
def test_the_data_folder(released):
    with opened(released) as database:  # So that reading an old entry would fail.
        database.execute("UPDATE index_entry SET traits = x'00', terms = x'00', vector = x'00'")
    assert traces(released.data_dir, "Erased before")
    with released:
        assert PROGRESS in released.log.read_text()
        assert_whole(released)
        eventually(lambda: not traces(released.data_dir, "Erased before"))
    verified = released.command("verify")
    assert (verified.stdout, verified.stderr) == ("No faults found.\n", "")
    with opened(released) as database:
        [(password,)] = database.execute(
            "SELECT password FROM auth_user JOIN console_membership ON user_id = auth_user.id"
        )
    assert PBKDF2PasswordHasher().verify(STAFF_PASSWORD, password)


@pytest.mark.sqlite
def test_the_backup_and_one_upgrade_by_two_commands(server):
    success(server, "restore", SAMPLES / "backup.zip")
    results = list(ThreadPoolExecutor().map(server.command, ["upgrade", "verify"]))
    assert [result.returncode for result in results] == [0, 0], results
    assert sorted(PROGRESS in result.stderr for result in results) == [False, True]
    with server:
        assert_whole(server)


@pytest.mark.sqlite
def test_under_a_running_server_it_can_be_backed_up_but_not_upgraded(released, tmp_path):
    claim_folder(released.data_dir)
    assert "Stop the server first" in refusal(released, "upgrade")
    success(released, "backup", tmp_path / "backup.zip")
    with opened(released) as database:
        assert not database.execute(
            "SELECT * FROM sqlite_schema WHERE name LIKE 'maintenance%'"
        ).fetchall()


@pytest.mark.postgres
def test_the_data_folder_moved_to_postgresql(released):
    before = (released.data_dir / SQLITE_FILE).read_bytes()
    success(released, "move_to_postgres")
    assert (released.data_dir / SQLITE_FILE).read_bytes() == before
    with released:
        assert_whole(released)
    assert PROGRESS not in released.log.read_text()
    success(released, "verify")


def test_the_export(api):
    export = (SAMPLES / "export.json").read_bytes()
    api.post("/v1/users/ann/import", export).ok()
    assert_searchable(api)
    for path, fields in {
        "/v1/memories?user_id=ann": "path text occurred_at metadata pinned expires_at",
        "/v1/people?user_id=ann": "name relation aliases",
        "/v1/preferences?user_id=ann&history=true": "key value polarity context status",
        "/v1/events?user_id=ann": "external_id text payload occurred_at",
        "/v1/documents?user_id=ann": "name passages size",
    }.items():
        old, new = (
            sorted(str([row[field] for field in fields.split()]) for row in answer["data"])
            for answer in (FACTS["answers"][path], api.get(path).ok())
        )
        assert new == old, path

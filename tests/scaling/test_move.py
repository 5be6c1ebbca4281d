import pytest

from tests.servers import Server, database_for

pytestmark = pytest.mark.postgres

RULE = {"who": "wife", "topic": "diet", "value": "vegan", "type": "must", "until": ""}


def fill(api):
    events = [{"kind": "order", "text": "Ordered tea", "payload": {"item": "tea"}}] * 3
    odd = {"text": "Tea \x00 \x01\x02 \\N \t ü", "metadata": {"z": 1, "a": "\x00"}}
    api.save("Likes green tea", odd, preferences=[RULE], events=events)
    api.post("/v1/documents", {"name": "menu.txt", "text": "Green tea costs 3."}).ok()
    api.post("/v1/saved_passwords", {"name": "wifi", "value": "correct horse"}).ok()


def everything(api):
    found = api.search("green tea", at="2040-01-01") | {"timings_ms": None}
    return found, api.every("/v1/memories", user_id="ann"), api.get("/v1/stats").ok()


def test_an_installation_moves_whole_and_only_once(tmp_path):
    after = Server(tmp_path / "data", LM_DATABASE_URL=database_for(tmp_path), LM_WORKERS="1")
    with Server(tmp_path / "data", LM_DATABASE_URL="", LM_WORKERS="1") as before:
        fill(before.api)
        expected = everything(before.api)
        assert "already running" in after.command("move_to_postgres").stderr
    moved = after.command("move_to_postgres")
    assert moved.returncode == 0, moved.stderr
    assert ["memories_note", "2", "2"] in map(str.split, moved.stdout.splitlines())
    assert "already holds data" in after.command("move_to_postgres").stderr
    with after:
        assert everything(after.api) == expected
        after.api.save("Walks to work", user_id="bob")
        leak = after.api.post("/v1/memories", {"user_id": "bob", "memories": ["correct horse"]})
        assert "saved password" in leak.error(400)
    assert after.command("verify").returncode == 0

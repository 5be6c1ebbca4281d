from datetime import timedelta

import pytest
from django.core.management import call_command

from longmemory.core import clock
from longmemory.core.db.databases import SQLITE_FILE
from longmemory.core.db.locks import writer_lock
from longmemory.core.errors import Unavailable
from longmemory.maintenance import housekeeping
from memories.searchlog import erasing, recording
from memories.searchlog.models import Erasure, LoggedSearch
from tests.clients import Api
from tests.maintenance.tools import eventually, success, traces
from tests.servers import Server
from tests.settings import ADMIN_KEY

SECRET = "Her locker code is zanzibar"


@pytest.fixture(autouse=True)
def empty_queue():
    recording.queue.take_all()


@pytest.fixture
def logging(api):
    keep_for(api, 7)
    return api


def keep_for(api, days):
    path = f"/v1/admin/tenants/{api.tenant.public_id}"
    assert Api(ADMIN_KEY).patch(path, {"search_log_days": days}).ok()["search_log_days"] == days


def queries(api, **filters):
    return sorted(search["query"] for search in api.every("/v1/searches", **filters))


def stored():
    return str(list(LoggedSearch.objects.values()))


def test_it_is_off_by_default(api):
    api.search("bees")
    assert queries(api) == []
    assert not LoggedSearch.objects.exists()


def test_it_keeps_the_request_and_what_context_showed(logging, outsider):
    [memory] = logging.save(SECRET)["stored"]
    body = {"user_id": "ann", "query": "locker code", "at": "2031-01-02", "timezone": "Asia/Tokyo"}
    answer = logging.request("POST", "/v1/search", body, headers={"X-Request-ID": "turn-1"})
    logging.search("other", user_id="bob")
    [entry] = logging.every("/v1/searches", user_id="ann")
    assert (entry["request"], entry["shown"]) == (body, [memory["id"]])
    assert entry["context"] == answer.ok()["context"]
    assert SECRET in entry["context"]
    for request_id in "turn-1", answer.headers["request-id"]:
        assert logging.every("/v1/searches", request_id=request_id) == [entry]
    assert [s["query"] for s in logging.every("/v1/searches", limit=1)] == ["other", "locker code"]
    keep_for(outsider, 7)
    assert queries(outsider) == queries(outsider, request_id="turn-1") == []


def test_searches_through_mcp_are_logged(logging):
    params = {"name": "search", "arguments": {"query": "bees"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    logging.post("/mcp", call, user_id="ann").ok()
    assert queries(logging, user_id="ann") == ["bees"]


def test_a_saved_password_is_not_logged(logging):
    logging.post("/v1/saved_passwords", {"name": "door", "value": "hunter2hunter2"}).ok()
    logging.search("is hunter2hunter2 right?")
    assert [entry["request"] for entry in logging.every("/v1/searches")] == [None]


# Each stores SECRET, and returns what a search must add to find it, and how to erase it.
def memory(api):
    [saved] = api.save(SECRET)["stored"]
    return {}, lambda: api.delete(f"/v1/memories/{saved['id']}").ok()


def user(api):
    api.save(SECRET)
    return {}, lambda: api.delete("/v1/users/ann").ok()


def shared_note(api):
    store = api.post("/v1/memory_stores", {"name": "team"}).ok()["id"]
    path = f"/v1/memory_stores/{store}"
    note = api.post(f"{path}/memories", {"path": "/a.md", "content": SECRET}).ok()
    return {"memory_store_ids": [store]}, path, note


def store(api):
    options, path, _ = shared_note(api)
    return options, lambda: api.delete(path).ok()


def version(api):
    options, path, note = shared_note(api)

    def redact():
        api.post(f"{path}/memories/{note['id']}", {"content": "Nothing"}).ok()
        api.post(f"{path}/memory_versions/{note['memory_version_id']}/redact").ok()

    return options, redact


def document(api):
    [made] = api.post("/v1/documents", {"name": "a.txt", "text": SECRET}).ok()["documents"]
    return {}, lambda: api.delete(f"/v1/documents/{made['id']}").ok()


def knowledge_base(api):
    api.post("/v1/documents", {"name": "a.txt", "text": SECRET, "knowledge_base": "kb"}).ok()
    return {}, lambda: api.delete("/v1/knowledge_bases/kb").ok()


def event(api):
    api.post("/v1/events", {"user_id": "ann", "events": [{"text": SECRET}]}).ok()
    [made] = api.every("/v1/events", user_id="ann")
    return {}, lambda: api.delete(f"/v1/events/{made['id']}").ok()


def person(api):
    fact = {"who": "Mia", "topic": "locker code", "value": "zanzibar", "type": "fact", "until": ""}
    api.save(preferences=[fact])
    forget = {"user_id": "ann", "ops": [{"op": "person_forget", "person": "Mia"}]}
    return {}, lambda: api.post("/v1/ops", forget).ok()


@pytest.mark.parametrize(
    "kind", [memory, user, store, version, document, knowledge_base, event, person]
)
def test_an_erasure_reaches_written_and_queued_searches_and_no_others(logging, kind):
    options, erase = kind(logging)
    logging.search("weather", user_id="bob", documents=0)
    assert "zanzibar" in logging.search("locker code", **options)["context"]
    recording.write_search_log()
    logging.search("locker code", **options)
    erase()
    logging.search("afterwards")
    recording.write_search_log()
    housekeeping.finish_deletions()
    assert "zanzibar" not in stored()
    assert queries(logging) == ["afterwards", "weather"]


def test_forgetting_reaches_the_search_whose_query_was_then_saved(logging):
    logging.search(SECRET)
    logging.search("weather")
    memory(logging)[1]()
    assert queries(logging) == ["weather"]


def test_erasing_a_user_who_only_searched_leaves_no_name(logging):
    logging.search(SECRET, user_id="zebedee")
    assert queries(logging) == [SECRET]
    logging.delete("/v1/users/zebedee").ok()
    assert queries(logging) == []
    assert "zebedee" not in str(list(Erasure.objects.values()))


def test_erasures_of_a_long_log_take_several_steps(logging, monkeypatch):
    monkeypatch.setattr(erasing, "BATCH", 1)
    erasers = []
    for n in range(3):
        [saved] = logging.save(f"{SECRET} {n}", user_id=f"u{n}")["stored"]
        erasers.append(saved["id"])
    for n in range(21):
        logging.search("locker code", user_id=f"u{n % 3}")
    recording.write_search_log()
    for memory_id in erasers[:2]:
        logging.delete(f"/v1/memories/{memory_id}").ok()
    assert [entry["user_id"] for entry in logging.every("/v1/searches")] == ["u2"] * 7


def test_redact_reaches_queries(logging):
    logging.search("my code is zanzibar, remember")
    logging.search("weather")
    recording.write_search_log()
    call_command("redact", containing="zanzibar", dry_run=True)
    assert "zanzibar" in stored()
    call_command("redact", containing="zanzibar")
    assert queries(logging) == ["weather"]


def test_old_searches_are_hidden_and_pruned_and_all_go_when_it_is_turned_off(logging):
    logging.search("old")
    recording.write_search_log()
    LoggedSearch.objects.update(created_at=clock.now() - timedelta(days=7, hours=2))
    logging.search("new")
    assert queries(logging) == ["new"]
    erasing.prune_search_log()
    assert [search.query for search in LoggedSearch.objects.all()] == ["new"]
    keep_for(logging, 0)
    assert queries(logging) == []
    erasing.prune_search_log()
    assert not LoggedSearch.objects.exists()


def test_a_failed_write_is_retried_and_the_queue_is_bounded(logging, monkeypatch):
    def fail(rows):
        raise Unavailable("The disk is full.")

    monkeypatch.setattr(recording, "QUEUE_BYTES", 3000)
    logging.search("kept")
    logging.search("too much " * 400)
    with monkeypatch.context() as broken, pytest.raises(Unavailable):
        broken.setattr(recording.sql, "insert", fail)
        recording.write_search_log()
    assert queries(logging) == ["kept"]


@pytest.mark.sqlite
def test_a_logged_search_waits_for_no_write_and_is_erased_from_the_files(tmp_path):
    with Server(tmp_path / "data") as server:
        success(server, "change_tenant", "default", "--search-log-days", 1)
        _, forget = memory(server.api)
        with writer_lock(server.data_dir / SQLITE_FILE):
            for _ in range(6):
                server.api.search("locker code")
        eventually(lambda: len(queries(server.api)) == 6)
        server.api.search("locker code")
        forget()
        eventually(lambda: not traces(server.data_dir, "zanzibar"))

"""Erased means gone: from every answer at once, and from the data folder's bytes soon after."""

from datetime import timedelta

import psycopg
import pytest
from django.core.management import call_command

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.maintenance import deletion, housekeeping
from longmemory.search import selectors
from longmemory.tenants.models import Tenant
from memories.maintenance import apply_retention
from memories.models import Version
from tests.clients import Api, LiveApi
from tests.documents.calls import chapters, found, send_files, upload
from tests.maintenance.tools import eventually, opened, success, traces
from tests.servers import Server
from tests.settings import ADMIN_KEY
from tests.stores.helpers import Shelf
from tests.tenants.world import SECRET, answers, every_row, fill_user

LAX_SQLITE = "tests.maintenance.settings"


def new_tenant(admin, name):
    tenant = admin.post("/v1/admin/tenants", {"name": name}).ok()
    return LiveApi(admin.port, tenant["api_key"]), f"/v1/admin/tenants/{tenant['id']}"


# Each of these stores a word, and returns the call that erases it.


def owner(admin, api, word):
    api.save(
        *({"text": f"{word} {n} " * n, "topic": word} for n in range(1, 100)),
        user_id=word,
        preferences=[{"who": word, "topic": word, "value": word, "type": "must"}],
        events=[{"kind": word, "text": word, "payload": {"item": word}}] * 3,
    )
    upload(api, f"{word}.md", chapters(word, 20), user_id=word)
    api.post("/v1/tasks", {"owner_id": word}).ok()
    return lambda: api.delete(f"/v1/users/{word}")


def tenant(admin, api, word):
    leaving, url = new_tenant(admin, word)
    owner(admin, leaving, word)
    Shelf.new(leaving, word).write(f"/{word}.md", word)
    return lambda: admin.delete(url)


def store(admin, api, word):
    shelf = Shelf.new(api, word)
    shelf.write(f"/{word}.md", f"{word} " * 3000)
    api.post("/v1/tasks", {"owner_id": "ann", "resources": [shelf.resource()]}).ok()
    return lambda: api.delete(shelf.url)


def document(admin, api, word):
    [stored] = send_files(api, {f"{word}.md": chapters(word, 300).encode()}).ok()["documents"]
    return lambda: api.delete(f"/v1/documents/{stored['id']}")


def knowledge_base(admin, api, word):
    upload(api, "a.md", chapters(word, 20), knowledge_base=word)
    return lambda: api.delete(f"/v1/knowledge_bases/{word}")


def memory(admin, api, word):
    [saved] = api.save({"text": f"First {word}", "metadata": {word: word}})["stored"]
    api.patch(f"/v1/memories/{saved['id']}", {"text": f"Then {word}"}).ok()
    return lambda: api.delete(f"/v1/memories/{saved['id']}")


def version(admin, api, word):
    shelf = Shelf.new(api)
    first = shelf.write("/a.md", word)
    api.post(f"{shelf.url}/memories/{first['id']}", {"content": "Harmless"}).ok()
    return lambda: api.post(f"{shelf.url}/memory_versions/{first['memory_version_id']}/redact")


def person(admin, api, word):
    api.save(preferences=[{"who": word, "topic": "diet", "value": word, "type": "must"}])
    forget = {"user_id": "ann", "ops": [{"op": "person_forget", "person": word}]}
    return lambda: api.post("/v1/ops", forget)


def event(admin, api, word):
    [logged] = api.save(events=[{"kind": "order", "payload": {"item": word}}])["events"]
    return lambda: api.delete(f"/v1/events/{logged['id']}")


KINDS = [owner, tenant, store, document, knowledge_base, memory, version, person, event]


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("erasure") / "data"
    with Server(folder, LM_ADMIN_KEY=ADMIN_KEY, DJANGO_SETTINGS_MODULE=LAX_SQLITE) as server:
        admin = LiveApi(server.port, ADMIN_KEY)
        yield server, admin, new_tenant(admin, "acme")[0]


def scrub_requests(server):
    with opened(server) as database:
        return database.execute(
            "SELECT seq FROM sqlite_sequence WHERE name LIKE '%scrub%'"
        ).fetchall()


@pytest.mark.sqlite
def test_every_kind_of_erasure_leaves_no_bytes(hosted):
    server, admin, api = hosted
    erasures = {}
    for kind in KINDS:
        api.save(*(f"zzkeptzz {kind.__name__} {n}" for n in range(20)))
        erasures[word] = kind(admin, api, word := f"zz{kind.__name__.replace('_', '')}zz")
    words = "|".join(["zzkeptzz", *erasures])
    assert traces(server.data_dir, words) == {"zzkeptzz", *erasures}
    for word, erase in erasures.items():
        for _ in range(6):  # Fills both workers' caches.
            api.search(word)
        before = scrub_requests(server)
        erase().ok()
        assert scrub_requests(server) != before, f"{word} would lean on another's scrub"
        assert not any(word in str(api.search(word)) for _ in range(6))
    eventually(lambda: traces(server.data_dir, words) == {"zzkeptzz"})
    assert "zz" not in server.log.read_text()


@pytest.mark.sqlite
def test_a_crash_only_delays_it_and_a_command_needs_no_server(tmp_path):
    with Server(tmp_path / "data", DJANGO_SETTINGS_MODULE=LAX_SQLITE) as server:
        erase = owner(None, server.api, "zzownerzz")
        version(None, server.api, "zzversionzz")
        with opened(server) as reader:  # Holds off the scrub until the crash.
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM tenants_owner")
            erase().ok()
            server.stop()
        server.start()
        eventually(lambda: not traces(server.data_dir, "zzownerzz"))
    assert traces(server.data_dir, "zzversionzz")
    success(server, "redact", "--containing", "zzversionzz")
    assert not traces(server.data_dir, "zzversionzz")


@pytest.mark.postgres
def test_any_node_finishes_an_erasure_that_another_began(tmp_path):
    with Server(tmp_path / "one") as one:
        url = one.environment["LM_DATABASE_URL"]
        with Server(tmp_path / "two", LM_DATABASE_URL=url), psycopg.connect(url) as database:
            database.autocommit = True
            for batch in range(10):
                one.api.save(*(f"Note {batch} {number}" for number in range(100)))
            database.execute("UPDATE tenants_tenant SET erased = true")
            eventually(lambda: not database.execute("TABLE tenants_tenant").fetchall())
            assert database.execute("TABLE index_posting").fetchall() == []


@pytest.fixture
def vast(monkeypatch):
    """Makes any erasure too large to finish within its request."""
    monkeypatch.setattr(deletion, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(deletion, "TRANSACTION_SECONDS", 0)
    monkeypatch.setattr(deletion, "LONGEST_TRANSACTION_SECONDS", 0)
    monkeypatch.setattr(deletion, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(deletion, "BATCH", 3)


def finish_and_compare(before):
    assert every_row() != before
    housekeeping.finish_deletions()
    assert every_row() == before


def test_a_large_owner_is_gone_at_once_and_deleted_later(api, vast):
    fill_user(api, "bob")
    before, stats = every_row(), api.get("/v1/stats").ok()
    ids = fill_user(api)
    store_id = api.get("/v1/users/ann").ok()["memory_store_id"]
    task_id = api.post("/v1/tasks", {"owner_id": "ann"}).ok()["id"]
    api.delete("/v1/users/ann").ok()
    assert SECRET not in str([answers(api), api.get("/v1/users/ann/export").ok()])
    assert api.get("/v1/stats").ok() == stats
    assert [user["id"] for user in api.every("/v1/users")] == ["bob"]
    gone = ids | {"memory_stores": store_id, "tasks": task_id}
    for noun in "memories", "documents", "memory_stores", "tasks":
        assert api.get(f"/v1/{noun}/{gone[noun]}").status == 404
    finish_and_compare(before)


def test_the_name_can_be_used_again_meanwhile(api, vast):
    fill_user(api)
    api.delete("/v1/users/ann").ok()
    api.save("A fresh start")
    housekeeping.finish_deletions()
    assert api.found(SECRET) == ["A fresh start"]


def test_a_large_store_or_knowledge_base_likewise(api, vast):
    before = every_row()
    erasures = [store(None, api, SECRET), knowledge_base(None, api, SECRET)]
    for erase in erasures:
        assert (erase().status, erase().status) == (200, 404)
    assert api.every("/v1/memory_stores") == api.every("/v1/documents") == found(api, SECRET) == []
    api.delete("/v1/users/ann").ok()
    finish_and_compare(before)


def test_a_large_tenant_likewise(outsider, vast):
    admin, before = Api(ADMIN_KEY), every_row()
    made = admin.post("/v1/admin/tenants", {"name": "leaving"}).ok()
    fill_user(api := Api(made["api_key"]))
    admin.delete(f"/v1/admin/tenants/{made['id']}").ok()
    assert api.get("/v1/users").status == 401
    assert [each["name"] for each in admin.every("/v1/admin/tenants")] == ["outsider"]
    finish_and_compare(before)


def test_a_worker_lets_go_of_an_erased_owners_index(api):
    selectors.cache.drop_erased()
    sizes = []
    for name in "bob", "ann":
        api.save("Tea", user_id=name)
        api.search("tea", name)
        sizes.append(selectors.cache.nbytes)
    api.delete("/v1/users/ann").ok()
    selectors.cache.drop_erased()
    assert 0 < selectors.cache.nbytes == sizes[0] < sizes[1]


def test_housekeeping_applies_each_tenants_retention(api, outsider):
    Tenant.objects.filter(pk=outsider.tenant.pk).update(retention_days=None)
    for each in api, outsider:
        [saved] = each.save("Draft 0")["stored"]
        for number in 1, 2, 3:
            each.patch(f"/v1/memories/{saved['id']}", {"text": f"Draft {number}"}).ok()
    Version.objects.update(created_at=clock.now() - timedelta(days=31))
    assert housekeeping.chores()[apply_retention] == 24 * 3600
    apply_retention()
    kept = [Version.objects.filter(store__tenant=each.tenant).count() for each in (api, outsider)]
    assert kept == [2, 4]


@pytest.mark.sqlite
def test_a_backup_taken_before_the_rows_are_deleted_holds_no_erased_text(
    transactional_db, api, vast, tmp_path
):
    api.save("zzkeptzz")
    erasures = [kind(None, api, "zzerasedzz") for kind in (owner, store, document, memory)]
    sql.execute("PRAGMA secure_delete = OFF")  # Leaves more for a copy of the pages to pick up.
    for erase in erasures:
        erase().ok()
    call_command("backup", tmp_path / "backup.zip")
    sql.execute("PRAGMA secure_delete = ON")
    assert traces(tmp_path, "zzkeptzz|zzerasedzz") == {"zzkeptzz"}

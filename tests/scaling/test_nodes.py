import hashlib
import http.client
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import psycopg
import pytest

from longmemory.tenants.owners import owner_lock_key

pytestmark = pytest.mark.postgres


def race(pair, call):
    """Twelve calls at once, half of them on each node."""
    with ThreadPoolExecutor(12) as pool:
        return list(pool.map(lambda n: call(pair[n % 2], n), range(12)))


def statuses(answers):
    return Counter(answer.status for answer in answers)


def notes_url(api):
    store = api.post("/v1/memory_stores", {"name": "Shared"}).ok()
    return f"/v1/memory_stores/{store['id']}/memories"


def eventually(check):
    deadline = time.monotonic() + 30
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_write_on_one_node_is_in_the_next_search_on_the_other(pair):
    one, other = pair
    one.save("Likes tea")
    assert other.found("tea") == ["Likes tea"]
    url = "/v1/memories/" + one.save("Drinks coffee")["stored"][0]["id"]
    assert other.found("coffee")[0] == "Drinks coffee"
    one.patch(url, {"text": "Drinks cocoa"}).ok()
    assert other.found("cocoa") == ["Drinks cocoa", "Likes tea"]
    one.delete("/v1/users/ann").ok()
    assert other.found("cocoa") == []


def test_racing_saves_make_one_user_and_one_memory(pair):
    actions = race(pair, lambda api, n: api.save("Likes tea")["stored"][0]["action"])
    assert Counter(actions) == {"created": 1, "unchanged": 11}


def test_one_writer_gets_a_path_as_a_file_or_as_a_folder(pair):
    url, paths = notes_url(pair[0]), ["/a", "/a/b", "/a/b/c"]
    answers = race(pair, lambda api, n: api.post(url, {"path": paths[n % 3], "content": ""}))
    assert statuses(answers) == {200: 1, 409: 11}


def test_one_writer_meets_a_precondition(pair):
    url = notes_url(pair[0])
    url += "/" + pair[0].post(url, {"path": "/a", "content": "old"}).ok()["id"]
    old = {"type": "content_sha256", "content_sha256": hashlib.sha256(b"old").hexdigest()}
    answers = race(pair, lambda api, n: api.post(url, {"content": str(n), "precondition": old}))
    assert statuses(answers) == {200: 1, 409: 11}


def test_one_writer_gets_the_last_place_in_a_store(cluster, pair):
    url = notes_url(pair[0])
    with psycopg.connect(cluster.postgres.url) as database:
        fill = "UPDATE stores_store SET note_count = 9999 WHERE public_id = %s"
        database.execute(fill, [url.split("/")[3]])
    answers = race(pair, lambda api, n: api.post(url, {"path": f"/{n}", "content": ""}))
    assert statuses(answers) == {200: 1, 409: 11}


def test_racing_events_count_once_each_and_infer_once(pair):
    def order(api, n):
        event = {"id": f"order-{n % 3}", "kind": "order", "text": "Tea", "payload": {"item": "tea"}}
        return api.post("/v1/events", {"user_id": "ann", "events": [event]})

    assert statuses(race(pair, order)) == {200: 12}
    assert len(pair[0].every("/v1/events", user_id="ann")) == 3
    assert [p["value"] for p in pair[1].every("/v1/preferences", user_id="ann")] == ["tea"]


def test_racing_uploads_of_one_name_leave_one_document(pair):
    answers = race(pair, lambda api, n: api.post("/v1/documents", {"name": "a.txt", "text": "Tea"}))
    assert statuses(answers) == {200: 12}
    assert len(pair[0].every("/v1/documents")) == len(pair[1].search("tea")["documents"]) == 1


def test_a_write_that_holds_one_owner_delays_no_other(cluster):
    tenant, (one, other) = cluster.tenant("parallel")
    with ThreadPoolExecutor() as pool, psycopg.connect(cluster.postgres.url) as database:
        find = "SELECT id FROM tenants_tenant WHERE public_id = %s"
        subject = owner_lock_key(database.execute(find, [tenant["id"]]).fetchone()[0], "ann")
        database.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [subject])
        held = pool.submit(one.save, "Waits")
        eventually(lambda: database.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)
        other.save("Goes on", user_id="bob")
        assert not held.done()
    assert held.result()["stored"][0]["action"] == "created"


def test_a_revoked_key_and_a_rate_limit_hold_on_both_nodes(cluster):
    tenant, pair = cluster.tenant("limited", rate_rps=0.001)
    assert statuses(race(pair, lambda api, n: api.get("/v1/stats"))) == {200: 1, 429: 11}
    keys = f"/v1/admin/tenants/{tenant['id']}/keys"
    cluster.admin.delete(f"{keys}/{cluster.admin.every(keys)[0]['id']}").ok()
    assert [api.get("/v1/stats").status for api in pair] == [401, 401]


def test_killing_a_node_under_load_loses_nothing_acknowledged(cluster, pair):
    acknowledged = set()

    def write(client):
        with suppress(OSError, http.client.HTTPException):
            for n in count():
                batch = [f"{client} {n} first", f"{client} {n} second"]
                pair[1].save(*batch)
                acknowledged.update(batch)

    with ThreadPoolExecutor(4) as pool:
        pool.map(write, range(4))
        try:
            eventually(lambda: len(acknowledged) >= 40)
        finally:
            cluster.nodes[1].stop()
    cluster.nodes[1].start()
    stored = {memory["text"] for memory in pair[0].every("/v1/memories", user_id="ann")}
    assert (
        acknowledged
        <= stored
        == {text.replace("second", "first") for text in stored}
        | {text.replace("first", "second") for text in stored}
    )
    assert set(pair[1].found("first", memories=200)) == stored


def test_both_nodes_come_back_when_postgresql_does(cluster, pair):
    race(pair, lambda api, n: api.save("Likes tea"))  # Fills both pools.
    cluster.postgres.stop()
    try:
        assert "database" in pair[0].get("/healthz").error(503)
    finally:
        cluster.postgres.start()
    assert pair[1].found("tea") == ["Likes tea"]
    eventually(lambda: pair[0].get("/healthz").status == 200)
    assert statuses(race(pair, lambda api, n: api.get("/v1/stats"))) == {200: 12}

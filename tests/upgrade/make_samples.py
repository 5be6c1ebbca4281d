"""Have a checkout of 0.1.0 make the files in `0.1.0/`, and record what it answers about them.

git worktree add ../released 6ce5552
python -m tests.upgrade.make_samples ../released
"""

import json
import signal
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.clients import LiveApi
from tests.maintenance.tools import success
from tests.servers import Server

SAMPLES = Path(__file__).parent / "0.1.0"
ADMIN_KEY = "the-admin-key-of-the-sample-data"
SAVED_PASSWORD = "open sesame 1234"
STAFF_PASSWORD = "a long and odd phrase"

# Rows that the API can't make, and an erasure that a crash cut short.
OTHER_ROWS = f"""
from django.test import Client
from longmemory.console.activity import catch_up
acme = Tenant.objects.get(name="acme")
staff = User.objects.create_user("sam", password="{STAFF_PASSWORD}", is_staff=True)
Membership.objects.create(user=staff, tenant=acme)
for password in "{STAFF_PASSWORD}", "wrong":
    Client(headers=dict(host="localhost")).post(
        "/admin/login/", dict(username="sam", password=password)
    )
catch_up()
leaving = Tenant.objects.get(name="leaving")
leaving.keys.all().delete()
Tenant.objects.filter(pk=leaving.pk).update(erased=True, name=leaving.public_id)
ScrubRequest.objects.create()
"""


def fill_memories(api):
    saved = api.save(
        "Allergic to shellfish.",
        "Lives in Łódź.",
        "Drives a red van.",
        "Had a secret to forget.",
        "Odd \x00 \x01 \\N \t characters, and 日本語.",
        "Planted quinces along the north wall. " * 60 + "The gate code changed in spring.",
        {"text": "User: Which trail did I walk?", "occurred_at": "2026-03-02T10:00:00Z"},
        {"text": "Assistant: The heron trail.", "occurred_at": "2026-03-02T10:00:05Z"},
        {"text": "Is a nurse.", "pinned": True, "topic": "work", "metadata": {"z": 1, "a": [2]}},
        {"text": "Has a museum pass.", "occurred_at": "2020-01-01", "expires_at": "2020-02-01"},
    )
    _, edited, replaced, forgotten, *_ = saved["stored"]
    api.patch(f"/v1/memories/{edited['id']}", {"text": "Lives in Kraków."}).ok()
    api.save({"text": "Rides a bicycle.", "replaces": replaced["path"]})
    api.delete(f"/v1/memories/{forgotten['id']}").ok()


def fill_preferences(api):
    ops = [
        {"op": "person_upsert", "name": "Ines", "relation": "wife", "aliases": ["Nes"]},
        {"op": "assert", "person": "Ines", "key": "diet", "value": "vegan", "polarity": "rule"},
        {"op": "assert", "key": "home city", "value": "Łódź", "polarity": "fact"},
        {"op": "assert", "key": "home city", "value": "Kraków", "polarity": "fact"},
        {"op": "assert", "key": "cuisine", "value": "thai", "polarity": "like"},
        {"op": "retract", "key": "cuisine", "value": "thai"},
        {
            "op": "assert",
            "domain": "food",
            "key": "drink",
            "value": "green tea",
            "polarity": "like",
            "context": {"time_of_day": "morning"},
        },
    ]
    api.post("/v1/ops", {"user_id": "ann", "ops": ops}).ok()
    order = {"kind": "order", "text": "Ordered ramen", "payload": {"item": "ramen"}}
    api.save(
        events=[
            order | {"id": f"order-{day}", "occurred_at": f"2026-04-0{day}", "persons": ["Ines"]}
            for day in (1, 2, 3)
        ]
    )


def fill_stores(api):
    """Returns the paths that read them."""
    store = api.post("/v1/memory_stores", {"name": "Team", "metadata": {"a": "b"}}).ok()["id"]
    notes = f"/v1/memory_stores/{store}/memories"
    kept = api.post(notes, {"path": "/rota/draft.md", "content": "Sam orders on Fridays."}).ok()
    api.post(f"{notes}/{kept['id']}", {"path": "/rota/a.md", "content": "Sam orders flour."}).ok()
    deleted = api.post(notes, {"path": "/old.md", "content": "An old plan."}).ok()
    api.delete(f"{notes}/{deleted['id']}").ok()
    archived = api.post("/v1/memory_stores", {"name": "Last year"}).ok()["id"]
    api.post(f"/v1/memory_stores/{archived}/archive").ok()
    grant = {"type": "memory_store", "memory_store_id": store, "instructions": "Read first."}
    api.put("/v1/users/ann/stores", {"resources": [grant]}).ok()
    task = api.post("/v1/tasks", {"owner_id": "ann"}).ok()["id"]
    create = {"command": "create", "path": "/memories/shifts.md", "file_text": "Works nights.\n"}
    api.post("/v1/memory", {"owner_id": "ann", "task_id": task, **create}).ok()
    own = api.get("/v1/users/ann").ok()["memory_store_id"]
    return [
        f"/v1/tasks/{task}",
        f"/v1/memory_stores/{archived}",
        *(
            f"/v1/memory_stores/{each}/{rows}?view=full"
            for each in (store, own)
            for rows in ("memories", "memory_versions")
        ),
    ]


def fill(api):
    """Returns what each read answers."""
    fill_memories(api)
    fill_preferences(api)
    paths = fill_stores(api)
    lease = {"user_id": "ann", "name": "lease.txt", "text": "The lease ends in May."}
    guide = {"knowledge_base": "Guides", "name": "a.md", "text": "# Refunds\n\nThey take a week."}
    for document in lease, guide | {"metadata": {"edition": 2}}:
        api.post("/v1/documents", document).ok()
    api.post("/v1/saved_passwords", {"name": "wifi", "value": SAVED_PASSWORD}).ok()
    paths += [
        *(f"/v1/{rows}?user_id=ann" for rows in ("memories", "people", "events", "documents")),
        *(f"/v1/{rows}" for rows in ("users", "knowledge_bases", "saved_passwords", "stats")),
        "/v1/preferences?user_id=ann&history=true",
        "/v1/users/ann/stores",
    ]
    return {path: api.get(path).ok() for path in paths}


def make(server):
    with server:
        admin = LiveApi(server.port, ADMIN_KEY)
        acme, leaving = (
            admin.post("/v1/admin/tenants", {"name": name, "retention_days": None}).ok()
            for name in ("acme", "leaving")
        )
        keys = f"/v1/admin/tenants/{acme['id']}/keys"
        reader = admin.post(keys, {"name": "reader", "access": "read_only"}).ok()
        LiveApi(server.port, leaving["api_key"]).save("Erased before the upgrade.")
        api = LiveApi(server.port, acme["api_key"])
        facts = {"key": api.key, "read_only_key": reader["api_key"], "answers": fill(api)}
        (SAMPLES / "export.json").write_bytes(api.get("/v1/users/ann/export").content)
        server.stop(signal.SIGTERM)
    success(server, "shell", "-c", OTHER_ROWS)
    (SAMPLES / "facts.json").write_text(json.dumps(facts))
    (SAMPLES / "backup.zip").unlink(missing_ok=True)
    success(server, "backup", SAMPLES / "backup.zip")
    with zipfile.ZipFile(SAMPLES / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(server.data_dir.iterdir()):
            archive.write(file, file.name)


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        released = Server(Path(folder) / "data", LM_ADMIN_KEY=ADMIN_KEY, LM_WORKERS="1")
        released.cwd = sys.argv[1]
        make(released)

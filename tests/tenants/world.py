"""A tenant with one of everything, and a way to see whether anything changed."""

from django.apps import apps

from longmemory.core.models import ScrubRequest

SECRET = "zanzibar"  # In every text, so that a leak shows.
AT = "2031-05-01T19:00:00Z"
ORDER = {"kind": "order", "text": f"Ordered {SECRET} curry", "payload": {"item": "curry"}}


def fill_user(api, user_id="ann"):
    """Give a user one of everything, with history, and return the ids by their route's noun."""
    saved = api.save(
        *(f"Sailed to {SECRET} on day {day}" for day in range(4)),
        {
            "text": f"Pinned {SECRET}",
            "key": "pin",
            "pinned": True,
            "topic": "work",
            "metadata": {"z": 1, "a": [2]},
        },
        {"text": f"Gone {SECRET}", "occurred_at": "2020-01-01", "expires_at": "2020-02-01"},
        messages=[{"role": "user", "name": "Ann", "content": f"I miss {SECRET}", "id": "m1"}],
        conversation_id="chat",
        user_id=user_id,
        preferences=[{"who": "wife", "topic": "diet", "value": f"no {SECRET}", "type": "must"}],
        events=[ORDER | {"occurred_at": f"2031-04-0{day}T19:00:00Z"} for day in (1, 2, 3)],
    )
    edited, replaced, forgotten = saved["stored"][:3]
    api.patch(f"/v1/memories/{edited['id']}", {"text": f"Flew to {SECRET} on day 0"}).ok()
    api.save({"text": f"Rowed to {SECRET}", "replaces": replaced["path"]}, user_id=user_id)
    api.delete(f"/v1/memories/{forgotten['id']}").ok()
    api.post("/v1/tasks", {"user_id": user_id}).ok()
    lease = {"user_id": user_id, "name": "lease.txt", "text": f"The {SECRET} lease ends in May."}
    return {
        "users": user_id,
        "memories": edited["id"],
        "conversations": "chat",
        "events": saved["events"][0]["id"],
        "documents": api.post("/v1/documents", lease).ok()["documents"][0]["id"],
    }


def answers(api, user_id="ann"):
    """What searches say of a user, without what varies from run to run."""
    queries = [SECRET, "day", "curry lease", "nothing alike"]
    return [
        api.search(query, user_id, at=AT, accuracy=accuracy) | {"timings_ms": None}
        for query in queries
        for accuracy in ("standard", "high")
    ]


def every_row():
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values_list())
        for model in apps.get_models()
        if model is not ScrubRequest
    }


def fill_tenant(api):
    """One of everything that a route can name, by the word before it in the path."""
    ids = fill_user(api)
    store = api.post("/v1/memory_stores", {"name": f"Notes on {SECRET}"}).ok()["id"]
    notes = f"/v1/memory_stores/{store}/memories"
    note = api.post(notes, {"path": "/a.md", "content": SECRET}).ok()
    api.post(f"{notes}/{note['id']}", {"content": f"More {SECRET}"}).ok()
    grants = {"resources": [{"type": "memory_store", "memory_store_id": store}]}
    api.put("/v1/users/ann/stores", grants).ok()
    api.post("/v1/documents", {"knowledge_base": "Guides", "name": "a.txt", "text": SECRET}).ok()
    password = api.post("/v1/saved_passwords", {"name": SECRET, "value": "open sesame"}).ok()
    return ids | {
        "memory_stores": store,
        "notes": note["id"],
        "memory_versions": note["memory_version_id"],
        "tasks": api.post("/v1/tasks", {"user_id": "ann"}).ok()["id"],
        "knowledge_bases": "Guides",
        "saved_passwords": password["id"],
    }

import hashlib
from unittest import mock

from longmemory.core import clock

STORES = "/v1/memory_stores"
ARCHIVED = "This memory store is archived and can only be read."
PASSWORD = "This note contains a saved password. Remove it and try again."
FILE = "/memories/a.md"
ANTHROPIC = {"anthropic-version": "2023-06-01"}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def unknown(prefix):
    return f"{prefix}_{'f' * 32}"


def at(time):
    """`with at("2026-01-01T00:00:00Z"):` stops the server's clock there."""
    return mock.patch.object(clock, "now", lambda: clock.parse(time))


def refusal(answer):
    """A store route's error as status, type and code."""
    body = answer.json()
    assert body["type"] == "error", body
    assert body["error"]["details"] == {"error_code": body["error"]["error_code"]}
    return answer.status, body["error"]["type"], body["error"]["error_code"]


def invalid(answer):
    """The message of a store route's validation error."""
    assert refusal(answer) == (400, "invalid_request_error", "validation_error")
    return answer.error(400)


class Shelf:
    """One store, through the API."""

    def __init__(self, api, store_id):
        self.api, self.id, self.url = api, store_id, f"{STORES}/{store_id}"
        self.notes_url, self.versions_url = f"{self.url}/memories", f"{self.url}/memory_versions"

    @classmethod
    def new(cls, api, name="Customer notes", **fields):
        return cls(api, api.post(STORES, {"name": name, **fields}).ok()["id"])

    @classmethod
    def own(cls, api, owner="ann"):
        return cls(api, next(s["id"] for s in api.every(STORES, kind="own") if s["name"] == owner))

    def try_write(self, path, content="text", **query):
        return self.api.post(self.notes_url, {"path": path, "content": content}, **query)

    def write(self, path, content="text"):
        return self.try_write(path, content).ok()

    def note_url(self, note):
        return f"{self.notes_url}/{note['id']}"

    def version_url(self, note):
        """The URL of the version that was the note's newest in this answer."""
        return f"{self.versions_url}/{note['memory_version_id']}"

    def change(self, note, **body):
        return self.api.post(self.note_url(note), body)

    def delete(self, note, **query):
        return self.api.delete(self.note_url(note), **query)

    def archive(self):
        return self.api.post(f"{self.url}/archive").ok()

    def paths(self, **query):
        return [entry["path"] for entry in self.api.every(self.notes_url, **query)]

    def texts(self):
        return {n["path"]: n["content"] for n in self.api.every(self.notes_url, view="full")}

    def versions(self, **query):
        return self.api.every(self.versions_url, **query)

    def history(self, **query):
        found = self.versions(view="full", order="asc", **query)
        return [(version["operation"], version["path"], version["content"]) for version in found]

    def resource(self, **fields):
        return {"type": "memory_store", "memory_store_id": self.id, **fields}

    def found(self, query):
        return self.api.found(query, user_id="nobody", memory_store_ids=[self.id])


def if_unchanged(text):
    return {"type": "content_sha256", "content_sha256": sha256(text)}


def new_task(api, *resources, owner="ann"):
    return api.post("/v1/tasks", {"owner_id": owner, "resources": list(resources)}).ok()


class Tool:
    """The memory tool. A call gives a success's text, and `fails` an error's."""

    def __init__(self, api, owner="ann", **caller):
        self.api, self.caller = api, {"owner_id": owner, **caller}

    def send(self, command, **fields):
        return self.api.post("/v1/memory", self.caller | {"command": command, **fields})

    def __call__(self, command, is_error=False, **fields):
        result = self.send(command, **fields).ok()
        assert result["is_error"] is is_error, result
        return result["content"]

    def fails(self, command, **fields):
        return self(command, is_error=True, **fields)

    def write(self, path, text="text"):
        return self("create", path=path, file_text=text)

    def lines(self, path, **fields):
        return self("view", path=path, **fields).split("\n")[1:]


def every_write(path):
    return [
        ("create", {"path": path, "file_text": "x"}),
        ("str_replace", {"path": path, "old_str": "text"}),
        ("insert", {"path": path, "insert_line": 0, "insert_text": "x"}),
        ("delete", {"path": path}),
        ("rename", {"old_path": path, "new_path": "/memories/b"}),
        ("rename", {"old_path": FILE, "new_path": path}),
    ]

import re

import pytest

from stores.models import Store
from tests.stores.helpers import at, invalid, refusal, sha256

NOW = "2026-10-20T09:20:41.007Z"
CONFLICT = (409, "memory_path_conflict_error", "memory_path_conflict")


def test_a_note_has_these_fields_and_one_version(api, store):
    with at(NOW):
        note = store.write("/customers/sam.md", "Sam ☕")
    assert re.fullmatch("mem_[0-9a-f]{32}", note["id"])
    assert note == {
        "type": "memory",
        "id": note["id"],
        "memory_store_id": store.id,
        "memory_version_id": store.versions()[0]["id"],
        "path": "/customers/sam.md",
        "content": None,
        "content_sha256": sha256("Sam ☕"),
        "content_size_bytes": 7,
        "created_at": NOW,
        "updated_at": NOW,
    }
    assert store.history() == [("created", "/customers/sam.md", "Sam ☕")]
    assert api.get(store.note_url(note)).ok() == note | {"content": "Sam ☕"}
    assert api.get(store.note_url(note), view="basic").ok() == note


@pytest.mark.parametrize("text", ["", " a\r\n\t", "e\u0301", "a\x00b", "é" * 51_200], ids=len)
def test_text_is_kept_as_sent(api, store, text):
    note = store.try_write("/a", text, view="full").ok()
    assert (note["content"], note["content_sha256"]) == (text, sha256(text))
    assert api.get(store.note_url(note)).ok() == note


def test_bad_text_is_named(api, store):
    for text in "é" * 51_200 + "a", "tea \ud83c", None, 7:
        assert invalid(store.try_write("/a", text)).startswith("content")
    assert invalid(api.post(store.notes_url, {"path": "/a"})).startswith("content")
    assert store.versions() == []


def test_odd_paths_are_kept(store):
    odd = ["/a", "/A", "/ ", "/...", "/.b/c d%2F", "/\\", "/" + "é" * 511 + "a"]
    assert [store.write(path)["path"] for path in odd] == odd


def test_a_bad_path_is_named(store):
    for path in [
        "",
        "/",
        "a",
        "/a/",
        "//a",
        "/a/./b",
        "/a/..",
        "/a\n",
        "/\x00",
        "/" + "é" * 512,
        7,
    ]:
        assert invalid(store.try_write(path)).startswith("path")


def test_a_path_is_kept_in_nfc(store):
    assert store.write("/cafe\u0301")["path"] == "/café"
    assert refusal(store.try_write("/café")) == CONFLICT


@pytest.mark.parametrize("path", ["/notes/todo.md", "/notes", "/notes/todo.md/a/b"])
def test_a_path_is_one_note_or_one_folder(store, path):
    note = store.write("/notes/todo.md")
    answer = store.try_write(path)
    assert refusal(answer) == CONFLICT
    error = answer.json()["error"]
    assert (error["conflicting_memory_id"], error["conflicting_path"]) == (note["id"], note["path"])
    assert len(store.versions()) == 1


def test_look_alike_paths_do_not_conflict(store):
    paths = ["/a_b/c", "/axb", "/A_B", "/a", "/a_b.md", "/a_b0", "/%"]
    assert [store.try_write(path).status for path in paths] == [200] * len(paths)


@pytest.mark.parametrize(("kind", "capacity"), [("store", 10_000), ("own", 250_000)])
def test_a_full_store_takes_changes_but_no_new_note(request, kind, capacity):
    shelf = request.getfixturevalue(kind)
    Store.objects.filter(public_id=shelf.id).update(note_count=capacity - 1)
    last = shelf.write("/last")
    assert refusal(shelf.try_write("/more"))[:2] == (409, "conflict_error")
    shelf.change(last, content="changed", path="/moved").ok()
    shelf.delete(last).ok()
    assert shelf.write("/more")

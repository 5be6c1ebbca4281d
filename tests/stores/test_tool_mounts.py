"""The tool in a task."""

import pytest

from longmemory.tenants.actors import operator
from stores.models import Store
from stores.tasks import attach_store, detach_store, end_task_access
from tests.stores.helpers import ARCHIVED, FILE, Shelf, Tool, every_write, new_task

MOUNT = "/memories/@customer-notes"


def in_task(api, *resources):
    return Tool(api, task_id=new_task(api, *resources)["id"])


def test_mounts_are_folders_beside_the_own_notes(api, store):
    store.write("/sam/a.md")
    tool = in_task(api, store.resource(), Shelf.new(api, "Empty").resource())
    tool.write(FILE)
    assert tool.lines("/memories") == [
        "8B\t/memories",
        f"4B\t{MOUNT}/",
        f"4B\t{MOUNT}/sam/",
        "0B\t/memories/@empty/",
        f"4B\t{FILE}",
    ]
    assert tool.lines(f"{MOUNT}/sam/a.md") == ["     1\ttext"]
    assert tool.lines("/memories/@empty") == ["0B\t/memories/@empty"]
    assert Tool(api).fails("view", path=MOUNT)


def test_writes_reach_the_right_store_in_the_tasks_name(api, store):
    tool = in_task(api, store.resource())
    tool.write(f"{MOUNT}/a.md", "shared")
    tool.write(FILE, "mine")
    own = Shelf.own(api)
    assert (store.texts(), own.texts()) == ({"/a.md": "shared"}, {"/a.md": "mine"})
    author = {"type": "task_actor", "task_id": tool.caller["task_id"]}
    assert [v["created_by"] for v in store.versions() + own.versions()] == [author] * 2


def test_a_write_to_a_missing_mount_never_lands_in_the_own_store(api, store):
    tool = in_task(api, store.resource())
    tool.write(FILE)
    assert f"Mounted now: {MOUNT}." in tool.fails("create", path=f"{MOUNT}2/a", file_text="")
    api.delete(store.url).ok()
    for caller in tool, Tool(api):
        for command, fields in every_write(f"{MOUNT}/a.md"):
            assert f"No store is mounted at {MOUNT}" in caller.fails(command, **fields)
    assert Shelf.own(api).paths() == ["/a.md"]


def test_own_notes_in_a_folder_named_like_a_mount_stay_writable(api, store):
    Tool(api).write("/memories/@mine/a.md")
    in_task(api, store.resource()).write("/memories/@mine/b.md")
    assert Shelf.own(api).paths() == ["/@mine/a.md", "/@mine/b.md"]


def test_a_tasks_access_can_be_lowered_and_ended(api, store):
    other, staff = Shelf.new(api, "Other"), operator(api.tenant.pk)
    tool = in_task(api, store.resource(), other.resource())
    bobs = Tool(api, "bob", task_id=new_task(api, store.resource(), owner="bob")["id"])
    tool.write(f"{MOUNT}/a.md")
    given = {"actor": staff, "store": Store.objects.get(public_id=store.id), "owner_name": "ann"}
    assert end_task_access(**given, read_only=True) == 1
    assert "read-only" in tool.fails("delete", path=f"{MOUNT}/a.md")
    assert end_task_access(**given) == 1
    assert tool.fails("view", path=f"{MOUNT}/a.md")
    assert api.found("text", task_id=tool.caller["task_id"]) == []
    assert tool.write("/memories/@other/a.md") and bobs.write(f"{MOUNT}/b.md")


def test_changing_one_attachment_keeps_its_instructions_and_the_others(api, store):
    url, other = (
        "/v1/users/ann/stores",
        Shelf.new(api).resource(access="read_only", instructions=""),
    )
    api.put(url, {"resources": [store.resource(instructions="Read it."), other]}).ok()
    row = Store.objects.get(public_id=store.id)
    given = {"actor": operator(api.tenant.pk), "store": row, "owner_name": "ann"}
    attach_store(**given, access="read_only")
    changed = store.resource(access="read_only", instructions="Read it.")
    assert api.get(url).ok()["resources"] == [changed, other]
    detach_store(**given)
    assert api.get(url).ok()["resources"] == [other]


def test_a_read_only_mount_takes_no_write(api, store):
    store.write("/a.md")
    tool = in_task(api, store.resource(access="read_only"))
    tool.write(FILE)
    for command, fields in every_write(f"{MOUNT}/a.md") + every_write(f"{MOUNT}/new.md"):
        assert "read-only" in tool.fails(command, **fields)
    assert len(store.versions()) == len(Shelf.own(api).versions()) == 1


def test_a_mount_itself_cannot_change(api, store):
    store.write("/a.md")
    tool = in_task(api, store.resource())
    tool.write(FILE)
    for command, fields in every_write(MOUNT):
        assert "itself" in tool.fails(command, **fields)
    assert store.paths() == ["/a.md"]


def test_a_folder_moves_between_stores_whole_or_not_at_all(api, store):
    api.save({"text": "Sam likes tea", "topic": "sam", "pinned": True, "occurred_at": "2025-01-01"})
    tool = in_task(api, store.resource())
    tool("rename", old_path="/memories/sam", new_path=f"{MOUNT}/sam")
    (moved,) = api.search("tea", task_id=tool.caller["task_id"])["memories"]
    assert moved["path"].startswith(f"{MOUNT}/sam/")
    assert (moved["pinned"], moved["occurred_at"][:10]) == (True, "2025-01-01")
    store.archive()
    error = tool.fails("rename", old_path=f"{MOUNT}/sam", new_path="/memories/sam")
    assert error == f"Error: {ARCHIVED}"
    assert (Shelf.own(api).paths(), len(store.paths())) == ([], 1)


def test_a_task_still_reads_a_store_that_was_archived(api, store):
    store.write("/a.md")
    tool = in_task(api, store.resource())
    store.archive()
    assert tool.lines(f"{MOUNT}/a.md") == ["     1\ttext"]
    assert tool.fails("create", path=f"{MOUNT}/b.md", file_text="") == f"Error: {ARCHIVED}"


@pytest.mark.parametrize("how", ["attached", "task"])
def test_a_topic_that_names_a_mount_never_lands_in_the_own_store(api, store, how):
    if how == "task":
        new_task(api, store.resource())
    else:
        api.put("/v1/users/ann/stores", {"resources": [store.resource()]}).ok()
    [saved] = api.save({"text": "Met Sam", "topic": "@sam"})["stored"]
    body = {"user_id": "ann", "memories": [{"text": "Plan", "topic": "@customer-notes/new"}]}
    assert api.post("/v1/memories", body).error(400).startswith("memories[0].topic: ")
    moved = api.patch(f"/v1/memories/{saved['id']}", {"topic": "@customer-notes"})
    assert "is a shared store" in moved.error(400)
    assert Shelf.own(api).paths(depth=1) == ["/@sam/"]

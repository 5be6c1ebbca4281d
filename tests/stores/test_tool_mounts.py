"""The tool in a task."""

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
    tool.write(f"{MOUNT}2/a.md", "mine")
    own = Shelf.own(api)
    assert (store.texts(), own.texts()) == ({"/a.md": "shared"}, {"/@customer-notes2/a.md": "mine"})
    author = {"type": "task_actor", "task_id": tool.caller["task_id"]}
    assert [v["created_by"] for v in store.versions() + own.versions()] == [author] * 2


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

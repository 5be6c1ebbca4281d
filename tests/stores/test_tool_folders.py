"""`delete` and `rename`."""

import pytest

from memories.notes import folders
from stores.models import FolderChange
from tests.stores.helpers import PASSWORD, Shelf, Tool, new_task

RENAME = {"command": "rename", "old_path": "/memories/a", "new_path": "/memories/b"}
DELETE = {"command": "delete", "path": "/memories/a"}


def write(tool, *paths):
    for path in paths:
        tool.write(f"/memories/{path}", path)
    return Shelf.own(tool.api)


def test_delete_takes_a_file_or_a_whole_folder_and_nothing_like_it(api, tool):
    own = write(tool, "a_b/1", "a_b/c/2", "axb/3", "A_B/4", "a_b.md", "f")
    assert tool("delete", path="/memories/a_b") == "Successfully deleted /memories/a_b"
    tool("delete", path="/memories/f")
    assert own.paths() == ["/A_B/4", "/a_b.md", "/axb/3"]
    assert sorted(api.found("any")) == ["A_B/4", "a_b.md", "axb/3"]
    assert [path for _, path, _ in own.history(operation="deleted")] == ["/a_b/1", "/a_b/c/2", "/f"]
    assert tool.fails("delete", path="/memories/f") == "Error: The path /memories/f does not exist"


def test_rename_moves_a_file_or_a_folder_and_keeps_ids(api, tool):
    own = write(tool, "a/1", "a/b/2", "ab")
    ids = [note["id"] for note in api.every(own.notes_url)]
    result = tool("rename", old_path="/memories/a/", new_path="/memories/x/y")
    assert result == "Successfully renamed /memories/a/ to /memories/x/y"
    tool("rename", old_path="/memories/ab", new_path="/memories/z")
    assert own.texts() == {"/x/y/1": "a/1", "/x/y/b/2": "a/b/2", "/z": "ab"}
    notes = api.every(own.notes_url)
    assert [note["id"] for note in notes] == ids
    moves = own.versions(operation="modified", order="asc")
    assert [(v["id"], v["path"]) for v in moves] == [
        (note["memory_version_id"], note["path"]) for note in notes
    ]


def test_rename_never_overwrites_or_swallows(tool):
    def error(old, new):
        return tool.fails("rename", old_path=f"/memories/{old}", new_path=f"/memories/{new}")

    own = write(tool, "a/1", "b/2", "c")
    assert error("x", "y") == "Error: The path /memories/x does not exist"
    for taken in "b", "c", "a":
        assert error("a", taken) == f"Error: The destination /memories/{taken} already exists"
    assert "into itself" in error("a", "a/inner")
    assert "/memories/c is a file" in error("a", "c/inner")
    assert len(own.versions()) == 3


def test_a_rename_that_fails_half_way_moves_nothing(tool, monkeypatch):
    monkeypatch.setattr("memories.notes.folders.BATCH", 1)
    own = write(tool, "a/1", "a/" + "z" * 1000)
    assert "1,024" in tool.fails("rename", old_path="/memories/a", new_path="/memories/" + "b" * 50)
    assert (own.paths(depth=1), len(own.versions())) == (["/a/"], 2)


def test_hundreds_of_notes_move_and_go_in_a_few_statements(
    api, tool, django_assert_max_num_queries
):
    for batch in range(3):
        api.save(*(f"{batch} {n}" for n in range(100)))
    with django_assert_max_num_queries(90):
        tool("rename", old_path="/memories/notes", new_path="/memories/old")
    assert len(Shelf.own(api).paths(path_prefix="/old/")) == 300
    with django_assert_max_num_queries(90):
        tool("delete", path="/memories/old")
    assert api.found("1") == []
    assert api.tenant.stores.get().note_count == 0


@pytest.fixture
def large(tool, monkeypatch):
    """A folder that takes three transactions."""
    monkeypatch.setattr(folders, "BATCH", 2)
    return write(tool, *(f"a/{n}" for n in range(5)), "other")


def interrupt(monkeypatch, action):
    """Run `action` once, between a command's first two transactions."""
    step = folders.step

    def first_step(change):
        monkeypatch.setattr(folders, "step", step)
        action()
        return step(change)

    monkeypatch.setattr(folders, "step", first_step)


def crash(tool, monkeypatch, command):
    interrupt(monkeypatch, lambda: 1 / 0)
    assert tool.send(**command).status == 500
    assert FolderChange.objects.exists()


@pytest.mark.parametrize("command, left", [(RENAME, 6), (DELETE, 1)])
def test_housekeeping_completes_a_command_that_a_crash_cut_short(
    api, tool, large, monkeypatch, command, left
):
    crash(tool, monkeypatch, command)
    folders.finish_changes()
    assert not FolderChange.objects.exists()
    assert (large.paths(path_prefix="/a/"), len(large.paths())) == ([], left)
    assert len(api.found("any")) == api.tenant.stores.get().note_count == left
    authors = [version["created_by"] for version in large.versions()]
    assert authors == authors[:1] * 11


@pytest.mark.parametrize("path", ["/memories", "/memories/b"])
def test_a_view_never_shows_half_a_move(tool, large, monkeypatch, path):
    crash(tool, monkeypatch, RENAME)
    shown = tool("view", path=path)
    assert "/memories/a" not in shown and shown.count("3B\t/memories/b/") == 5


def test_a_search_never_shows_half_a_deletion(api, tool, large, monkeypatch):
    api.save({"text": "pinned", "topic": "a/z", "pinned": True})
    crash(tool, monkeypatch, DELETE)
    large.write("/a/9", "new")
    assert sorted(api.found("pinned")) == ["new", "other"]
    assert api.found("any", topics=["a"]) == ["new"]


def test_a_note_written_during_a_deletion_stays(tool, large, monkeypatch):
    interrupt(monkeypatch, lambda: large.write("/a/9"))
    tool(**DELETE)
    assert large.paths() == ["/a/9", "/other"]


def test_a_path_taken_during_a_move_is_not_overwritten(tool, large, monkeypatch):
    interrupt(monkeypatch, lambda: large.write("/b/2", "new"))
    assert "/memories/a still has 1 of its files" in tool.fails(**RENAME)
    moved = {f"/b/{n}": f"a/{n}" for n in range(5)}
    assert large.texts() == moved | {"/a/2": "a/2", "/b/2": "new", "/other": "other"}


def test_a_password_in_the_last_note_stops_a_move_before_it_starts(api, tool, large):
    large.write("/a/9", "correct horse")
    api.post("/v1/saved_passwords", {"name": "Wi-Fi", "value": "correct horse"}).ok()
    assert tool.fails(**RENAME) == f"Error: {PASSWORD}"
    assert large.paths(path_prefix="/b/") == []


def test_a_large_folder_moves_to_another_store_only_if_all_of_it_fits(api, large, store):
    tool = Tool(api, task_id=new_task(api, store.resource())["id"])
    command = RENAME | {"new_path": "/memories/@customer-notes/b"}
    shared = api.tenant.stores.filter(public_id=store.id)
    shared.update(note_count=9996)
    assert "no room" in tool.fails(**command)
    shared.update(note_count=9995)
    tool(**command)
    assert (large.paths(), store.paths()) == (["/other"], [f"/b/{n}" for n in range(5)])

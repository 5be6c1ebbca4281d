"""`delete` and `rename`."""

from tests.stores.helpers import Shelf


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

"""What the tool refuses, and whose fault that is."""

import pytest

from tests.stores.helpers import FILE, Shelf, Tool, every_write

OUTSIDE = ["", "/", "a.md", "/memoriesX", "/memoriesX/a", "/Memories/a", "/memories/../a"]
MALFORMED = ["a/../b", "./a", "/a", "a\\b", "a\x00", "a" * 5000]
ENCODED = ["%2e%2e/a", "%252E%252E%252Fa", "a%5cb"]


def test_paths_stay_under_the_root(api, tool):
    tool.write(FILE)
    for path in OUTSIDE + [f"/memories/{rest}" for rest in MALFORMED + ENCODED]:
        for command, fields in [*every_write(path), ("view", {"path": path})]:
            assert "path" in tool.fails(command, **fields)
    assert len(Shelf.own(api).versions()) == 1
    assert tool.write("/memories/50%25 off..md")


@pytest.mark.parametrize("root", ["/memories", "/memories/"])
def test_the_root_itself_cannot_change(api, tool, root):
    tool.write(FILE)
    for command, fields in every_write(root):
        tool.fails(command, **fields)
    assert Shelf.own(api).texts() == {"/a.md": "text"}


def test_the_models_mistakes_are_results_that_name_the_field(api, tool):
    tool.write(FILE)
    for named, command, fields in [
        ("command", "copy", {}),
        ("command", ["view"], {}),
        ("path", "view", {}),
        ("path", "view", {"path": 7}),
        ("file_text", "create", {"path": FILE, "file_text": None}),
        ("colour", "view", {"path": FILE, "colour": "red"}),
        ("file_text", "str_replace", {"path": FILE, "old_str": "text", "file_text": "new"}),
        ("insert_line", "insert", {"path": FILE, "insert_line": "1", "insert_text": ""}),
    ]:
        assert tool.fails(command, **fields).startswith(f"Error: {named}: ")
    assert api.post("/v1/memory", {"owner_id": "ann"}).ok()["is_error"]
    assert tool("view", path=FILE, file_text="", insert_line=0, old_str=None)


def test_the_callers_mistakes_are_http_errors(api):
    view = {"command": "view", "path": "/memories"}
    for caller in {}, {"owner_id": "a/b"}, {"owner_id": "a", "user_id": "b"}:
        assert "_id" in api.post("/v1/memory", view | caller).error(400)
    assert "task_id" in api.post("/v1/memory", view | {"user_id": "a", "task_id": "x"}).error(400)
    assert api.post("/v1/memory", [view]).status == api.post("/v1/memory").status == 400


def test_a_read_only_key_only_views(tool, reader):
    tool.write(FILE)
    assert Tool(reader).lines(FILE) == ["     1\ttext"]
    assert {Tool(reader).send(name, **fields).status for name, fields in every_write(FILE)} == {403}

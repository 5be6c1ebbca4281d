"""`create`, `str_replace` and `insert`."""

import pytest

from tests.stores.helpers import FILE, Shelf


def text_of(tool):
    return Shelf.own(tool.api).texts()["/a.md"]


def test_create_overwrites_and_the_old_text_stays_in_history(api, tool):
    tool.write(FILE, "tea")
    tool.write(FILE, "coffee")
    own = Shelf.own(api)
    assert own.history() == [("created", "/a.md", "tea"), ("modified", "/a.md", "coffee")]
    assert own.versions()[0]["created_by"]["type"] == "api_actor"
    assert api.found("tea") == ["coffee"]


def test_a_path_is_a_file_or_a_folder(tool):
    tool.write("/memories/a/b")
    for path in "/memories/a", "/memories/a/b/c":
        assert "/memories/a/b is a file" in tool.fails("create", path=path, file_text="")
    assert '"/"' in tool.fails("create", path="/memories/c/", file_text="")


def test_a_replacement_is_literal_and_shows_its_surroundings(tool):
    tool.write(FILE, "1\n2\n3\nx.*\n5\n6\n7\n")
    assert tool("str_replace", path=FILE, old_str="x.*", new_str="\\1 $&") == (
        "The memory file has been edited.\n"
        "     2\t2\n     3\t3\n     4\t\\1 $&\n     5\t5\n     6\t6"
    )
    tool("str_replace", path=FILE, old_str="2\n3\n")
    assert text_of(tool) == "1\n\\1 $&\n5\n6\n7\n"


def test_the_old_text_must_be_there_exactly_once(tool):
    tool.write(FILE, "tea tea\nooo\ntea")
    assert tool.fails("str_replace", path=FILE, old_str="Tea", new_str="") == (
        f"No replacement was performed, old_str `Tea` did not appear verbatim in {FILE}."
    )
    for old, lines in ("tea", "1, 3"), ("oo", "2"):
        assert tool.fails("str_replace", path=FILE, old_str=old, new_str="") == (
            f"No replacement was performed. Multiple occurrences of old_str `{old}` "
            f"in lines: {lines}. Please ensure it is unique"
        )
    assert "old_str" in tool.fails("str_replace", path=FILE, old_str="", new_str="a")
    assert text_of(tool) == "tea tea\nooo\ntea"


@pytest.mark.parametrize(
    ("before", "line", "new", "after"),
    [
        ("a\nb\n", 0, "x", "x\na\nb\n"),
        ("a\nb\n", 2, "x\n", "a\nb\nx\n"),
        ("a\r\nb", 1, "x\ny\n", "a\r\nx\ny\nb"),
        ("a", 1, "x", "a\nx\n"),
        ("", 0, "x", "x\n"),
    ],
)
def test_insert_adds_whole_lines(tool, before, line, new, after):
    tool.write(FILE, before)
    result = tool("insert", path=FILE, insert_line=line, insert_text=new)
    assert (result, text_of(tool)) == (f"The file {FILE} has been edited.", after)


@pytest.mark.parametrize("line", [-1, 3])
def test_insert_names_the_lines_that_there_are(tool, line):
    tool.write(FILE, "a\nb\n")
    assert tool.fails("insert", path=FILE, insert_line=line, insert_text="x") == (
        f"Error: Invalid `insert_line` parameter: {line}. "
        "It should be within the range of lines of the file: [0, 2]"
    )


def test_a_missing_file_cannot_be_edited_and_no_store_is_made(api, tool):
    missing = f"Error: The path {FILE} does not exist"
    assert tool.fails("insert", path=FILE, insert_line=0, insert_text="x") == missing
    error = tool.fails("str_replace", path=FILE, old_str="a")
    assert error == f"{missing}. Please provide a valid path."
    assert not api.tenant.owners.exists()


def test_an_edit_cannot_outgrow_a_note(tool):
    tool.write(FILE, "a" * 102_400)
    assert "102,400" in tool.fails("insert", path=FILE, insert_line=0, insert_text="x")
    assert "102,400" in tool.fails("create", path="/memories/b", file_text="a" * 102_401)

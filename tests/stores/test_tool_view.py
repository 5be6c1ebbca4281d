import pytest

from tests.stores.helpers import FILE, Tool


def test_an_empty_root_can_be_viewed_and_makes_nothing(api, tool):
    assert tool("view", path="/memories") == (
        "Here're the files and directories up to 2 levels deep in /memories, "
        "excluding hidden items and node_modules:\n0B\t/memories"
    )
    assert tool.lines("/memories/") == ["0B\t/memories"]
    assert not api.tenant.owners.exists()


def test_a_folder_shows_two_levels_without_hidden_items(tool):
    for path in "b/c/d/e", "b/c/f", "b/g", "b/.h", ".git/i", "node_modules/j":
        tool.write(f"/memories/{path}", "1234")
    tool.write(FILE, "a" * 1536)
    assert tool.lines("/memories") == [
        "1.5K\t/memories",
        "1.5K\t/memories/a.md",
        "16B\t/memories/b/",
        "8B\t/memories/b/c/",
        "4B\t/memories/b/g",
    ]
    assert tool.lines("/memories/b/c/") == [
        "8B\t/memories/b/c",
        "4B\t/memories/b/c/d/",
        "4B\t/memories/b/c/d/e",
        "4B\t/memories/b/c/f",
    ]


def test_a_crowded_folder_is_a_count_and_can_be_paged(api, tool):
    for batch in range(5):
        api.save(*(f"{batch}{n:03}" for n in range(100)))
    tool.write("/memories/user.md")
    assert tool.lines("/memories")[1:] == [
        "2.0K\t/memories/notes/ (500 files; view this folder to list them)",
        "4B\t/memories/user.md",
    ]
    assert "Truncated" in tool.lines("/memories/notes")[-1]
    assert len(tool.lines("/memories/notes", view_range=[402, -1])) == 100


def test_a_file_has_numbered_lines(tool):
    assert tool.write(FILE, "one\r\n\ntwo\u2028 \n") == f"File created successfully at: {FILE}"
    assert tool("view", path=FILE, view_range=None) == (
        f"Here's the content of {FILE} with line numbers:\n"
        "     1\tone\r\n     2\t\n     3\ttwo\u2028 "
    )


@pytest.mark.parametrize(
    ("view_range", "expected"),
    [([2, 3], "bc"), ([3, -1], "cd"), ([0, 1], "a"), ([4, 99], "d"), ([8, 9], ""), ([], "abcd")],
)
def test_a_range_is_inclusive_and_clamped(tool, view_range, expected):
    tool.write(FILE, "a\nb\nc\nd")
    lines = tool.lines(FILE, view_range=view_range)
    assert lines == [f"{'abcd'.index(letter) + 1:6}\t{letter}" for letter in expected]


def test_a_bad_range_is_named(tool):
    tool.write(FILE)
    for view_range in [3, 2], [1], [1, 2, 3], ["1", "2"], "1-2":
        assert tool.fails("view", path=FILE, view_range=view_range).startswith("Error: view_range")


@pytest.mark.parametrize("text", ["a line\n" * 5000, "a" * 50_000], ids=["lines", "one line"])
def test_a_long_view_is_cut_and_says_so(tool, text):
    tool.write(FILE, text)
    shown = tool("view", path=FILE)
    assert 15_000 < len(shown) <= 16_000
    assert "Truncated at 16,000 characters" in shown


def test_what_is_missing_or_someone_elses_does_not_exist(api, tool):
    Tool(api, "bob").write(FILE)
    for path in FILE, "/memories/outsider.md":
        message = f"The path {path} does not exist. Please provide a valid path."
        assert tool.fails("view", path=path) == message


def test_a_folder_of_many_entries_is_paged_in_order_with_its_whole_size(api, tool):
    for batch in range(6):
        api.save(*({"text": "ten letter", "topic": f"{batch}{n:02}"} for n in range(100)))
    count = "(1 file; view this folder to list them)"
    assert tool.lines("/memories", view_range=[1, 2]) == [
        "5.9K\t/memories",
        f"10B\t/memories/000/ {count}",
    ]
    last = tool.lines("/memories", view_range=[600, 2**63 + 1])
    assert last == [f"10B\t/memories/{name}/ {count}" for name in (598, 599)]

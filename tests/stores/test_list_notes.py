import pytest

from tests.stores.helpers import ANTHROPIC, Tool, invalid, sha256

PATHS = ["/B", "/a b", "/a.md", "/a/b/c", "/a/b/d", "/a/x", "/a0", "/a_/y", "/é/😀/z", "/～", "/😀"]


@pytest.fixture
def filled(store):
    for path in reversed(PATHS):
        store.write(path)
    return store


@pytest.mark.parametrize("limit", [1, 3, 1000])
def test_notes_and_folders_come_in_path_order(filled, limit):
    assert filled.paths(limit=limit) == filled.paths(limit=limit, depth=0) == PATHS
    top = ["/B", "/a b", "/a.md", "/a/", "/a0", "/a_/", "/é/", "/～", "/😀"]
    assert filled.paths(limit=limit, depth=1) == top
    assert filled.paths(limit=limit, path_prefix="/a/") == ["/a/b/c", "/a/b/d", "/a/x"]
    assert filled.paths(limit=limit, path_prefix="/a/", depth=1) == ["/a/b/", "/a/x"]
    assert filled.paths(limit=limit, path_prefix="/e\u0301/", depth=1) == ["/é/😀/"]


def test_a_prefix_is_a_whole_folder_in_its_own_case(filled):
    for prefix in "/A/", "/a.md/", "/_/", "/%/":
        assert filled.paths(path_prefix=prefix) == filled.paths(path_prefix=prefix, depth=1) == []


def test_a_folder_has_a_type_and_a_path_and_a_note_its_text_on_request(api, store):
    store.write("/a/b")
    note = store.write("/c", "tea")
    folder = {"type": "memory_prefix", "path": "/a/"}
    assert api.get(store.notes_url, depth=1).ok() == {"data": [folder, note], "next_page": None}
    assert api.every(store.notes_url, depth=1, view="full") == [folder, note | {"content": "tea"}]


def test_a_page_holds_100_or_with_texts_20(api, own):
    api.save(*map(str, range(100)))
    sizes = [len(api.get(own.notes_url, **query).ok()["data"]) for query in ({}, {"view": "full"})]
    assert sizes == [100, 20]
    assert "20" in invalid(api.get(own.notes_url, view="full", limit=21))
    clamped = api.get(own.notes_url, view="full", limit=100, headers=ANTHROPIC).ok()
    assert len(clamped["data"]) == 20
    assert clamped["next_page"]


def test_paging_survives_changes_between_pages(api, filled):
    first = api.get(filled.notes_url, limit=2).ok()
    filled.delete(first["data"][1]).ok()
    filled.write("/a c")
    second = api.get(filled.notes_url, limit=2, page=first["next_page"]).ok()
    assert [note["path"] for note in second["data"]] == ["/a c", "/a.md"]


def test_a_bad_parameter_is_named(api, store):
    for name, values in {
        "path_prefix": ["", "/a", "a/", "//", "/a/../"],
        "depth": ["2", "-1", ""],
        "limit": ["0", "1001"],
    }.items():
        for value in values:
            assert invalid(api.get(store.notes_url, **{name: value})).startswith(name)
    assert invalid(api.get(store.notes_url, page="nonsense")) == "That cursor is not valid."


def test_saved_memories_and_tool_files_are_notes_of_the_own_store(api, own):
    Tool(api).write("/memories/user.md")
    saved, written = api.every(own.notes_url)
    assert saved["path"].startswith("/notes/")
    assert (saved["content_sha256"], written["path"]) == (sha256("Drinks green tea"), "/user.md")

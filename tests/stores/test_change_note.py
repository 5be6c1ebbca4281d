import pytest

from tests.stores.helpers import at, if_unchanged, invalid, refusal, sha256

LATER = "2090-01-01T00:00:00.000Z"
STALE = (409, "memory_precondition_failed_error", "memory_precondition_failed")


@pytest.fixture
def note(store):
    return store.write("/a.md", "Fridays")


def test_a_new_text_is_a_new_version_and_searchable_at_once(api, store, note):
    with at(LATER):
        changed = store.change(note, content="Mondays!", path=None).ok()
    assert changed == note | {
        "memory_version_id": store.versions()[0]["id"],
        "content_sha256": sha256("Mondays!"),
        "content_size_bytes": 8,
        "updated_at": LATER,
    }
    assert store.history() == [("created", "/a.md", "Fridays"), ("modified", "/a.md", "Mondays!")]
    assert store.found("Fridays") == ["Mondays!"]
    assert api.post(store.note_url(note), {"content": ""}, view="full").ok()["content"] == ""


def test_a_move_keeps_the_id_and_frees_the_old_path(store, note):
    moved = store.change(note, path="/a.md/cafe\u0301", content=None).ok()
    assert (moved["id"], moved["path"]) == (note["id"], "/a.md/café")
    store.change(note, path="/b.md", content="Both").ok()
    store.write("/a.md", "Another")
    assert store.texts() == {"/a.md": "Another", "/b.md": "Both"}
    assert len(store.versions(memory_id=note["id"])) == 3


@pytest.mark.parametrize("path", ["/b/c", "/b", "/b/c/d"])
def test_the_new_path_must_be_free(store, note, path):
    store.write("/b/c", "Other")
    assert refusal(store.change(note, path=path, content="New"))[2] == "memory_path_conflict"
    assert store.texts() == {"/a.md": "Fridays", "/b/c": "Other"}


def test_no_change_saves_no_version(store, note):
    nulls = dict.fromkeys(["path", "content", "precondition"])
    for body in {}, nulls, {"path": "/a.md", "content": "Fridays"}:
        assert store.change(note, **body).ok() == note
    assert len(store.versions()) == 1


def test_a_precondition_refuses_a_stale_change_but_not_a_retry(store, note):
    read = if_unchanged("Fridays")
    landed = store.change(note, content="Mondays", precondition=read).ok()
    assert store.change(note, content="Mondays", precondition=read).ok() == landed
    assert refusal(store.change(note, content="Sundays", precondition=read)) == STALE
    assert refusal(store.change(note, content="Mondays", path="/b", precondition=read)) == STALE
    assert store.texts() == {"/a.md": "Mondays"}


def test_a_bad_field_is_named(store, note):
    good = if_unchanged("Fridays")
    for field, value in [
        ("path", "b.md"),
        ("path", ""),
        ("content", "a" * 102_401),
        ("precondition", good | {"content_sha256": sha256("Fridays").upper()}),
        ("precondition", good | {"content_sha256": sha256("Fridays") + "\n"}),
        ("precondition", good | {"type": "etag"}),
        ("precondition", {"type": "content_sha256"}),
        ("precondition", {}),
        ("precondition", "abc"),
    ]:
        assert invalid(store.change(note, **{field: value})).startswith(field)

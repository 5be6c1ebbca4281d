from tests.stores.helpers import if_unchanged, refusal


def restore(store, note, body=None):
    return store.api.post(store.version_url(note) + "/restore", body, view="full")


def test_a_version_comes_back_with_its_path_as_a_new_version(store):
    note = store.write("/a", "tea")
    store.change(note, content="coffee", path="/b").ok()
    restored = restore(store, note).ok()
    assert (restored["id"], restored["path"], restored["content"]) == (note["id"], "/a", "tea")
    assert store.history()[1:] == [("modified", "/b", "coffee"), ("modified", "/a", "tea")]
    assert store.found("tea") == ["tea"]
    assert restore(store, note).ok() == restored


def test_restoring_undoes_a_move_unless_the_path_is_taken(store):
    note = store.write("/a", "tea")
    store.change(note, path="/b").ok()
    rival = store.write("/a", "milk")
    assert refusal(restore(store, note))[2] == "memory_path_conflict"
    store.delete(rival).ok()
    restore(store, note).ok()
    assert store.texts() == {"/a": "tea"}


def test_a_deleted_note_returns_with_its_id_if_its_path_is_free(store):
    note = store.write("/a", "tea")
    store.delete(note).ok()
    rival = store.write("/a/b")
    assert refusal(restore(store, note))[2] == "memory_path_conflict"
    store.delete(rival).ok()
    assert restore(store, note).ok()["id"] == note["id"]
    assert store.texts() == {"/a": "tea"}
    assert [v[0] for v in store.history(memory_id=note["id"])] == ["created", "deleted", "created"]


def test_a_deletion_or_a_redacted_version_has_nothing_to_restore(api, store):
    note = store.write("/a")
    store.delete(note).ok()
    api.post(store.version_url(note) + "/redact").ok()
    for version in store.versions():
        assert "no text" in restore(store, {"memory_version_id": version["id"]}).error(409)
    assert store.paths() == []


def test_a_precondition_guards_a_restore(store):
    note = store.write("/a", "tea")
    store.change(note, content="coffee").ok()
    stale = restore(store, note, {"precondition": if_unchanged("milk")})
    assert refusal(stale)[2] == "memory_precondition_failed"
    assert restore(store, note, {"precondition": if_unchanged("coffee")}).ok()["content"] == "tea"

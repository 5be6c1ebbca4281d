from tests.stores.helpers import invalid, refusal, sha256


def test_a_deleted_note_leaves_search_and_keeps_its_history(api, store):
    note = store.write("/a.md", "tea")
    assert store.delete(note).ok() == {"type": "memory_deleted", "id": note["id"]}
    assert api.get(store.note_url(note)).status == store.delete(note).status == 404
    assert store.paths() == store.found("tea") == []
    assert store.history() == [("created", "/a.md", "tea"), ("deleted", "/a.md", None)]
    deletion = store.versions()[0]
    assert deletion["content_sha256"] is deletion["content_size_bytes"] is None
    assert store.write("/a.md")["id"] != note["id"]


def test_an_expected_hash_guards_the_delete(store):
    note = store.write("/a.md", "tea")
    answer = store.delete(note, expected_content_sha256=sha256("coffee"))
    assert refusal(answer) == (
        409,
        "memory_precondition_failed_error",
        "memory_precondition_failed",
    )
    for bad in "", "abc", sha256("tea").upper():
        assert "expected_content_sha256" in invalid(store.delete(note, expected_content_sha256=bad))
    assert store.delete(note, expected_content_sha256=sha256("tea")).ok()

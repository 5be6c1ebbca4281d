from tests.stores.helpers import ARCHIVED, at, refusal

LATER = "2090-01-01T00:00:00.000Z"


def test_archiving_sets_two_times_once(api, store):
    before = api.get(store.url).ok()
    with at(LATER):
        archived = store.archive()
    assert archived == before | {"archived_at": LATER, "updated_at": LATER}
    assert store.archive() == api.get(store.url).ok() == archived


def test_an_archived_store_can_be_read_searched_and_redacted_but_not_written(api, store):
    note = store.write("/a.md", "old")
    store.change(note, content="new").ok()
    store.archive()
    for answer in [
        store.try_write("/b.md"),
        store.change(note, content="newer"),
        store.delete(note),
        api.post(store.version_url(note) + "/restore"),
    ]:
        assert refusal(answer)[:2] == (400, "invalid_request_error")
        assert answer.error(400) == ARCHIVED
    api.post(store.version_url(note) + "/redact").ok()
    assert store.history() == [("created", None, None), ("modified", "/a.md", "new")]
    assert store.texts() == {"/a.md": "new"}
    assert store.found("new") == ["new"]


def test_an_own_store_cannot_be_archived(api, own):
    answer = api.post(own.url + "/archive")
    assert refusal(answer)[:2] == (409, "conflict_error")
    assert answer.error(409) == "A worker's own memory cannot be archived."
    assert answer.headers["x-should-retry"] == "false"

from tests.stores.helpers import ARCHIVED, Shelf, at, invalid

LATER = "2090-01-01T00:00:00.000Z"


def test_what_is_given_changes_and_moves_the_time(api, store):
    before = api.post(store.url, {"description": "Old"}).ok()
    with at(LATER):
        after = api.post(store.url, {"name": "Clients", "description": ""}).ok()
    assert after == before | {"name": "Clients", "description": "", "updated_at": LATER}
    assert api.get(store.url).ok() == after


def test_nulls_repeats_and_notes_leave_a_store_as_it_was(api):
    store = Shelf.new(api, "a", description="b", metadata={"c": "d"})
    before = api.get(store.url).ok()
    with at(LATER):
        store.write("/a.md")
        for body in {}, dict.fromkeys(["name", "description", "metadata"]), {"name": "a"}:
            assert api.post(store.url, body).ok() == before


def test_labels_are_set_removed_or_left(api):
    store = Shelf.new(api, metadata={"keep": "1", "set": "1", "drop": "1"})
    labels = {"set": "2", "new": "", "drop": None, "never": None}
    changed = api.post(store.url, {"metadata": labels}).ok()
    assert changed["metadata"] == {"keep": "1", "set": "2", "new": ""}


def test_16_labels_may_be_sent_and_16_remain(api):
    store = Shelf.new(api, metadata={str(n): "v" for n in range(16)})
    assert "16" in invalid(api.post(store.url, {"name": "New", "metadata": {"more": "v"}}))
    assert "16" in invalid(api.post(store.url, {"metadata": dict.fromkeys(map(str, range(17)))}))
    swapped = api.post(store.url, {"metadata": {"0": None, "more": "v"}}).ok()
    assert (len(swapped["metadata"]), swapped["name"]) == (16, "Customer notes")


def test_a_bad_field_is_named(api, store):
    for field, value in ("name", ""), ("name", "a\n"), ("description", "a" * 1025):
        assert invalid(api.post(store.url, {field: value})).startswith(field)


def test_an_archived_store_takes_no_change(api, store):
    store.archive()
    assert api.post(store.url, {"name": "New"}).error(400) == ARCHIVED

import pytest

from tests.stores.helpers import STORES, Shelf, at, invalid

OTHER_ORDER = (
    "That cursor was made with another order. Use the same one, or read the first page again."
)


def names(api, **query):
    return "".join(store["name"] for store in api.every(STORES, **query))


@pytest.fixture
def abcd(api, outsider):
    Shelf.new(outsider, "x")
    for name, millisecond in zip("abcd", "1223", strict=True):
        with at(f"2026-01-01T12:00:00.00{millisecond}Z"):
            Shelf.new(api, name)


@pytest.mark.parametrize("limit", [1, 2, 4, 100])
def test_pages_keep_the_order_of_stores_made_in_one_millisecond(api, abcd, limit):
    assert names(api, limit=limit) == names(api, limit=limit, order="desc") == "dcba"
    assert names(api, limit=limit, order="asc") == "abcd"


def test_a_page_holds_20_and_the_last_has_no_next(api):
    for _ in range(21):
        Shelf.new(api)
    page = api.get(STORES).ok()
    assert len(page["data"]) == 20
    assert api.get(STORES, page=page["next_page"], limit=1).ok()["next_page"] is None


@pytest.mark.parametrize(
    ("bound", "time", "expected"),
    [
        ("gt", "12:00:00.002Z", "d"),
        ("gt", "14:00:00.001+02:00", "dcb"),
        ("lt", "07:00:00.002-05:00", "a"),
        ("lt", "12:00:00.002999Z", "a"),
        ("gte", "12:00:00.002Z", "dcb"),
        ("gte", "12:00:00.003+00:00", "d"),
        ("lte", "12:00:00.002Z", "cba"),
    ],
)
def test_times_compare_to_the_millisecond(api, abcd, bound, time, expected):
    assert names(api, **{f"created_at[{bound}]": f"2026-01-01T{time}"}) == expected


def test_archived_stores_are_listed_on_request(api):
    Shelf.new(api, "a").archive()
    Shelf.new(api, "b")
    assert names(api) == names(api, include_archived="false") == "b"
    assert names(api, include_archived="true") == "ba"


def test_an_own_store_is_made_by_the_first_write_and_named_after_its_owner(api, tool):
    Shelf.new(api, "S")
    api.search("tea")
    tool("view", path="/memories")
    assert names(api) == "S"
    tool.write("/memories/a.md")
    api.save("Drinks tea")
    assert (names(api), names(api, kind="own"), names(api, kind="shared")) == ("annS", "ann", "S")


def test_a_bad_filter_is_named(api):
    for name, values in {
        "limit": ["0", "101", "ten", "1.5", ""],
        "order": ["newest"],
        "kind": ["all"],
        "include_archived": ["1", "True", ""],
        "created_at[gt]": [
            "yesterday",
            "2026-01-01",
            "2026-01-01T00:00:00",
            "2026-13-01T00:00:00Z",
        ],
        "created_at[gte]": ["2026-01-01T00:00:00+02:00"],
        "created_at[lte]": ["2026-01-01T00:00:00-02:00"],
    }.items():
        for value in values:
            assert invalid(api.get(STORES, **{name: value})).startswith(name)


def test_a_cursor_fits_only_its_list_and_order(api, abcd, store):
    page = api.get(STORES, limit=1).ok()["next_page"]
    assert api.get("/api" + STORES, page=page).ok()["data"]
    assert invalid(api.get(STORES, page=page, order="asc")) == OTHER_ORDER
    for url, cursor in (STORES, "x" + page), (store.versions_url, page), (store.notes_url, page):
        assert invalid(api.get(url, page=cursor)) == "That cursor is not valid."

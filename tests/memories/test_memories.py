"""Listing, reading, correcting and forgetting saved memories."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.models import Version


@pytest.fixture
def url(api):
    return "/v1/memories/" + api.save("Drinks green tea")["stored"][0]["id"]


def listed(api, user_id="ann", **query):
    return [memory["text"] for memory in api.every("/v1/memories", user_id=user_id, **query)]


def test_pages_of_any_size_list_newest_first_and_keep_a_batchs_order(api):
    days = [3, 1, 2, 2, 2, 1, 3, 2]
    api.save(*({"text": str(n), "occurred_at": f"2025-01-0{d}"} for n, d in enumerate(days)))

    @given(st.integers(1, 9))
    def check(limit):
        assert listed(api, limit=limit) == list("60743251")

    check()


def test_the_list_filters_by_topic_and_time(api):
    api.save(
        {"text": "a", "topic": "work", "occurred_at": "2025-01-01T20:00:00Z"},
        {"text": "b", "topic": "Work", "occurred_at": "2025-01-02"},
        {"text": "c", "topic": "workout", "occurred_at": "2025-01-03"},
    )
    assert listed(api, topic="work") == ["a"]
    assert listed(api, since="2025-01-02", before="2025-01-03") == ["b"]
    assert listed(api, since="2025-01-02", timezone="Asia/Tokyo") == ["c", "b", "a"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({}, "user_id"),
        ({"user_id": "ann", "since": "soon"}, "since"),
        ({"user_id": "ann", "limit": "0"}, "limit"),
        ({"user_id": "ann", "page": "nonsense"}, "That cursor is not valid."),
    ],
)
def test_a_bad_list_query_is_named(api, query, cause):
    assert cause in api.get("/v1/memories", **query).error(400)


def test_a_correction_is_searchable_at_once_and_keeps_the_rest(api, url):
    before = api.get(url).ok()
    after = api.patch(url, {"text": "Drinks black coffee", "topic": "drinks"}).ok()
    assert after == api.get(url).ok()
    assert after["path"] == before["path"].replace("/notes/", "/drinks/")
    assert after["occurred_at"] == before["occurred_at"]
    [found] = api.search("green coffee")["memories"]
    assert (found["text"], found["relevance"]["matched"]) == ("Drinks black coffee", ["coffee"])
    history = Version.objects.order_by("id").values_list("content", flat=True)
    assert list(history) == ["Drinks green tea", "Drinks black coffee"]


def test_an_expiry_can_be_set_and_lifted(api, url):
    api.patch(url, {"expires_at": "2020-01-01"}).ok()
    assert api.found("tea") == []
    api.patch(url, {"expires_at": None}).ok()
    assert api.found("tea") == ["Drinks green tea"]


def test_forgetting_redacts_all_of_the_history(api, url):
    api.patch(url, {"text": "Drinks coffee"}).ok()
    api.delete(url).ok()
    assert (api.found("drinks"), api.get(url).status, api.delete(url).status) == ([], 404, 404)
    assert list(Version.objects.values_list("content", "path", "sha256")) == [(None,) * 3] * 3


def test_a_replaced_memory_can_still_be_forgotten(api, url):
    api.save({"text": "Drinks coffee", "replaces": api.get(url).ok()["path"]})
    api.delete(url).ok()
    assert not Version.objects.filter(content="Drinks green tea").exists()


def test_an_outsider_or_another_user_reaches_nothing(api, outsider, url):
    for caller, query in (outsider, {}), (api, {"user_id": "bob"}):
        assert caller.get(url, **query).status == 404
        assert caller.patch(url, {"text": "x"}, **query).status == 404
        assert caller.delete(url, **query).status == 404
    assert listed(outsider) == []
    assert listed(api) == ["Drinks green tea"]

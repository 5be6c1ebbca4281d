from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.preferences.conftest import User

ORDER = {
    "kind": "order_completed",
    "domain": "food",
    "persons": ["self"],
    "text": "Ordered Chicken Biryani from Meghana Foods",
    "payload": {
        "restaurant": "Meghana Foods",
        "items": [{"name": "Chicken Biryani", "cuisine": "biryani"}],
        "total": 540,
    },
    "occurred_at": "2026-07-07T20:05:00+05:30",
}


def texts(user, **options):
    return [event["text"] for event in user.post("/v1/events/search", **options).ok()["events"]]


def test_an_event_is_listed_and_found(ann):
    (logged,) = ann.log(ORDER)
    (event,) = ann.listed("events")
    assert (event["id"], event["payload"]) == (logged["id"], ORDER["payload"])
    assert event["occurred_at"] == "2026-07-07T14:35:00.000Z"
    answer = ann.api.search("biryani")
    assert answer["events"][0]["relevance"]["matched"] == ["biryani"]
    assert ORDER["text"] in answer["context"]
    assert texts(ann, query="skiing") == texts(User(ann.api, "bob"), query="biryani") == []


def test_search_and_the_list_filter(ann):
    ann.log(
        {"kind": "order", "domain": "food", "text": "tea one", "occurred_at": "2026-01-01"},
        {"kind": "order", "domain": "Shop", "text": "tea two", "occurred_at": "2026-02-01"},
        {"kind": "refund", "domain": "shop", "text": "tea three", "occurred_at": "2026-03-01"},
    )
    assert texts(ann) == ["tea three", "tea two", "tea one"]
    for filters, expected in [
        ({"kind": "refund"}, ["tea three"]),
        ({"kind": "order", "domain": "SHOP"}, ["tea two"]),
        ({"kind": "other"}, []),
        ({"since": "2026-01-02", "before": "2026-03-01"}, ["tea two"]),
    ]:
        assert texts(ann, **filters) == texts(ann, query="tea", limit=1, **filters) == expected
        assert [event["text"] for event in ann.listed("events", **filters)] == expected


def test_a_retry_is_harmless(ann):
    logged = ann.log(*[ORDER | {"id": "o1"}] * 2) + ann.log(ORDER | {"id": "o1"})
    assert [result["action"] for result in logged] == ["created", "unchanged", "unchanged"]
    assert len({result["id"] for result in logged}) == len(ann.listed("events")) == 1
    assert ann.listed("preferences") == []


def test_racing_retries_log_one_event(server):
    user = User(server.api, "racing-events")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(user.log, [ORDER | {"id": "o1"}] * 6))
    assert len(user.listed("events")) == 1
    assert user.listed("preferences", history="true") == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "episodes"),
        ({"episodes": [], "events": []}, "episodes"),
        ({"events": [ORDER, {}]}, "events[1]"),
        ({"events": [ORDER | {"payload": []}]}, "payload"),
        ({"events": [ORDER | {"occurred_at": "yesterday"}]}, "occurred_at"),
        ({"events": [{"text": "x"}] * 501}, "500"),
        ({"events": [{"payload": {"items": list(map(str, range(10_001)))}}]}, "10,000 signals"),
    ],
)
def test_a_bad_batch_stores_nothing(ann, body, cause):
    assert cause in ann.post("/v1/events", **body).error(400)
    assert ann.listed("events") == []


def test_an_ambiguous_person_does_not_cost_the_event(ann):
    ann.meet("Dana", "sister")
    ann.meet("Diana", "sister")
    (logged,) = ann.log(ORDER | {"persons": ["sister", "Dana"]})
    assert logged["unresolved"][0]["ref"] == "sister"
    assert [person["name"] for person in ann.listed("events")[0]["persons"]] == ["Dana"]


def test_deleting(ann, outsider):
    (logged,) = ann.log(ORDER)
    path = f"/v1/events/{logged['id']}"
    outsider.delete(path).error(404)
    ann.api.delete(path, user_id="bob").error(404)
    ann.api.delete(path).ok()
    ann.api.delete(path).error(404)
    assert texts(ann, query="biryani") == texts(ann) == []


def test_an_id_that_two_users_gave_needs_the_user(ann):
    bob = User(ann.api, "bob")
    for user in ann, bob:
        user.log(ORDER | {"id": "orders/1"})
    assert "user_id" in ann.api.delete("/v1/events/orders/1").error(409)
    ann.api.delete("/v1/events/orders/1", user_id="ann").ok()
    assert (len(ann.listed("events")), len(bob.listed("events"))) == (0, 1)


@pytest.mark.parametrize(
    "asked",
    [
        {"query": "ramen"},
        {"query": "yesterday"},
        {"query": "ramen", "since": "2026-06-30", "before": "2026-06-30T09:00:00Z"},
    ],
)
@pytest.mark.parametrize("labels", [{"kind": "refund"}, {"kind": "refund", "domain": "food"}])
def test_a_filter_finds_its_events_among_many_better_matches(ann, asked, labels):
    early, late = ({"occurred_at": f"2026-06-30T{hour}:00:00Z"} for hour in ("08", "20"))
    wanted = {"kind": "refund", "domain": "food", "text": "Money back for the cold ramen"}
    ann.log(wanted | early, {"text": "ramen"} | early, *[{"text": "ramen"} | late] * 40)
    found = ann.post("/v1/events/search", limit=5, **asked, **labels).ok()["events"]
    assert [event["text"] for event in found] == [wanted["text"]]
    assert not ann.post("/v1/events/search", kind="refund", domain="x", **asked).ok()["events"]

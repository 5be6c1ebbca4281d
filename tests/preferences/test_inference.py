from datetime import date, timedelta

import pytest

from preferences.events.search import events_behind
from preferences.models import Assertion


def order(day, clock="20:00:00-08:00", item="Ramen", **more):
    when = f"{date(2026, 1, 1) + timedelta(days=day)}T{clock}"
    return {"kind": "order", "payload": {"item": item}, "occurred_at": when, **more}


def habits(user):
    return user.listed("preferences", history="true")


def test_three_evening_orders_make_an_evening_habit(ann):
    ann.log(order(0), order(1, item="ramen"))
    assert habits(ann) == []
    ann.log(order(2, item="RAMEN"))
    assert ann.lines(at="2026-01-03T20:00:00-08:00") == [
        "- You: likes item: RAMEN (in the evening, inferred)"
    ]
    assert ann.values(at="2026-01-03T19:59:00-08:00") == []
    assert ann.values(at="2026-01-04T09:00:00-08:00") == []
    assert events_behind(Assertion.objects.get(is_habit=True)).count() == 3


@pytest.mark.parametrize(
    ("days", "start"),
    [([0, 45, 90], 90), ([0, 45, 91], None), ([*range(-900, 1, 100), 10, 20], 20)],
)
def test_three_must_fall_within_90_days(ann, days, start):
    ann.log(*(order(day, "12:00:00.000Z") for day in days))
    expected = [order(start, "12:00:00.000Z")["occurred_at"]] if start else []
    assert [habit["valid_from"] for habit in habits(ann)] == expected


def test_a_time_of_day_needs_80_percent(ann):
    ann.log(order(0), order(1), order(2), order(3, "08:00:00Z"))
    assert [habit["context"] for habit in habits(ann)] == [{}]
    ann.log(order(4))
    assert [habit["context"] for habit in habits(ann)] == [{"time_of_day": "evening"}]


def test_the_zone_decides_and_an_unknown_hour_scopes_nothing(ann):
    ann.log(*(order(day, "23:00:00Z") for day in range(3)), timezone="Asia/Tokyo")
    ann.log(*[{"payload": {"item": "dated"}, "occurred_at": "2026-01-01"}] * 3)
    ann.log(*[{"payload": {"item": "undated"}}] * 3)
    assert [habit["context"] for habit in habits(ann)] == [{}, {}, {"time_of_day": "morning"}]


def test_signals_count_once_an_event(ann):
    items = [{"name": "Dal", "cuisine": "Indian"}, {"name": "dal", "cuisine": "indian"}, "Naan", 7]
    payload = {"items": items, "genre": ["jazz"], "brand": 5, "artist": " ", "colour": "red"}
    ann.log(*[{"payload": payload, "persons": ["self", "me"]}] * 2)
    assert habits(ann) == []
    ann.log({"payload": payload})
    assert sorted((habit["key"], habit["value"]) for habit in habits(ann)) == [
        ("cuisine", "Indian"),
        ("genre", "jazz"),
        ("item", "Dal"),
        ("item", "Naan"),
    ]


@pytest.mark.parametrize(
    ("more", "counts"),
    [
        ({"infer": False}, False),
        ({"kind": "orderCancelled"}, False),
        ({"kind": "item_returned"}, False),
        ({"kind": "payment.failed"}, False),
        ({"kind": "refund", "infer": True}, True),
    ],
)
def test_a_setback_shows_no_liking(ann, more, counts):
    ann.log(*(order(day, **more) for day in range(3)))
    assert len(habits(ann)) == counts


def test_a_habit_decays_from_its_latest_event(ann):
    ann.log(*(order(day) for day in (0, 1, 2, 60)))
    (found,) = ann.held(at=order(240)["occurred_at"])
    assert found["effective_confidence"] == 0.4
    assert ann.values(at=order(280)["occurred_at"]) == []


def test_deleting_an_event_takes_back_what_it_supported(ann):
    first, second, *_ = ann.log(*(order(day, "12:00:00Z") for day in range(4)))
    ann.api.delete(f"/v1/events/{first['id']}").ok()
    assert habits(ann)[0]["valid_from"] == "2026-01-04T12:00:00.000Z"
    ann.api.delete(f"/v1/events/{second['id']}").ok()
    assert habits(ann) == []


def test_a_retracted_habit_returns_only_on_three_newer_events(ann):
    ann.log(*(order(day) for day in (170, 171, 172)))
    assert ann.retract(key="item", value="ramen")["action"] == "retracted"
    ann.log(*(order(day) for day in (160, 161, 175, 190, 191)))
    assert ann.values(at=order(200)["occurred_at"]) == []
    ann.log(order(192))
    assert ann.values(at=order(200)["occurred_at"]) == ["Ramen"]


def test_a_habit_yields_to_what_the_user_said_in_any_domain(ann):
    ann.say("ramen", "dislike", key="item")
    ann.log(*(order(day, domain="food") for day in (190, 191, 192)))
    assert ann.lines(at=order(200)["occurred_at"]) == ["- You: dislikes item: ramen"]


def test_the_list_agrees_with_recall_about_a_habit_that_yields(ann):
    ann.say("ramen", "dislike", key="item")
    ann.log(*[{"domain": "food", "payload": {"item": "ramen"}}] * 3)
    assert [p["polarity"] for p in ann.listed("preferences")] == ["dislike"]


def test_a_stated_like_outlives_the_events(ann):
    logged = ann.log(*[{"payload": {"item": "tea"}}] * 3)
    ann.say("tea", key="item")
    ann.api.delete(f"/v1/events/{logged[0]['id']}").ok()
    assert [found["provenance"] for found in ann.held()] == ["stated"]


def test_many_habits_are_made_renewed_and_taken_back_together(ann):
    basket = {"kind": "order", "payload": {"items": [f"Dish {n}" for n in range(600)]}}
    logged = ann.log(basket, basket, basket) + ann.log(basket)
    held = ann.held(max_per_person=1000)
    assert (len(held), {found["effective_confidence"] for found in held}) == (600, {0.8})
    for event in logged[:2]:
        ann.api.delete(f"/v1/events/{event['id']}").ok()
    assert ann.held() == []

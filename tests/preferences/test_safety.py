"""Nothing is lost to a default, and no saved password gets in."""

import pytest

from longmemory.core import erasures
from preferences.models import Assertion

SECRET = "hunter2-hunter2"


def save_password(ann):
    ann.api.post("/v1/saved_passwords", {"name": "wifi", "value": SECRET}).ok()


@pytest.mark.parametrize(
    "key",
    [
        *("allergy", "Food Allergies", "allergic_to", "lactoseIntolerance", "medical restriction"),
        *("dietary_restrictions", "cannot eat", "alergia", "Unverträglichkeit", "食物过敏"),
        *("알레르기", "アレルギー", "аллергия"),
    ],
)
def test_a_second_allergy_without_a_polarity_keeps_the_first(ann, key):
    for value in "peanuts", "shellfish":
        ann.ops({"op": "assert", "key": key, "value": value})
    held = [(found["value"], found["polarity"]) for found in ann.held()]
    assert held == [("peanuts", "rule"), ("shellfish", "rule")]


def test_a_second_allergy_keeps_one_that_an_earlier_release_stored_as_a_fact(ann):
    ann.ops({"op": "assert", "key": "allergy", "value": "peanuts"})
    Assertion.objects.update(polarity="fact", created_by="")
    ann.ops({"op": "assert", "key": "allergy", "value": "sesame"})
    assert [found["polarity"] for found in ann.held()] == ["rule", "rule"]


@pytest.mark.parametrize(
    "given", [{"key": "home city"}, {"key": "camera sensitivity"}, {"key": "allergist"}]
)
def test_any_other_key_is_a_fact(ann, given):
    for value in "first", "second":
        ann.ops({"op": "assert", "value": value, **given})
    assert ann.values() == ["second"]


def test_a_stop_that_finds_nothing_answers_the_values_in_force(ann):
    ann.say("vegan", "rule", key="diet", domain="food")
    ann.say("keto", "rule", key="diet", valid_until="2026-01-01")
    ann.say("halal", "rule", key="diet", person="wife")
    (stop,) = ann.tell({"topic": "Diet", "value": "veganism", "type": "stop"})
    assert stop == {"index": 0, "action": "not_found", "candidates": ["vegan"]}
    assert ann.retract(key="diet", domain="travel")["candidates"] == ["vegan"]
    assert ann.retract(key="diet", person="nobody")["candidates"] == []
    assert ann.values() == ["vegan"]


@pytest.mark.parametrize("start", [{}, {"valid_from": "2025-01-01"}])
def test_a_rule_whose_end_has_passed_comes_with_a_warning(ann, start):
    assert "passed" in ann.say("no sugar", "rule", valid_until="2026-06-30", **start)["warning"]
    assert "warning" not in ann.say("no salt", "rule", valid_until="2026-07-01", **start)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("memories", {"preferences": [{"topic": "wifi", "value": SECRET, "type": "fact"}]}),
        ("ops", {"ops": [{"op": "assert", "key": f"is {SECRET}", "value": "v"}]}),
        ("ops", {"ops": [{"op": "assert", "key": "k", "value": "v", "person": SECRET}]}),
        ("ops", {"ops": [{"op": "assert", "key": "k", "value": "v", "domain": SECRET}]}),
        (
            "ops",
            {"ops": [{"op": "assert", "key": "k", "value": "v", "context": {"location": SECRET}}]},
        ),
        ("ops", {"ops": [{"op": "person_upsert", "name": "Bo", "aliases": [SECRET]}]}),
        ("events", {"events": [{"text": f"Logged in with {SECRET}"}]}),
        ("events", {"events": [{"kind": "login", "id": SECRET}]}),
        ("memories", {"events": [{"payload": {"items": [{"name": SECRET}]}}]}),
    ],
)
def test_a_saved_password_is_refused(ann, path, body):
    save_password(ann)
    refusal = str(ann.post(f"/v1/{path}", **body).error(400))
    assert "saved password" in refusal
    assert SECRET not in refusal
    assert ann.listed("people") == ann.listed("events") == []


def test_a_password_that_was_stored_before_stays_out_of_the_block_and_can_be_retracted(ann):
    ann.say(SECRET, "rule", key="wifi")
    ann.say("tea")
    save_password(ann)
    assert (ann.lines(), ann.recall()["omitted"]) == (["- You: likes food: tea"], 1)
    assert ann.retract(key="wifi", value=SECRET)["action"] == "retracted"


@pytest.mark.parametrize(
    "write", [lambda ann: ann.say(SECRET), lambda ann: ann.log({"text": SECRET})]
)
def test_an_import_that_holds_a_saved_password_is_refused(ann, write):
    write(ann)
    export = ann.api.get("/v1/users/ann/export").ok()
    save_password(ann)
    assert "saved password" in str(ann.api.post("/v1/users/copy/import", export).error(400))


def test_forgetting_a_person_or_an_event_is_reported_to_the_search_log(ann, monkeypatch):
    reports = []
    monkeypatch.setattr(erasures, "listeners", [reports.append])
    (event,) = ann.log({"text": "Ordered ramen", "persons": ["Priya"]})
    ann.api.delete(f"/v1/events/{event['id']}").ok()
    ann.ops({"op": "person_forget", "person": "Priya"})
    assert [(each.owner_name, each.ids) for each in reports] == [
        ("ann", [event["id"]]),
        ("ann", None),
    ]

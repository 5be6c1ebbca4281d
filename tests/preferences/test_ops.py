import pytest

from longmemory.core.errors import Conflict
from longmemory.core.http.serializers import validated
from longmemory.tenants.actors import operator
from longmemory.tenants.keys import create_key
from preferences.models import Assertion
from preferences.serializers import Op
from preferences.services import apply_ops
from tests.clients import Api
from tests.preferences.conftest import User


def test_a_batch_of_each_kind(ann):
    results = ann.ops(
        {"op": "person_upsert", "name": "Priya", "relation": "wife", "aliases": ["wife"]},
        {"op": "assert", "person": "wife", "domain": "food", "key": "diet"}
        | {"value": "vegetarian", "polarity": "rule"},
        {"op": "assert", "person": "self", "domain": "food", "key": "diet", "value": "no sugar"}
        | {"polarity": "rule", "valid_until": "2027-01-31T23:59:59Z"},
        {"op": "retract", "person": "self", "domain": "food", "key": "spice_tolerance"},
    )
    assert [(result["index"], result["action"]) for result in results] == list(
        enumerate(["person_created", "created", "created", "not_found"])
    )
    assert ann.lines(persons=["*"]) == [
        "- You: [RULE] diet: no sugar (until 2027-01-31)",
        "- Priya (wife): [RULE] diet: vegetarian",
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"op": "shout"}, "op"),
        ({"op": "assert", "key": "k"}, "value"),
        ({"op": "assert", "key": "k", "value": 3}, "value"),
        ({"op": "assert", "key": "k", "value": "v", "colour": ""}, "colour"),
        ({"op": "assert", "key": "k", "value": "v", "confidence": 2}, "confidence"),
        ({"op": "assert", "key": "k", "value": "v", "context": {"day": "soon"}}, "context.day"),
        ({"op": "assert", "key": "k", "value": "v", "person": "p_" + "0" * 32}, "not one of"),
        ({"op": "retract"}, "key"),
        ({"op": "person_forget"}, "person"),
        (
            {"op": "assert", "key": "k", "value": "v"}
            | {"valid_from": "2026-02-02", "valid_until": "2026-02-01"},
            "valid_until",
        ),
        ("assert", "object"),
    ],
)
def test_a_bad_op_is_named_and_nothing_is_applied(ann, bad, cause):
    good = {"op": "assert", "key": "diet", "value": "vegan"}
    message = ann.post("/v1/ops", ops=[good, bad]).error(400)
    assert message.startswith("ops[1]")
    assert cause in message
    assert ann.listed("people") == []


def test_a_batch_holds_200(ann):
    ops = [{"op": "assert", "key": "k", "value": str(n), "polarity": "like"} for n in range(201)]
    assert "200" in ann.post("/v1/ops", ops=ops).error(400)
    assert len(ann.ops(*ops[:200])) == 200


def test_saying_it_again_reinforces_and_never_shortens(ann):
    first = ann.say("Sushi", valid_until="2026-08-01")
    again = ann.say(" sushi", key="FOOD", valid_until="2026-07-02")
    assert (again["action"], again["assertion_id"]) == ("reinforced", first["assertion_id"])
    assert ann.values(at="2026-07-20") == ["Sushi"]
    ann.say("sushi")
    assert ann.values(at="2040-01-01") == ["Sushi"]


def test_another_polarity_supersedes(ann, time):
    liked = ann.say("olives")
    time.advance(days=2)
    assert ann.say("olives", "dislike")["superseded"] == [liked["assertion_id"]]
    assert ann.lines() == ["- You: dislikes food: olives"]
    assert ann.lines(at="2026-07-02") == ["- You: likes food: olives"]


def test_rules_accumulate_and_only_replace_supersedes_them(ann):
    for value, polarity in [("peanuts", "rule"), ("sesame", "rule"), ("peanuts", "like")]:
        assert ann.say(value, polarity)["superseded"] == []
    ann.say("none known", "fact")
    assert ann.values()[:2] == ["peanuts", "sesame"]
    assert ann.say("sesame", "rule", replace=True)["action"] == "reinforced"
    assert ann.lines() == ["- You: [RULE] food: sesame"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_fact_holds_in_whichever_order_they_come(ann, order):
    for city, since in [("Porto", "2024-01-01"), ("Ghent", "2026-01-01")][::order]:
        ann.say(city, "fact", valid_from=since)
    assert ann.values() == ["Ghent"]
    assert ann.values(at="2025-01-01") == ["Porto"]
    ann.retract(key="food", value="Ghent")
    assert ann.values() == []


@pytest.mark.parametrize("polarity", ["fact", "rule"])
def test_a_backdated_change_does_not_undo_what_was_said_since(ann, polarity):
    ann.say("Porto", polarity, valid_from="2020-01-01")
    ann.say("Porto", polarity)
    ann.say("Oslo", "fact", valid_from="2023-01-01", replace=True)
    assert [ann.values(at=at) for at in ("2021-01-01", "2024-01-01", "2027-01-01")] == [
        ["Porto"],
        ["Oslo"],
        ["Porto"],
    ]


def test_a_rule_supersedes_a_fact_but_not_a_like(ann):
    ann.say("eats anything", "fact")
    ann.say("soup")
    ann.say("vegan", "rule")
    assert ann.values() == ["vegan", "soup"]


def test_domains_and_contexts_do_not_compete(ann):
    ann.say("a", "fact")
    ann.say("b", "fact", domain="travel")
    ann.say("c", "fact", context={"location": "home"})
    assert ann.values(location="Home") == ["c", "a", "b"]


def test_what_has_an_end_only_covers(ann):
    ann.say("Porto", "fact")
    assert ann.say("Oslo", "fact", valid_until="2026-07-10")["superseded"] == []
    assert ann.values() == ["Oslo"]
    assert ann.values(at="2026-07-11") == ["Porto"]
    ann.say("Porto", "fact")
    assert ann.values() == ["Porto"]


def test_a_covered_rule_returns_though_its_cover_is_prolonged(ann):
    ann.say("vegetarian", "rule")
    ann.say("fasting", "rule", replace=True, valid_until="2026-07-10")
    ann.say("fasting", "rule")
    assert ann.values() == ["fasting"]
    assert sorted(ann.values(at="2026-07-11")) == ["fasting", "vegetarian"]


def test_a_change_called_off_before_it_begins_ends_nothing(ann):
    ann.say("vegetarian", "rule")
    planned = ann.say("vegan", "rule", replace=True, valid_from="2026-09-01")
    assert ann.values(at="2026-09-02") == ["vegan"]
    ann.retract(assertion_id=planned["assertion_id"])
    assert ann.values(at="2026-09-02") == ["vegetarian"]


def test_an_inference_never_supersedes_a_statement(ann):
    ann.say("Porto", "fact")
    assert ann.say("Oslo", "fact", provenance="inferred", replace=True)["superseded"] == []
    assert ann.values() == ["Porto"]


def test_stating_an_inference_makes_it_last(ann):
    ann.say("jazz", provenance="inferred")
    assert ann.say("jazz")["action"] == "reinforced"
    assert [found["provenance"] for found in ann.held(at="2036-01-01")] == ["stated"]


def test_retracting_selects_by_domain_value_and_context(ann, time):
    ann.say("a")
    ann.say("b")
    ann.say("c", domain="Travel")
    ann.say("d", context={"day": "weekday"})
    time.advance(days=1)
    for selector, left in [
        ({"context": {"day": "weekday"}}, "abc"),
        ({"value": "A"}, "bc"),
        ({"domain": "travel"}, "b"),
        ({}, ""),
    ]:
        assert ann.retract(key="food", **selector)["action"] == "retracted"
        assert ann.values() == list(left)
    assert len(ann.values(at="2026-07-02T00:00:00Z")) == 4


def test_retracting_by_id_ends_a_rule_that_was_also_backdated(ann):
    rule = ann.say("peanuts", "rule")
    ann.say("peanuts", "rule", valid_from="2020-01-01")
    assert ann.values() == ["peanuts"]
    ann.retract(assertion_id=rule["assertion_id"])
    assert ann.values() == []


def test_another_users_preference_is_out_of_reach(ann, api):
    (bobs,) = api.every("/v1/preferences", user_id="bob")
    assert ann.retract(assertion_id=bobs["id"])["action"] == "not_found"
    forget = {"op": "person_forget", "person": bobs["person"]["id"]}
    assert ann.ops(forget)[0]["action"] == "not_found"


def test_the_list_shows_where_each_stands(ann, time):
    ann.say("superseded", "fact")
    ann.say("covered", "fact")
    ann.say("active", "fact", valid_until="2030-01-01")
    ann.say("scheduled", valid_from="2031-01-01")
    ann.say("lapsed", valid_until="2026-07-02")
    ann.say("faded", provenance="inferred")
    ann.retract(assertion_id=ann.say("retracted")["assertion_id"])
    time.advance(days=365)
    history = ann.listed("preferences", history="true", limit=2)
    assert [found["status"] for found in history] == [found["value"] for found in history]
    assert len(history) == 7
    assert [found["value"] for found in ann.listed("preferences")] == ["scheduled", "active"]
    assert "history" in ann.api.get("/v1/preferences", user_id="ann", history="x").error(400)


def test_a_temporary_fact_reads_none_of_those_that_it_only_covers(ann, monkeypatch):
    fact = {"op": "assert", "key": "city", "valid_until": "2040-01-01"}
    ann.ops(*(fact | {"value": f"Town {n}"} for n in range(30)))
    read, from_db = [], Assertion.from_db
    monkeypatch.setattr(Assertion, "from_db", lambda *row: read.append(row) or from_db(*row))
    ann.ops(fact | {"value": "Ghent"})
    assert read == []
    assert ann.values() == ["Ghent"]


def test_each_change_has_its_author(ann, time):
    def writer():
        key, secret = create_key(tenant=ann.api.tenant)
        time.advance(days=1)
        return key.public_id, User(Api(secret), "ann")

    (first, one), (second, two), (third, three) = writer(), writer(), writer()
    one.say("Porto", "fact", key="city")
    two.say("Porto", "fact", key="city")
    three.say("Ghent", "fact", key="city")
    one.retract(key="city")
    history = ann.listed("preferences", history="true")
    assert [(row["created_by"], row["repeated_by"], row["ended_by"]) for row in history] == [
        (third, "", first),
        (first, second, third),
    ]


def test_a_correction_of_what_has_ended_changes_nothing(ann):
    old = ann.say("tea")["assertion_id"]
    ann.retract(assertion_id=old)
    ops = [{"op": "retract", "assertion_id": old}, {"op": "assert", "key": "k", "value": "v"}]
    valid, actor = [validated(Op, op) for op in ops], operator(ann.api.tenant.pk)
    with pytest.raises(Conflict):
        apply_ops(actor=actor, owner_name="ann", ops=valid, must_exist=True)
    assert ann.values() == []

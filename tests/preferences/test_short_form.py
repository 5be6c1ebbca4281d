import pytest


def short(value, type="like", topic="cuisine", who="self", until=""):
    return {"who": who, "topic": topic, "value": value, "type": type, "until": until}


def test_preferences_reach_search(ann):
    ann.tell(short("vegetarian", "must", "diet", "wife"), short("biryani"))
    answer = ann.api.search("order dinner", at="2026-11-04T20:08:00Z")
    assert answer["context"].splitlines() == [
        "### Memory (as of 2026-11-04 20:08, wed evening)",
        "- wife: [RULE] diet: vegetarian",
        "- You: likes cuisine: biryani",
    ]
    assert [found["person"]["relation"] for found in answer["preferences"]] == ["wife", "self"]


def test_a_bad_one_is_skipped_with_its_reason(ann):
    results = ann.tell(
        short("x", "adore"),
        short("", who="Ghost"),
        short("x", until="next week"),
        short("x", topic=""),
        {"op": "assert", "key": "k", "value": "v", "confidence": 2},
        {"op": "assert", "key": "k"},
        short("sushi"),
        {"op": "assert", "key": "city", "value": "Ghent"},
    )
    assert [result["action"] for result in results] == ["skipped"] * 6 + ["created"] * 2
    assert [r["reason"].split(":")[0] for r in results[:3]] == ["type", "value", "until"]
    assert len(ann.listed("people")) == 1


def test_a_date_counts_through_its_end_in_the_zone(ann):
    ann.tell(short("none", "must", "sugar", until="2030-06-30"), timezone="America/Los_Angeles")
    assert ann.values(at="2030-06-30T15:00:00Z") == ["none"]
    assert ann.values(at="2030-06-30T23:59:59-07:00") == ["none"]
    assert ann.values(at="2030-07-01T00:00:00-07:00") == ann.values(at="2030-07-02") == []


def test_an_end_in_the_past_is_pointed_out(ann):
    ann.tell(short("Porto", "fact"))
    assert "passed" in ann.tell(short("Oslo", "fact", until="2020-01-01"))[0]["warning"]
    assert ann.values() == ["Porto"]


def test_stop_ends_a_value_in_any_domain_or_the_whole_topic(ann):
    ann.say("Sushi", "rule", key="cuisine", domain="food")
    ann.tell(short("sushi"), short("thai"), short("jazz", topic="music"))
    assert len(ann.tell(short("SUSHI", "stop"))[0]["retracted"]) == 2
    assert ann.values() == ["thai", "jazz"]
    ann.tell(short("", "stop"))
    assert ann.values() == ["jazz"]


def test_stop_creates_nobody(ann):
    assert ann.tell(short("sushi", "stop", who="Ghost"))[0]["action"] == "not_found"
    assert ann.listed("people") == []


@pytest.mark.parametrize(
    ("malformed", "named"),
    [
        ("sushi", "preferences[1]:"),
        (None, "preferences[1]:"),
        (short("x") | {"untill": ""}, "preferences[1].untill:"),
        (short(7), "preferences[1].value:"),
        (short("x", ["like"]), "preferences[1].type:"),
        ({"op": "person_upsert", "name": "Al", "aliases": "A"}, "preferences[1].aliases:"),
    ],
)
def test_an_unknown_field_or_a_wrong_type_refuses_the_save(ann, malformed, named):
    answer = ann.post("/v1/memories", memories=["Likes tea"], preferences=[short("a"), malformed])
    assert named in answer.error(400)
    assert ann.listed("memories") == ann.listed("preferences") == []

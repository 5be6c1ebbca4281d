from datetime import timedelta
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.core import clock
from memories.api.piggyback import KIT, OPS_TOOL
from tests.preferences.conftest import START, User

serial = count()


def someone(api):
    return User(api, f"user-{next(serial)}")


def day(number):
    return START + timedelta(days=number)


VALUES = st.sampled_from("abc")
STEPS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["rule", "rule", "like", "dislike", "fact", "retract"]),
        "value": VALUES,
        "provenance": st.sampled_from(["stated", "stated", "inferred"]),
        "replace": st.sampled_from([False, False, False, True]),
        "starts_in": st.sampled_from([0, 0, 0, -3, 2]),
        "lasts": st.none() | st.integers(1, 6),
    }
)


def ends(step, rule, at, rules):
    """Whether the step gives leave for the rule to be absent at that time."""
    if step["kind"] == "retract":
        return step["value"] == rule["value"] and rule["day"] < step["day"] <= at
    may_replace = step["provenance"] == "stated" or rule["provenance"] == "inferred"
    # Of a rule's repeats only the latest is kept, so a backdated step counts against that one.
    repeats = [r for r in rules if r["value"] == rule["value"] and r["day"] < step["day"]]
    between = rule in repeats and any(r["start"] > at for r in repeats)
    later = between or (step["start"], step["day"]) > (rule["start"], rule["day"])
    return step["replace"] and may_replace and later and step["start"] <= at <= step["end"]


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=3, max_size=8))
def test_a_rule_holds_until_retracted_replaced_or_lapsed(api, time, steps):
    user = someone(api)
    for number, step in enumerate(steps):
        time.time = day(number)
        start = number + step["starts_in"]
        step.update(day=number, start=start, end=start + (step["lasts"] or 9999))
        if step["kind"] == "retract":
            user.retract(key="food", value=step["value"])
            continue
        window = {"valid_from": clock.stamp(day(start))}
        window |= {"valid_until": clock.stamp(day(step["end"]))} if step["lasts"] else {}
        flags = {name: step[name] for name in ("provenance", "replace")}
        user.say(step["value"], step["kind"], **window, **flags)
    rules = [step for step in steps if step["kind"] == "rule"]
    for at in (0.5, 2.5, 4.5, 7.5, 10.5, 900):
        held = user.held(at=clock.stamp(day(at)))
        valid = [rule for rule in rules if rule["start"] <= at <= rule["end"]]
        due = {rule["value"] for rule in valid if not any(ends(s, rule, at, rules) for s in steps)}
        shown = {found["value"] for found in held if found["polarity"] == "rule"}
        assert due <= shown <= {rule["value"] for rule in valid}


EVENTS = st.builds(
    lambda item, days, hour: {
        "payload": {"item": item},
        "occurred_at": clock.stamp(day(days).replace(hour=hour)),
    },
    st.sampled_from(["tea", "Tea", "TEA", "pie"]),
    st.sampled_from([0, 0, 1, 45, 90, 91, 150, 400]),
    st.sampled_from([8, 20, 20, 20]),
)


def inferred(user):
    shown = ("value", "context", "confidence", "valid_from", "last_seen")
    return sorted(
        str([found[name] for name in shown]) for found in user.listed("preferences", history="true")
    )


@settings(max_examples=15)
@given(st.lists(EVENTS, min_size=4, max_size=9), st.randoms(), EVENTS)
def test_any_order_of_events_infers_the_same(api, events, random, mistake):
    at_once, shuffled = someone(api), someone(api)
    at_once.log(*events)
    for event in random.sample([*events, mistake | {"id": "mistake"}], len(events) + 1):
        shuffled.log(event)
    api.delete("/v1/events/mistake", user_id=shuffled.name).ok()
    assert inferred(shuffled) == inferred(at_once)


WORDS = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from(
    ["", "", " ", "self", "my", "wife", "*", "a", "\0", "2026-08-01", "9999-12-31", "0001-01-01"]
)


def valid_under(schema):
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if schema["type"] == "object":
        fields = schema["properties"].items()
        return st.fixed_dictionaries({name: valid_under(inner) for name, inner in fields})
    if schema["type"] == "array":
        return st.lists(valid_under(schema["items"]), max_size=4)
    return {"string": WORDS, "boolean": st.booleans(), "number": st.floats(0, 1)}[schema["type"]]


@given(valid_under(KIT["reply_schema"]), valid_under(OPS_TOOL["input_schema"]))
def test_any_output_of_a_model_is_saved_or_skipped_item_by_item(api, output, tool_input):
    user = someone(api)
    output["preferences"] += [
        op | {"valid_from": "", "valid_until": ""} for op in tool_input["ops"]
    ]
    answer = user.post("/v1/memories", **output).ok()
    for sent, results in ("memories", "stored"), ("preferences", "preferences"):
        assert len(answer[results]) == len(output[sent])
        assert all(result["reason"] for result in answer[results] if result["action"] == "skipped")
    assert user.post("/v1/ops", **tool_input).status in (200, 400)
    user.recall(persons=["*"])

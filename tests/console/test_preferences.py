import pytest

ORDER = {"domain": "food", "payload": {"cuisine": "Thai"}}


def in_force(api):
    found = api.every("/v1/preferences", user_id="ann")
    return [(claim["person"]["name"], claim["key"], claim["value"]) for claim in found]


@pytest.fixture
def tab(api, member):
    api.save("Likes tea")
    return lambda name="Preferences": member.user_page().follow(name)


def test_add_correct_and_retract(api, tab):
    tab().follow("Add a preference").submit(
        newcomer="Bo", key="allergy", value="nut", polarity="rule"
    )
    page = tab().follow("Correct").submit(value="peanut")
    assert in_force(api) == [("Bo", "allergy", "peanut")]
    assert "[RULE] allergy: peanut" in api.search("dinner")["context"]
    assert "Bo · allergy: nut retracted" in page.text
    assert "Added by mel, just now · Retracted by mel, just now" in page.text
    page.follow("Retract").submit("Retract")
    assert in_force(api) == []


def test_a_correction_keeps_the_context_and_the_end(api, tab):
    when = {"context": {"day": "weekend"}, "valid_until": "2090-01-01T10:00:00.000Z"}
    api.save(preferences=[{"op": "assert", "key": "drink", "value": "te", **when}])
    tab().follow("Correct").submit(value="tea")
    [claim] = api.every("/v1/preferences", user_id="ann")
    assert claim | when | {"value": "tea"} == claim


def test_correcting_what_has_ended_changes_nothing(api, tab):
    api.save(preferences=[{"topic": "city", "value": "Porto", "type": "fact"}])
    form = tab().follow("Correct")
    api.save(preferences=[{"topic": "city", "value": "Lisbon", "type": "fact"}])
    assert "has ended" in form.submit(value="Oporto").text
    assert [value for *_, value in in_force(api)] == ["Lisbon"]


def test_an_inference_shows_its_events_and_goes_with_one(api, tab):
    api.save(events=[*(ORDER | {"text": f"Curry {n}"} for n in range(3)), {"text": "A taxi"}])
    assert all(f"Curry {n}" in tab().text for n in range(3))
    behind = tab().follow("3 events behind it")
    assert "A taxi" not in behind.text
    behind.follow("Delete").submit("Delete")
    assert in_force(api) == []


def test_forgetting_a_person(api, tab):
    api.save(preferences=[{"who": "Bo", "topic": "diet", "value": "vegan", "type": "must"}])
    question = tab().follow("Forget person")
    assert "Bo: 1 preference" in question.text
    assert "vegan" not in question.submit("Forget").text
    assert in_force(api) == []

import pytest


def names(user):
    return [(person["name"], person["relation"]) for person in user.listed("people")]


@pytest.mark.parametrize(
    "reference", ["priya rao", "PRIYA", "My Wife", "wife", "pri", "Priya Rao (wife)"]
)
def test_a_person_answers_to_name_relation_and_alias(ann, reference):
    met = ann.meet("Priya Rao", "wife", ["Pri"])
    assert ann.say("dal", person=reference)["person_id"] == met["person_id"]
    assert ann.values(persons=[reference]) == ann.values(persons=[met["person_id"]]) == ["dal"]
    assert ann.values() == []


def test_similar_names_stay_apart(ann):
    for name in "Dana", "Diana":
        ann.meet(name, "sister")
        ann.say(f"{name}'s dish", person=name)
    assert ann.values(persons=["Dana"]) == ["Dana's dish"]
    answer = ann.recall(persons=["sister", "Dan"])
    assert answer["persons"] == []
    assert [(u["ref"], [c["name"] for c in u["candidates"]]) for u in answer["unresolved"]] == [
        ("sister", ["Dana", "Diana"]),
        ("Dan", []),
    ]


def test_a_first_name_that_fits_two_is_not_written_to(ann):
    ann.meet("Rohit Sharma")
    ann.meet("Rohit Verma")
    op = {"op": "assert", "person": "rohit", "key": "k", "value": "v"}
    assert "Rohit Sharma, Rohit Verma" in ann.post("/v1/ops", ops=[op]).error(400)
    (result,) = ann.tell(op)
    assert (result["action"], len(result["unresolved"][0]["candidates"])) == ("skipped", 2)


def test_a_description_is_not_a_first_name(ann):
    ann.say("a", person="sister in law")
    ann.say("b", person="sister")
    assert ann.values(persons=["sister"]) == ["b"]


def test_learning_a_name_identifies_the_wife_but_not_a_friend(ann):
    ann.say("vegetarian", "rule", person="my wife")
    ann.say("peanuts", "rule", person="friend")
    assert ann.meet("Priya", "wife")["action"] == "person_updated"
    assert ann.meet("Bob", "friend")["action"] == "person_created"
    assert names(ann) == [("Priya", "wife"), ("friend", "friend"), ("Bob", "friend")]
    assert ann.values(persons=["Priya", "Bob"]) == ["vegetarian"]


def test_a_name_and_a_relation_turn_out_to_be_one_person(ann):
    ann.say("a", person="mum")
    ann.say("b", person="Ruth")
    ann.meet("Ruth", "mother")
    assert names(ann) == [("Ruth", "mother")]
    assert ann.values(persons=["mom"]) == ["a", "b"]


def test_an_upsert_adds_aliases_and_changes_the_relation(ann):
    ann.meet("Sam", "girlfriend", ["Sammy"])
    ann.meet("sam", "wife", ["sammy", "S"])
    (person,) = ann.listed("people")
    assert (person["name"], person["relation"], person["aliases"]) == (
        "Sam",
        "wife",
        ["Sammy", "S"],
    )


def test_the_user_may_have_a_name(ann):
    ann.say("tea")
    ann.meet("Ann", "self")
    ann.meet("Bob", "friend", ["me"])
    assert ann.lines(persons=["ann", "me"]) == ["- You: likes food: tea"]


def test_a_merge_keeps_every_rule_and_the_later_fact(ann, time):
    ann.say("peanuts", "rule", key="allergy", person="Bob")
    ann.say("Porto", "fact", person="Bob")
    time.advance(days=1)
    ann.say("sesame", "rule", key="allergy", person="Robert", replace=True)
    ann.say("Ghent", "fact", person="Robert")
    assert (
        ann.ops({"op": "person_merge", "person": "Bob", "into": "Robert"})[0]["action"] == "merged"
    )
    assert names(ann) == [("Robert", "")]
    assert ann.values(persons=["bob"]) == ["sesame", "peanuts", "Ghent"]


def test_the_user_survives_a_merge_either_way(ann):
    ann.say("tea")
    ann.say("cake", person="Ann")
    ann.ops({"op": "person_merge", "person": "self", "into": "Ann"})
    assert ann.values() == ann.values(persons=["Ann"]) == ["cake", "tea"]


def test_a_merge_pools_observations_and_counts_an_event_once(ann):
    ann.log(*[{"persons": ["Bob", "Robert"], "payload": {"item": "tea"}}] * 2)
    ann.log(*[{"persons": [name], "payload": {"item": "pie"}} for name in ("Bob", "Bob", "Robert")])
    ann.ops({"op": "person_merge", "person": "Bob", "into": "Robert"})
    assert ann.values(persons=["Robert"]) == ["pie"]
    assert {len(event["persons"]) for event in ann.listed("events")} == {1}


def test_forgetting_erases_the_person_and_their_history(ann):
    ann.say("Porto", "fact", person="Bob")
    ann.say("Ghent", "fact", person="Bob")
    ann.log(*[{"persons": ["Bob"], "payload": {"item": "tea"}}] * 3)
    forget = {"op": "person_forget", "person": "Bob"}
    assert [result["action"] for result in ann.ops(forget, forget)] == ["forgotten", "not_found"]
    assert ann.listed("people") == ann.listed("preferences", history="true") == []
    ann.log({"persons": ["Bob"], "payload": {"item": "tea"}})
    assert ann.values(persons=["*"]) == []


@pytest.mark.parametrize("who", ["my daughter Ana", "Ana (daughter)", "Ana, my daughter"])
@pytest.mark.parametrize("known_as", ["daughter", "Ana", "my daughter Ana"])
def test_a_relation_with_a_name_finds_the_known_person(ann, known_as, who):
    first, second = ann.say("tea", person=known_as), ann.say("jam", person=who)
    assert first["person_id"] == second["person_id"]
    assert ann.values(persons=["ana"]) == ["jam", "tea"]


def test_a_relation_with_another_name_is_another_person(ann):
    for who in "my daughter Ana", "my daughter Bea", "my friend Ana", "my friend from work":
        ann.say("tea", person=who)
    assert [(person["name"], person["relation"]) for person in ann.listed("people")] == [
        ("Ana", "daughter"),
        ("Bea", "daughter"),
        ("Ana", "friend"),
        ("friend from work", "friend from work"),
    ]


def test_a_new_name_reaches_lines_that_were_already_shown(ann):
    ann.say("tea", person="wife")
    assert ann.lines(persons="*") == ["- wife: likes food: tea"]
    ann.meet("Priya", "wife")
    assert ann.lines(persons="*") == ["- Priya (wife): likes food: tea"]


@pytest.mark.parametrize(
    ("known_as", "who"),
    [("cat", "Cat Stevens"), ("friend", "my friend Bo"), ("sister", "my sister Ana's husband")],
)
def test_a_doubtful_description_names_nobody_who_is_known(ann, known_as, who):
    assert ann.say("tea", person=known_as)["person_id"] != ann.say("jam", person=who)["person_id"]

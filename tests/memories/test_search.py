import pytest

from longmemory.tenants.models import Owner

ALLERGY = "Allergic to shellfish"


def at(text, day, **more):
    return {"text": text, "occurred_at": day, **more}


def test_memories_fill_the_count_even_when_no_word_matches(api):
    api.save(ALLERGY)
    [found] = api.search("order dinner")["memories"]
    assert (found["text"], found["relevance"]["matched"]) == (ALLERGY, [])
    assert 0 <= found["relevance"]["score"] <= 1


def test_an_unknown_user_has_nothing_and_is_not_created(api):
    answer = api.search("tea", user_id="nobody")
    assert [answer[kind] for kind in ("preferences", "memories", "events", "documents")] == [[]] * 4
    assert answer["context"] == ""
    assert not Owner.objects.exists()


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 10),
        ({"accuracy": "high"}, 50),
        ({"limit": 3}, 3),
        ({"limit": 3, "memories": 25, "accuracy": "high"}, 25),
        ({"memories": 0}, 0),
        ({"memories": 200}, 60),
    ],
)
def test_counts(api, options, count):
    api.save(*(f"Tea number {n}" for n in range(60)))
    assert len(api.found("tea", **options)) == count


def test_the_servers_accuracy_is_only_a_default(api, configure):
    configure(accuracy="high")
    api.save(*(f"Tea number {n}" for n in range(60)))
    assert (len(api.found("tea")), len(api.found("tea", accuracy="standard"))) == (50, 10)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"since": "2025-02-01"}, "bc"),
        ({"before": "2025-02-01"}, "a"),
        ({"topics": ["work", "home"]}, "ab"),
        ({"topics": ["WORK"]}, ""),
        ({"metadata": {"app": "chat"}}, "ac"),
        ({"metadata": {"app": "Chat"}}, ""),
        ({"metadata": {"n": 1}}, "a"),
        ({"metadata": {"n": True}}, "b"),
        ({"metadata": {"app": "chat", "n": 1}, "topics": ["home"]}, ""),
    ],
)
def test_filters(api, options, expected):
    api.save(
        at("a", "2025-01-01", topic="work", metadata={"app": "chat", "n": 1}),
        at("b", "2025-02-01", topic="home", metadata={"n": True, "in": {"app": "chat"}}),
        at("c", "2025-03-01", metadata={"app": "chat"}),
    )
    assert "".join(sorted(api.found("anything", **options))) == expected


def test_a_filter_applies_before_the_cut(api):
    api.save(*(f"Tea number {n}" for n in range(40)), {"text": "Cycles", "topic": "sport"})
    assert api.found("tea", topics=["sport"], memories=1) == ["Cycles"]


def test_a_pinned_memory_is_in_every_search_until_it_expires(api):
    api.save({"text": ALLERGY, "pinned": True, "expires_at": "2040-06-30"})
    api.save(*(f"Tea number {n}" for n in range(20)))
    options = {"memories": 1, "min_relevance": 0.01}
    assert api.found("tea", at="2040-06-30T15:00:00Z", **options)[1:] == [ALLERGY]
    assert ALLERGY not in api.found("shellfish", at="2040-07-01", **options)
    assert ALLERGY in api.search("tea", token_budget=40)["context"]


def test_at_hides_no_later_memory(api):
    api.save(at("Likes tea", "2026-01-01"))
    assert api.found("tea", at="2020-01-01") == ["Likes tea"]


def test_min_relevance_drops_and_counts(api):
    api.save("Likes green tea", "Parks on level three")
    best = api.search("green tea")["memories"][0]["relevance"]["score"]
    answer = api.search("green tea", min_relevance=best)
    assert [m["text"] for m in answer["memories"]] == ["Likes green tea"]
    assert answer["filtered_out"] == 1
    assert "level three" not in answer["context"]


def test_other_users_change_no_result_and_no_score(api, outsider):
    api.save("Likes tea", "Walks to work")
    alone = api.search("tea", at="2030-01-01")["memories"]
    for caller, user_id in (api, "bob"), (outsider, "ann"):
        for batch in range(3):
            caller.save(*(f"Tea note {batch} {n}" for n in range(100)), user_id=user_id)
    assert api.search("tea", at="2030-01-01")["memories"] == alone


def test_similar_user_names_are_different_users(api):
    names = ["ann-1", "ann-1-b", "ANN_1", "ann_1", "%"]
    for name in names:
        api.save(f"Secret of {name}", user_id=name)
    for name in names:
        assert api.found("secret", user_id=name) == [f"Secret of {name}"]
    assert api.post("/v1/search", {"query": "secret"}).ok()["memories"] == []


def test_a_long_memory_answers_its_best_passage(api):
    filler = "The weather was mild and nothing much happened. " * 60
    api.save(f"{filler}\n\nThe bike lock is in the shed.\n\n{filler}")
    [text] = api.found("bike lock")
    assert "The bike lock is in the shed." in text
    assert len(text) <= 1100


@pytest.mark.parametrize(
    "options",
    [
        {"query": "x" * 16_001},
        {"query": None},
        {"memories": 201},
        {"limit": "5"},
        {"events": True},
        {"accuracy": "highest"},
        {"timezone": "Mars/Olympus"},
        {"timezone": "../../etc/passwd"},
        {"min_relevance": 2},
        {"topics": "work"},
        {"memory_store_ids": ["mem_1"]},
        {"top_k": 5},
    ],
)
def test_a_bad_option_is_named(api, options):
    message = api.post("/v1/search", {"query": "tea"} | options).error(400)
    assert message.startswith(next(iter(options)))


def test_pinned_memories_take_up_to_half_of_the_count(api):
    pins = [f"Pin {letter}" for letter in "abc"]
    api.save(*({"text": text, "pinned": True} for text in pins))
    api.save(*(f"Tea number {n}" for n in range(20)))
    for count, teas in [(10, 7), (6, 3), (4, 2), (1, 1), (0, 0)]:
        found = api.found("tea", memories=count)
        assert (len(found), sorted(found[teas:])) == (teas + 3, pins)

"""Ways in which a search over people's own words goes wrong."""

import pytest

OTHERS = [
    "Walks the dog before work",
    "Has two sisters",
    "Plays chess on Sundays",
    "Vitamin C daily",
]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我对花生过敏", "花生"),
        ("週末はカレーを作ります", "カレー"),
        ("Allergic to nuts", "allergies"),
        ("Bought a kettle", "buy"),
        ("Office on Hauptstraße", "hauptstrasse"),
        ("Born in Łódź", "lodz"),
        ("Writes C++", "C++"),
        ("Order ZX-4410 was late", "ZX-4410"),
        ("Order ZX-4410 was late", "NOT late"),
        ("Order ZX-4410 was late", '"late'),
        ("Uses locker 2041", "locker 2041"),
        ("The sun cream is in the car", "may I have the sun cream?"),
        ("The fossil formed 900000 years ago", "900000 years ago"),
    ],
)
def test_a_query_finds_its_memory_first(api, text, query):
    api.save(text, *OTHERS)
    best = api.search(query)["memories"][0]
    assert best["text"] == text
    assert best["relevance"]["matched"]


@pytest.mark.parametrize("query", ["*", "", " ", "\x00", "a:b AND (", "🙂"])
def test_a_query_without_words_still_answers(api, query):
    api.save(*OTHERS)
    assert sorted(api.found(query)) == sorted(OTHERS)


def test_a_combining_mark_is_part_of_its_word(api):
    api.save("मुझे दाल पसंद है", "दिल की दवा")
    matched = {m["text"]: m["relevance"]["matched"] for m in api.search("दाल")["memories"]}
    assert matched == {"मुझे दाल पसंद है": ["दाल"], "दिल की दवा": []}


def test_a_long_query_does_not_drown_its_question(api):
    subjects = ["reports", "meetings", "customers", "invoices", "travel", "policies", "tools"]
    habits = ["Reviews", "Dislikes", "Plans", "Files", "Answers about", "Checks", "Writes about"]
    api.save("The bike lock is in the shed", *(f"{h} {s}" for h in habits for s in subjects))
    boilerplate = (
        "You are a careful assistant. Answer customers politely, follow the policies, use the "
        "tools, check reports and invoices, and plan meetings and travel when asked. "
    )
    query = (boilerplate * 20)[:3000] + "\nWhere is my bike lock?"
    assert "The bike lock is in the shed" in api.found(query)[:3]


@pytest.mark.parametrize("step", [1, -1])
def test_the_newer_of_two_equal_matches_comes_first(api, step):
    for text, day in [("Lives in Porto", "2024-05-01"), ("Lives in Ghent", "2026-05-01")][::step]:
        api.save({"text": text, "occurred_at": day})
    assert api.found("where do I live") == ["Lives in Ghent", "Lives in Porto"]


def test_yesterday_is_counted_from_when_it_was_said(api):
    kitten = "Adopted a kitten yesterday"
    api.save({"text": kitten, "occurred_at": "2025-03-10"}, *OTHERS)
    answer = api.search("what happened on 9 March 2025?")
    assert answer["memories"][0]["text"] == kitten
    assert f"- [2025-03-10] {kitten}" in answer["context"]


def test_a_code_comes_before_its_newer_look_alikes(api):
    texts = [f"Booking zq3x{number}qz is for the early train" for number in range(10, 22)]
    api.save(*texts)
    assert [api.found(text.split()[1])[0] for text in texts] == texts


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("What happened last week?", "The boiler broke down."),
        ("What did I do last week?", "The boiler broke down."),
        ("Where did we go on holiday last summer?", "We spent two weeks in Brittany."),
    ],
)
def test_a_relative_date_names_a_time_and_not_words_to_find(api, query, answer):
    days = {
        "The cast stays on for six weeks.": "2026-05-20",
        "We spent two weeks in Brittany.": "2026-07-22",
        "Switched dentists, we go to Dr. Wong now.": "2026-11-07",
        "The boiler broke down.": "2026-12-23",
    }
    api.save(*({"text": text, "occurred_at": day} for text, day in days.items()))
    assert api.found(query, at="2027-01-02")[0] == answer


@pytest.mark.parametrize(("text", "query"), [("Wi-Fi", "wifi"), ("email", "E-mail")])
def test_a_hyphen_after_a_short_prefix_is_optional(api, text, query):
    api.save(f"The {text} is down", *OTHERS)
    best = api.search(query)["memories"][0]
    assert (best["text"], best["relevance"]["matched"]) == (f"The {text} is down", [query])


def test_a_date_raises_events_and_finds_them_when_nothing_else_is_asked(api):
    days = ["2026-10-09", *["2026-12-05"] * 60]
    orders = [{"text": "Ordered noodles", "occurred_at": day} for day in days]
    api.save(events=[{"text": "Swam a mile", "occurred_at": "2026-10-28"}, *orders])

    def found(query):
        return [event["occurred_at"][:10] for event in api.search(query, at="2027-01-02")["events"]]

    assert found("What did I order in October?") == days[:5]
    assert found("What did I do on 28 October?") == ["2026-10-28"]
    assert found("Any tips on guitars in October?") == []


def test_a_code_beats_newer_codes_made_of_the_same_parts(api):
    api.save({"text": "Locker zq3x3qz", "occurred_at": "2020-01-01"})
    api.save(*(f"Locker zq3x{n}qz" for n in range(4, 9)), "Locker qz3x3zq")
    assert api.found("zq3x3qz")[0] == "Locker zq3x3qz"

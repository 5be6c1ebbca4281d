"""Dates, numbers and names in code, each among 40 unrelated memories."""

from datetime import timedelta
from itertools import product

import pytest

from tests.search.shelf import NOW

THINGS = ["the bicycle", "a lamp", "the garden gate", "an old radio", "the piano"]
DEEDS = ["Painted", "Sold", "Repaired", "Borrowed", "Cleaned", "Moved", "Measured", "Insured"]


def dated(text, **ago):
    return {"text": text, "occurred_at": (NOW - timedelta(**ago)).isoformat()}


@pytest.fixture
def search(api):
    def save_and_search(query, *memories):
        unrelated = [
            dated(f"{deed} {thing}", days=20 + 3 * number)
            for number, (deed, thing) in enumerate(product(DEEDS, THINGS))
        ]
        api.post("/v1/memories", {"user_id": "ann", "memories": [*memories, *unrelated]}).ok()
        body = {"user_id": "ann", "query": query, "at": NOW.isoformat()}
        return [found["text"] for found in api.post("/v1/search", body).ok()["memories"]]

    return save_and_search


@pytest.mark.parametrize(
    "query", ["past 7 days", "What did I do in the last seven days?", "June 11-16", "the past week"]
)
def test_a_span_of_days_puts_its_memories_first(search, query):
    within = [dated("Baked a rye loaf", days=2), dated("Swam in the lake", days=6)]
    found = search(query, *within)
    assert set(found[:2]) == {memory["text"] for memory in within}


@pytest.mark.parametrize(
    ("query", "days_ago"),
    [
        ("tonight", 0),
        ("今天", 0),
        ("어제", 1),
        ("어제는 뭐 했지?", 1),
        ("3일 전", 3),
        ("Was habe ich vorgestern gemacht?", 2),
        ("¿Qué hice hace tres días?", 3),
    ],
)
def test_a_relative_day_in_a_query_puts_its_memory_first(search, query, days_ago):
    texts = ["Baked a rye loaf", "Swam in the lake", "Called the bank", "Fed the swans", "Ran far"]
    memories = [dated(text, days=ago) for ago, text in enumerate(texts)]
    assert search(query, *memories)[0] == texts[days_ago]


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("3일 전 고양이를 입양했다", "방금 강아지를 입양했다"),
        ("Vor 3 Tagen war Markt", "Bald ist Markt"),
    ],
)
def test_a_relative_day_in_a_memory_is_counted_from_its_date(search, text, other):
    assert search("11 June 2026", dated(text, days=3), dated(other, days=3, hours=-1))[0] == text


@pytest.mark.parametrize("query", ["3.10.2", "release v3.10.2", "3.10"])
def test_the_order_within_a_dotted_number_counts(search, query):
    releases = ["Release 3.10.2 is out", "Release 3.2.10 is out", "Release 2.10.3 is out"]
    memories = [dated(text, days=9 - place) for place, text in enumerate(releases)]
    assert search(query, *memories)[0] == releases[0]


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("getTaxRate", "tax rate"),
        ("getTaxRate", "gettaxrate"),
        ("get_tax_rate", "getTaxRate"),
        ("HTTPRetryPolicies", "retry policy"),
    ],
)
def test_a_name_in_code_is_found_by_its_words(api, search, name, query):
    text = f"Call {name}() first"
    assert search(query, dated(text, days=300))[0] == text
    api.post("/v1/documents", {"name": "guide.md", "text": text}).ok()
    (passage,) = api.post("/v1/search", {"query": query}).ok()["documents"]
    assert passage["text"] == text

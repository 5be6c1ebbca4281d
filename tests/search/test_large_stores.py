"""Stores that are ranked from candidates, with so few read that most memories are left out."""

import pytest

from longmemory.search import selectors
from longmemory.search.storage import candidates

FILLER = [f"Parcel {n} left the depot in van {n % 7}" for n in range(95)]
LONG_AGO = "2020-03-01T10:00:00Z"


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(selectors, "MAX_ENTRIES", 0)
    for name, count in {"MATCHES": 3, "NEWEST": 1, "IN_CONTEXT": 2, "FACTS": 3}.items():
        monkeypatch.setattr(candidates, name, count)


def save(api, *texts, at=None):
    memories = [{"text": text} | ({"occurred_at": at} if at else {}) for text in texts]
    api.post("/v1/memories", {"user_id": "ann", "memories": memories}).ok()


def found(api, query, **options):
    return [memory["text"] for memory in api.search(query, **options)["memories"]]


def test_an_old_memory_is_found_by_its_meaning(api):
    save(api, "The puppy chewed through its leash", at=LONG_AGO)
    save(api, *FILLER)
    assert found(api, "dog", memories=1) == ["The puppy chewed through its leash"]


def test_an_old_lasting_fact_reaches_the_context(api):
    save(api, "I'm severely allergic to peanuts", at=LONG_AGO)
    save(api, *FILLER)
    assert "peanuts" in api.search("Book a table for dinner tonight")["context"]


def test_a_short_line_is_paired_with_its_own_question_only(api, monkeypatch):
    save(api, "Assistant: Is your violin insured?", *FILLER, "User: Prague", at=LONG_AGO)
    save(api, "Assistant: Where does your sister live?", "User: Oslo")
    assert "Where does your sister live?" in api.search("my trip to Oslo", memories=1)["context"]
    # The violin's line and Prague's are now side by side among the candidates.
    monkeypatch.setattr(candidates, "MATCHES", 1)
    monkeypatch.setattr(candidates, "IN_CONTEXT", 0)
    monkeypatch.setattr(candidates, "FACTS", 0)
    answer = api.search("Did I take my violin to Prague?", memories=1)
    assert (len(answer["memories"]), answer["related"]) == (1, [])


def test_copies_of_one_text_leave_room_for_others_and_show_as_the_newest(api):
    days = [f"2021-{month:02}-{day:02}T10:00:00Z" for month in (4, 3, 2) for day in range(1, 29)]
    copies = [{"text": "Green tea", "occurred_at": day} for day in days]
    api.post("/v1/memories", {"user_id": "ann", "memories": copies}).ok()
    save(api, "Black coffee", "A tea cosy", at=LONG_AGO)
    first, *others = api.search("green tea", memories=3)["memories"]
    assert (first["text"], first["occurred_at"][:10]) == ("Green tea", "2021-04-28")
    assert [memory["text"] for memory in others] == ["A tea cosy", "Black coffee"]


def test_filters_apply_before_candidates_are_picked(api):
    save(api, "Oboe lessons", at=LONG_AGO)
    save(api, *FILLER)
    assert found(api, "parcel", before="2021-01-01") == ["Oboe lessons"]
    assert found(api, "parcel", before="2019-01-01") == []


def test_a_shared_store_that_is_not_searched_adds_nothing(api):
    stores = []
    for text in "I live in Leeds", "I have just moved from Leeds to Bristol":
        stores.append(api.post("/v1/memory_stores", {"name": "Team"}).ok()["id"])
        api.post(
            f"/v1/memory_stores/{stores[-1]}/memories", {"path": "/a.md", "content": text}
        ).ok()
    before = api.search("Where do I live?", memory_store_ids=stores[:1])
    assert len(found(api, "Where do I live?", memory_store_ids=stores)) == 2
    after = api.search("Where do I live?", memory_store_ids=stores[:1])
    assert [memory["text"] for memory in after["memories"] + after["related"]] == [
        "I live in Leeds"
    ]
    assert after["memories"] == before["memories"]

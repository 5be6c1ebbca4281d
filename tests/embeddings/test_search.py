import pytest

from longmemory.search import selectors
from longmemory.search.embeddings import copies, queries
from longmemory.search.ranking import scoring
from tests.embeddings.conftest import ABOUT_DOG, DOG, OTHERS, embed_all, upload


def test_nothing_is_said_of_embeddings_without_a_service(api):
    api.save(DOG)
    assert "embeddings" not in api.search("beagle")
    assert "embeddings_pending" not in api.get("/v1/stats").ok()


@pytest.mark.parametrize(("dimensions", "common"), [(50, 0), (384, 4), (3072, 0)])
@pytest.mark.parametrize("query", [ABOUT_DOG, "我的 狗 叫什么"])
def test_any_model_finds_a_memory_from_another_language(api, service, query, dimensions, common):
    service.dimensions, service.common = dimensions, common
    api.save(*OTHERS[:2], DOG, *OTHERS[2:])
    assert api.found(query)[0] != DOG
    embed_all()
    answer = api.search(query)
    assert (answer["embeddings"], answer["memories"][0]["text"]) == ("used", DOG)
    assert "close in meaning" in answer["memories"][0]["relevance"]["reasons"]


def test_a_memory_is_found_by_its_words_until_it_is_embedded(api, service):
    api.save(*OTHERS)
    embed_all()
    api.search(ABOUT_DOG)
    api.save(DOG, "I collect stamps.")
    assert api.found("beagle")[0] == DOG
    assert DOG not in service.texts
    embed_all()
    assert api.found(ABOUT_DOG)[0] == DOG


@pytest.mark.parametrize("common", [0, 4])
def test_a_passage_is_found_from_another_language_and_not_by_chance(api, service, common):
    service.dimensions, service.common = 384, common
    upload(api, "a.md", "# Returns\n\nA refund takes five days.")
    upload(api, "b.md", "# Visitors\n\nParking is free at weekends.")
    assert api.search("退款 多久")["documents"] == []
    embed_all()
    assert [each["name"] for each in api.search("退款 多久")["documents"]] == ["a.md"]
    assert api.search("今天 天气 怎么样")["documents"] == []


def test_a_large_scope_is_shortlisted_by_meaning_within_the_filters(api, service, monkeypatch):
    monkeypatch.setattr(selectors, "MAX_ENTRIES", 10)
    monkeypatch.setattr(copies, "MAX_TABLE_BYTES", 1000)
    api.save(DOG)
    for batch in range(4):
        api.save(*({"text": f"Order {batch}-{n} shipped.", "topic": "orders"} for n in range(100)))
    embed_all()
    assert api.found(ABOUT_DOG)[0] == DOG
    assert DOG not in api.found(ABOUT_DOG, topics=["orders"])


def test_a_fact_is_linked_more_firmly_to_its_change_once_both_are_embedded(
    api, service, monkeypatch
):
    chances, score = [], scoring.score
    monkeypatch.setattr(scoring, "score", lambda e: chances.append(e.facts.outdated[0]) or score(e))
    api.save({"text": "I live in a flat by the river.", "occurred_at": "2025-01-01"}, *OTHERS)
    embed_all()
    api.save("I have relocated.")
    api.search("river")
    embed_all()
    api.search("river")
    assert chances[1] > chances[0] + 0.1


def test_a_query_is_embedded_once_for_each_tenant(api, outsider, service):
    embed_all()
    for caller in api, api, outsider:
        caller.search(ABOUT_DOG)
    assert service.texts == [ABOUT_DOG] * 2


def test_a_long_query_is_cut_with_its_question_first(api, service):
    embed_all()
    api.search("Here is the output. " * 500 + "Why did it fail?")
    (text,) = service.texts
    assert text.startswith("Why did it fail?") and len(text) == 1000


@pytest.mark.parametrize("body", [{"query": " "}, {"query": "dog", "limit": 0}])
def test_a_query_that_could_gain_nothing_is_not_sent(api, service, body):
    embed_all()
    assert api.post("/v1/search", body).ok()["embeddings"] == "skipped"
    assert service.texts == []


def test_a_query_in_a_script_that_the_model_cannot_read_goes_by_its_words(api, service):
    vector = service.vector
    service.vector = lambda text, model: vector(text if text.isascii() else "unknown", model)
    api.save("我养了一只狗。", "我喜欢下棋。")
    embed_all()
    answer = api.search("谁喜欢下棋")
    assert (answer["embeddings"], answer["memories"][0]["text"]) == ("skipped", "我喜欢下棋。")
    assert api.search("Who likes chess?")["embeddings"] == "used"


def one(embedding):
    return 200, {"data": [{"index": 0, "embedding": embedding}]}


@pytest.mark.parametrize(
    "answer",
    [
        (401, {"error": {"message": "Incorrect key"}}),
        (429, {}),
        (500, b""),
        (200, b"<html>"),
        (200, [1]),
        (200, {"data": []}),
        (200, {"data": [{"index": 3, "embedding": [1.0] * 96}]}),
        one(None),
        one("AAAA"),
        one([1.0] * 7),
        one([0.0] * 96),
        one([None] * 96),
        one([[1.0] * 96]),
        "hang",
    ],
)
def test_searches_go_on_without_a_failing_service_until_it_is_back(api, service, configure, answer):
    api.save(DOG, *OTHERS)
    embed_all()
    if answer == "hang":
        configure(embeddings_timeout_ms=100)
    service.answer = service.hang if answer == "hang" else lambda request: answer
    for query in "beagle", "the beagle":
        found = api.search(query)
        assert (found["embeddings"], found["memories"][0]["text"]) == ("unavailable", DOG)
    assert "the beagle" not in service.texts

    service.recover()
    configure(embeddings_timeout_ms=20_000)
    queries.retry_embeddings_service()
    assert api.found(ABOUT_DOG)[0] == DOG


def test_a_query_that_the_service_refuses_affects_no_other(api, service):
    embed_all()
    service.answer = lambda request: (400, {}) if request["input"] == ["odd"] else None
    assert [api.search(query)["embeddings"] for query in ("odd", "even")] == ["unavailable", "used"]


def test_the_service_is_left_alone_for_as_long_as_it_asks(api, service):
    embed_all()
    service.answer, service.headers = lambda request: (429, {}), {"Retry-After": "60"}
    api.search("dog")
    calls = len(service.calls)
    queries.retry_embeddings_service()
    assert (api.search("cat")["embeddings"], len(service.calls)) == ("unavailable", calls)

import pytest

from tests.documents.calls import found, upload


@pytest.fixture
def library(api, outsider):
    upload(outsider, "x.txt", "Tea elsewhere", knowledge_base="Menus")
    upload(outsider, "x.txt", "Tea of another Ann", user_id="ann")
    upload(api, "a.txt", "Tea menu", knowledge_base="Menus")
    upload(api, "b.txt", "Tea breaks", knowledge_base="HR")
    upload(api, "c.txt", "Tea diary", user_id="ann")
    upload(api, "d.txt", "Tea secrets", user_id="bob")


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({}, {"Tea menu", "Tea breaks", "Tea diary"}),
        ({"user_id": "stranger"}, {"Tea menu", "Tea breaks"}),
        ({"knowledge_bases": ["Menus", "Unknown"]}, {"Tea menu", "Tea diary"}),
        ({"knowledge_bases": []}, {"Tea diary"}),
        ({"documents": 0}, set()),
    ],
)
def test_what_a_search_covers(api, library, options, texts):
    assert set(found(api, "tea", **options)) == texts


def test_an_unrelated_query_finds_nothing(api, library):
    assert found(api, "what is the weight of a walrus?") == []


def test_a_result_says_where_it_stands(api):
    document = upload(
        api, "faq.md", "# Refunds\nWithin 30 days.\n# Delivery\nFree.", metadata={"v": 2}
    )
    (result,) = api.search("refund")["documents"]
    assert result == {
        "id": document["id"],
        "name": "faq.md",
        "knowledge_base": "General",
        "page": None,
        "heading": "Refunds",
        "text": "Refunds\n\nWithin 30 days.",
        "metadata": {"v": 2},
        "relevance": {"score": result["relevance"]["score"], "matched": ["refund"]},
    }


def test_a_heading_finds_the_later_passages_under_it(api):
    filler = "Nothing to see here. " * 60
    upload(api, "a.md", f"# Kayaks\n{filler}\nDeposit: 20.\n# Canoes\n{filler}\nDeposit: 50.")
    assert found(api, "canoe deposit")[0].endswith("Deposit: 50.")
    assert found(api, "kayak deposit")[0].endswith("Deposit: 20.")


def test_metadata_filters_documents_before_ranking(api, library):
    long = "Tea is served at four. " + "The rest is about parking.\n\n" * 200 + "Cocoa at five."
    upload(api, "new.txt", long, metadata={"year": 2026, "team": "a"})
    upload(api, "old.txt", "Tea", metadata={"year": 2025, "team": "a"})
    for query in ("tea", "cocoa"):
        answer = api.search(query, documents=1, metadata={"team": "a", "year": 2026})
        assert [passage["name"] for passage in answer["documents"]] == ["new.txt"]
    assert api.search("tea", metadata={"team": "b"})["documents"] == []

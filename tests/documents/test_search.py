import pytest

from longmemory.search.ranking import passages
from longmemory.search.storage import scans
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
        "relevance": {
            "score": result["relevance"]["score"],
            "matched": ["refund"],
            "reasons": ["close in meaning", "has words of the query"],
        },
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


HELP = {
    "Regaining access": "Select Forgotten Password on the sign-in page, and follow the link.",
    "Reimbursement": "Once goods are returned, the price is refunded to the original payment card.",
    "Consignments": "A tracking link is emailed on dispatch. Delivery takes three to five days.",
    "Guarantee": "Electrical appliances that fail within two years are repaired or replaced.",
    "Assembly": "Our fitters can assemble furniture for forty pounds. Quote the code FIT4410.",
}


@pytest.fixture(params=["words in memory", "words in the database"])
def handbook(api, request, monkeypatch):
    if request.param == "words in the database":
        monkeypatch.setattr(scans, "MAX_TERMS", 0)
    upload(api, "help.md", "\n".join(f"# {heading}\n{text}" for heading, text in HELP.items()))


def headings(api, query, **options):
    return [passage["heading"] for passage in api.search(query, **options)["documents"]]


def test_a_passage_is_found_by_its_meaning(api, handbook):
    assert headings(api, "I can't log in")[0] == "Regaining access"
    assert headings(api, "can I get my money back?")[0] == "Reimbursement"
    assert headings(api, "where is my shipment")[0] == "Consignments"


def test_a_word_shared_by_chance_finds_nothing(api, handbook):
    assert headings(api, "name three moons of Saturn and their discoverers") == []
    assert headings(api, "hello there!") == []


def test_a_courtesy_finds_only_a_passage_that_has_its_words(api):
    upload(api, "a.md", "# Shipping\nOrders placed before 15:00 leave the same day. © Velo 2026")
    upload(api, "b.md", "# Mail\nFrom: ops@velo.example\nTo: support@velo.example")
    for message in "hi", "Hello there!", "thank you so much", "have a nice day", "sorry":
        assert headings(api, message) == []
    assert headings(api, "hello, has my order shipped?")[0] == "Shipping"
    upload(api, "c.md", "# First program\nIt prints hello.")
    assert headings(api, "hello")[0] == "First program"


def test_all_the_words_or_a_code_are_enough(api, handbook):
    assert headings(api, "forty") == ["Assembly"]
    assert headings(api, "my uncle the astronomer mentioned FIT4410 at the zoo")[0] == "Assembly"


def test_the_name_of_a_document_counts(api):
    for product in ("Aurora", "Borealis", "Cirrus"):
        upload(api, f"{product}_manual.txt", "The warranty lasts two years.")
    first = api.search("Borealis warranty")["documents"][0]
    assert first["name"] == "Borealis_manual.txt"
    assert first["relevance"]["matched"] == ["Borealis", "warranty"]
    assert found(api, "txt") == []


@pytest.mark.parametrize(
    ("text", "other", "related", "unrelated"),
    [
        (
            "Die Versicherung zahlt den Zahnarzt",
            "Der Aufzug wird montags gewartet",
            "Meine Nachbarin sucht dringend einen guten Zahnarzt",
            "Wie ist das Wetter?",
        ),
        ("图书馆周一关门", "食堂中午开放", "我的朋友想去图书馆借几本小说", "明天会下雨吗"),
    ],
)
def test_in_other_languages_one_word_is_enough_and_is_needed(api, text, other, related, unrelated):
    upload(api, "a.txt", text)
    upload(api, "b.txt", other)
    assert found(api, related) == [text]
    assert found(api, unrelated) == []


def test_meaning_finds_a_passage_among_many_more_than_are_read(api, handbook, monkeypatch):
    monkeypatch.setattr(passages, "ESTIMATED", 20)
    monkeypatch.setattr(passages, "READ", 3)
    animals = ["otter", "heron", "badger", "newt", "stoat"]
    sightings = (f"# Survey {n}\nOne {animals[n % 5]} seen by the river." for n in range(300))
    upload(api, "wildlife.md", "\n".join(sightings), knowledge_base="Nature")
    assert headings(api, "warranty if my toaster or fridge breaks", documents=1) == ["Guarantee"]


def test_a_knowledge_base_that_is_not_searched_changes_no_score(api, handbook):
    before = api.search("refund for a broken appliance")["documents"]
    upload(api, "other.txt", "A refund, a refund and an appliance", knowledge_base="Other")
    assert api.search("refund for a broken appliance")["documents"] != before
    alone = api.search("refund for a broken appliance", knowledge_bases=["General"])
    assert alone["documents"] == before

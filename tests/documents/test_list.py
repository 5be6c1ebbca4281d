from tests.documents.calls import chapters, upload


def names(api, **query):
    return [document["name"] for document in api.every("/v1/documents", limit=2, **query)]


def test_documents_are_listed_newest_first_and_filtered(api, outsider):
    upload(outsider, "x", "Tea", user_id="ann")
    upload(api, "a", "Tea")
    upload(api, "b", "Tea", knowledge_base="HR")
    upload(api, "c", "Tea", user_id="ann")
    assert names(api) == ["c", "b", "a"]
    assert names(api, knowledge_base="HR") == names(api, name="b") == ["b"]
    assert names(api, user_id="ann") == names(api, owner_id="ann") == ["c"]
    assert names(api, user_id="nobody") == []


def test_a_document_and_its_passages_are_read_by_id(api, outsider):
    document = upload(api, "a.md", chapters("Tea", 3), user_id="ann")
    path = f"/v1/documents/{document['id']}"
    assert api.get(path).ok() | {"replaced": False} == document
    assert api.every(f"{path}/passages", limit=2) == [
        {"page": None, "heading": f"Part {n}", "text": f"Part {n}\n\nTea {n}"} for n in range(3)
    ]
    assert outsider.get(path).status == outsider.get(f"{path}/passages").status == 404
    assert api.get(path, user_id="bob").status == 404


def test_knowledge_bases_are_listed_with_their_counts(api, outsider):
    upload(outsider, "x", "Tea", knowledge_base="Theirs")
    upload(api, "own", "Tea", user_id="ann")
    upload(api, "a.md", chapters("Tea", 3), knowledge_base="Menus")
    upload(api, "b.md", chapters("Tea", 3), knowledge_base="Menus")
    upload(api, "c", "Tea")
    listed = api.every("/v1/knowledge_bases", limit=1)
    counts = [(each["name"], each["documents"], each["passages"]) for each in listed]
    assert counts == [("General", 1, 1), ("Menus", 2, 6)]

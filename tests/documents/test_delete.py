from longmemory.tenants.actors import operator
from memories.api.erase import erase_owner
from tests.documents.calls import chapters, found, upload
from tests.documents.tables import nothing_is_stored


def test_a_deleted_document_leaves_nothing(api, outsider):
    document = upload(api, "a.md", chapters("Tea", 150))
    path = f"/v1/documents/{document['id']}"
    assert outsider.delete(path).status == 404
    assert api.delete(path).ok() == {"id": document["id"], "deleted": True}
    assert api.delete(path).status == 404
    assert nothing_is_stored()


def test_a_knowledge_base_goes_with_its_documents(api, outsider):
    for name in "a", "b":
        upload(api, name, "Tea menu", knowledge_base="Menus v1.2")
    upload(api, "c", "Tea breaks")
    path = "/v1/knowledge_bases/Menus%20v1.2"
    assert outsider.delete(path).status == 404
    assert api.delete(path).ok() == {"name": "Menus v1.2", "documents": 2, "deleted": True}
    assert api.delete(path).status == 404
    assert found(api, "tea") == ["Tea breaks"]


def test_erasing_takes_only_that_owners_documents(api):
    upload(api, "a", "Tea diary", user_id="ann")
    upload(api, "a", "Tea secrets", user_id="bob")
    assert erase_owner(actor=operator(api.tenant.id), name="ann")
    assert (found(api, "tea"), found(api, "tea", user_id="bob")) == ([], ["Tea secrets"])

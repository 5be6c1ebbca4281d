from django.core.files.uploadedfile import SimpleUploadedFile


def upload(visitor, address, name, data, **place):
    return visitor.client.post(address, {"file": SimpleUploadedFile(name, data), **place})


def share(visitor, api, name, data):
    place = {"tenant": api.tenant.public_id, "knowledge_base": "Menus"}
    return upload(visitor, "/admin/knowledge/add/", name, data, **place)


def test_an_upload_is_searchable_and_shows_its_passages(api, member):
    assert share(member, api, "menu.md", b"Old").json()["message"] == "1 passage"
    answer = share(member, api, "menu.md", b"# Dinner\n\nPrawn curry").json()
    assert "replaced" in answer["message"]
    assert "Prawn curry" in member.open(answer["url"]).text
    assert api.search("curry")["documents"][0]["knowledge_base"] == "Menus"


def test_a_refusal_names_the_file_and_the_cause(api, outsider, member):
    refused = share(member, api, "song.mp3", b"ID3")
    assert refused.status_code == 400
    assert '"song.mp3"' in refused.json()["error"]["message"]
    assert share(member, outsider, "a.txt", b"Hello").status_code == 400
    assert outsider.every("/v1/documents") == []


def test_an_oversized_body_is_refused_unread(member):
    response = member.client.post("/admin/knowledge/add/", CONTENT_LENGTH=str(2**30))
    assert response.status_code == 413


def test_a_users_own_document(api, member):
    api.save("Likes tea")
    tab = member.user_page().follow("Documents")
    upload(member, tab.address, "lease.txt", b"The rent is due monthly")
    assert [document["user_id"] for document in api.every("/v1/documents")] == ["ann"]
    member.open(tab.address).follow("Delete").submit("Delete")
    assert api.every("/v1/documents") == []


def test_deleting_a_knowledge_base(api, member):
    share(member, api, "a.txt", b"One"), share(member, api, "b.txt", b"Two")
    question = member.open("/admin/knowledge/").follow("Menus").follow("Delete")
    assert "Documents: 2" in question.text
    question.agree()
    assert api.every("/v1/knowledge_bases") == []

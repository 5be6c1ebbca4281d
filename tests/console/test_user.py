import json

from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile


def versions(api):
    store_id = api.get("/v1/users/ann").ok()["memory_store_id"]
    return api.every(f"/v1/memory_stores/{store_id}/memory_versions", view="full")


def test_adding_pinning_and_correcting_are_versions_by_the_member(api, member, by_member):
    api.save({"text": "Old news", "occurred_at": "2020-01-01"})
    page = member.user_page().follow("Add a memory").submit(text="Likes tea\r\na lot", topic="food")
    page = page.submit("Pin").follow("Correct").submit(content="Likes coffee")
    [memory] = api.every("/v1/memories", user_id="ann", topic="food")
    assert (memory["text"], memory["pinned"]) == ("Likes coffee", True)
    assert api.found("coffee")[0] == "Likes coffee"
    assert [v["created_by"] for v in versions(api)[:3]] == [by_member] * 3
    assert versions(api)[2]["content"] == "Likes tea\na lot"
    assert "Modified by mel" in page.follow("History").text


def test_a_refused_memory_stays_in_the_form(api, member):
    api.save("Likes tea")
    api.post("/v1/saved_passwords", {"name": "wifi", "value": "hunter2hunter2"}).ok()
    page = member.user_page().follow("Add a memory").submit(text="It is hunter2hunter2")
    assert "contains a saved password" in page.text
    assert page.texts("//textarea") == ["It is hunter2hunter2"]
    assert len(versions(api)) == 1


def test_the_timeline_finds_word_forms_fragments_and_expired_memories(api, member):
    api.save("Runs daily", "Ref AB-1234", {"text": "Ran with Bo", "expires_at": "2020-01-01"})
    address = member.user_page().address
    for query, text in (
        ("running", "Runs daily"),
        ("b-12", "Ref AB-1234"),
        ("with bo", "Ran with Bo"),
    ):
        assert member.open(address, q=query).texts("//a[@class='lm-text']") == [text]


def test_forgetting_asks_first_and_wipes_history(api, member):
    api.save("Takes warfarin")
    question = member.user_page().follow("Forget")
    member.post(question.address, {})
    assert "Takes warfarin" in question.text
    assert api.found("warfarin")
    question.submit("Forget")
    assert [version["content"] for version in versions(api)] == [None, None]


def test_export_is_the_apis(api, member):
    api.save("Likes tea")
    response = member.client.get(member.user_page().address + "export/")
    assert response["Content-Disposition"] == 'attachment; filename="ann.json"'
    api.post("/v1/users/copy/import", json.loads(response.getvalue())).ok()
    assert api.found("tea", user_id="copy") == ["Likes tea"]


def test_erasing_says_what_goes_and_leaves_no_trace_in_the_session(api, member):
    api.save("Likes tea", "Has a cat", user_id="zebedee")
    question = member.user_page("zebedee").follow("Erase")
    assert "Memories: 2 Versions: 2" in question.text
    response = member.client.post(question.address, {"post": "yes"})
    assert api.every("/v1/users") == []
    kept = [*response.wsgi_request._messages, *(s.get_decoded() for s in Session.objects.all())]
    assert "zebedee" not in " ".join(map(str, kept))


def test_a_bulk_erase_takes_only_those_that_it_showed(api, outsider, member):
    for tenant_api, name in (api, "ann"), (api, "bob"), (outsider, "out"):
        tenant_api.save("Likes tea", user_id=name)
    everyone = {"action": "delete_selected", "index": 0, "select_across": 1, "_selected_action": 0}
    question = member.post("/admin/users/", everyone)
    assert (
        len(api.every("/v1/users"))
        == len(question.main.xpath("//*[@name='_selected_action']"))
        == 2
    )
    api.save("Came later", user_id="cy")
    question.agree()
    theirs = {"_selected_action": outsider.tenant.owners.get().pk, "post": "yes"}
    assert (
        member.client.post("/admin/users/", {"action": "delete_selected", **theirs}).status_code
        == 400
    )
    assert [owner.name for owner in api.tenant.owners.all()] == ["cy"]
    assert outsider.found("tea", user_id="out")


def test_a_pasted_sentence_comes_first_and_a_cut_list_says_so(api, member, monkeypatch):
    api.save("The blue lamp is in the hall", *(f"Lamp number {n} is blue" for n in range(30)))
    address = member.user_page().address
    monkeypatch.setattr("memories.admin.timeline.BEST", 5)
    page = member.open(address, q="the blue lamp is in the hall")
    assert page.texts("//a[@class='lm-text']")[0] == "The blue lamp is in the hall"
    assert "the 5 best matches" in page.text
    assert "best matches" not in member.open(address, q="hall").text


def test_names_match_in_any_case_and_script(api, member):
    api.save("Likes tea", user_id="Łucja Ørsted (R&D)")
    api.save("Likes tea")
    for query in ("łucja", "ØRSTED", "a ørsted (r"):
        assert member.open("/admin/users/", q=query).texts("//tbody//a") == ["Łucja Ørsted (R&D)"]


def test_an_action_returns_to_the_search(api, member):
    api.save("Likes green tea", "Likes black tea", "Has a cat")
    found = member.open(member.user_page().address, q="tea")
    assert found.follow("Correct").submit(content="Likes white tea").address == found.address
    assert found.follow("Forget").submit("Forget").address == found.address


def test_a_conversation_is_a_chat_and_can_be_forgotten(api, member):
    turns = [{"role": "user", "content": "I moved"}, {"role": "assistant", "content": "Where to?"}]
    api.save(messages=turns, conversation_id="c1")
    chat = member.user_page().follow("Conversations").follow("I moved")
    assert [(li.get("class"), li[0].text) for li in chat.main.find_class("lm-chat")[0]] == [
        ("user", "I moved"),
        ("assistant", "Where to?"),
    ]
    chat.follow("Forget the conversation").submit("Forget")
    assert api.every("/v1/memories", user_id="ann") == []


def test_a_dropped_export_is_imported_or_explained(api, member):
    api.save("Likes tea")
    address = member.user_page().follow("Import").address
    export = json.dumps({"results": [{"id": "m1", "memory": "Keeps bees"}]}).encode()
    good, bad = (
        member.client.post(address, {"file": SimpleUploadedFile("a.json", data)})
        for data in (export, b"{")
    )
    assert good.json() == {"message": "Added memories: 1."}
    assert api.found("bees")[0] == "Keeps bees"
    assert bad.status_code == 400


def test_a_logged_search_shows_its_context_and_is_replayed(api, member):
    api.save("Likes tea")
    off = member.user_page().follow("Searches")
    tab = off.follow("Turn the log on").submit(search_log_days=7)
    context = api.search("tea", topics=["notes"], limit=3, at="2030-01-01T10:00:00Z")["context"]
    tab = member.open(tab.address)
    assert tab.main.xpath("//details//pre/text()") == [context]
    assert "same as it was then" in tab.follow("Replay").text
    api.save({"text": "Brews it in Kyoto", "pinned": True})
    assert "Kyoto" in " ".join(tab.follow("Replay").texts("//ins"))


def test_a_correction_reaches_every_copy(api, member):
    api.save(*({"text": "Likes tea", "occurred_at": f"202{n}-01-01"} for n in range(2)))
    member.user_page().follow("Correct").submit(content="Likes coffee")
    assert [m["text"] for m in api.every("/v1/memories", user_id="ann")] == ["Likes coffee"] * 2


def test_a_fact_is_shown_with_the_memory_that_a_save_replaced(api, member):
    [old] = api.save("Lives in Porto")["stored"]
    api.save({"text": "Lives in Lisbon", "replaces": old["path"]})
    [row] = member.user_page().follow("Facts").texts("//*[@class='lm-grow']")
    assert row.startswith("Lives in Lisbon")
    assert row.endswith("Replaced Lives in Porto")

import pytest

from stores.models import SavedPassword
from stores.passwords import cipher
from tests.stores.helpers import PASSWORD, STORES, Shelf, Tool, new_task, refusal

URL = "/v1/saved_passwords"
SECRET = "hunter2-café"


@pytest.fixture
def saved(api):
    return api.post(URL, {"name": "Wi-Fi", "value": SECRET}).ok()


def test_only_the_name_is_ever_shown_and_the_value_is_encrypted(api, outsider, saved):
    assert saved.keys() == {"type", "id", "name", "created_at", "found_in"}
    assert not any(saved.pop("found_in").values())
    assert (api.every(URL), outsider.every(URL)) == ([saved], [])
    assert "hunter2" not in str(SavedPassword.objects.values().get())


def test_a_password_has_8_characters_and_is_not_in_its_name(api):
    assert api.post(URL, {"name": "PIN", "value": "1234567"}).error(400).startswith("value")
    assert api.post(URL, {"name": "Is 12345678", "value": "12345678"}).error(400).startswith("name")
    assert api.post(URL, {"name": "PIN", "value": "12345678"}).ok()


def test_white_space_at_its_ends_is_no_part_of_it(api, store):
    for value in " " * 8, "1234567 ":
        assert "white space" in api.post(URL, {"name": "PIN", "value": value}).error(400)
    api.post(URL, {"name": "Wi-Fi", "value": " correct horse\n"}).ok()
    for text in "(correct horse)", "correct\n  horse":
        assert store.try_write("/a", text).error(400) == PASSWORD


def test_a_blank_one_that_an_earlier_release_saved_blocks_nothing(api, store, settings):
    for value in " " * 8, "old secret ":
        encrypted = cipher(settings.SECRET_KEY).encrypt(value.encode()).decode()
        SavedPassword.objects.create(tenant=api.tenant, name="Old", encrypted=encrypted)
    assert store.write("/a", "        indented")
    assert store.try_write("/b", "old secret").error(400) == PASSWORD


@pytest.mark.parametrize("labels", [{"a": [{"b": "12345678"}]}, {"12345678": 1}, {"a": 12345678}])
def test_it_is_found_at_any_depth_of_metadata(api, labels):
    api.post(URL, {"name": "PIN", "value": "12345678"}).ok()
    body = {"user_id": "ann", "memories": [{"text": "Fine", "metadata": labels}]}
    assert api.post("/v1/memories", body).error(400) == PASSWORD


def test_a_stores_texts_and_instructions_refuse_it(api, store, saved):
    resources = [store.resource(instructions=SECRET)]
    answers = [
        api.post(url, {"name": "Fine"} | texts)
        for url in (STORES, store.url)
        for texts in ({"name": SECRET}, {"description": SECRET}, {"metadata": {"a": SECRET}})
    ]
    answers.append(api.post("/v1/tasks", {"owner_id": "ann", "resources": resources}))
    answers.append(api.put("/v1/users/ann/stores", {"resources": resources}))
    assert all("saved password" in answer.error(400) for answer in answers)


def test_saving_it_counts_what_already_holds_it(api, outsider):
    liked = {"who": "self", "topic": "wifi", "value": SECRET, "type": "fact", "until": ""}
    for tenant in api, outsider:
        event = {"kind": "login", "domain": "home", "payload": {"with": [SECRET]}}
        tenant.save({"text": "a", "metadata": {"b": SECRET}}, preferences=[liked], events=[event])
        shared = Shelf.new(tenant, description=SECRET)
        shared.change(shared.write("/a", SECRET), content="mended").ok()
        new_task(tenant, shared.resource())
        tenant.post("/v1/documents", {"name": "a.txt", "text": f"Use {SECRET} here. " * 300}).ok()
    assert api.post(URL, {"name": "Wi-Fi", "value": SECRET}).ok()["found_in"] == {
        **dict.fromkeys(["stores", "tasks", "notes", "documents", "preferences", "events"], 1),
        "versions": 2,
        "attachments": 0,
        "people": 0,
    }


def test_the_store_routes_refuse_it_in_a_text_or_a_path(api, store):
    old = store.write("/a", SECRET)
    store.change(old, content="fine").ok()
    api.post(URL, {"name": "Wi-Fi", "value": SECRET}).ok()
    for answer in [
        store.try_write("/b", f"It is{SECRET}."),
        store.try_write("/b", "hunter2-cafe\u0301"),
        store.try_write(f"/{SECRET}/b"),
        store.change(old, content=SECRET),
        store.change(old, path=f"/{SECRET}"),
        api.post(store.version_url(old) + "/restore"),
    ]:
        assert refusal(answer)[:2] == (400, "invalid_request_error")
        assert answer.error(400) == PASSWORD
    assert (store.texts(), len(store.versions())) == ({"/a": "fine"}, 2)


def test_the_save_call_refuses_it_and_saves_nothing(api, saved):
    memory_id = api.save("Drinks tea")["stored"][0]["id"]
    for answer in [
        api.post("/v1/memories", {"user_id": "ann", "memories": ["Fine", SECRET]}),
        api.post("/v1/memories", {"user_id": "ann", "memories": [{"text": "a", "topic": SECRET}]}),
        api.patch(f"/v1/memories/{memory_id}", {"text": SECRET}),
    ]:
        assert answer.error(400) == PASSWORD
    assert api.found("anything") == ["Drinks tea"]


def test_the_tool_refuses_it_even_when_an_edit_puts_it_together(api, saved):
    tool, path = Tool(api), "/memories/a/b"
    tool.write(path, "hunter2-X")
    for error in [
        tool.fails("create", path="/memories/c", file_text=SECRET),
        tool.fails("str_replace", path=path, old_str="X", new_str="café"),
        tool.fails("insert", path=path, insert_line=0, insert_text=SECRET),
        tool.fails("rename", old_path="/memories/a", new_path=f"/memories/{SECRET}"),
    ]:
        assert error == f"Error: {PASSWORD}"
    assert Shelf.own(api).history() == [("created", "/a/b", "hunter2-X")]


@pytest.mark.parametrize("texts", [[SECRET], [SECRET, "mended"]], ids=["note", "past version"])
def test_an_import_refuses_it_before_it_stores_anything(api, outsider, saved, texts):
    outsider.save("Fine")
    for text in texts:
        Tool(outsider).write("/memories/a", text)
    export = outsider.get("/v1/users/ann/export").content
    assert PASSWORD in api.post("/v1/users/ann/import", export).error(400)
    assert not api.tenant.owners.exists()


def test_a_note_that_held_it_first_can_be_mended_or_deleted_but_not_copied(api, store):
    one, two = store.write("/a", SECRET), store.write(f"/{SECRET}")
    api.post(URL, {"name": "Wi-Fi", "value": SECRET}).ok()
    assert store.change(one, path="/b").error(400) == PASSWORD
    assert store.change(one, content="mended").ok()
    assert store.delete(two).ok()


def test_it_binds_one_tenant_until_it_is_deleted(api, outsider, store, saved):
    assert Shelf.new(outsider).write("/a", SECRET)
    assert outsider.delete(f"{URL}/{saved['id']}").status == 404
    assert api.delete(f"{URL}/{saved['id']}").ok()["id"] == saved["id"]
    assert store.write("/a", SECRET)


def test_under_another_secret_key_writes_stop_and_say_why(api, store, saved, settings):
    settings.SECRET_KEY = "another"
    assert "LM_SECRET_KEY" in store.try_write("/a").error(503)
    api.delete(f"{URL}/{saved['id']}").ok()
    assert store.write("/a")

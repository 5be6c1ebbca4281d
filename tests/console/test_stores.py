import errno

import pytest


@pytest.fixture
def browse(member, store):
    return lambda: member.open("/admin/stores/").follow("Playbook")


def test_a_new_store_and_note(api, member, by_member):
    page = member.open("/admin/stores/add/").submit(name="Ours").follow("New note")
    assert "does not end with" in page.submit(content="Hello").text
    page = page.submit(path="/a/b.md", content="\r\n  **Hello** ")
    assert page.texts("//article//strong") == ["Hello"]
    [store] = api.every("/v1/memory_stores")
    [version] = api.every(f"/v1/memory_stores/{store['id']}/memory_versions", view="full")
    assert (version["content"], version["created_by"]) == ("\n  **Hello** ", by_member)


def test_the_tree_opens_along_the_way_and_folders_are_paged(store, browse):
    for path in ("/a/x.md", "/b/c/d.md", *(f"/b/{n:02}.md" for n in range(26)), "/e.md"):
        store.write(path, "")
    page = browse().follow("folderb").follow("Next page")
    assert page.texts("//a[@class='lm-line']") == ["25.md", "c"]
    tree = page.follow("25.md").texts("//nav[@aria-label='Folders']/a/span[2]")
    assert tree[:4] + tree[-4:] == [
        "All notes",
        "a",
        "b",
        "00.md",
        "11.md",
        "25.md",
        "More…",
        "e.md",
    ]


def test_markdown_runs_and_loads_nothing(store, browse):
    store.write("/a.md", "![x](https://example.com/x.png) [y](javascript:go()) <img src=x> *z*")
    [article] = browse().follow("a.md").main.find_class("lm-markdown")
    assert [node.tag for node in article.iterdescendants()] == ["p", "a", "a", "em"]
    assert article.xpath(".//@href") == ["https://example.com/x.png"]
    assert "<img src=x>" in article.text_content()


def test_a_concurrent_edit_is_shown_and_both_texts_survive(api, store, browse):
    note = store.write("/a.md", "Refund in 14 days")
    form = browse().follow("a.md").follow("Edit")
    api.post(note, {"content": "Refund in 30 days"}).ok()
    page = form.submit(content="Refund in 14 days, by card")
    assert (page.texts("//del"), page.texts("//ins")) == (["14"], ["30"])
    assert store.notes() == {"/a.md": "Refund in 30 days"}
    page.submit()
    assert [version["content"] for version in store.versions()] == [
        "Refund in 14 days, by card",
        "Refund in 30 days",
        "Refund in 14 days",
    ]


def test_only_what_was_changed_is_written(api, store, browse):
    note = store.write("/a.md", "One\r\nTwo")
    form = browse().follow("a.md").follow("Edit")
    form.submit()
    assert len(store.versions()) == 1
    api.post(note, {"content": "One\r\nThree"}).ok()
    page = form.submit(path="/b.md")
    assert store.notes() == {"/b.md": "One\r\nThree"}
    page.follow("Edit").submit(content="One\r\nFour")
    assert store.notes() == {"/b.md": "One\r\nFour"}


def test_an_edit_outlives_the_notes_deletion(api, store, browse):
    note = store.write("/a.md", "Old")
    form = browse().follow("a.md").follow("Edit")
    api.delete(note).ok()
    page = form.submit(content="Mine")
    assert "Someone deleted this note" in page.text
    page.submit()
    assert store.notes() == {"/a.md": "Mine"}


def test_an_edit_outlives_a_full_disk(store, browse, monkeypatch):
    def fail(**arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    store.write("/a.md", "Old")
    monkeypatch.setattr("memories.admin.editor.change_note", fail)
    page = browse().follow("a.md").follow("Edit").submit(content="Mine")
    assert "full" in page.texts("//*[@role='alert']")[0]
    assert page.texts("//textarea") == ["Mine"]


def test_a_deleted_note_is_restored_and_an_old_version_redacted(store, browse, by_member):
    store.write("/a.md", "Door code 4711")
    history = browse().follow("a.md").follow("Versions")
    assert "Redact this" not in history.text
    question = history.visitor.open(history.address.replace("history", "delete"))
    history = question.submit("Delete").follow("Created by").follow("Restore").submit("Restore")
    assert store.notes() == {"/a.md": "Door code 4711"}
    page = history.follow("Created by Key").follow("Redact this").submit("Redact")
    assert "Redacted by mel" in page.text
    restored, deleted, first = store.versions()
    assert [restored["created_by"], deleted["created_by"], first["redacted_by"]] == [by_member] * 3
    assert first["content"] is None


def test_attaching_leaves_a_workers_other_stores(api, store, browse):
    other = api.post("/v1/memory_stores", {"name": "Other"}).ok()["id"]
    grant = {"type": "memory_store", "memory_store_id": other}
    api.put("/v1/users/bot/stores", {"resources": [grant]}).ok()
    form = browse().follow("Workers").follow("Attach to a worker")
    page = form.submit("Attach", user_id="bot", access="read_only", instructions="Read it")
    mounts = api.post("/v1/tasks", {"owner_id": "bot"}).ok()["resources"]
    assert [(m["name"], m["access"]) for m in mounts] == [
        ("Other", "read_write"),
        ("Playbook", "read_only"),
    ]
    page.follow("Detach").submit("Detach")
    left = api.get("/v1/users/bot/stores").ok()["resources"]
    assert [resource["memory_store_id"] for resource in left] == [other]


def test_rename_archive_and_delete(api, store, browse):
    store.write("/a.md", "Old")
    form = browse().follow("a.md").follow("Edit")
    browse().follow("Rename").submit(name="Playbook 2")
    browse().follow("Archive").submit("Archive")
    assert api.get(store.url).ok()["name"] == "Playbook 2"
    assert "archived and can only be read" in form.submit(content="New").text
    question = browse().follow("Delete store")
    assert "Notes: 1 Versions: 1" in question.text
    question.agree()
    assert api.get(store.url).status == 404


def test_a_note_is_found_by_name_and_a_deleted_one_restored_at_once(store, browse):
    store.write("/a/Ärzte.md", "Doctors"), store.write("/b.md", "Ärzte")
    found = browse().visitor.open(browse().address, q="ärz")
    assert found.texts("//a[@class='lm-line']") == ["/a/Ärzte.md"]
    note = found.follow("/a/Ärzte.md")
    question = note.visitor.open(note.address.partition("?")[0] + "delete/")
    question.submit("Delete").follow("Restore the note").submit("Restore")
    assert store.notes()["/a/Ärzte.md"] == "Doctors"


def test_markdown_that_would_be_slow_to_read_is_shown_as_text(store, browse):
    store.write("/a.md", "*a* " + "[a](" * 25_000)
    assert browse().follow("a.md").texts("//*[@class='lm-markdown']")[0].startswith("*a* [a](")


def test_archiving_a_selection(api, member, store):
    chosen = {"action": "archive", "index": 0, "_selected_action": api.tenant.stores.get().pk}
    question = member.post("/admin/stores/?q=play", chosen)
    assert api.get(store.url).ok()["archived_at"] is None
    assert question.submit("Archive").address == "/admin/stores/?q=play"
    assert api.get(store.url).ok()["archived_at"]

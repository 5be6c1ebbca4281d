"""Facts from conversations, and erasing what a dream took from a user."""

import pytest

from longmemory.maintenance.housekeeping import finish_deletions
from tests.dreams.helpers import Dreamt, tidy
from tests.stores.helpers import Shelf
from tests.tenants.world import every_row

FACT = "I'm allergic to zanzibar peanuts, and I always carry an EpiPen."
WHEN = "2025-03-01T10:00:00.000Z"
CHAT = [
    ("user", "Hi there!"),
    ("assistant", "Hello! I am an assistant and I live in a data centre."),
    ("user", FACT),
    ("assistant", "Noted."),
    ("user", "What is the capital of France?"),
]


def chat(api, user_id="ann"):
    messages = [{"role": role, "content": text, "occurred_at": WHEN} for role, text in CHAT]
    api.save(messages=messages, conversation_id="zanzibar", user_id=user_id)
    return api.every("/v1/conversations", user_id=user_id)[0]["id"]


def test_lasting_facts_are_added_once_in_the_users_words(api, store):
    sessions = [chat(api), chat(api, "bo")]
    dream = tidy(store, sessions=sessions)
    assert dream.kinds() == [("added", "applied")] * 2
    added = {path.split("/")[2]: text for path, text in store.texts().items()}
    assert added == {"ann": FACT, "bo": FACT}
    found = api.search("peanuts", "nobody", memory_store_ids=[store.id])["memories"]
    assert found[0]["occurred_at"] == WHEN
    assert tidy(store, sessions=sessions).kinds() == []
    api.post(f"{dream.url}/undo").ok()
    assert tidy(store, sessions=sessions).kinds() == [] == store.paths()


def test_what_the_store_says_already_is_not_added(api, store):
    store.write("/health.md", FACT.replace("I'm", "I am"))
    assert tidy(store, sessions=[chat(api)]).kinds() == []


def test_a_conversation_must_be_the_tenants_and_still_there(api, outsider, store):
    with pytest.raises(AssertionError, match="not_found_error"):
        Dreamt(store, sessions=[chat(outsider)])
    dream = Dreamt(store, sessions=[chat(api)])
    api.delete("/v1/conversations/zanzibar", user_id="ann").ok()
    assert dream.run("failed").read()["error"]["type"] == "input_session_unavailable"


@pytest.mark.parametrize("erased", ["/v1/users/ann", "/v1/conversations/zanzibar"])
def test_erasure_follows_every_copy(api, store, erased):
    store.write("/a.md", "Not the user's")
    tidy(store, sessions=[chat(api)])
    copy = Shelf(api, Dreamt(Shelf.own(api)).run().output_id)
    later = [Shelf(api, Dreamt(each).run().output_id) for each in (store, copy)]
    copy.archive()
    assert all(FACT in each.texts().values() for each in (store, copy, *later))
    api.delete(erased, user_id="ann").ok()
    finish_deletions()
    assert "zanzibar" not in repr(every_row())
    assert [each.paths() for each in (store, copy, *later)] == [["/a.md"], [], ["/a.md"], []]


def test_redacting_another_version_leaves_the_copy(api):
    [saved] = api.save("Lives in Ghent")["stored"]
    api.patch(f"/v1/memories/{saved['id']}", {"text": "Lives in Lyon"}).ok()
    copy = Shelf(api, Dreamt(own := Shelf.own(api)).run().output_id)
    api.post(f"{own.versions_url}/{own.versions()[-1]['id']}/redact").ok()
    finish_deletions()
    assert list(copy.texts().values()) == ["Lives in Lyon"]

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db.models import F

from longmemory.tenants.models import Owner
from memories.models import Note, Version


def actions(answer):
    return [stored["action"] for stored in answer["stored"]]


def texts(api, **query):
    return [memory["text"] for memory in api.every("/v1/memories", user_id="ann", **query)]


def test_a_memory_is_a_versioned_note_under_its_topic(api):
    plain, filed = api.save("Likes tea", {"text": "Works as a nurse", "topic": "work"})["stored"]
    assert re.fullmatch(r"/memories/notes/[0-9a-f]{12}\.md", plain["path"])
    assert re.fullmatch(r"/memories/work/[0-9a-f]{12}\.md", filed["path"])
    version = Version.objects.get(note_id=plain["id"])
    assert (version.operation, version.content) == ("created", "Likes tea")
    assert version.created_by == api.tenant.keys.get().public_id
    assert version.store.name == "ann"


@pytest.mark.parametrize("text", ["  padded\n", "nul \x00 and \x01", "Cafe\u0301 🍵", "100% _"])
def test_text_is_stored_as_sent(api, text):
    [stored] = api.save(text)["stored"]
    assert api.get(f"/v1/memories/{stored['id']}").ok()["text"] == text
    assert api.found("anything") == [text]


def test_a_retry_is_the_same_memory(api):
    first, again = api.save("Likes tea"), api.save("Likes tea")
    assert again["stored"] == [first["stored"][0] | {"action": "unchanged"}]


def test_a_retry_with_another_field_updates_and_leaves_the_rest(api):
    api.save({"text": "Likes tea", "metadata": {"from": "chat"}})
    again = {"text": "Likes tea", "metadata": {"from": "chat"}}
    assert actions(api.save(again | {"pinned": True})) == ["updated"]
    assert actions(api.save(again)) == ["unchanged"]
    [memory] = api.every("/v1/memories", user_id="ann")
    assert (memory["pinned"], memory["metadata"]) == (True, {"from": "chat"})


def test_other_metadata_makes_another_memory(api):
    labels = [{"session": "A", "n": 1}, {"session": "B", "n": 1}, {"session": "A", "n": True}, {}]
    for metadata in labels:
        assert actions(api.save({"text": "Likes tea", "metadata": metadata})) == ["created"]
    reordered = {"text": "Likes tea", "metadata": {"n": 1.0, "session": "A"}}
    assert actions(api.save(reordered)) == ["unchanged"]
    assert [m["metadata"] for m in api.every("/v1/memories", user_id="ann")] == labels[::-1]


def test_an_expired_text_is_saved_anew(api):
    expired = {"text": "Has a cold", "expires_at": "2020-01-01"}
    assert actions(api.save(expired)) + actions(api.save(expired)) == ["created", "unchanged"]
    assert actions(api.save("Has a cold")) == ["created"]
    assert api.found("cold") == ["Has a cold"]


def test_a_repeat_within_a_batch_is_one_memory(api):
    answer = api.save("Likes tea", "Likes tea", {"text": "Likes tea", "topic": "drinks"})
    assert actions(answer) == ["created", "unchanged", "created"]


def test_a_later_repeat_is_new_and_search_shows_it_once(api):
    api.save("Likes tea")
    Note.objects.update(created_at=F("created_at") - timedelta(minutes=11))
    assert actions(api.save("Likes tea")) == ["created"]
    assert api.found("tea") == ["Likes tea"]


def test_a_dated_memory_repeats_only_at_its_own_time(api):
    api.save({"text": "Ran", "occurred_at": "2025-03-10T09:00:00Z"})
    Note.objects.update(created_at=F("created_at") - timedelta(days=30))
    answer = api.save(
        {"text": "Ran", "occurred_at": "2025-03-10T10:00:00+01:00"},
        {"text": "Ran", "occurred_at": "2025-03-11T09:00:00Z"},
    )
    assert actions(answer) == ["unchanged", "created"]


def test_a_negation_is_no_duplicate(api):
    api.save("Can eat eggs")
    api.save("Can not eat eggs")
    assert sorted(api.found("eggs")) == ["Can eat eggs", "Can not eat eggs"]


def test_racing_saves_make_one_memory(server):
    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(lambda _: server.api.save("Likes tea", user_id="racer"), range(10)))
    assert sorted(actions(answer)[0] for answer in answers) == ["created"] + ["unchanged"] * 9
    assert len(server.api.every("/v1/memories", user_id="racer")) == 1


def test_replaces_takes_a_memory_out_of_search_and_keeps_its_history(api):
    [old] = api.save("Lives in Porto")["stored"]
    move = {"text": "Lives in Ghent", "replaces": old["path"]}
    assert actions(api.save(move)) == ["created"]
    assert actions(api.save(move)) == ["unchanged"]
    assert api.found("lives") == ["Lives in Ghent"]
    assert Version.objects.filter(note_id=old["id"], content="Lives in Porto").exists()


def test_replaces_reaches_no_other_user_and_a_refusal_stores_nothing(api):
    [theirs] = api.save("Lives in Porto", user_id="bob")["stored"]
    memories = ["Fine", {"text": "Moved", "replaces": theirs["path"]}]
    answer = api.post("/v1/memories", {"user_id": "ann", "memories": memories})
    assert "replaces" in answer.error(400)
    assert [owner.name for owner in Owner.objects.all()] == ["bob"]
    assert api.found("lives", user_id="bob") == ["Lives in Porto"]


def test_an_empty_memory_is_skipped_and_the_rest_saved(api):
    answer = api.save("", {"text": "Likes tea", "topic": "", "occurred_at": "", "replaces": ""})
    assert actions(answer) == ["skipped", "created"]
    assert texts(api) == ["Likes tea"]


def test_a_date_alone_is_that_day_in_the_requests_zone(api):
    memory = {"text": "Trip", "occurred_at": "2025-03-10", "expires_at": "2025-03-12"}
    api.save(memory, timezone="Asia/Tokyo")
    [saved] = api.every("/v1/memories", user_id="ann")
    assert saved["occurred_at"] == "2025-03-09T15:00:00.000Z"
    assert saved["expires_at"] == "2025-03-12T14:59:59.999Z"


def test_the_far_ends_of_the_calendar_are_accepted(api):
    memory = {
        "text": "Always",
        "occurred_at": "0001-01-01T00:00:00+14:00",
        "expires_at": "9999-12-31",
    }
    api.save(memory, timezone="Pacific/Honolulu")
    assert api.found("always last week", timezone="Pacific/Kiritimati") == ["Always"]


@pytest.mark.parametrize(
    ("memory", "field"),
    [
        (7, "memories[1]"),
        (None, "memories[1]"),
        ({}, "memories[1].text"),
        ({"text": 7}, "memories[1].text"),
        ({"text": "é" * 51_201}, "memories[1].text"),
        ({"text": "a", "colour": "red"}, "memories[1].colour"),
        ({"text": "a", "topic": "../up"}, "memories[1].topic"),
        ({"text": "a", "topic": "two\nlines"}, "memories[1].topic"),
        ({"text": "a", "pinned": "true"}, "memories[1].pinned"),
        ({"text": "a", "metadata": []}, "memories[1].metadata"),
        ({"text": "a", "occurred_at": "2025-02-30"}, "memories[1].occurred_at"),
        ({"text": "a", "occurred_at": "2025-02-03T10:00:00"}, "memories[1].occurred_at"),
        ({"text": "a", "replaces": "/elsewhere/a.md"}, "memories[1].replaces"),
    ],
)
def test_a_bad_memory_is_named_and_nothing_is_stored(api, memory, field):
    answer = api.post("/v1/memories", {"user_id": "ann", "memories": ["Fine", memory]})
    assert answer.error(400).startswith(f"{field}: ")
    assert not Owner.objects.exists()


def test_a_batch_holds_a_hundred(api):
    assert len(api.save(*map(str, range(100)))["stored"]) == 100
    too_many = {"user_id": "ann", "memories": ["x"] * 101}
    assert "100" in api.post("/v1/memories", too_many).error(400)


@pytest.mark.parametrize("name", ["", ".", "..", "a/b", "a\nb", "x" * 256, 7, None])
def test_a_bad_owner_name_is_refused(api, name):
    assert "user_id" in api.post("/v1/memories", {"user_id": name, "memories": ["a"]}).error(400)


def test_owner_id_is_user_id(api):
    api.post("/v1/memories", {"owner_id": "ann", "memories": ["Likes tea"]}).ok()
    assert api.found("tea", owner_id="ann") == ["Likes tea"]
    assert len(api.every("/v1/memories", owner_id="ann")) == 1
    assert "owner_id" in api.post("/v1/memories", {"user_id": "a", "owner_id": "b"}).error(400)
    assert "user_id" in api.post("/v1/memories", {"memories": ["a"]}).error(400)


@pytest.mark.parametrize("details", [{}, {"pinned": True}])
def test_a_text_that_its_own_batch_replaced_is_saved_anew(api, details):
    [old] = api.save("Lives in Porto")["stored"]
    moved = {"text": "Lived in Ghent", "replaces": old["path"]}
    assert actions(api.save(moved, {"text": "Lives in Porto", **details})) == ["created"] * 2
    assert texts(api) == ["Lives in Porto", "Lived in Ghent"]


def test_a_bad_replaces_is_named_by_its_place_in_the_request(api):
    memories = ["", {"text": "Moved", "replaces": "/memories/none.md"}]
    answer = api.post("/v1/memories", {"user_id": "ann", "memories": memories})
    assert "memories[1].replaces" in answer.error(400)

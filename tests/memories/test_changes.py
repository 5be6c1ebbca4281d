"""Keys, outdated lines, copies and restores: the ways in which a saved memory changes."""

import pytest

from memories.models import Version
from tests.memories.test_chat import QUIZ, said, user
from tests.memories.test_save import actions
from tests.stores.helpers import Tool


def ended(api, *lines, **more):
    return [each["action"] for each in api.save(outdated=lines, **more)["outdated"]]


def test_saving_under_a_key_changes_that_memory(api):
    old = {"text": "Porto", "key": "home", "occurred_at": "2020-01-01", "expires_at": "2021-01-01"}
    [first] = api.save(old | {"topic": "places", "metadata": {"a": 1}})["stored"]
    new = {"text": "Ghent", "key": "home"}
    assert api.save(new)["stored"] == [first | {"action": "updated"}]
    assert actions(api.save(new)) == ["unchanged"]
    [memory] = api.every("/v1/memories", user_id="ann", key="home")
    assert (memory["key"], memory["metadata"], memory["expires_at"]) == ("home", {"a": 1}, None)
    assert memory["occurred_at"] > "2021"
    assert api.found("Porto") == ["Ghent"]
    assert [version.content for version in Version.objects.order_by("id")] == ["Porto", "Ghent"]


def test_different_keys_are_different_memories_whatever_their_text(api):
    answer = api.save(*({"text": "Tea", "key": key} for key in ("a", "A", "", "a")), "Tea")
    assert actions(answer) == ["created"] * 3 + ["unchanged"] * 2
    api.delete(f"/v1/memories/{answer['stored'][0]['id']}").ok()
    assert [memory["key"] for memory in api.every("/v1/memories", user_id="ann")] == [None, "A"]
    assert actions(api.save({"text": "Tea", "key": "A"}, user_id="bob")) == ["created"]


@pytest.mark.parametrize(
    "line",
    [
        "- [2026-01-06] Ann: I live in Porto",
        "- [2026-01-06, likely outdated] Ann: I live in Porto",
        "[2026-01-06] I live in Porto",
        "- Ann: I live in Porto",
        "I live\nin  Porto",
    ],
)
def test_outdated_takes_a_line_in_any_of_its_forms(api, line):
    day = {"occurred_at": "2026-01-06T23:00:00Z", "name": "Ann"}
    api.save(messages=[user("I live\nin  Porto", **day), user("I live in Porto too", **day)])
    assert ended(api, line, memories=["Moved"]) == ["ended"]
    assert ended(api, line) == ["skipped"]
    assert said(api) == ["I live in Porto too", "Moved"]
    assert Version.objects.filter(content="I live\nin  Porto").exists()


def test_outdated_takes_what_context_shows(api):
    long = " ".join(f"Day {n} was quiet." for n in range(150)) + " The boiler is broken."
    api.save("## The boiler [RULE] hums", "- [2020-01-01] boiler log", "Ann: boiler?", long)
    api.save(messages=[user("My boiler leaks")])
    lines = [line for line in api.search("boiler")["context"].splitlines() if line[:3] == "- ["]
    assert ended(api, *lines) == ["ended"] * 5
    assert said(api) == []


def test_outdated_never_ends_another_memory(api, outsider):
    api.save({"text": "Lives in Porto", "occurred_at": "2026-01-06T20:00:00Z"}, messages=QUIZ)
    before = said(api)
    lines = [
        "",
        "Porto",
        "User: yes",
        "Assistant: no",
        "- [2026-01-09] Lives in Porto",
        "- [2026-13-45] Lives in Porto",
        "- [0001-01-01] Lives in Porto",
        "- [2026-01-06, /memories/team/a.md] Lives in Porto",
    ]
    answer = api.save(outdated=lines)["outdated"]
    assert all(each["reason"] and not each["ids"] for each in answer)
    assert ended(api, "[2026-01-06] Lives in Porto", timezone="Asia/Tokyo") == ["skipped"]
    assert ended(api, "Lives in Porto", memories=["Lives in Porto"]) == ["skipped"]
    assert ended(api, "Lives in Porto", user_id="bob") == ended(outsider, "Lives in Porto")
    assert said(api) == before
    assert ended(api, "[2026-01-07] Lives in Porto") == ["ended"]  # As a search in Tokyo showed it.


@pytest.fixture
def copy(api):
    """One of two copies, beside a keyed memory and a message with the same words."""
    days = ({"text": "Lives in Porto", "occurred_at": f"2026-01-0{day}"} for day in (1, 2))
    keyed = {"text": "Lives in Porto", "key": "home"}
    return api.save(*days, keyed, messages=[user("Lives in Porto")])["stored"][1]


def plain(api):
    listed = api.every("/v1/memories", user_id="ann")
    assert [m["text"] for m in listed if m["key"] or m["role"]] == ["Lives in Porto"] * 2
    return [(m["text"], m["occurred_at"][:10]) for m in listed if not (m["key"] or m["role"])]


def test_forgetting_reaches_every_copy(api, copy):
    api.delete(f"/v1/memories/{copy['id']}").ok()
    assert plain(api) == []
    assert Version.objects.filter(content="Lives in Porto").count() == 2
    assert Version.objects.filter(details__isnull=False).count() == 2


def test_correcting_reaches_every_copy_and_each_keeps_its_date(api, copy):
    api.patch(f"/v1/memories/{copy['id']}", {"text": "Ghent", "occurred_at": "2026-01-03"}).ok()
    assert plain(api) == [("Ghent", "2026-01-03"), ("Ghent", "2026-01-01")]


def test_replacing_reaches_every_copy(api, copy):
    api.save({"text": "Ghent", "occurred_at": "2026-01-03", "replaces": copy["path"]})
    assert plain(api) == [("Ghent", "2026-01-03")]


def test_outdating_reaches_every_copy(api, copy):
    assert len(api.save(outdated=["- [2026-01-02] Lives in Porto"])["outdated"][0]["ids"]) == 2
    assert plain(api) == []


WHOLE = {
    "text": "Has a cold",
    "key": "health",
    "occurred_at": "2020-01-01",
    "expires_at": "2020-02-01",
    "pinned": True,
    "metadata": {"from": "chat"},
}


@pytest.fixture
def store_url(api):
    api.save(WHOLE)
    return "/v1/memory_stores/" + api.get("/v1/users/ann").ok()["memory_store_id"]


def only_memory(api, **query):
    [memory] = api.every("/v1/memories", user_id="ann", **query)
    return memory | {"created_at": None, "updated_at": None}


def restore_first(api, store_url):
    first = Version.objects.earliest("id").public_id
    return api.post(f"{store_url}/memory_versions/{first}/restore")


@pytest.mark.parametrize("has_details", [True, False])
def test_a_deleted_memory_returns_whole(api, store_url, has_details):
    before = only_memory(api)
    if not has_details:  # As 0.1.0 left a version that was no longer current.
        Version.objects.update(details=None)
        api.patch(f"/v1/memories/{before['id']}", {"text": "Has the flu"}).ok()
    api.delete(f"{store_url}/memories/{before['id']}").ok()
    restore_first(api, store_url).ok()
    assert only_memory(api, metadata='{"from": "chat"}') == before
    assert api.found("cold") == []


def test_a_restore_undoes_a_change_of_details(api, store_url):
    before = only_memory(api)
    change = {"pinned": False, "expires_at": None, "metadata": {}, "occurred_at": "2024-01-01"}
    api.patch(f"/v1/memories/{before['id']}", change).ok()
    restore_first(api, store_url).ok()
    assert only_memory(api) == before


def test_a_restore_takes_no_other_memorys_key(api, store_url):
    api.delete(f"{store_url}/memories/{only_memory(api)['id']}").ok()
    api.save({"text": "Is well", "key": "health"})
    assert "key" in restore_first(api, store_url).error(409)


def test_forgetting_a_replaced_memory_reaches_the_copies_that_ended_with_it(api):
    copies = [{"text": "Code 4471", "occurred_at": f"2025-0{month}-01"} for month in "12"]
    first, *_ = api.save(*copies, {"text": "Code 4471", "key": "kept"})["stored"]
    api.save({"text": "Code 9", "replaces": first["path"]})
    api.delete(f"/v1/memories/{first['id']}").ok()
    assert Version.objects.filter(content="Code 4471").count() == 1
    assert said(api) == ["Code 4471", "Code 9"]


@pytest.mark.parametrize("line", ["User: I live in Porto", "I live in Porto"])
def test_outdated_ends_a_statement_that_was_made_in_two_chats(api, line):
    for name in "ab":
        api.save(messages=[user("I live in Porto")], conversation_id=name)
    api.save(messages=[user("I live in Porto", name="Bo")], conversation_id="c")
    has_speaker = line.startswith("User")
    assert ended(api, line) == ["ended" if has_speaker else "skipped"]
    assert len(said(api)) == (1 if has_speaker else 3)


def test_the_tool_corrects_every_copy_of_a_saved_memory_but_only_one_file(api):
    copies = [{"text": "Code 4471", "occurred_at": f"2025-0{month}-01"} for month in "12"]
    tool = Tool(api)
    for name in "ab":
        tool.write(f"/memories/{name}", "To do 4471")
    for path in api.save(*copies)["stored"][0]["path"], "/memories/a":
        tool("str_replace", path=path, old_str="4471", new_str="9")
    assert sorted(said(api)) == ["Code 9", "Code 9", "To do 4471", "To do 9"]

"""`longmemory import`."""

import io
import json
import zipfile

import pytest
from django.core.management import CommandError, call_command

from memories.imports import services
from tests.memories.test_chat import said
from tests.stores.conftest import migrated  # noqa: F401
from tests.tenants.world import every_row

pytestmark = pytest.mark.usefixtures("migrated")


def node(parent, role, *parts, time=None, kind="text", **more):
    content = {"content_type": kind, "parts": parts}
    message = {"author": {"role": role}, "create_time": time, "content": content, **more}
    return {"parent": parent, "message": message}


CHATGPT = {
    "id": "gpt-1",
    "create_time": 1700000000.5,
    "current_node": "f",
    "mapping": {
        "f": node("e", "assistant", "Nice cat \ud83d"),
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "Hidden", metadata={"is_visually_hidden_from_conversation": 1}),
        "old": node("a", "user", "Edited away", time=1700000001),
        "b": node("a", "user", {"asset_pointer": "x"}, "My cat", kind="multimodal_text"),
        "c": node("b", "assistant", "search(cat)", recipient="browser", time=1700000060000),
        "d": node("c", "tool", "Results"),
        "e": node("d", "assistant", "Hm", kind="thoughts"),
    },
}


def turn(uuid, parent, sender, text, minute):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": text}]
    return {
        "uuid": uuid,
        "parent_message_uuid": parent,
        "sender": sender,
        "text": f"Hm {text}",
        "content": blocks,
        "created_at": f"2025-03-01T10:0{minute}:00.123456Z",
    }


CLAUDE = {
    "uuid": "claude-1",
    "chat_messages": [
        turn("1", "0", "human", "I sail", 0),
        turn("2", "1", "assistant", "Regenerated", 1),
        turn("3", "1", "assistant", "Where?", 2),
        turn("5", "left out", "human", "Off Porto", 3),
    ],
}
CLAUDE_MEMORIES = {
    "conversations_memory": "Sails.",
    "project_memories": {"p": "Builds a boat."},
    "memory_files": [{"path": "/a.md", "content": "Likes oak.", "updated_at": "2025-04-01T00:00Z"}],
}


def fact(id_, text, user_id="u1", **more):
    return {"id": id_, "memory": text, "user_id": user_id, "metadata": None, **more}


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(f"export/{name}.json", json.dumps(value))
    return data.getvalue()


@pytest.fixture
def run(api, tmp_path):
    def run(value, user_id="ann"):
        path = tmp_path / "export"
        path.write_bytes(value if isinstance(value, bytes) else json.dumps(value).encode())
        call_command("import", path, user_id=user_id, tenant="acme", stdout=(out := io.StringIO()))
        return out.getvalue().removeprefix(f"{path}: ")

    return run


def rows(api, *names):
    listed = reversed(api.every("/v1/memories", user_id="ann"))
    return [tuple(memory[name] for name in names) for memory in listed]


def test_chatgpt_s_displayed_branch_is_imported_once_with_its_dates(api, run):
    export = zipped(**{"conversations-000": [CHATGPT], "user": {"id": "me"}})
    assert run(export).splitlines() == [
        "Added messages: 2.",
        "  Skipped messages that were edited or regenerated: 1.",
        "  Skipped system prompts, tool use, reasoning and attachments: 4.",
    ]
    assert rows(api, "conversation_id", "role", "text", "occurred_at") == [
        ("gpt-1", "user", "My cat", "2023-11-14T22:13:20.500Z"),
        ("gpt-1", "assistant", "Nice cat \ufffd", "2023-11-14T22:14:20.000Z"),
    ]
    api.delete(f"/v1/memories/{rows(api, 'id')[0][0]}").ok()
    before = every_row()
    assert run([CHATGPT | {"current_node": "f"}]).startswith(
        "Added nothing.\n  Imported before: 2."
    )
    assert every_row() == before


def test_claude_s_chats_and_memories(api, run):
    older = {"uuid": "claude-0", "created_at": "2024-01-01T00:00:00Z"}
    older["chat_messages"] = [{"sender": "human", "text": t, "content": []} for t in ("A", "B")]
    export = zipped(conversations=[CLAUDE, older], memories=[CLAUDE_MEMORIES], projects=[{}])
    assert run(export).startswith("Added messages: 5, memories: 3.")
    chats = ["A", "B", "I sail", "Where?", "Off Porto"]
    assert said(api) == [*chats, "Likes oak.", "Sails.", "Builds a boat."]
    assert run(export).startswith("Added nothing.\n  Imported before: 8.")


def test_mem0_s_memories_keep_their_dates_and_labels_and_follow_a_newer_export(api, run):
    tea = fact("1", "Tea", created_at="2025-01-01T00:00:00-08:00", categories=["food"])
    tea["metadata"] = {"n": 1.5}
    api.post("/v1/saved_passwords", {"name": "bank", "value": "open sesame"}).ok()
    text = json.dumps({"count": 2, "results": [tea, fact("2", "It is open sesame")]})
    assert "Skipped because it contains a saved password: 1." in run(text.encode("utf-16"))
    assert "Updated: 1." in run([tea | {"memory": "Green tea"}])
    assert rows(api, "text", "occurred_at", "metadata") == [
        ("Green tea", "2025-01-01T08:00:00.000Z", {"categories": ["food"], "n": 1.5})
    ]


def test_a_second_run_undoes_no_correction_and_brings_back_nothing_forgotten(api, run):
    export = [fact("1", "Tea"), fact("2", "Jam")]
    run(export)
    ids = {each["text"]: each["id"] for each in api.every("/v1/memories", user_id="ann")}
    api.patch(f"/v1/memories/{ids['Tea']}", {"text": "Coffee"}).ok()
    api.delete(f"/v1/memories/{ids['Jam']}").ok()
    assert "Added nothing." in run(export)
    assert said(api) == ["Coffee"]


def test_mem0_s_users_are_never_mixed(api, run):
    export = {"results": [fact("1", "Hers", "ann"), fact("2", "His", "bob")]}
    with pytest.raises(CommandError, match="2 users"):
        run(export, user_id="carl")
    assert "Skipped memories of other users: 1." in run(export)
    assert said(api) == ["Hers"]


def test_our_own_export(api, run):
    api.save("Likes tea", user_id="bob")
    export = api.get("/v1/users/bob/export")
    assert run(export.content) == "Added memories: 1.\n"
    assert run(zipped(bob=dict(sorted(export.json().items())))) == "Added nothing.\n"


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        (b"", "cut short"),
        (json.dumps([CHATGPT, CHATGPT]).encode()[:-20], "cut short"),
        (b"\x89PNG\r\n", "not JSON text"),
        (zipped(conversations=[CHATGPT])[:-30], "ZIP is damaged"),
        (b'[{"memory": NaN}]', "invalid char in json text, near .*NaN"),
        (zipped(a=[CHATGPT], b={"type": "longmemory_export"}), "the only JSON file"),
        (zipped(), "no JSON file"),
        (zipped(conversations=[CHATGPT, {"a": 1}]), "conversations.json: Item 2: This is not from"),
        ([CHATGPT, CHATGPT | {"mapping": []}], "Item 2: `mapping` has the wrong type"),
        ([fact("1", "Tea"), fact("2", "Jam", created_at="May")], "`created_at` is not a time"),
        ([fact("1", "Tea", metadata={"n": 2**70})], "64 bits"),
        (b"[" * 1000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_cause_and_stores_nothing(run, export, cause):
    before = every_row()
    with pytest.raises(CommandError, match=cause):
        run(export)
    assert every_row() == before


def test_an_import_that_would_not_fit_stores_nothing(api, run, monkeypatch):
    monkeypatch.setattr(services, "OWN_CAPACITY", 3)
    run([CHATGPT])
    assert run([CHATGPT, fact("1", "Tea")]).startswith("Added memories: 1.")
    with pytest.raises(CommandError, match="past 3 memories"):
        run([CHATGPT, CLAUDE])
    assert len(said(api)) == 3

"""Text is analysed before the write lock is taken, and again only if it lost a race."""

import pytest
from django.db import connection

from longmemory.search import services as index

FILE = "/memories/a.md"


def use_tool(api, command, **fields):
    body = {"owner_id": "ann", "command": command, "path": FILE, **fields}
    assert not api.post("/v1/memory", body).ok()["is_error"]


@pytest.mark.parametrize("details", [{}, {"occurred_at": "2025-03-10"}])
def test_no_edit_analyses_inside_its_transaction(api, monkeypatch, details):
    [saved] = api.save({"text": "one", **details})["stored"]
    store = "/v1/memory_stores/" + api.get("/v1/users/ann").ok()["memory_store_id"]
    [first] = api.every(f"{store}/memory_versions")
    outside, depths, analyse = len(connection.atomic_blocks), [], index.analyse

    def watched(text, **options):
        depths.append(len(connection.atomic_blocks))
        return analyse(text, **options)

    monkeypatch.setattr(index, "analyse", watched)
    use_tool(api, "create", file_text="new")
    use_tool(api, "create", path=saved["path"], file_text="two")
    use_tool(api, "str_replace", path=saved["path"], old_str="two", new_str="three")
    use_tool(api, "insert", path=saved["path"], insert_line=0, insert_text="four")
    api.patch(f"/v1/memories/{saved['id']}", {"text": "five"}).ok()
    api.post(f"{store}/memories/{saved['id']}", {"content": "six"}).ok()
    api.post(f"{store}/memory_versions/{first['id']}/restore").ok()
    assert depths == [outside] * 7


def test_an_edit_that_is_overtaken_keeps_and_indexes_both(api, monkeypatch):
    use_tool(api, "create", file_text="walrus")

    def overtaken(text, **options):
        monkeypatch.undo()
        use_tool(api, "insert", insert_line=1, insert_text="otter")
        return index.analyse(text, **options)

    monkeypatch.setattr(index, "analyse", overtaken)
    use_tool(api, "str_replace", old_str="walrus", new_str="heron")
    [found] = api.search("heron otter walrus")["memories"]
    assert found["text"].split() == found["relevance"]["matched"] == ["heron", "otter"]

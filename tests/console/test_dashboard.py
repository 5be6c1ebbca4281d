from datetime import timedelta

import pytest
from django.db.models import F

from memories.models import Version


def test_an_empty_tenant_gets_three_calls_and_the_demo(api, outsider, member):
    outsider.save("Not ours")
    page = member.open("/admin/")
    assert [call.split()[1].rpartition("/")[2] for call in page.texts("//pre")] == [
        "memories",
        "documents",
        "search",
    ]
    assert "Allergic to shellfish" in page.submit("Load the demo").text
    context = api.search("dinner", user_id="demo-maya")["context"]
    assert "[RULE] diet: vegetarian" in context
    assert "dining.md" in context
    assert "already loaded" in member.open("/admin/demo/").submit("Load the demo").text


def test_the_chart_counts_each_change_once_on_its_day(api, outsider, member):
    api.save("One", "Two")
    Version.objects.update(created_at=F("created_at") - timedelta(days=2))
    member.open("/admin/")
    for text in ("Three", "Four"):
        outsider.save(text)
        [stored] = api.save(text)["stored"]
        member.open("/admin/")
    api.patch(f"/v1/memories/{stored['id']}", {"text": "Five"}).ok()
    page = member.open("/admin/")
    days = [title.split(", ", 1)[1] for title in page.main.xpath("//*[@data-day]/@title")]
    assert days[-3:] == [
        "2 created, 0 modified, 0 deleted",
        "0 created, 0 modified, 0 deleted",
        "2 created, 1 modified, 0 deleted",
    ]
    assert "5 changes in 30 days" in page.text


@pytest.mark.parametrize("few_stores", [200, 0])
def test_changes_come_newest_first_with_their_author(
    api, outsider, member, monkeypatch, few_stores
):
    monkeypatch.setattr("memories.admin.activity.FEW_STORES", few_stores)
    api.tenant.keys.update(name="web")
    api.save(*(f"Memory {n}" for n in range(25)))
    outsider.save("Not ours")
    first = member.open("/admin/changes/")
    lines = [p.texts("//a[@class='lm-line']") for p in (first, first.follow("Next page"))]
    assert lines[0] + lines[1] == [f"Memory {n}" for n in reversed(range(25))]
    assert "Created by Key “web” in ann" in first.text


def test_changes_name_a_tasks_worker_and_a_revoked_key_and_are_filtered(api, member, store):
    api.tenant.keys.update(name="Café")
    store.write("/menu.md", "Soup")
    task = api.post("/v1/tasks", {"owner_id": "bot"}).ok()["id"]
    create = {"command": "create", "path": "/memories/plan.md", "file_text": "A plan"}
    api.post("/v1/memory", {"user_id": "bot", "task_id": task, **create}).ok()
    member.open("/admin/keys/").follow("Café").follow("Delete").agree()
    page = member.open("/admin/changes/")
    assert f"Created by bot (task …{task[-6:]})" in page.text
    assert "Created by Key “Café”" in page.text
    for filters, lines in (
        ({"author": "BOT"}, ["A plan"]),
        ({"author": "CAFÉ"}, ["/menu.md"]),
        ({"place": "playb", "operation": "created", "since": "2020-01-01"}, ["/menu.md"]),
        ({"path": "PLAN"}, ["A plan"]),
        ({"until": "2020-01-01"}, []),
    ):
        assert member.open("/admin/changes/", **filters).texts("//a[@class='lm-line']") == lines

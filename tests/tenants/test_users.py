from urllib.parse import quote

import pytest

from longmemory.index.models import Scope
from longmemory.index.postings import postings
from longmemory.search.storage.tables import states
from tests.tenants.world import SECRET, answers, every_row, fill_user


def test_users_are_listed_by_name(api, outsider):
    outsider.save("Tea", user_id="zed")
    for name in ("b", "ANN_1", "ann-1", "%"):
        api.save("Tea", user_id=name)
    assert [user["id"] for user in api.every("/v1/users", limit=3)] == ["%", "ANN_1", "ann-1", "b"]


def test_a_user_has_counts_and_a_store(api):
    fill_user(api)
    fill_user(api, "bob")
    user = api.get("/v1/users/ann").ok()
    assert user["memory_store_id"] == api.search(SECRET)["memories"][0]["memory_store_id"]
    expected = {"memories": 6, "people": 2, "preferences": 2, "events": 3, "documents": 1}
    assert expected.items() <= user["counts"].items()


def test_an_unknown_user_is_empty_and_reading_makes_nothing(api):
    before = every_row()
    user = api.get("/v1/users/nobody").ok()
    assert (user["memory_store_id"], set(user["counts"].values())) == (None, {0})
    export = api.get("/v1/users/nobody/export").ok()
    assert set(api.post("/v1/users/nobody/import", export).ok()["added"].values()) == {0}
    assert api.delete("/v1/users/nobody").ok()["deleted"] is False
    assert every_row() == before


@pytest.mark.parametrize("name", ["a.b@c.json", "Łódź 5%?", "export"])
def test_any_name_works_in_the_url(api, name):
    api.save("Tea", user_id=name)
    assert api.get(f"/v1/users/{quote(name)}").ok()["counts"]["memories"] == 1


def test_a_bad_name_is_refused(api):
    assert api.get("/v1/users/a%00b").error(400).startswith("user_id")


def has_postings(scopes):
    return [bool(list(postings().totals(scope.prefix, scope.ids))) for scope in scopes]


def test_erasing_a_user_leaves_no_row_and_no_posting(api, outsider):
    fill_user(outsider)
    fill_user(api, "bob")
    before, others = every_row(), list(Scope.objects.values_list("pk", flat=True))
    fill_user(api)
    scopes = states(list(Scope.objects.exclude(pk__in=others).values_list("pk", flat=True)))
    assert answers(api)[0]["memories"] and all(has_postings(scopes))
    assert api.delete("/v1/users/ann").ok() == {"id": "ann", "deleted": True}
    assert every_row() == before
    assert not any(has_postings(scopes))
    assert SECRET not in str(answers(api))


def test_erasing_a_tenant_leaves_no_row_and_no_posting(admin, outsider):
    fill_user(outsider)
    before = every_row()
    tenant = admin.post("/v1/admin/tenants", {"name": "leaving"}).ok()
    api = type(admin)(tenant["api_key"])
    fill_user(api)
    api.post("/v1/documents", {"name": "menu.txt", "text": "Soup"}).ok()
    ours = Scope.objects.exclude(tenant=outsider.tenant)
    scopes = states(list(ours.values_list("pk", flat=True)))
    admin.delete(f"/v1/admin/tenants/{tenant['id']}").ok()
    assert every_row() == before
    assert scopes and not any(has_postings(scopes))
    assert api.get("/v1/users").status == 401

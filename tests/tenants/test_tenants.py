import pytest

from longmemory.tenants.models import ApiKey
from tests.clients import Api

TENANTS = "/v1/admin/tenants"


def test_a_new_tenant_has_defaults_and_a_key_that_works(admin):
    made = admin.post(TENANTS, {"name": "Harbour A/S"}).ok()
    assert (made["name"], made["rate_rps"], made["retention_days"]) == ("Harbour A/S", 0, 30)
    assert Api(made.pop("api_key")).get("/v1/users").ok()["data"] == []
    assert admin.get(f"{TENANTS}/{made['id']}").ok() == made
    assert [tenant["name"] for tenant in admin.every(TENANTS, limit=1)] == [
        "outsider",
        made["name"],
    ]


@pytest.mark.parametrize(
    "field, value",
    [
        ("name", ""),
        ("name", "a\0b"),
        ("name", "n" * 256),
        ("rate_rps", -1),
        ("rate_rps", "5"),
        ("retention_days", 1.5),
        ("retention_days", 2**40),
        ("colour", "red"),
    ],
)
def test_a_bad_field_is_named(admin, field, value):
    assert admin.post(TENANTS, {"name": "x", field: value}).error(400).startswith(field)


def test_a_name_is_taken_once(admin, outsider, api):
    assert outsider.tenant.public_id in admin.post(TENANTS, {"name": "outsider"}).error(409)
    assert admin.patch(f"{TENANTS}/{api.tenant.public_id}", {"name": "outsider"}).status == 409
    assert admin.patch(f"{TENANTS}/{api.tenant.public_id}", {"name": "acme"}).status == 200


def test_a_change_keeps_what_it_leaves_out(admin):
    made = admin.post(TENANTS, {"name": "x", "rate_rps": 2.5}).ok()
    changed = admin.patch(f"{TENANTS}/{made['id']}", {"retention_days": None}).ok()
    assert (changed["name"], changed["rate_rps"], changed["retention_days"]) == ("x", 2.5, None)
    assert admin.patch(f"{TENANTS}/{made['id']}", {}).ok() == changed


def test_a_key_is_shown_once_and_stored_as_a_hash(admin, api):
    keys = f"{TENANTS}/{api.tenant.public_id}/keys"
    made = admin.post(keys, {"name": "reports", "access": "read_only"}).ok()
    secret = made.pop("api_key")
    assert admin.every(keys)[-1] == made
    assert secret not in str(list(ApiKey.objects.values()))


def test_a_key_is_revoked_only_through_its_own_tenant(admin, api, outsider):
    key = api.tenant.keys.get().public_id
    assert admin.delete(f"{TENANTS}/{outsider.tenant.public_id}/keys/{key}").status == 404
    assert api.get("/v1/users").status == 200
    admin.delete(f"{TENANTS}/{api.tenant.public_id}/keys/{key}").ok()
    assert api.get("/v1/users").status == 401


def test_a_key_works_as_a_bearer_token(api):
    assert Api().get("/v1/users", headers={"Authorization": f"bearer {api.key}"}).status == 200


@pytest.mark.parametrize("key", ["", "é", "lm_" + "x" * 43])
def test_other_keys_are_not_the_admin_key(admin, key):
    assert Api(key).get(TENANTS).status == 401


def test_local_mode_has_no_admin_routes(local):
    assert "LM_ADMIN_KEY" in local.get(TENANTS).error(404)


def test_local_data_stays_reachable_in_keyed_mode(local, configure, admin):
    local.save("Keeps bees")
    configure(admin_key=admin.key)
    (default,) = [tenant for tenant in admin.every(TENANTS) if tenant["name"] == "default"]
    assert default["retention_days"] is None
    key = admin.post(f"{TENANTS}/{default['id']}/keys").ok()["api_key"]
    assert Api(key).found("bees") == ["Keeps bees"]

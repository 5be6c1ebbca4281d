"""What holds on every store route."""

import pytest

from longmemory.tenants.models import Tenant
from tests.clients import Api
from tests.stores.helpers import invalid, refusal, unknown

STORE = "memory_stores/{memstore}"
NOTE = STORE + "/memories/{mem}"
VERSION = STORE + "/memory_versions/{memver}"
ROUTES = [
    ("POST", "memory_stores", {"name": "New"}),
    ("GET", "memory_stores", None),
    ("GET", STORE, None),
    ("POST", STORE, {}),
    ("POST", STORE + "/memories", {"path": "/b.md", "content": ""}),
    ("GET", STORE + "/memories", None),
    ("GET", NOTE, None),
    ("POST", NOTE, {}),
    ("GET", STORE + "/memory_versions", None),
    ("GET", VERSION, None),
    ("POST", VERSION + "/restore", None),
    ("POST", VERSION + "/redact", None),
    ("DELETE", NOTE, None),
    ("POST", STORE + "/archive", None),
    ("DELETE", STORE, None),
]
NOT_FOUND = {
    "memstore": "Memory store not found.",
    "mem": "Memory not found.",
    "memver": "Version not found.",
}


@pytest.fixture
def ids(store):
    note = store.write("/a.md")
    store.change(note, content="changed").ok()
    return {"memstore": store.id, "mem": note["id"], "memver": note["memory_version_id"]}


def call_all(api, ids, *, naming="", prefix="/v1", **options):
    routes = [route for route in ROUTES if naming in route[1]]
    assert routes
    return [api.request(m, f"{prefix}/{p.format(**ids)}", body, **options) for m, p, body in routes]


@pytest.mark.parametrize("prefix", ["/v1", "/api/v1"])
def test_both_prefixes_answer_whatever_an_sdk_adds(api, ids, prefix):
    headers = {"anthropic-beta": "any", "Little-Worker-Version": "2026-10-19"}
    for answer in call_all(api, ids, prefix=prefix, headers=headers, beta="true"):
        assert answer.ok()
        assert answer.headers["request-id"]


@pytest.mark.parametrize("key", [None, "not-a-key"])
def test_a_key_is_needed(ids, key):
    for answer in call_all(Api(key), ids):
        assert refusal(answer)[:2] == (401, "authentication_error")


def test_too_many_requests_say_how_long_to_wait(api, ids):
    Tenant.objects.filter(pk=api.tenant.pk).update(rate_rps=0.01)
    api.get("/v1/memory_stores")
    for answer in call_all(api, ids):
        assert refusal(answer)[:2] == (429, "rate_limit_error")
        assert int(answer.headers["Retry-After"]) > 0


def test_another_tenant_finds_nothing(outsider, ids):
    for answer in call_all(outsider, ids, naming="{memstore}"):
        assert refusal(answer)[:2] == (404, "not_found_error")
        assert answer.error(404) == "Memory store not found."


def test_a_read_only_key_only_reads(reader, ids):
    statuses = [answer.status for answer in call_all(reader, ids)]
    assert statuses == [200 if method == "GET" else 403 for method, _, _ in ROUTES]


@pytest.mark.parametrize("kind", NOT_FOUND)
def test_an_unknown_id_is_named(api, ids, kind):
    for answer in call_all(api, ids | {kind: unknown(kind)}, naming=f"{{{kind}}}"):
        assert answer.error(404) == NOT_FOUND[kind]


@pytest.mark.parametrize("kind", ["mem", "memver"])
def test_another_stores_id_is_unknown(api, ids, kind):
    other = api.post("/v1/memory_stores", {"name": "Other"}).ok()["id"]
    for answer in call_all(api, ids | {"memstore": other}, naming=f"{{{kind}}}"):
        assert answer.error(404) == NOT_FOUND[kind]


@pytest.mark.parametrize("kind", NOT_FOUND)
def test_an_id_of_another_kind_is_invalid(api, ids, kind):
    for answer in call_all(api, ids | {kind: unknown("task")}, naming=f"{{{kind}}}"):
        assert "id" in invalid(answer)


def test_an_unknown_field_is_named(api, ids):
    for method, path, body in ROUTES:
        if method == "POST":
            answer = api.post(f"/v1/{path.format(**ids)}", (body or {}) | {"colour": 1})
            assert invalid(answer) == "colour: Unknown field."


def test_an_unknown_view_is_invalid(api, ids):
    for answer in call_all(api, ids, naming="/memor", view="all"):
        assert invalid(answer).startswith("view:")


def test_a_body_may_be_10_mib(api, store, ids):
    for url in store.notes_url, f"{store.notes_url}/{ids['mem']}":
        body = b'{"path": "/big%d.md", "content": ""}' % len(url)
        assert api.post(url, body.ljust(10 * 1024 * 1024)).ok()
        answer = api.post(url, body.ljust(10 * 1024 * 1024 + 1))
        assert refusal(answer) == (413, "request_too_large", "request_too_large")

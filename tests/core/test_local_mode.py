import pytest

from longmemory.tenants.actors import LOCAL_KEY_ID
from memories.models import Version


def test_a_key_is_ignored_and_writes_are_by_the_built_in_one(local):
    local.key = "anything"
    local.save("Likes tea")
    version = Version.objects.get()
    assert (version.created_by, version.store.tenant.name) == (LOCAL_KEY_ID, "default")


@pytest.mark.parametrize("path", ["/v1/memories", "/admin/"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com:8080"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://example.com"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Forwarded": "for=192.0.2.1"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_foreign_requests_are_refused(local, path, headers):
    answer = local.post(path, {"user_id": "ann", "memories": ["a"]}, headers=headers)
    assert "Local mode" in answer.error(403)
    assert not Version.objects.exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "127.0.0.1:8080"},
        {"Host": "[::1]:8080"},
        {"Host": "localhost:8080", "Origin": "http://localhost:8080"},
        {"Sec-Fetch-Site": "same-origin", "Origin": "null"},
        {"Sec-Fetch-Site": "none"},
    ],
)
def test_our_own_requests_pass(local, headers):
    assert local.get("/healthz", headers=headers).ok() == {"status": "ok"}

"""What only a real server with several workers can show."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

from tests.clients import LiveApi


def new_tenant(hosted, name, **terms):
    tenant = hosted.admin.post("/v1/admin/tenants", {"name": name, **terms}).ok()
    return tenant["id"], LiveApi(hosted.port, tenant["api_key"])


def statuses(api, count):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(lambda _: api.get("/v1/users").status, range(count)))


def test_workers_share_one_limit(hosted):
    _, api = new_tenant(hosted, "limited", rate_rps=5)
    start = time.monotonic()
    answers = statuses(api, 80)
    assert set(answers) <= {200, 429}
    assert 10 <= answers.count(200) <= 10 + 5 * (time.monotonic() - start)


def test_revocation_holds_at_once_on_every_worker(hosted):
    tenant_id, api = new_tenant(hosted, "revoked")
    assert set(statuses(api, 40)) == {200}
    keys = f"/v1/admin/tenants/{tenant_id}/keys"
    hosted.admin.delete(f"{keys}/{hosted.admin.every(keys)[0]['id']}").ok()
    assert set(statuses(api, 40)) == {401}


def test_commands_print_a_key_and_nothing_else(hosted):
    first = hosted.command("create_tenant", "scripted", "--retention-days", 7).stdout.strip()
    LiveApi(hosted.port, first).save("Keeps bees")
    reader = hosted.command("create_key", "scripted", "--access", "read_only").stdout.strip()
    assert LiveApi(hosted.port, reader).found("bees") == ["Keeps bees"]
    assert LiveApi(hosted.port, reader).delete("/v1/users/ann").status == 403


def test_deployment_checks_pass(hosted):
    checked = hosted.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr


def test_the_console_insists_on_tls_and_the_api_serves_the_proxy(hosted):
    plain = {"Host": "memory.test"}
    assert hosted.api.get("/admin/", headers=plain).headers["Location"].startswith("https://")
    login = hosted.api.get("/admin/login/", headers=plain | {"X-Forwarded-Proto": "https"})
    assert "Secure" in login.headers["Set-Cookie"]
    assert "max-age" in login.headers["Strict-Transport-Security"]
    assert hosted.admin.get("/v1/admin/tenants", headers=plain).status == 200
    assert hosted.admin.get("/v1/admin/tenants", headers={"Host": "other.test"}).status == 403


def test_the_log_names_requests_and_quotes_nothing(hosted):
    _, api = new_tenant(hosted, "logged")
    api.save("Takes warfarin", user_id="zebedee")
    answer = api.get("/v1/users/zebedee", topic="warfarin")
    api.post("/v1/search", {"warfarin": "zebedee"})
    api.get("/v1/zebedee")
    api.request("ZEBEDEE", "/v1/users")
    api.get("/admin/zebedee", headers={"Host": "zebedee.test"})
    with socket.create_connection(("127.0.0.1", hosted.port)) as raw:
        raw.sendall(f"GET /v1/users/zebedee {api.key}\r\n\r\n".encode())
        assert b"400" in raw.recv(100)
    log = hosted.log.read_text()
    assert f"{answer.headers['request-id']} GET /v1/users/<str:user_id> 200" in log
    for secret in ("warfarin", "zebedee", api.key, hosted.admin.key):
        assert secret.lower() not in log.lower()

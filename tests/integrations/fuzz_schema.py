"""schemathesis against a real server, seeded and bounded. `make test-openapi` runs this."""

import os
import re
import subprocess
import sys
import time

import pytest

from tests.clients import LiveApi
from tests.integrations.test_every_route import routes
from tests.servers import Server
from tests.settings import ADMIN_KEY
from tests.tenants.world import fill_tenant

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "15")
SEED = os.environ.get("FUZZ_SEED", "1")
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# 501 is what /v1/extract answers with no model to call.
CONFIG = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "501"]\n'
ENDINGS = "^(delete|erase|archive|forget|revoke)_"
RUNS = {
    "on real rows": ["--exclude-tag", "admin", "--exclude-operation-id-regex", ENDINGS],
    "removals": ["--exclude-tag", "admin", "--include-operation-id-regex", ENDINGS],
    "admin": ["--include-tag", "admin"],
}


def aimed_at(ids):
    """Configuration that puts real ids in the paths: random ones never get past the look-up."""
    for route in routes():
        if re.match(ENDINGS, route.operation["operationId"]):
            continue
        values = ", ".join(
            f'"path.{name}" = "{value}"' for name, value in route.path_ids(ids).items()
        )
        yield f'[[operations]]\ninclude-name = "{route}"\nparameters = {{ {values} }}\n'


def dream_with_finding(api):
    store = api.post("/v1/memory_stores", {"name": "ports"}).ok()["id"]
    for port in 8000, 9000:
        note = {"path": f"/{port}.md", "content": f"The API listens on port {port}."}
        api.post(f"/v1/memory_stores/{store}/memories", note).ok()
    inputs = [{"type": "memory_store", "memory_store_id": store}]
    dream = api.post("/v1/dreams", {"inputs": inputs}).ok()["id"]
    for _ in range(300):
        if findings := api.get(f"/v1/dreams/{dream}/findings").ok()["data"]:
            return {"dreams": dream, "findings": findings[0]["id"]}
        time.sleep(0.1)
    raise AssertionError("The dream found no conflict.")


@pytest.mark.parametrize("run", RUNS)
def test_no_request_gets_a_500_or_an_answer_that_breaks_the_schema(run, tmp_path):
    with Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY, LM_LOG_LEVEL="warning") as server:
        tenant = LiveApi(server.port, ADMIN_KEY).post("/v1/admin/tenants", {"name": "x"}).ok()
        api = LiveApi(server.port, tenant["api_key"])
        ids = fill_tenant(api) | dream_with_finding(api)
        aim = aimed_at(ids | {"tenants": tenant["id"], "keys": ""})
        (tmp_path / "schemathesis.toml").write_text("\n".join([CONFIG, *aim]))
        key = ADMIN_KEY if run == "admin" else tenant["api_key"]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        options = ["--seed", SEED, "--max-examples", EXAMPLES, "--checks", CHECKS, *RUNS[run]]
        options += ["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]
        options += ["--header", f"Authorization: Bearer {key}", "--request-timeout", "60"]
        assert subprocess.run([*command, *options], cwd=tmp_path).returncode == 0
    assert "ERROR" not in server.log.read_text()

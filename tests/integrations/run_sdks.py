"""`make test-sdks` generates both clients and then runs this."""

import os
import subprocess
import sys

import pytest

from tests.clients import LiveApi
from tests.servers import ROOT, Server
from tests.settings import ADMIN_KEY

SDK = ROOT / "sdk"
JOURNEYS = {
    "python": [[sys.executable, "journey.py"]],
    "typescript": [["node_modules/.bin/tsc"], ["node", "generated/js/journey.js"]],
}


@pytest.mark.parametrize("language", JOURNEYS)
def test_a_generated_client_saves_uploads_searches_and_edits(language, tmp_path):
    *builds, journey = JOURNEYS[language]
    for build in builds:
        subprocess.run(build, cwd=SDK, check=True)
    with Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY) as server:
        key = (
            LiveApi(server.port, ADMIN_KEY).post("/v1/admin/tenants", {"name": "x"}).ok()["api_key"]
        )
        environment = os.environ | {"PYTHONPATH": str(SDK / "generated" / "python")}
        printed = subprocess.check_output(
            [*journey, server.url, key], cwd=SDK, env=environment, text=True
        )
    for expected in ("shellfish", "Bakes bread", "biryani", "dinner at eight", "not_found_error"):
        assert expected in printed
    assert "dinner at six" not in printed

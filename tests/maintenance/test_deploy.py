"""The files in deploy/."""

import os
import shutil
import subprocess
import sys

import pytest

from longmemory.core.db.databases import SQLITE_FILE
from tests.maintenance.tools import eventually, read, success
from tests.servers import ROOT, Server

pytestmark = pytest.mark.sqlite


def needs(program):
    missing = not shutil.which(program) and "CI" not in os.environ
    return pytest.mark.skipif(missing, reason=f"needs {program}")


def litestream(server, command, *arguments):
    line = ["litestream", command, "-config", ROOT / "deploy/litestream.yml", *arguments]
    return subprocess.Popen(line, env=server.environment, stdout=subprocess.DEVNULL)


def replica_holds(server, text, scratch):
    scratch.unlink(missing_ok=True)
    litestream(server, "restore", "-o", scratch, server.data_dir / SQLITE_FILE).wait()
    return text.encode() in read(scratch)


@needs("litestream")
def test_litestream_brings_back_a_lost_data_folder(tmp_path):
    variables = {"REPLICA_URL": f"file://{tmp_path}/replica", "LM_SECRET_KEY": "kept elsewhere"}
    with Server(tmp_path / "data", LM_WORKERS="1", **variables) as server:
        replicating = litestream(server, "replicate")
        try:
            server.api.post("/v1/saved_passwords", {"name": "bank", "value": "hunter2222"}).ok()
            server.api.save("Erased before the loss", user_id="bob")
            eventually(lambda: replica_holds(server, "Erased before", tmp_path / "probe"))
            server.api.delete("/v1/users/bob").ok()
            server.api.save("Allergic to shellfish")
            eventually(lambda: replica_holds(server, "shellfish", tmp_path / "probe"))
        finally:
            replicating.kill()
            replicating.wait()
    shutil.rmtree(server.data_dir)
    server.data_dir.mkdir(mode=0o700)
    assert litestream(server, "restore", server.data_dir / SQLITE_FILE).wait() == 0
    success(server, "verify")
    with server:
        assert server.api.found("allergies") == ["Allergic to shellfish"]
        assert server.api.found("erased", user_id="bob") == []
        leak = {"user_id": "ann", "memories": ["hunter2222"]}
        assert "saved password" in server.api.post("/v1/memories", leak).error(400)


@needs("systemd-analyze")
def test_systemd_accepts_the_unit(tmp_path):
    unit = (ROOT / "deploy/longmemory.service").read_text()
    here = tmp_path / "longmemory.service"
    here.write_text(unit.replace("/opt/longmemory/bin/longmemory", sys.executable))
    result = subprocess.run(["systemd-analyze", "verify", here], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from story import FACT

from longmemory_client import LongMemoryError, Memory
from tests.servers import ROOT

SCRIPT = """import sys
from longmemory_client import Memory
print(Memory.local(sys.argv[1]).url, flush=True)
sys.stdin.read()
"""


def processes(folder):
    """Those that name the folder in their command. Linux only."""
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [command] * (bytes(folder) in command.read_bytes())
    return found


def script(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", SCRIPT, folder], cwd=ROOT, text=True, **pipes)


def test_the_server_lasts_as_long_as_any_client_and_keeps_its_data(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    monkeypatch.setenv("LM_DATABASE_URL", "not for a local server")
    with script(folder) as first, script(folder) as second:
        urls = {each.stdout.readline().strip() for each in (first, second)}
        memory = Memory.local(folder)
    assert urls == {memory.url}
    memory.save("ann", [FACT])
    memory.close()
    assert processes(folder) == []

    with script(folder) as killed:
        assert Memory(killed.stdout.readline().strip()).list_memories("ann").data[0].text == FACT
        assert len(processes(folder)) > 1
        killed.kill()
    deadline = time.monotonic() + 60
    while processes(folder) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes(folder) == []


def test_it_joins_a_server_that_was_started_by_hand_and_leaves_it_running(server):
    with Memory.local(server.data_dir) as memory:
        assert memory.url == server.url
    assert Memory(server.url).health().status == "ok"


def test_a_failed_start_names_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("LM_ACCURACY", "perfect")
    with pytest.raises(LongMemoryError, match="LM_ACCURACY must be"):
        Memory.local(tmp_path)
    assert processes(tmp_path) == []

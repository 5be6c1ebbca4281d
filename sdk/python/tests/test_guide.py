import io
import re

from tests.integrations.examples import code_of
from tests.servers import Server

WHEN = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d, \w+ \w+)?")


def test_the_guide_runs_and_prints_what_it_shows(models, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", models.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setattr("sys.stdin", io.StringIO("Hello\nTell me a joke\n"))
    with Server(tmp_path / "data", LM_WORKERS="1") as server:
        exec(code_of("docs/guide.md", "python", server.url), program := {})
        assert program["memory"].list_memories("ann").data == []

    _, friday, _, last = (request["messages"] for request in models.requests)
    assert "Leeds" in friday[0]["content"]
    assert [message["role"] for message in last] == ["system", "user", "assistant", "user"]
    printed = WHEN.sub("", capsys.readouterr().out).splitlines()
    shown = WHEN.sub("", code_of("docs/guide.md", "text", server.url)).splitlines()
    assert shown and [line for line in shown if line not in printed] == []

import json

from tests.integrations.examples import code_of


def test_the_examples_of_the_integrations_page_run(server, models, monkeypatch, capsys):
    monkeypatch.setenv("LONGMEMORY_URL", server.url)
    for provider in "OPENAI", "ANTHROPIC":
        monkeypatch.setenv(f"{provider}_BASE_URL", models.url)
        monkeypatch.setenv(f"{provider}_API_KEY", "none")
    monkeypatch.setenv("OPENAI_API_BASE", models.url)  # LangChain's name for it.
    exec(code_of("docs/integrations.md", "python", server.url), {})
    assert [json.dumps(each).count("shellfish") for each in models.requests] == [1] * 6
    assert "'severity': 3" in capsys.readouterr().out

import pytest
from django.core.management import CommandError, call_command

from longmemory.core import commands
from tests.documents.calls import found


@pytest.fixture
def ingest(api, capsys, monkeypatch):
    monkeypatch.setattr(commands, "migrate", lambda: None)

    def run(*arguments):
        call_command("ingest", "--tenant", "acme", *map(str, arguments))
        return capsys.readouterr().out

    return run


def test_a_folder_is_loaded_and_the_rest_is_listed(api, ingest, tmp_path):
    files = {
        "a.txt": "Otter",
        "old/a.txt": "Walrus",
        ".git/b.txt": "Seal",
        "c.png": "x",
        "d.md": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    summary = ingest(tmp_path, "--knowledge-base", "Zoo")
    assert '"c.png" is of an unsupported type' in summary
    assert '"d.md" is empty' in summary
    assert summary.endswith("Loaded 2 (2 passages, 0 replaced), skipped 2.\n")
    assert {d["name"] for d in api.every("/v1/documents", knowledge_base="Zoo")} == {
        "a.txt",
        "old/a.txt",
    }
    assert "2 replaced" in ingest(tmp_path, "--knowledge-base", "Zoo")


def test_a_namesake_does_not_replace_a_file_of_the_same_run(api, ingest, tmp_path):
    for animal in "otter", "walrus":
        (tmp_path / animal).mkdir()
        (tmp_path / animal / "a.txt").write_text(animal)
    assert "skipped 1" in ingest(tmp_path / "otter", tmp_path / "walrus", "--user-id", "ann")
    assert found(api, "otter walrus") == ["otter"]


def test_loading_nothing_is_a_failure(ingest, tmp_path):
    with pytest.raises(CommandError, match="does not exist"):
        ingest(tmp_path / "typo")
    with pytest.raises(CommandError, match="No file"):
        ingest(tmp_path)

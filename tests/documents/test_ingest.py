import os

import pytest
from django.core.management import CommandError, call_command

from longmemory.core import commands
from tests.documents.calls import found, upload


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


def test_the_supported_types_are_listed_once(ingest, tmp_path):
    for name in "a.txt", "b.png", "c.png":
        (tmp_path / name).write_text("Tea")
    assert ingest(tmp_path).count(".docx") == 1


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


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "zoo").mkdir()
    for animal in "otter", "seal", "walrus":
        (folder / f"{animal}.txt").write_text(animal)
    return folder


def ids(api):
    return {document["name"]: document["id"] for document in api.every("/v1/documents")}


def test_sync_follows_the_folder_and_touches_nothing_else(api, ingest, folder, tmp_path):
    (other := tmp_path / "farm").mkdir()
    (other / "goat.txt").write_text("goat")
    ingest(folder, other)
    upload(api, "sent.txt", "Sent")
    before = ids(api)
    (folder / "seal.txt").write_text("grey seal")
    (folder / "walrus.txt").unlink()

    assert ingest(folder, "--sync", "--dry-run") == (
        "Would load: seal.txt\nWould remove: walrus.txt\n"
        "Would load 1, remove 1 and skip 0. 1 unchanged.\n"
    )
    assert ids(api) == before
    assert ingest(folder, "--sync").endswith("removed 1, skipped 0. 1 unchanged.\n")
    kept = dict(ids(api).items() & before.items())
    assert (kept.keys(), len(ids(api))) == ({"otter.txt", "goat.txt", "sent.txt"}, 4)
    assert found(api, "grey") == ["grey seal"]


def test_sync_keeps_what_it_could_not_read_or_list(api, ingest, folder, monkeypatch):
    (folder / "pool").mkdir()
    (folder / "pool" / "eel.txt").write_text("eel")
    ingest(folder)
    before, scandir = ids(api), os.scandir
    (folder / "seal.txt").write_text("")

    def refuse_pool(path):
        if str(path).endswith("pool"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_pool)
    assert "removed 0, skipped 2" in ingest(folder, "--sync")
    assert ids(api) == before


def test_sync_follows_a_folder_that_has_moved(api, ingest, folder):
    ingest(folder, "--user-id", "ann")
    ingest(folder)
    moved = folder.rename(folder.with_name("park"))
    assert ingest(moved, "--sync", "--user-id", "ann").endswith("3 unchanged.\n")
    (moved / "seal.txt").unlink()
    assert "Removed: seal.txt" in ingest(moved, "--sync", "--user-id", "ann")
    assert len(api.every("/v1/documents")) == 5

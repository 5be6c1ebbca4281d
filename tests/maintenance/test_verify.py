"""`verify` names each kind of damage, and `reindex` mends those of the index."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from longmemory.core.db import sql
from tests.tenants.world import answers, fill_user


def run(command):
    output = StringIO()
    try:
        call_command(command, stdout=output)
    except CommandError:
        return 1, output.getvalue()
    return 0, output.getvalue()


@pytest.fixture
def before(api, outsider):
    fill_user(outsider)
    fill_user(api)
    return answers(api)


def test_sound_data_passes_and_a_rebuild_changes_no_answer(api, before):
    assert run("verify") == (0, "No faults found.\n")
    assert run("reindex") == (0, "Reindexed 20 texts.\n")
    assert (run("verify")[0], answers(api)) == (0, before)


@pytest.mark.parametrize(
    ("damage", "report"),
    [
        ("DELETE FROM index_entry", "lacks"),
        ("UPDATE index_entry SET traits = vector", "damaged entries"),
        ("UPDATE index_entry SET ref = ref + 1000", "are gone"),
        ("UPDATE index_entry SET expires_at = 1", "misreads"),
        ("UPDATE index_scope SET words = 1", "wrong counts"),
        pytest.param(
            "INSERT INTO index_posting (index_posting) VALUES ('delete-all')",
            "postings",
            marks=pytest.mark.sqlite,
        ),
        pytest.param(
            "DELETE FROM index_posting_data WHERE id > 10", "unreadable", marks=pytest.mark.sqlite
        ),
    ],
)
def test_a_damaged_index_is_reported_and_rebuilt(api, before, damage, report):
    sql.execute(damage)
    status, output = run("verify")
    assert status == 1 and report in output and "reindex" in output
    assert run("reindex")[0] == 0
    assert (run("verify")[0], answers(api)) == (0, before)


@pytest.mark.parametrize(
    ("damage", "report"),
    [
        ("UPDATE memories_note SET content = 'Rot' WHERE pinned", "checksum"),
        ("UPDATE stores_store SET note_count = 99", "counts 99"),
        ("DELETE FROM memories_version", "newest version"),
        ("UPDATE documents_passage SET text = 'Rot'", "Document collection"),
        ("UPDATE events_event SET text = 'Rot'", "Event log"),
    ],
)
def test_damaged_rows_are_reported(before, damage, report):
    sql.execute(damage)
    status, output = run("verify")
    assert status == 1 and report in output

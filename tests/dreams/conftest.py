import pytest

from memories.dreams import attempts, findings
from tests.console.conftest import member  # noqa: F401
from tests.stores.conftest import migrated, reader, store  # noqa: F401


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(attempts, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(findings, "PAUSE_SECONDS", 0)

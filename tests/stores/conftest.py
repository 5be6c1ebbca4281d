import pytest

from longmemory.tenants.keys import create_key
from tests.clients import Api
from tests.stores.helpers import Shelf, Tool


@pytest.fixture
def store(api, outsider):
    """An empty store. The outsider has one of the same name, which is not empty."""
    Shelf.new(outsider).write("/a.md", "The outsider's note")
    return Shelf.new(api)


@pytest.fixture
def own(api):
    api.save("Drinks green tea")
    return Shelf.own(api)


@pytest.fixture
def tool(api, outsider):
    Tool(outsider).write("/memories/outsider.md")
    return Tool(api)


@pytest.fixture
def reader(api):
    return Api(create_key(tenant=api.tenant, access="read_only")[1], api.tenant)


@pytest.fixture
def migrated(monkeypatch):
    """Spares commands their look for migrations, which takes longer than these tests."""
    monkeypatch.setattr("longmemory.core.commands.migrate", lambda: None)

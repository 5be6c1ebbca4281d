import pytest

from longmemory.console.access import actor_id
from tests.console.browsers import chromium, watched_page
from tests.console.visitors import Visitor, make_staff


@pytest.fixture
def member(api):
    """Staff of `api`'s tenant, and not of the outsider's."""
    return Visitor(make_staff("mel", api.tenant))


@pytest.fixture
def boss(api):
    return Visitor(make_staff("bo", is_superuser=True))


@pytest.fixture
def by_member(member):
    return {"type": "user_actor", "user_id": actor_id(member.user)}


class SharedStore:
    def __init__(self, api, name="Playbook"):
        self.api, self.id = api, api.post("/v1/memory_stores", {"name": name}).ok()["id"]
        self.url = f"/v1/memory_stores/{self.id}"

    def write(self, path, content):
        note = self.api.post(f"{self.url}/memories", {"path": path, "content": content}).ok()
        return f"{self.url}/memories/{note['id']}"

    def notes(self):
        return {
            n["path"]: n["content"] for n in self.api.every(f"{self.url}/memories", view="full")
        }

    def versions(self):
        return self.api.every(f"{self.url}/memory_versions", view="full")


@pytest.fixture
def store(api):
    return SharedStore(api)


@pytest.fixture(scope="module")
def browser():
    """Not for longer: Django refuses queries while Playwright's event loop runs."""
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server) as opened:
        yield opened

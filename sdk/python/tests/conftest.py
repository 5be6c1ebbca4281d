import os
import secrets

import pytest
from hypothesis import HealthCheck, settings
from mock_models import MockModels

from longmemory_client import Memory
from tests.servers import Server, free_port

os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"  # It would call OpenAI.
for name in "LONGMEMORY_URL", "LONGMEMORY_KEY":
    os.environ.pop(name, None)

settings.register_profile(
    "seeded",
    derandomize=True,
    report_multiple_bugs=False,
    database=None,
    deadline=None,
    suppress_health_check=[*HealthCheck],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "data", LM_WORKERS="1") as running:
        yield running


@pytest.fixture
def memory(server):
    """A client whose `sent` lists the route of each of its calls."""
    with Memory(server.url) as client:
        connection, client.sent = client._connection, []
        request = connection.request
        connection.request = lambda call: client.sent.append(call.route) or request(call)
        yield client


@pytest.fixture
def down():
    return Memory(f"http://127.0.0.1:{free_port()}", retries=0)


@pytest.fixture
def user():
    return f"user {secrets.token_hex(4)}"


@pytest.fixture
def models():
    with MockModels() as running:
        yield running

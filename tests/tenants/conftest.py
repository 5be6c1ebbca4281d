import os

import pytest

from longmemory.tenants.rates import buckets_file
from tests.clients import Api, LiveApi
from tests.servers import Server
from tests.settings import ADMIN_KEY


@pytest.fixture
def admin(outsider):
    os.truncate(buckets_file(), 0)  # Tenants' row ids come back after a rollback.
    return Api(ADMIN_KEY)


@pytest.fixture(scope="package")
def hosted(tmp_path_factory):
    """A real server in keyed mode, with two workers, as it runs behind a TLS proxy."""
    variables = {"LM_ALLOWED_HOSTS": "memory.test", "LM_TLS_PROXY": "true"}
    folder = tmp_path_factory.mktemp("hosted") / "data"
    with Server(folder, LM_ADMIN_KEY=ADMIN_KEY, **variables) as server:
        server.admin = LiveApi(server.port, ADMIN_KEY)
        yield server

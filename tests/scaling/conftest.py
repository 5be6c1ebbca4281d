from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.clients import LiveApi
from tests.postgres import Postgres
from tests.servers import Server
from tests.settings import ADMIN_KEY


class Cluster:
    """Two nodes in keyed mode, started together on an empty PostgreSQL of their own."""

    def __init__(self, folder, postgres):
        self.postgres = postgres
        shared = {"LM_DATABASE_URL": postgres.url, "LM_SECRET_KEY": "s" * 50, "LM_WORKERS": "1"}
        self.nodes = [Server(folder / name, LM_ADMIN_KEY=ADMIN_KEY, **shared) for name in "ab"]
        self.admin = LiveApi(self.nodes[0].port, ADMIN_KEY)

    def tenant(self, name, **options):
        """A new tenant, and its client for each node."""
        tenant = self.admin.post("/v1/admin/tenants", {"name": name, **options}).ok()
        return tenant, [LiveApi(node.port, tenant["api_key"]) for node in self.nodes]


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with Postgres() as postgres:
        running = Cluster(tmp_path_factory.mktemp("cluster"), postgres)
        try:
            list(ThreadPoolExecutor().map(Server.start, running.nodes))
            yield running
        finally:
            for node in running.nodes:
                node.stop()


@pytest.fixture
def pair(cluster, request):
    return cluster.tenant(request.node.name)[1]

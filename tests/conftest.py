import dataclasses

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from longmemory.maintenance import deletion
from longmemory.tenants.keys import create_key
from longmemory.tenants.models import Tenant
from longmemory.tenants.modes import local_tenant_id
from tests.clients import Api
from tests.servers import Server
from tests.settings import POSTGRES_URL

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("sqlite") and POSTGRES_URL:
        pytest.skip("concerns SQLite's files")
    if item.get_closest_marker("postgres") and not POSTGRES_URL:
        pytest.skip("needs PostgreSQL: make test-postgres")


def tenant_api(name):
    tenant = Tenant.objects.create(name=name)
    return Api(create_key(tenant=tenant)[1], tenant)


@pytest.fixture(autouse=True)
def patient_erasure(monkeypatch):
    """No housekeeping runs in this process, so a request finishes its erasure however slowly."""
    monkeypatch.setattr(deletion, "REQUEST_SECONDS", 60)


@pytest.fixture
def outsider(db):
    """Another tenant, who must never see or change what `api` stores."""
    return tenant_api("outsider")


@pytest.fixture
def api(outsider):
    return tenant_api("acme")


@pytest.fixture
def configure(settings):
    """Change LM_* settings for one test: `configure(accuracy="high")`."""

    def change(**values):
        settings.CONFIG = dataclasses.replace(settings.CONFIG, **values)

    return change


@pytest.fixture
def local(db, configure):
    configure(admin_key="")
    local_tenant_id.cache_clear()
    yield Api()
    local_tenant_id.cache_clear()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server in local mode with two workers. Tests share it, so name your own users."""
    with Server(tmp_path_factory.mktemp("server") / "data") as running:
        yield running

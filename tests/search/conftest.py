import pytest

from longmemory.tenants.models import Tenant
from tests.search.shelf import Shelf


@pytest.fixture
def new_shelf(db):
    tenant = Tenant.objects.create(name="acme")
    return lambda: Shelf(tenant.pk)


@pytest.fixture
def shelf(new_shelf):
    """An empty scope, beside an outsider's that no search may draw on."""
    new_shelf().add("The outsider has tea, shellfish and a bike lock")
    return new_shelf()

import json

import pytest

from documents.portability import export_records, import_records
from longmemory.core.errors import Invalid
from longmemory.tenants.actors import operator
from longmemory.tenants.models import Owner
from memories.api.erase import erase_owner
from tests.documents.calls import chapters, found, upload


@pytest.fixture
def records(api):
    upload(api, "a.md", chapters("Otter", 60), user_id="ann", metadata={"v": 1})
    upload(api, "b.txt", "Otter 7 again", user_id="ann")
    upload(api, "shared.txt", "Walrus")
    return json.loads(json.dumps(list(export_records(Owner.objects.get()))))


def load(api, records):
    owner, _ = Owner.objects.get_or_create(tenant=api.tenant, name="ann")
    return import_records(actor=operator(api.tenant.id), owner=owner, records=iter(records))


def test_an_import_restores_what_was_erased(api, records):
    before = api.search("otter 7")["documents"], api.every("/v1/documents", user_id="ann")
    erase_owner(actor=operator(api.tenant.id), name="ann")
    assert (load(api, records), load(api, records)) == (2, 0)
    assert (api.search("otter 7")["documents"], api.every("/v1/documents", user_id="ann")) == before


def test_another_tenant_can_take_a_copy(api, outsider, records):
    assert load(outsider, records) == 2
    assert found(outsider, "otter 7", knowledge_bases=[]) == found(
        api, "otter 7", knowledge_bases=[]
    )
    assert found(outsider, "walrus") == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda records: records[:2],
        lambda records: records[1:],
        lambda records: [records[0] | {"passages": 3}, *records[1:]],
        lambda records: [records[0] | {"name": 5}, *records[1:]],
    ],
)
def test_damaged_records_are_refused(outsider, records, damage):
    with pytest.raises(Invalid):
        load(outsider, damage(records))
    assert outsider.every("/v1/documents") == []

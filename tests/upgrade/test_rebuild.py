"""An index that another analysis built is rebuilt before it is used."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from longmemory.core.db import sql
from longmemory.index.models import Scope
from longmemory.maintenance import upgrading
from longmemory.maintenance.models import IndexBuild
from longmemory.maintenance.verification import find_faults
from tests.servers import Server
from tests.tenants.world import answers, fill_user

OUTDATE = [
    "UPDATE maintenance_indexbuild SET built_by = 'another stemmer'",
    "UPDATE index_entry SET traits = vector, terms = vector",
]


@pytest.fixture
def before(api, outsider):
    upgrading.upgrade_index()
    fill_user(outsider)
    fill_user(api)
    found = answers(api)
    for statement in OUTDATE:
        sql.execute(statement)
    return found


def test_a_rebuild_that_is_cut_short_goes_on_where_it_stopped(api, before, monkeypatch):
    rebuild, done = upgrading.rebuild, []

    def stop_once(source, refs):
        done.append((source.scope_id, *refs))
        if len(done) == 3:
            raise KeyboardInterrupt
        rebuild(source, refs)

    monkeypatch.setattr(upgrading, "rebuild", stop_once)
    monkeypatch.setattr(upgrading, "BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        upgrading.upgrade_index()
    assert not IndexBuild.objects.get().complete
    upgrading.upgrade_index()
    assert [batch for batch in done if done.count(batch) > 1] == [done[2]] * 2
    assert (list(find_faults()), answers(api)) == ([], before)


def test_another_versions_scope_is_not_used_until_the_next_start_rebuilds_it(api):
    api.save("Likes green tea")
    Scope.objects.update(key=bytes(16))  # As a node of another version makes it.
    for path, body in {"/v1/search": {"query": "tea"}, "/v1/memories": {"memories": ["a"]}}.items():
        assert "another version" in api.post(path, {"user_id": "ann", **body}).error(503)
    assert len(api.every("/v1/memories", user_id="ann")) == 1
    upgrading.upgrade_index()
    assert api.found("tea") == ["Likes green tea"]


@pytest.mark.postgres
def test_of_nodes_that_start_together_one_rebuilds(tmp_path):
    with Server(tmp_path / "one", LM_WORKERS="1") as one:
        one.api.save("Likes green tea")
    url = one.environment["LM_DATABASE_URL"]
    with psycopg.connect(url) as database:
        for statement in OUTDATE:
            database.execute(statement)
    nodes = [one, Server(tmp_path / "two", LM_WORKERS="1", LM_DATABASE_URL=url)]

    def search(node):
        with node:
            return node.api.found("tea")

    assert list(ThreadPoolExecutor().map(search, nodes)) == [["Likes green tea"]] * 2
    assert sorted("Rebuilding" in node.log.read_text() for node in nodes) == [False, True]

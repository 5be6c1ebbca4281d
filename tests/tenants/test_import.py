import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longmemory.core.exports import json_stream
from longmemory.core.exports.json_stream import JsonStream
from tests.tenants.world import SECRET, answers, every_row, fill_tenant, fill_user

EXPORT, IMPORT = "/v1/users/ann/export", "/v1/users/ann/import"


@pytest.fixture
def export(api):
    """Ann's export, once Ann is erased."""
    fill_user(api)
    body = api.get(EXPORT).ok()
    api.delete("/v1/users/ann").ok()
    return body


def without_ids(value):
    return re.sub("_[0-9a-f]{32}", "", json.dumps(value))


def notes(export):
    return [record for record in export["memories"] if record["type"] == "note"]


def test_an_import_restores_everything_and_a_second_adds_nothing(api):
    fill_tenant(api)
    store_id = api.get("/v1/users/ann").ok()["memory_store_id"]
    api.post(f"/v1/memory_stores/{store_id}", {"name": "Hers", "metadata": {"a": "b"}}).ok()
    expected, body = answers(api), api.get(EXPORT).content
    api.delete("/v1/users/ann").ok()
    assert api.post(IMPORT, body).ok()["added"]["memories"] == 6
    once = every_row()
    assert set(api.post(IMPORT, body).ok()["added"].values()) == {0}
    assert every_row() == once
    assert answers(api) == expected
    assert api.get(EXPORT).content == body


def test_importing_over_the_original_adds_nothing(api):
    fill_user(api)
    before = every_row()
    api.post(IMPORT, api.get(EXPORT).content).ok()
    assert every_row() == before


def test_a_body_that_a_json_library_rewrote_is_as_good(api, export):
    api.post(IMPORT, json.dumps(export, indent=2, sort_keys=True).encode("utf-8-sig")).ok()
    assert api.get(EXPORT).ok() == export


@pytest.mark.parametrize("other_tenant", [True, False])
def test_a_copy_gets_its_own_ids_and_touches_nothing_of_the_original(api, outsider, other_tenant):
    ids = fill_user(api)
    body, target = api.get(EXPORT).content, outsider if other_tenant else api
    target.post("/v1/users/bob/import", body).ok()
    assert set(target.post("/v1/users/bob/import", body).ok()["added"].values()) == {0}
    assert without_ids(answers(target, "bob")) == without_ids(answers(api))
    copies = [memory["id"] for memory in target.every("/v1/memories", user_id="bob")]
    assert ids["memories"] not in copies
    for copy in copies:
        target.delete(f"/v1/memories/{copy}").ok()
    target.delete("/v1/users/bob").ok()
    assert api.get(EXPORT).content == body


def test_a_copy_is_known_again_after_the_original_is_erased(api):
    fill_user(api)
    body = api.get(EXPORT).content
    api.post("/v1/users/bob/import", body).ok()
    api.delete("/v1/users/ann").ok()
    before = every_row()
    api.post("/v1/users/bob/import", body).ok()
    assert every_row() == before


def test_an_old_export_undoes_no_later_change(api):
    ids = fill_user(api)
    body = api.get(EXPORT).content
    api.delete(f"/v1/memories/{ids['memories']}").ok()
    api.patch(f"/v1/memories/{api.search('Rowed')['memories'][0]['id']}", {"text": "Swam"}).ok()
    before = every_row()
    api.post(IMPORT, body).ok()
    assert every_row() == before


def test_a_body_cut_anywhere_stores_nothing(api, export):
    body, before = json.dumps(export).encode(), every_row()
    for end in [*range(0, len(body), 397), len(body) - 1]:
        assert api.post(IMPORT, body[:end]).status == 400
    assert every_row() == before


DAMAGE = {
    "version": lambda export: export.update(version=2),
    "colour": lambda export: export.update(colour=[]),
    "lacks documents": lambda export: export.pop("documents"),
    "documents[2]": lambda export: export["documents"].append(7),
    "events[2]: kind": lambda export: export["events"][-1].update(kind=5),
    "preferences[0]": lambda export: export["preferences"][0].pop("type"),
    "passages": lambda export: export["documents"].pop(),
    "type": lambda export: export["memories"].append({"type": ["note"]}),
    "path: A path": lambda export: notes(export)[-1].update(path="/../x"),
    "text: A note holds": lambda export: notes(export)[-1].update(text="x" * 102_401),
    "surrogate": lambda export: notes(export)[-1].update(text="\ud83c"),
    "same id": lambda export: export["memories"].append(notes(export)[0] | {"path": "/x"}),
    "folder": lambda export: notes(export)[-1].update(path="/notes"),
    "created_by": lambda export: notes(export)[-1]["version"].update(created_by="root"),
    "lacks its text": lambda export: export["memories"][2].update(text=None),
}


def test_a_damaged_export_is_refused_by_cause_and_stores_nothing(api, export):
    before = every_row()
    for cause, damage in DAMAGE.items():
        damage(damaged := json.loads(json.dumps(export)))
        assert cause in api.post(IMPORT, damaged).error(400)
    assert every_row() == before


def test_valid_json_that_is_no_export_is_called_what_it_is(api):
    assert "is a JSON array" in api.post(IMPORT, [{"mapping": {}}]).error(400)
    assert "memories: Must be a list" in api.post(IMPORT, {"memories": {}}).error(400)
    assert "not valid JSON" in api.post(IMPORT, b"{nonsense").error(400)


def test_another_text_at_the_same_path_stops_the_import_before_it_starts(api, export):
    notes(export)[-1]["path"] = api.save("Mine")["stored"][0]["path"].removeprefix("/memories")
    before = every_row()
    assert notes(export)[-1]["path"] in api.post(IMPORT, export).error(409)
    assert every_row() == before
    assert SECRET not in str(api.found("Mine"))


def test_an_import_grants_no_other_tenant_s_store(api, outsider):
    ids = fill_tenant(api)
    body = api.get(EXPORT).content
    api.delete("/v1/users/ann").ok()
    outsider.post(IMPORT, body).ok()
    assert outsider.get(f"/v1/tasks/{ids['tasks']}").ok()["resources"] == []
    assert outsider.get("/v1/users/ann/stores").ok()["resources"] == []


def test_an_export_may_be_larger_than_any_other_body(api):
    for batch in range(2):
        api.save(*(f"{batch} {n} " + "." * 100_000 for n in range(6)))
    body = api.get(EXPORT).content
    assert len(body) > 2**20
    assert api.post("/v1/users/bob/import", body).ok()["added"]["memories"] == 12


texts = st.text('ud8"\\],\né🙂')
values = st.recursive(
    st.none() | st.integers() | st.floats(-1e300, 1e300) | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=4,
)


@given(
    st.dictionaries(texts, st.lists(values, max_size=4), max_size=3),
    st.booleans(),
    st.sampled_from([None, 3]),
)
def test_the_stream_reads_what_json_reads(monkeypatch, body, escaped, indent):
    monkeypatch.setattr(json_stream, "CHUNK", 5)
    text = json.dumps(body, ensure_ascii=escaped, indent=indent)
    stream = JsonStream(io.BytesIO(text.encode()))
    assert {name: list(stream.items()) for name in stream.names()} == body

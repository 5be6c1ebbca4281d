"""Our own parsers, fed near misses through HTTP: each answers or refuses, and none fails."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longmemory.maintenance.verification import find_faults
from tests.stores.helpers import Shelf
from tests.tenants.world import fill_user


def spliced(*pieces):
    """Fragments that mean something to a parser, among any other characters."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=10).map("".join)


PATHS = spliced("/", "/", "/memories", "/a", "..", ".", "%2e", "\\", "\0", "e\u0301", "\U0010ffff")
DATES = spliced(
    *("last ", "next ", " ago", " week", " years", " days", "in ", "since ", "yesterday", " "),
    *("February ", "may ", "29", "31", "0", "9999", "0001", "-", "/", "年", "月", "日", "٣", "²"),
)
TIMES = st.from_regex(
    r"(0000|0001|2024|9999)-(01|02|12|13)-(01|29|31)(T(00|23|24):59:(59|60)(Z|[+-]23:59))?",
    fullmatch=True,
)
ODD_VALUES = [None, True, -1, 2**63, 1e308, "", "\0", "x" * 3000, "9999-12-31", [], [[]], {"": {}}]


def answered(answer):
    assert answer.status < 500, answer.content
    return answer.json()


@pytest.fixture
def shelf(api):
    fill_user(api)
    return Shelf.own(api)


@given(path=PATHS, command=st.sampled_from(["view", "delete", "create"]))
def test_paths(api, shelf, path, command):
    answered(shelf.try_write(path))
    answered(api.get(shelf.notes_url, path_prefix=path, depth=1))
    answered(
        api.post("/v1/memories", {"user_id": "ann", "memories": [{"text": "x", "topic": path}]})
    )
    text = {"file_text": "x"} if command == "create" else {}
    answered(api.post("/v1/memory", {"owner_id": "ann", "command": command, "path": path, **text}))


@given(cut=st.integers(0, 120), junk=spliced("~", ".", "=", "A", "\0"))
def test_cursors(api, shelf, cut, junk):
    for url in "/v1/memories", shelf.notes_url, shelf.versions_url:
        query = {"limit": 1} | ({"user_id": "ann"} if url == "/v1/memories" else {})
        cursor = api.get(url, **query).ok()["next_page"]
        changed = cursor[:cut] + junk + cursor[cut + 1 :]
        expected = 200 if changed in (cursor, "") else 400
        assert api.get(url, **query, page=changed).status == expected


@given(text=DATES, at=TIMES, zone=st.sampled_from(["UTC", "Pacific/Kiritimati", "Etc/GMT+12"]))
def test_dates(api, shelf, text, at, zone):
    common = {"user_id": "ann", "timezone": zone}
    answered(api.post("/v1/memories", common | {"memories": [{"text": text, "occurred_at": at}]}))
    answered(api.post("/v1/search", common | {"query": text, "at": at}))
    answered(api.post("/v1/search", common | {"query": text, "since": at}))


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from places(value[key], (*path, key))


@pytest.fixture
def export(api, shelf):
    api.post("/v1/tasks", {"owner_id": "ann", "resources": [Shelf.new(api).resource()]}).ok()
    return json.loads(api.get("/v1/users/ann/export").content)


@given(data=st.data(), odd=st.sampled_from(ODD_VALUES))
def test_imports(api, export, data, odd):
    *parents, last = data.draw(st.sampled_from([*places(export)][1:]))
    target = changed = copy.deepcopy(export)
    for key in parents:
        target = target[key]
    target[last] = odd
    if "added" in answered(api.post("/v1/users/bob/import", changed)):
        api.search("zanzibar curry", "bob")
        api.get("/v1/users/bob/export").ok()
        assert list(find_faults()) == []
        api.delete("/v1/users/bob").ok()

"""Walks the schema, so a new route is covered as soon as it is served."""

import json
import re
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver
from jsonschema import Draft202012Validator

from longmemory.core.openapi.document import api_description
from longmemory.tenants.keys import create_key
from tests.clients import Api
from tests.dreams.helpers import canceled_dream_with_finding
from tests.settings import ADMIN_KEY
from tests.tenants.world import SECRET, every_row, fill_tenant

EXAMPLE_ID = re.compile(r"([a-z]+)_[0-9a-f]{32}")
PARAMETER = re.compile(r"(\w+)/\{(\w+)\}")


class Route(NamedTuple):
    method: str
    path: str
    operation: dict

    @property
    def key_kind(self):
        return next(iter(self.operation.get("security", [{}])[0]), None)

    @property
    def example(self):
        if body := self.operation.get("requestBody"):
            given = body["content"]["application/json"].get("examples")
            assert given, f"Give {self.operation['operationId']} a request in examples.toml."
            return json.dumps(given["Example"]["value"])
        return ""

    @property
    def names_a_row(self):
        """A user's name is no such id: each tenant may have its own "ann"."""
        nouns = {noun for noun, _ in PARAMETER.findall(self.path)}
        return bool(nouns - {"users"} or EXAMPLE_ID.search(self.example))

    def path_ids(self, ids):
        in_store = {"memories": ids["notes"]} if "memory_stores" in self.path else {}
        return {name: (ids | in_store)[noun] for noun, name in PARAMETER.findall(self.path)}

    def call(self, api, ids, prefix=""):
        """Sends the route's example, with real ids in it and in the path."""
        path = self.path.format(**self.path_ids(ids))
        by_prefix = {value.partition("_")[0]: value for value in ids.values()}
        body = EXAMPLE_ID.sub(lambda m: by_prefix.get(m[1], m[0]), self.example).encode()
        asked = [p["name"] for p in self.operation.get("parameters", []) if p["in"] == "query"]
        query = {"user_id": "ann"} if "user_id" in asked else {}
        return api.request(self.method, prefix + path, body, **query)

    def __str__(self):
        return f"{self.method} {self.path}"


def routes(key_kind=...):
    return [
        route
        for path, operations in api_description()["paths"].items()
        for method, operation in operations.items()
        if key_kind in (..., (route := Route(method.upper(), path, operation)).key_kind)
    ]


@pytest.fixture
def ids(api):
    key_id = api.tenant.keys.get().public_id
    ids = fill_tenant(api) | {"tenants": api.tenant.public_id, "keys": key_id}
    return ids | canceled_dream_with_finding(api, ids["memory_stores"], ids["notes"])


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def served(patterns, prefix="/"):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from served(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", prefix + str(entry.pattern))


def test_the_schema_has_every_api_route_and_only_health_needs_no_key():
    paths = {path.removeprefix("/api") for path in served(get_resolver().url_patterns)}
    others = {path for path in paths - set(api_description()["paths"]) if "/admin/" not in path[:7]}
    assert others == {"/", "/docs", "/mcp", "/metrics", "/openapi.json"}
    assert [str(route) for route in routes(None)] == ["GET /healthz"]


def test_each_example_works_and_its_answer_fits_the_schema(api, ids):
    for route in routes():
        with undone():
            answer = route.call(Api(ADMIN_KEY) if route.key_kind == "adminKey" else api, ids)
        if route.path == "/v1/extract":
            assert answer.status == 501
            continue
        assert answer.status == 200, (str(route), answer.content)
        promised = route.operation["responses"]["200"]["content"]["application/json"]
        shape = Draft202012Validator(
            promised["schema"] | {"components": api_description()["components"]}
        )
        shape.validate(answer.json())
        for example in promised.get("examples", {}).values():
            shape.validate(example["value"])


def test_no_key_or_the_wrong_kind_is_401(api, ids):
    before = every_row()
    for kind, wrong in {"apiKey": ADMIN_KEY, "adminKey": api.key}.items():
        for route in routes(kind):
            for key in (None, "lm_not-a-key", wrong):
                assert route.call(Api(key), ids).status == 401, str(route)
            if "memory_stores" in route.path:
                assert route.call(Api(), ids, "/api").status == 401, str(route)
    assert every_row() == before


def test_another_tenant_finds_nothing_and_changes_nothing(ids, outsider):
    own_store = {"memory_stores": outsider.post("/v1/memory_stores", {"name": "x"}).ok()["id"]}
    before = every_row()
    for route in routes("apiKey"):
        with undone():
            answer = route.call(outsider, ids)
            assert answer.status == 404 or not route.names_a_row, str(route)
            assert SECRET.encode() not in answer.content, str(route)
            if len(PARAMETER.findall(route.path)) > 1:
                assert route.call(outsider, ids | own_store).status == 404, str(route)
            after = every_row() if route.method != "GET" else before
            assert all(row in after[table] for table in before for row in before[table]), str(route)


def test_a_read_only_key_reads_and_changes_nothing(api, ids):
    reader = Api(create_key(tenant=api.tenant, access="read_only")[1])
    before = every_row()
    allowed = {str(route) for route in routes("apiKey") if route.call(reader, ids).status != 403}
    searches = {"POST /v1/search", "POST /v1/recall", "POST /v1/events/search"}
    assert allowed == searches | {str(route) for route in routes("apiKey") if route.method == "GET"}
    assert every_row() == before


def test_the_docs_page_loads_only_what_this_server_has(db):
    page = Api().get("/docs").content.decode()
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) >= 3 and '"/openapi.json"' in page
    assert {Api().get(asset).status for asset in assets} == {200}
    assert Api().get("/openapi.json").ok() == api_description()

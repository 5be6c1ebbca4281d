from datetime import UTC, datetime, timedelta

import pytest

from longmemory.core import clock

START = datetime(2026, 7, 1, 12, tzinfo=UTC)


class Clock:
    """The server's time, which only a test moves."""

    def __init__(self):
        self.time = START

    def advance(self, **span):
        self.time += timedelta(**span)


@pytest.fixture(autouse=True)
def time(monkeypatch):
    fixed = Clock()
    monkeypatch.setattr(clock, "now", lambda: fixed.time)
    return fixed


class User:
    """One user's calls."""

    def __init__(self, api, name):
        self.api, self.name = api, name

    def post(self, path, **body):
        return self.api.post(path, {"user_id": self.name, **body})

    def ops(self, *ops, **more):
        return self.post("/v1/ops", ops=ops, **more).ok()["results"]

    def say(self, value, polarity="like", key="food", **more):
        return self.ops({"op": "assert", "key": key, "value": value, "polarity": polarity} | more)[
            0
        ]

    def retract(self, **selector):
        return self.ops({"op": "retract", **selector})[0]

    def meet(self, name, relation="", aliases=()):
        op = {"op": "person_upsert", "name": name, "relation": relation, "aliases": aliases}
        return self.ops(op)[0]

    def tell(self, *preferences, **more):
        return self.post("/v1/memories", preferences=preferences, **more).ok()["preferences"]

    def log(self, *events, **more):
        return self.post("/v1/events", episodes=events, **more).ok()["events"]

    def recall(self, **options):
        return self.post("/v1/recall", **options).ok()

    def held(self, **options):
        return [
            found for entry in self.recall(**options)["persons"] for found in entry["assertions"]
        ]

    def values(self, **options):
        return [found["value"] for found in self.held(**options)]

    def lines(self, **options):
        return self.recall(**options)["context_block"].splitlines()[1:]

    def listed(self, what, **query):
        return self.api.every(f"/v1/{what}", user_id=self.name, **query)


@pytest.fixture
def ann(api, outsider):
    """A user whose namesake in another tenant, and whose neighbour in this one, stay untouched."""
    others = [User(outsider, "ann"), User(api, "bob")]
    for other in others:
        other.say("turnips", "rule")
    yield User(api, "ann")
    for other in others:
        assert [found["status"] for found in other.listed("preferences", history="true")] in (
            ["active"],
            ["scheduled"],
        )

"""What recall, and logging and searching events, cost beside the floor as a user's data grows."""

import json
from datetime import UTC, datetime, timedelta
from itertools import cycle, product
from pathlib import Path
from typing import Any

from benchmarks.harness import FLOOR_BODY, Client, Stopwatch, serving, stopwatch

ASSERTIONS = 200
MANY_ASSERTIONS = 4000
EARLIER_EVENTS = (100, 100_000)
ROUNDS = 200
PEOPLE = ["self", "wife", "Dana", "Rohit", "mother"]
START = datetime(2024, 1, 1, tzinfo=UTC)


def assertion(number: int, person: str) -> dict[str, Any]:
    """A tenth are rules, a tenth have an end, a fifth a context and a quarter are inferred."""
    return {
        "op": "assert",
        "person": person,
        "domain": ["food", "travel", "general"][number % 3],
        "key": f"topic {number % 37}",
        "value": f"choice number {number}",
        "polarity": "rule" if number % 10 == 0 else ["like", "dislike"][number % 2],
        "provenance": "inferred" if number % 4 == 1 else "stated",
        "context": {"time_of_day": "evening"} if number % 5 == 2 else {},
        "valid_until": "2099-01-01" if number % 10 == 3 else "",
    }


def order(number: int) -> dict[str, Any]:
    """Every order has the same cuisine, so that one pattern grows with the whole log."""
    dish = f"dish {number % 20}"
    return {
        "kind": "refund" if number % 1000 == 7 else ["order", "order", "delivery"][number % 3],
        "text": f"Ordered {dish} for dinner",
        "payload": {"item": dish, "cuisine": "thai"},
        "occurred_at": (START + timedelta(minutes=number)).isoformat(),
    }


def time_recall(client: Client, watch: Stopwatch) -> None:
    for name, people in ("one person", PEOPLE[:1]), ("five people", PEOPLE):
        ops = list(map(assertion, range(ASSERTIONS), cycle(sorted(people * 7))))
        client.post("/v1/ops", {"user_id": name, "ops": ops})
        for _ in range(ROUNDS):
            body = {"user_id": name, "persons": ["*"]}
            watch.time(
                f"recall, {ASSERTIONS} assertions of {name}", client, "POST", "/v1/recall", body
            )


def time_many_preferences(client: Client, watch: Stopwatch) -> None:
    ops = list(map(assertion, range(MANY_ASSERTIONS), cycle(sorted(PEOPLE * 7))))
    for first in range(0, len(ops), 200):
        client.post("/v1/ops", {"user_id": "many", "ops": ops[first : first + 200]})
    name, body = f"search, {MANY_ASSERTIONS:,} preferences", FLOOR_BODY | {"user_id": "many"}
    for _ in range(ROUNDS):
        watch.time(name, client, "POST", "/v1/search", body)
    for number in range(ROUNDS // 10):
        client.post("/v1/ops", {"user_id": "many", "ops": [assertion(len(ops) + number, "self")]})
        watch.time(f"{name}, after a change", client, "POST", "/v1/search", body)
    print(f"{name}: an answer of {len(json.dumps(client.post('/v1/search', body))):,} bytes")


def time_event_search(client: Client, watch: Stopwatch) -> None:
    """Of the events that `time_logging` saved, two thirds are orders and one in 1,000 a refund."""
    size = max(EARLIER_EVENTS)
    for kind, query in product(("order", "refund"), ("", "dish 7 for dinner")):
        name = f"search {size:,} events by kind {kind}{', with a query' * bool(query)}"
        body = {"user_id": str(size), "kind": kind, "query": query}
        for _ in range(ROUNDS // 4):
            watch.time(name, client, "POST", "/v1/events/search", body)


def time_logging(client: Client, watch: Stopwatch) -> None:
    for size in EARLIER_EVENTS:
        for first in range(0, size, 500):
            events = [order(number) for number in range(first, min(first + 500, size))]
            client.post("/v1/events", {"user_id": str(size), "events": events})
    for number in range(ROUNDS // 4):
        for size in EARLIER_EVENTS:
            body = {"user_id": str(size), "events": [order(size + number)]}
            watch.time(f"log an event after {size:,}", client, "POST", "/v1/events", body)


def run(data: Path) -> None:
    with serving() as server, stopwatch() as watch:
        client = Client(server.port)
        time_recall(client, watch)
        time_many_preferences(client, watch)
        time_logging(client, watch)
        time_event_search(client, watch)

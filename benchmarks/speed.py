"""Saving and searching over HTTP, as multiples of the framework floor."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.harness import Client, Stopwatch, load, mem0, serving, stopwatch

QUESTIONS = 40
User = dict[str, Any]


def run(data: Path) -> None:
    users = load(data / "chats/locomo.json.gz")
    with serving(LM_WORKERS="1") as server, stopwatch() as watch:
        client = Client(server.port)
        everyday(watch, client, users, "")
        uncached(watch, client, users)
        large(watch, client, users)
        if peer := mem0():
            everyday(watch, peer, users, "mem0: ")


def asks(user: User, user_id: str, first: int = 0) -> list[dict[str, Any]]:
    """Every second question, so that two cases never ask the same one."""
    questions = user["questions"][first : 2 * QUESTIONS : 2]
    return [{"user_id": user_id, "query": question["text"]} for question in questions]


def everyday(watch: Stopwatch, client: Client, users: list[User], label: str) -> None:
    start = perf_counter()
    saved = sum(len(client.save(user["id"], user["messages"])) for user in users)
    print(f"{label}save in batches of 100: {saved / (perf_counter() - start):,.0f} a second")

    def time(name: str, path: str, body: dict[str, Any]) -> None:
        watch.time(label + name, client, "POST", path, body)

    for user in users:
        for ask in asks(user, user["id"]):
            time("search, about 600 memories", "/v1/search", ask | {"memories": 10})
        for ask in asks(user, user["id"]):
            time("search, high accuracy", "/v1/search", ask | {"memories": 50, "accuracy": "high"})
        for ask in asks(user, user["id"], first=1):
            note = {"user_id": user["id"], "memories": [{"text": f"Asked: {ask['query']}"}]}
            time("save one memory", "/v1/memories", note)
            time("search after a save", "/v1/search", ask | {"memories": 10})


def uncached(watch: Stopwatch, client: Client, users: list[User]) -> None:
    """A user's first search: saving fills no cache."""
    newcomers = {f"new-{n}": user for n, user in enumerate(users * 5)}
    for user_id, user in newcomers.items():
        client.save(user_id, user["messages"])
    for n, (user_id, user) in enumerate(newcomers.items()):
        watch.time("search, user in no cache", client, "POST", "/v1/search", asks(user, user_id)[n])


def large(watch: Stopwatch, client: Client, users: list[User]) -> None:
    client.save("large", list(long_history(users, 30_000)))
    for user in users:
        for ask in asks(user, "large")[:20]:
            watch.time("search, 30,000 memories", client, "POST", "/v1/search", ask)


def long_history(users: list[User], length: int) -> Iterator[dict[str, str]]:
    """The chats over and over, in daily sessions of 25 lines, numbered so that none repeats."""
    messages = cycle(message for user in users for message in user["messages"])
    for n, message in enumerate(islice(messages, length)):
        at = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n // 25, seconds=n % 25 * 20)
        yield {"text": f"{message['text']} ({n})", "at": at.isoformat()}

"""Saving chats, resending them, and filtering 120,000 memories by their metadata."""

import json
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import Any
from urllib.parse import urlencode

from benchmarks.harness import Client, Stopwatch, batches, load, serving, stopwatch

LARGE = 120_000
FILTERS = {
    "one value": {"n": 777},
    "a range of 1%": {"n": {"$gte": 5000, "$lt": 6200}},
    "a range of 50%": {"n": {"$gte": LARGE // 2}},
    "an item of a list": {"tags": "tag 3"},
    "$ne": {"tags": {"$ne": "tag 3"}},
}


def run(data: Path) -> None:
    chats = [user["messages"] for user in load(data / "chats/locomo.json.gz")]
    with serving(LM_WORKERS="1") as server, stopwatch() as watch:
        client = Client(server.port)
        saving(watch, client, chats)
        fill(client, chats)
        filtering(watch, client)


def saving(watch: Stopwatch, client: Client, chats: list[Any]) -> None:
    lines = sum(map(len, chats))
    for label in "saved", "sent again":
        start = perf_counter()
        for n, chat in enumerate(chats):
            client.save(f"lines {n}", chat)
        print(f"`Name: text` lines {label}: {lines / (perf_counter() - start):,.0f} a second")
        start = perf_counter()
        for n, chat in enumerate(chats):
            for batch in batches(as_messages(chat)):
                client.post("/v1/memories", call(f"messages {n}", batch))
        print(f"messages {label}: {lines / (perf_counter() - start):,.0f} a second")
    messages = as_messages(chats[0])
    for end in range(2, 202, 2):
        for name, start in ("its last two turns", end - 2), ("its whole history", 0):
            body = call(name, messages[start:end])
            watch.time(f"save a chat by {name}", client, "POST", "/v1/memories", body)


def as_messages(chat: list[Any]) -> list[dict[str, str]]:
    said = (line["text"].partition(": ") for line in chat)
    return [{"role": "user", "name": name, "content": text} for name, _, text in said]


def call(user_id: str, messages: list[Any]) -> dict[str, Any]:
    return {"user_id": user_id, "conversation_id": "chat", "messages": messages}


def fill(client: Client, chats: list[Any]) -> None:
    texts = islice(cycle(line["text"] for chat in chats for line in chat), LARGE)
    memories = [
        {"text": f"{text[:60]} ({n})", "metadata": {"n": n, "tags": [f"tag {n % 10}"]}}
        for n, text in enumerate(texts)
    ]
    for batch in batches(memories):
        client.post("/v1/memories", {"user_id": "large", "memories": batch})


def filtering(watch: Stopwatch, client: Client) -> None:
    for name, wanted in FILTERS.items():
        query = urlencode({"user_id": "large", "metadata": json.dumps(wanted)})
        body = {"user_id": "large", "query": "what did she paint?", "metadata": wanted}
        for _ in range(15):
            watch.time(f"list {LARGE:,} by {name}", client, "GET", f"/v1/memories?{query}")
            watch.time(f"search {LARGE:,} by {name}", client, "POST", "/v1/search", body)

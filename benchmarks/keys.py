"""What a rate limit costs a search, and a large user's export, import and erasure."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Client, load, serving

ADMIN_KEY = "an-admin-key-that-only-benchmarks-use"
ROUNDS = 3000
LARGE = 30_000
AT = "2030-01-01T12:00:00Z"


def run(data: Path) -> None:
    chats = load(data / "chats" / "locomo.json.gz")
    rate_limit(chats[0])
    round_trip(chats)


def rate_limit(chat: dict[str, Any]) -> None:
    """Two tenants with the same data take turns, one with a limit that it never reaches."""
    with serving(LM_ADMIN_KEY=ADMIN_KEY, LM_WORKERS="1") as server:
        admin, clients = Client(server.port, ADMIN_KEY), []
        for rate in (0, 1_000_000):
            tenant = admin.post("/v1/admin/tenants", {"name": f"at {rate}", "rate_rps": rate})
            clients.append(Client(server.port, tenant["api_key"]))
            clients[-1].save("u", chat["messages"])
        samples: dict[Client, list[float]] = {client: [] for client in clients}
        for turn, question in enumerate(islice(cycle(chat["questions"]), ROUNDS)):
            body = {"user_id": "u", "query": question["text"]}
            for client in clients[:: 1 if turn % 2 else -1]:  # The second finds warmer caches.
                samples[client].append(client.seconds("POST", "/v1/search", body))
    free, limited = (median(seconds) * 1e3 for seconds in samples.values())
    print(f"search: {free:.2f} ms, {limited:.2f} ms under a limit ({limited / free - 1:+.1%})")


def round_trip(chats: list[dict[str, Any]]) -> None:
    texts = cycle(message["text"] for chat in chats for message in chat["messages"])
    times = (datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=n // 3 * 7) for n in range(LARGE))
    messages = [{"at": at.isoformat(), "text": next(texts)} for at in times]
    with serving() as source, serving() as target:
        Client(source.port).save("u", messages)
        with timed(f"export {LARGE:,} memories"):
            export = source.api.get("/v1/users/u/export").content
        for step in ("import", "import again"):
            with timed(f"{step} ({len(export) / 1e6:.0f} MB)"):
                target.api.post("/v1/users/u/import", export).ok()
        questions = [question["text"] for chat in chats for question in chat["questions"][:20]]
        same = sum(answer(source, text) == answer(target, text) for text in questions)
        print(f"{same} of {len(questions)} searches answer the same on both servers")
        if same < len(questions):
            raise SystemExit("The import changed what search answers.")
        with timed("erase"):
            target.api.delete("/v1/users/u").ok()


def answer(server: Any, question: str) -> str:
    return json.dumps(server.api.search(question, "u", at=AT) | {"timings_ms": None})


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name:52} {time.perf_counter() - start:8.1f} s", flush=True)

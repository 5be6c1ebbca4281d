"""Whether a million memories of other users slow a search."""

from pathlib import Path

from benchmarks.harness import Client, load, serving, stopwatch
from benchmarks.speed import asks

OTHERS = 1_000_000


def run(data: Path) -> None:
    users = load(data / "chats/locomo.json.gz")
    with serving(LM_WORKERS="1") as empty, serving(LM_WORKERS="1") as full, stopwatch() as watch:
        alone, crowded = Client(empty.port), Client(full.port)
        saved = n = 0
        while saved < OTHERS:
            saved += len(crowded.save(f"other-{n}", users[n % len(users)]["messages"]))
            n += 1
        for user in users:
            alone.save(user["id"], user["messages"])
            crowded.save(user["id"], user["messages"])
            for ask in asks(user, user["id"]):
                watch.time("search, alone", alone, "POST", "/v1/search", ask)
                watch.time("search, among a million", crowded, "POST", "/v1/search", ask)

"""Shared stores of 100 and 10,000 notes side by side, and large folders in an own store."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Client, batches, serving, stopwatch

SIZES = (100, 10_000)
FOLDERS = 100
MOVES = 9  # Each gives every note one more version.
ROUNDS = 150
LARGE_FOLDERS = {"old": 79_000, "notes": 41_000}

Call = tuple[str, str, str, Any]  # A name, a method, a path and a body.


def text(number: int) -> str:
    return f"Customer {number} orders {number % 17} boxes on Fridays and likes a text message."


class SharedStore:
    """A shared store, filled through the API: saved in batches, then moved by the memory tool."""

    def __init__(self, client: Client, size: int) -> None:
        self.client, owner = client, f"worker-{size}"
        store = client.post("/v1/memory_stores", {"name": "Bench"})["id"]
        self.notes = f"/v1/memory_stores/{store}/memories"
        self.versions = f"/v1/memory_stores/{store}/memory_versions"
        resource = {"type": "memory_store", "memory_store_id": store}
        task = client.post("/v1/tasks", {"owner_id": owner, "resources": [resource]})
        self.caller = {"owner_id": owner, "task_id": task["id"]}
        self.mount = task["resources"][0]["mount_path"]
        for batch in batches([{"text": text(n), "topic": f"0/{n % FOLDERS}"} for n in range(size)]):
            client.post("/v1/memories", {"user_id": owner, "memories": batch})
        self.rename("/memories/0", f"{self.mount}/0")
        moves = [self.rename(f"{self.mount}/{n}", f"{self.mount}/{n + 1}") for n in range(MOVES)]
        print(f"Moving a folder of {size:,} notes: {median(moves) * 1e3:,.0f} ms", flush=True)
        self.sample = client.call("GET", f"{self.notes}?limit=1000")["data"]
        assert self.sample[0]["path"].startswith(f"/{MOVES}/"), "A move failed."
        self.lists = dict(self.listings())

    def rename(self, old: str, new: str) -> float:
        command = {"command": "rename", "old_path": old, "new_path": new}
        return self.client.seconds("POST", "/v1/memory", self.caller | command)

    def listings(self) -> Iterator[tuple[str, str]]:
        for name, url in {
            "50 notes": f"{self.notes}?limit=50",
            "50 folders (depth=1)": f"{self.notes}?limit=50&depth=1&path_prefix=/{MOVES}/",
            "100 versions": f"{self.versions}?limit=100",
        }.items():
            yield f"List {name}, first page", url
            yield f"List {name}, last page", self.last_page(url)
        yield "List the oldest kind of version", f"{self.versions}?operation=created"
        yield "List one task's versions", f"{self.versions}?task_id={self.caller['task_id']}"

    def last_page(self, url: str) -> str:
        last = url
        while page := self.client.call("GET", last)["next_page"]:
            last = f"{url}&page={page}"
        return last

    def reads(self, turn: int) -> Iterator[Call]:
        note = self.sample[turn * 7 % len(self.sample)]
        yield "Read a note", "GET", f"{self.notes}/{note['id']}", None
        yield "Read a version", "GET", f"{self.versions}/{note['memory_version_id']}", None
        yield "List one note's versions", "GET", f"{self.versions}?memory_id={note['id']}", None
        view = {"command": "view", "path": self.mount + note["path"]}
        yield "View a file with the memory tool", "POST", "/v1/memory", self.caller | view
        yield from ((name, "GET", url, None) for name, url in self.lists.items())

    def writes(self, turn: int) -> Iterator[Call]:
        """Deletes before it writes, since the large store is full."""
        note = self.client.call("GET", f"{self.notes}?limit=1")["data"][0]
        url = f"{self.notes}/{note['id']}"
        yield "Change a note", "POST", url, {"content": text(-turn - 1)}
        yield "Delete a note", "DELETE", url, None
        yield "Write a note", "POST", self.notes, {"path": f"/new/{turn:03}", "content": text(turn)}


def fill_large_folders(client: Client) -> None:
    for topic, size in LARGE_FOLDERS.items():
        for batch in batches([{"text": text(n), "topic": topic} for n in range(size)]):
            client.post("/v1/memories", {"user_id": "large", "memories": batch})


def time_large_folders(port: int) -> None:
    with stopwatch() as watch:
        client = Client(port)
        for path in ["/memories", "/memories/old"] * 30:
            view = {"owner_id": "large", "command": "view", "path": path}
            watch.time(f"View {path}, 120,000 notes in all", client, "POST", "/v1/memory", view)
    beside_writers(port, command="rename", old_path="/memories/old", new_path="/memories/older")
    beside_writers(port, command="delete", path="/memories/older")


def beside_writers(port: int, **command: str) -> None:
    """Run a command while its owner and another user save, and print how long the saves took."""
    client, waits, start = Client(port), [], time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(Client(port).post, "/v1/memory", {"owner_id": "large", **command})
        for number in count():
            save = {"user_id": ("large", "other")[number % 2], "memories": [text(-number)]}
            waits.append(client.seconds("POST", "/v1/memories", save) * 1e3)
            if running.done():
                break
            time.sleep(0.05)
    assert not running.result()["is_error"], running.result()
    print(
        f"{command['command']} of 79,000 notes: {time.perf_counter() - start:.1f} s. A save "
        f"meanwhile: median {median(waits):.0f} ms, longest {max(waits):.0f} ms",
        flush=True,
    )


def run(data: Path) -> None:
    compare_sizes()
    with serving() as server:
        fill_large_folders(Client(server.port))
        time_large_folders(server.port)


def compare_sizes() -> None:
    with serving() as server, stopwatch() as watch:
        client = Client(server.port)
        stores = {size: SharedStore(client, size) for size in SIZES}
        for calls in SharedStore.reads, SharedStore.writes:
            for turn in range(ROUNDS):
                for size, store in stores.items():
                    for name, *call in calls(store, turn):
                        watch.time(f"{name}, {size:,}", client, *call)
    print("\nOn the large store, as a multiple of the small one:")
    for name in dict.fromkeys(label.rpartition(", ")[0] for label in watch.samples):
        small, large = (median(s[0] for s in watch.samples[f"{name}, {size:,}"]) for size in SIZES)
        print(f"{name:52} {large / small:8.2f}")

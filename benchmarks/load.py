"""Many clients and many users: throughput, a worker's memory, and the time to start."""

import asyncio
import json
import random
import re
import signal
import tempfile
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from benchmarks.harness import Client, load
from tests.servers import Server

CLIENTS, USERS, MEMORIES, SECONDS = 32, 1000, 200, 15


def run(data: Path) -> None:
    chats = load(data / "chats/locomo.json.gz")
    with tempfile.TemporaryDirectory() as name:
        with Server(Path(name, "data")) as server:
            client = Client(server.port)
            for n in range(USERS):
                client.save(f"user-{n}", chats[n % len(chats)]["messages"][:MEMORIES])
            server.stop(signal.SIGTERM)
        rates = [measure(Path(name, "data"), workers, chats) for workers in (1, 2)]
    print(f"two workers give {rates[1] / rates[0]:.2f} times one worker's throughput")


def measure(folder: Path, workers: int, chats: list[Any]) -> float:
    requests = mixed_requests(chats, random.Random(workers))
    start = perf_counter()
    with Server(folder, LM_WORKERS=str(workers)) as server:
        server.api.search("hello", user_id="user-0")
        started = perf_counter() - start
        sleep(1)  # The first answer needs only one worker to be up.
        statuses = asyncio.run(drive(server.port, requests))
        print(
            f"{workers} worker(s): first answer after {started:.1f} s, "
            f"{len(statuses) / SECONDS:,.0f} requests a second, "
            f"{sum(status != 200 for status in statuses)} errors, "
            f"largest worker {largest_worker(server):.0f} MB"
        )
        server.stop(signal.SIGTERM)
    return len(statuses) / SECONDS


def mixed_requests(chats: list[Any], chance: random.Random) -> list[bytes]:
    """One save to four searches, encoded beforehand so that the generator stays light."""
    requests = []
    for n in range(60_000):
        user = chance.randrange(USERS)
        question = chance.choice(chats[user % len(chats)]["questions"])["text"]
        path, fields = "search", {"query": question}
        if n % 5 == 0:
            path, fields = "memories", {"memories": [f"{question} ({chance.random()})"]}
        body = json.dumps({"user_id": f"user-{user}", **fields})
        head = f"POST /v1/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
        requests.append(f"{head}\r\n\r\n{body}".encode())
    return requests


async def drive(port: int, requests: list[bytes]) -> list[int]:
    statuses = []
    deadline = perf_counter() + SECONDS

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while perf_counter() < deadline:
            writer.write(requests.pop())
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
            statuses.append(int(head.split()[1]))
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return statuses


def largest_worker(server: Server) -> float:
    """Peak resident megabytes, counting the pages that workers share. Linux only."""
    reports = (Path(f"/proc/{pid}/status").read_text() for pid in server.workers())
    return max(int(re.findall(r"VmHWM:\s+(\d+)", report)[0]) for report in reports) / 1024

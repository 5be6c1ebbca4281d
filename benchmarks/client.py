"""What the Python client adds to a search, against a bare keep-alive connection."""

import asyncio
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.harness import Client, serving
from tests.servers import ROOT

SDK = ROOT / "sdk" / "python"
ROUNDS = 500
QUERY = "what should we cook tonight?"
FACTS = ["I am allergic to shellfish.", "My wife is vegetarian.", "We like to cook Thai food."]


def run(data: Path) -> None:
    subprocess.run([sys.executable, SDK / "codegen" / "generate.py"], check=True)
    sys.path.append(str(SDK))
    with serving(LM_WORKERS="1") as server:
        asyncio.run(compare(server.port, server.url))


async def compare(port: int, url: str) -> None:
    from longmemory_client import AsyncMemory, Memory

    bare, memory, async_memory = Client(port), Memory(url), AsyncMemory(url)
    memory.save("u1", FACTS)
    for batch in range(6):
        memory.save("u1", [f"Ticket {batch}-{n} was closed at desk {n % 7}." for n in range(100)])
    searches = {
        "http.client": lambda: bare.post("/v1/search", {"user_id": "u1", "query": QUERY}),
        "Memory": lambda: memory.search("u1", QUERY),
        "AsyncMemory": lambda: async_memory.search("u1", QUERY),
    }
    found, samples = memory.search("u1", QUERY), defaultdict(list)
    print(f"An answer holds {len(found.memories) + len(found.related)} memories.")
    for _ in range(ROUNDS):
        for name, search in searches.items():
            wall, cpu = time.perf_counter(), time.process_time()
            if asyncio.iscoroutine(pending := search()):
                await pending
            samples[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    for name, times in samples.items():
        wall, cpu = (1e3 * median(each) for each in zip(*times, strict=True))
        print(f"{name:12} {wall:6.2f} ms a search, {cpu:5.2f} ms of it in the client")

"""Dreams: what they find in messy stores, and how long 10,000 notes take beside other writes."""

import random
import time
import tomllib
from collections import Counter
from itertools import count
from pathlib import Path
from statistics import median
from string import ascii_lowercase
from typing import Any

from benchmarks.harness import Client, batches, serving

MESSY = Path(__file__).with_name("messy_stores")
NOTES = 10_000


def run(data: Path) -> None:
    with serving(LM_WORKERS="1") as server:  # With one worker, the dream shares it with requests.
        client = Client(server.port)
        for name in ("tuning", "held_back"):
            accuracy(client, name)
        speed(client)


def start(client: Client, store_id: str, *, in_place: bool) -> str:
    store = {"memory_store_id": store_id}
    behavior = {"type": "update_existing", **store} if in_place else {"type": "create_new"}
    body = {"inputs": [{"type": "memory_store", **store}], "output_behavior": behavior}
    return f"/v1/dreams/{client.post('/v1/dreams', body)['id']}"


def has_ended(client: Client, dream: str) -> bool:
    state = client.call("GET", dream)
    assert not state["error"], state
    return bool(state["ended_at"])


def findings(client: Client, dream: str) -> list[dict[str, Any]]:
    found, page = [], ""
    while page is not None:
        answer = client.call("GET", f"{dream}/findings?limit=100&page={page}")
        found, page = found + answer["data"], answer["next_page"]
    return found


def accuracy(client: Client, name: str, *, explain: bool = False) -> None:
    total = Counter[str]()
    for planted in tomllib.loads((MESSY / f"{name}.toml").read_text()).values():
        for outcome, texts in judge(planted, *dream_on(client, planted)):
            total[outcome] += 1
            if explain and outcome not in ("merged", "found"):
                print(outcome, *texts, sep=" | ")
    print(
        f"{name}: merged {total['merged']} of {total['merged'] + total['unmerged']} repeats; "
        f"found {total['found']} of {total['found'] + total['missed']} conflicts, "
        f"with {total['false']} false findings; lost {total['lost']} distinct facts"
    )


def dream_on(client: Client, planted: dict[str, Any]) -> tuple[set[str], set[frozenset[str]]]:
    """The texts that a dream deletes, and the pairs that it reports as conflicts."""
    texts = [text for groups in planted.values() for group in groups for text in group]
    random.Random(0).shuffle(texts)
    for old, new in planted["conflicts"]:
        first, second = sorted(map(texts.index, (old, new)))
        texts[first], texts[second] = old, new
    store_id = client.post("/v1/memory_stores", {"name": "Messy"})["id"]
    notes = f"/v1/memory_stores/{store_id}/memories"
    text_of = {
        client.post(notes, {"path": f"/notes/{number}.md", "content": text})["id"]: text
        for number, text in enumerate(texts)
    }
    dream = start(client, store_id, in_place=True)
    while not has_ended(client, dream):
        time.sleep(0.1)
    found = findings(client, dream)
    return (
        {text_of[each["memory_ids"][-1]] for each in found if each["status"] == "applied"},
        {
            frozenset(map(text_of.__getitem__, f["memory_ids"]))
            for f in found
            if f["kind"] == "conflict"
        },
    )


def judge(planted: dict[str, Any], deleted: set[str], reported: set[frozenset[str]]) -> Any:
    for group in planted["repeats"]:
        staying = [text for text in group if text not in deleted]
        yield from [("merged", group)] * (len(group) - max(len(staying), 1))
        yield from [("unmerged", staying)] * (len(staying) - 1)
        yield from [("lost", group)] * (not staying)
    for group in planted["conflicts"] + planted["distinct"]:
        yield from (("lost", [text]) for text in group if text in deleted)
    conflicts = set(map(frozenset, planted["conflicts"]))
    yield from (("found" if pair in reported else "missed", pair) for pair in conflicts)
    yield from (("false", pair) for pair in reported - conflicts)


def speed(client: Client) -> None:
    """Each note has a made-up name, and two of the messy stores' texts. A tenth are repeats."""
    stores = [tomllib.loads(file.read_text()) for file in sorted(MESSY.glob("*.toml"))]
    kinds = [groups for each in stores for store in each.values() for groups in store.values()]
    sentences = [text for groups in kinds for group in groups for text in group]
    pick = random.Random(0)
    names = ["".join(pick.choices(ascii_lowercase, k=7)) for _ in range(NOTES // 10)]
    texts = [
        f"# {pick.choice(names)}\n{pick.choice(sentences)} {pick.choice(sentences)}"
        for _ in range(NOTES * 9 // 10)
    ]
    memories = [{"text": text, "topic": "again"} for text in texts[: NOTES // 10]]
    for batch in batches([{"text": text} for text in texts] + memories):
        client.post("/v1/memories", {"user_id": "large", "memories": batch})
    store_id = client.call("GET", "/v1/users/large")["memory_store_id"]
    saves = ({"user_id": "other", "memories": [f"Parked in bay {n}."]} for n in count())
    idle = [client.seconds("POST", "/v1/memories", next(saves)) for _ in range(200)]
    print(f"With no dream, a save takes {spread(idle)}")
    for in_place in (False, True):
        started, waits = time.monotonic(), []
        dream = start(client, store_id, in_place=in_place)
        while not has_ended(client, dream):
            waits.append(client.seconds("POST", "/v1/memories", next(saves)))
            time.sleep(0.05)
        seconds = time.monotonic() - started
        kinds = Counter((each["kind"], each["status"]) for each in findings(client, dream))
        print(
            f"{NOTES:,} notes {'in place' if in_place else 'into a new store'}: {seconds:.1f} s, "
            f"{kinds['duplicate', 'applied']:,} merged, {kinds['conflict', 'open']:,} conflicts; "
            f"a save meanwhile takes {spread(waits)}"
        )


def spread(seconds: list[float]) -> str:
    high = sorted(seconds)[len(seconds) * 99 // 100]
    return f"{median(seconds) * 1e3:.0f} ms (99th {high * 1e3:.0f}, most {max(seconds) * 1e3:.0f})"

"""Evidence recall: the share of the messages that answer a question which a search returns.

@10, @20 and 800tok (the results that fit in 3,200 characters) use standard accuracy; high@50 uses
high accuracy. The baseline is the original LongMemory's recipe as we read its description: FTS5
with Porter stems and bm25(), plus dampening and neighbours in high accuracy.
"""

import re
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Set
from datetime import datetime
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import Client, load, mem0, serving

COLUMNS = ["@10", "@20", "800tok", "high@50"]
BUDGET_CHARS = 3200
STOP_WORDS = """
a an the of to in on at for and or is are was were be been being do does did has have had what when
where which who whom whose why how would could should will can may might with by from as that this
these those it its his her their he she they them i you we my your our me about s t any some
"""

User = dict[str, Any]
Search = Callable[[str, str], list[str]]  # (question, accuracy) to message ids, best first


def served(client: Client, user: User) -> Search:
    user_id, messages = uuid.uuid4().hex, user["messages"]
    ids = dict(zip(client.save(user_id, messages), (m["id"] for m in messages), strict=True))

    def search(query: str, accuracy: str) -> list[str]:
        body = {"user_id": user_id, "query": query, "memories": 50, "accuracy": accuracy}
        found = client.post("/v1/search", body | {"at": messages[-1]["at"]})["memories"]
        return [ids[memory["path"]] for memory in found]

    return search


def recipe(user: User) -> Search:
    messages = user["messages"]
    times = [datetime.fromisoformat(m["at"]).timestamp() for m in messages]
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(text, tokenize='porter unicode61')")
    rows = enumerate(m["text"] for m in messages)
    db.executemany("INSERT INTO notes (rowid, text) VALUES (?, ?)", rows)

    def match(words: list[str]) -> list[int]:
        statement = "SELECT rowid FROM notes WHERE notes MATCH ? ORDER BY rank"
        return [row for (row,) in db.execute(statement, [" OR ".join(f'"{w}"' for w in words)])]

    def neighbours(hit: int) -> list[int]:
        near = range(max(hit - 2, 0), min(hit + 3, len(messages)))
        return [hit] + [n for n in near if abs(times[n] - times[hit]) <= 1800]

    def search(query: str, accuracy: str) -> list[str]:
        words = sorted(set(re.findall(r"\w+", query.lower())) - set(STOP_WORDS.split())) or ["_"]
        if accuracy == "high" and len(messages) >= 100:
            words = [w for w in words if len(match([w])) <= 0.2 * len(messages)] or words
        hits = match(words)
        if accuracy == "high":
            hits = list(dict.fromkeys([n for hit in hits[:3] for n in neighbours(hit)] + hits))
        return [messages[hit]["id"] for hit in hits[:50]]

    return search


def shares_found(
    answers: Set[Any], ranked: list[Any], wide: list[Any], length: Callable[[Any], int]
) -> list[float]:
    """One share for each of the columns."""
    fitting = sum(used <= BUDGET_CHARS for used in accumulate(map(length, ranked)))
    cuts = ranked[:10], ranked[:20], ranked[:fitting], wide[:50]
    return [len(answers & set(cut)) / len(answers) for cut in cuts]


def measure(users: list[User], open_user: Callable[[User], Search]) -> list[float]:
    shares = []
    for user in users:
        search = open_user(user)
        length = {m["id"]: len(m["text"]) for m in user["messages"]}.__getitem__
        for question in user["questions"]:
            ranked, wide = (search(question["text"], mode) for mode in ("standard", "high"))
            shares.append(shares_found(set(question["evidence"]), ranked, wide, length))
    return list(map(mean, zip(*shares, strict=True)))


def show(name: str, shares: Iterable[float]) -> None:
    figures = (
        f"{column} {100 * share:5.1f}" for column, share in zip(COLUMNS, shares, strict=True)
    )
    print(f"{name:28}", *figures, sep="  ", flush=True)


def run(data: Path) -> None:
    with serving() as server:
        for path in sorted(data.glob("chats/*.json.gz")):
            name, users = path.name.partition(".")[0], load(path)
            show(name, measure(users, partial(served, Client(server.port))))
            show(f"{name}, the recipe", measure(users, recipe))
            if peer := mem0():
                show(f"{name}, mem0", measure(users, partial(served, peer)))

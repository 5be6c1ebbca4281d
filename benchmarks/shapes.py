"""Searches in data of awkward shapes: their time, what they find, and the memory and disk taken."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from statistics import mean
from time import perf_counter
from typing import Any

from benchmarks import passages
from benchmarks.documents import Prose
from benchmarks.harness import Client, Stopwatch, load, serving, stopwatch
from benchmarks.load import largest_worker
from benchmarks.speed import long_history

QUESTIONS_TIMED = 150
MB = 1_000_000


def run(data: Path) -> None:
    libraries = LargeLibrary, ManyKnowledgeBases
    for kind in *libraries, LargeUsers, SharedStores, ChatAmongFiller, LifeAmongSmallTalk:
        with serving(LM_WORKERS="1") as server, stopwatch() as watch:
            shape = kind(Client(server.port), data)
            size = shape.fill()
            shape.measure(watch)
            disk = sum(file.stat().st_size for file in server.data_dir.glob("*.sqlite3"))
            print(
                f"{kind.__name__}: the worker peaked at {largest_worker(server):.0f} MB; "
                f"{disk / size:.1f} bytes in SQLite for a byte of text"
            )


class Shape:
    def __init__(self, client: Client, data: Path) -> None:
        self.client, self.data = client, data
        self.chats = load(data / "chats/locomo.json.gz")
        self.articles = load(data / "passages/xquad-en.json.gz")
        self.prose = Prose(self.articles)

    def fill(self) -> int:
        """Store the data, and count its bytes of text."""
        raise NotImplementedError

    def measure(self, watch: Stopwatch) -> None:
        raise NotImplementedError

    def upload(self, knowledge_base: str, name: str, size: int) -> int:
        body = {"knowledge_base": knowledge_base, "name": name, "text": self.prose.write(size)}
        self.client.post("/v1/documents", body)
        return size

    def save(self, user_id: str, messages: list[dict[str, str]]) -> int:
        self.client.save(user_id, messages)
        return sum(len(message["text"].encode()) for message in messages)

    def time(self, watch: Stopwatch, name: str, questions: list[Any], *scopes: Any) -> None:
        """Ask in each of the scopes in turn."""
        asked = random.Random(0).sample(questions, QUESTIONS_TIMED)
        start = perf_counter()
        self.client.post("/v1/search", scopes[0] | {"query": asked[-1]["text"]})
        print(f"{name}: the first search takes {(perf_counter() - start) * 1e3:.0f} ms")
        for question, scope in zip(asked, cycle(scopes)):
            watch.time(name, self.client, "POST", "/v1/search", scope | {"query": question["text"]})


class LargeLibrary(Shape):
    """Each handbook's articles among 100,000 passages."""

    def fill(self) -> int:
        for name, handbook in passages.handbooks(self.data).items():
            for document in handbook["documents"]:
                self.client.post("/v1/documents", document | {"knowledge_base": name})
        return sum(self.upload("Library", f"volume {n}.txt", 10 * MB) for n in range(8))

    def measure(self, watch: Stopwatch) -> None:
        library = {"knowledge_bases": ["Library"]}
        self.time(watch, "100,000 passages", self.articles["questions"], library)
        for name, handbook in passages.handbooks(self.data).items():
            print(f"{name} among them: {passages.judge(self.client, [name, 'Library'], handbook)}")


class ManyKnowledgeBases(Shape):
    def fill(self) -> int:
        return sum(self.upload(f"Base {n}", "guide.txt", 40_000) for n in range(200))

    def measure(self, watch: Stopwatch) -> None:
        self.time(watch, "200 knowledge bases", self.articles["questions"], {})


class LargeUsers(Shape):
    users = ("a", "b", "c", "d")

    def fill(self) -> int:
        return sum(self.save(user, list(long_history(self.chats, 27_000))) for user in self.users)

    def measure(self, watch: Stopwatch) -> None:
        questions = [question for chat in self.chats for question in chat["questions"]]
        scopes = [{"user_id": user} for user in self.users]
        self.time(watch, "Four users of 27,000 memories, in turn", questions, *scopes)


class SharedStores(Shape):
    def fill(self) -> int:
        for _ in range(8):
            store = self.client.post("/v1/memory_stores", {"name": "Team"})["id"]
            for n in range(350):
                note = {"path": f"/{n}.md", "content": self.prose.write(10_400)}
                self.client.post(f"/v1/memory_stores/{store}/memories", note)
        return 28 * MB

    def measure(self, watch: Stopwatch) -> None:
        stores = self.client.call("GET", "/v1/memory_stores?kind=shared")["data"]
        scope = {"memory_store_ids": [store["id"] for store in stores]}
        self.time(watch, "8 shared stores of 28 MB in all", self.articles["questions"], scope)


class ChatAmongFiller(Shape):
    """One chat, followed by ever more lines of other people's. Up to 4,000 are ranked in full."""

    sizes: tuple[int, ...] = (0, 3_400, 3_800, 40_000, 249_000)

    def fill(self) -> int:
        chat = self.chats[0]["messages"]
        return sum(
            self.save(str(n), chat + list(self.filler(self.chats[1:], n))) for n in self.sizes
        )

    def filler(self, users: list[Any], count: int) -> Iterator[dict[str, str]]:
        for n, message in enumerate(long_history(users, count)):
            at = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=n // 25, seconds=n % 25)
            yield message | {"at": at.isoformat()}

    def measure(self, watch: Stopwatch) -> None:
        chat = self.chats[0]
        texts = {message["id"]: message["text"] for message in chat["messages"]}
        for size in self.sizes:
            scope = {"user_id": str(size)}
            self.time(watch, f"A chat among {size:,} other lines", chat["questions"], scope)
            recall = mean(
                mean(texts[each] in found for each in question["evidence"])
                for question in chat["questions"]
                for found in [self.texts(self.search(scope, question["text"]))]
            )
            print(f"  recall at 10 is {recall:.1%}")

    def search(self, scope: Any, query: str) -> Any:
        return self.client.post("/v1/search", scope | {"query": query})

    def texts(self, answer: Any) -> set[str]:
        return {memory["text"] for memory in answer["memories"]}


class LifeAmongSmallTalk(ChatAmongFiller):
    """One person's year, followed by ever more lines that tell no lasting fact."""

    sizes = (0, 40_000, 249_000)

    def fill(self) -> int:
        life, *others = load(self.data / "context/lives.json.gz")
        talk = [
            {"messages": [line for line in other["messages"] if line["id"] not in other["facts"]]}
            for other in others
        ]
        chat = life["messages"]
        return sum(self.save(str(n), chat + list(self.filler(talk, n))) for n in self.sizes)

    def measure(self, watch: Stopwatch) -> None:
        life, *_ = load(self.data / "context/lives.json.gz")
        said = {line["id"]: line["text"].split(": ", 1)[-1] for line in life["messages"]}
        for size in self.sizes:
            shown = mean(
                mean(" ".join(said[each].split())[:100] in context for each in question["evidence"])
                for question in life["questions"]
                if question["evidence"]
                for context in [self.search({"user_id": str(size)}, question["text"])["context"]]
            )
            print(f"A life among {size:,} lines: the context has {shown:.1%} of what is needed")

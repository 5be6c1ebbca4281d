"""Documents: what is read from real files, what questions find, and how both scale."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Client, load, serving, stopwatch
from documents.readers.limits import FILE_BYTES
from tests.clients import Api
from tests.documents.calls import send_files

PASSAGES = 100_000
QUESTIONS_TIMED = 300


def run(data: Path) -> None:
    sets = {path.name.split(".")[0]: load(path) for path in sorted(data.glob("passages/*.json.gz"))}
    with serving() as server:
        read_files(server.api, data / "files")
        for name, questions in sets.items():
            answer_questions(Client(server.port), name, questions)
    with serving() as server:
        scale(server.port, sets["xquad-en"])


def read_files(api: Api, folder: Path) -> None:
    phrases, refusals, unwanted = [], [], []
    for entry in json.loads((folder / "manifest.json").read_text()):
        name = entry["file"]
        answer = send_files(api, {name: (folder / name).read_bytes()}, user_id=name)
        if cause := entry.get("refuse"):
            refusals.append(answer.status == 400 and cause in answer.error(400).replace(name, ""))
            continue
        passages = api.every(f"/v1/documents/{answer.ok()['documents'][0]['id']}/passages")
        unwanted += [
            text for text in entry.get("absent", ()) for p in passages if text in p["text"]
        ]
        phrases += [is_found(api, name, **expected) for expected in entry["expect"]]
    print(
        f"Files: {sum(phrases)} of {len(phrases)} phrases found, {len(unwanted)} unwanted texts, "
        f"{sum(refusals)} of {len(refusals)} refusals name their cause"
    )


def is_found(api: Api, user_id: str, query: str, phrase: str, page: int | None) -> bool:
    passages = api.search(query, user_id)["documents"]
    return any(
        phrase in " ".join(p["text"].split()) and page in (None, p["page"]) for p in passages
    )


def answer_questions(client: Client, name: str, data: Any) -> None:
    for document in data["documents"]:
        client.post("/v1/documents", document | {"knowledge_base": name})
    answered = 0
    for question in data["questions"]:
        found = client.post("/v1/search", {"query": question["text"], "knowledge_bases": [name]})
        answered += any(holds_answer(passage, question) for passage in found["documents"])
    print(f"{name}: the answer is in the top 5 for {answered / len(data['questions']):.1%}")


def holds_answer(passage: Any, question: Any) -> bool:
    return passage["name"] == question["document"] and question["answer"] in passage["text"]


def scale(port: int, data: Any) -> None:
    client, prose = Client(port), Prose(data)
    stored = 0
    for size in (FILE_BYTES // 1000, FILE_BYTES // 100, FILE_BYTES // 10, FILE_BYTES):
        body = {"name": f"{size}.txt", "text": prose.write(size)}
        start = time.perf_counter()
        stored += client.post("/v1/documents", body)["documents"][0]["passages"]
        print(f"Upload of {size / 2**20:.2f} MB: {time.perf_counter() - start:.2f} s", flush=True)
    stored += upload_among_others(port, prose.write(FILE_BYTES))
    while stored < PASSAGES:
        body = {"name": f"after-{stored}.txt", "text": prose.write(FILE_BYTES // 10)}
        stored += client.post("/v1/documents", body)["documents"][0]["passages"]
    with stopwatch() as watch:
        for question in random.Random(0).sample(data["questions"], QUESTIONS_TIMED):
            body = {"user_id": "ann", "query": question["text"]}
            watch.time(f"Search in {stored:,} passages", client, "POST", "/v1/search", body)


def upload_among_others(port: int, text: str) -> int:
    """Time another client's saves and searches meanwhile, and count the passages stored."""
    other = Client(port)
    seconds: dict[str, list[float]] = {"save": [], "search": []}
    with ThreadPoolExecutor() as pool:
        upload = pool.submit(Client(port).post, "/v1/documents", {"name": "busy.txt", "text": text})
        while not upload.done():
            memory = {"user_id": "bob", "memories": [f"Drank tea {len(seconds['save'])} times"]}
            seconds["save"].append(other.seconds("POST", "/v1/memories", memory))
            query = {"user_id": "bob", "query": "Who drank tea in the city?"}
            seconds["search"].append(other.seconds("POST", "/v1/search", query))
            time.sleep(0.05)
    for call, times in seconds.items():
        usual, worst = median(times) * 1e3, max(times) * 1e3
        print(f"A {call} during a 25 MB upload: {usual:.0f} ms, at worst {worst:.0f} ms")
    return int(upload.result()["documents"][0]["passages"])


class Prose:
    """Endless paragraphs of a set's sentences, shuffled.

    Each word is then far commoner than in a real library of that size, which is the slow case.
    """

    def __init__(self, data: Any) -> None:
        texts = (document["text"] for document in data["documents"])
        self.sentences = [sentence for text in texts for sentence in text.split(". ")]
        self.random = random.Random(0)

    def write(self, size: int) -> str:
        """About that many bytes as JSON, and no more."""
        paragraphs = []
        while True:
            paragraph = ". ".join(self.random.choices(self.sentences, k=4)) + ".\n\n"
            if (size := size - len(json.dumps(paragraph))) < 0:
                return "".join(paragraphs)
            paragraphs.append(paragraph)

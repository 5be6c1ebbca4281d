"""What an embeddings service adds, with real models on loopback, and what it costs a search.

EMBEDDINGS_PYTHON names a Python that has torch and transformers, for `embedding_service.py`.
EMBEDDINGS_CACHE is a file that keeps vectors between runs. EMBEDDINGS_PARTS picks some of
context, recall, passages, languages and speed.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import context, passages, recall
from benchmarks.harness import Client, load, serving, stopwatch
from tests.servers import free_port

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
USERS = {"beam": 1, "memora": 2}  # Only the first so many: these sets take long to embed.


def run(data: Path) -> None:
    names = os.environ.get("EMBEDDINGS_PARTS", " ".join(PARTS)).split()
    with service() as port:
        for name in names:
            model = MULTILINGUAL if name == "languages" else ENGLISH
            Client(port).post("/v1/embeddings", {"model": model, "input": [str(time.time())]})
            variables = {
                "LM_EMBEDDINGS_URL": f"http://127.0.0.1:{port}/v1",
                "LM_EMBEDDINGS_MODEL": model,
                "LM_EMBEDDINGS_TIMEOUT_MS": "30000",  # A busy machine must not change a score.
            }
            with serving(LM_WORKERS="1") as plain, serving(LM_WORKERS="1", **variables) as helped:
                clients = {"default": Client(plain.port), "model": Client(helped.port)}
                PARTS[name](data, clients, Client(port))


@contextmanager
def service() -> Iterator[int]:
    port, script = free_port(), Path(__file__).with_name("embedding_service.py")
    python = os.environ.get("EMBEDDINGS_PYTHON", sys.executable)
    command = [python, script, str(port), os.environ.get("EMBEDDINGS_CACHE", ":memory:")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                raise SystemExit("Set EMBEDDINGS_PYTHON to a Python with torch and transformers.")
            yield port
        finally:
            process.terminate()


def wait(client: Client) -> None:
    while client.call("GET", "/v1/stats").get("embeddings_pending"):
        time.sleep(0.2)


def once_embedded(served: Callable[[Client, Any], Any], client: Client, user: Any) -> Any:
    ask = served(client, user)
    wait(client)
    return ask


def sets_in(folder: Path) -> dict[str, Any]:
    paths = {path.name.partition(".")[0]: path for path in sorted(folder.glob("*.json.gz"))}
    return {name: load(path)[: USERS.get(name)] for name, path in paths.items()}


def upload(client: Client, knowledge_base: str, documents: list[Any]) -> None:
    for document in documents:
        client.post("/v1/documents", document | {"knowledge_base": knowledge_base})
    wait(client)


def judge_context(data: Path, clients: dict[str, Client], _: Client) -> None:
    sets = {"held-out authors": context.held_out_lives()} | sets_in(data / "context")
    for name, users in sets.items():
        for system, client in clients.items():
            figures = context.measure(users, partial(once_embedded, context.served, client))
            print(f"{name}, {system}:", *(f"{k} {v}" for k, v in figures.items()), flush=True)


def judge_recall(data: Path, clients: dict[str, Client], _: Client) -> None:
    for name, users in sets_in(data / "chats").items():
        for system, client in clients.items():
            shares = recall.measure(users, partial(once_embedded, recall.served, client))
            recall.show(f"{name}, {system}", shares)


def judge_passages(data: Path, clients: dict[str, Client], _: Client) -> None:
    for name, handbook in passages.handbooks(data).items():
        for system, client in clients.items():
            upload(client, name, handbook["documents"])
            print(f"{name}, {system}: {passages.judge(client, [name], handbook)}", flush=True)


def judge_languages(data: Path, clients: dict[str, Client], _: Client) -> None:
    """Questions in each language, put to the English articles."""
    english = load(data / "passages/xquad-en.json.gz")

    def is_found(client: Client, query: str, wanted: Any) -> bool:
        found = client.post("/v1/search", {"query": query})["documents"]
        return any(p["name"] == wanted["document"] and wanted["answer"] in p["text"] for p in found)

    for system, client in clients.items():
        upload(client, "xquad", english["documents"])
        for language in "ar", "hi", "zh", "de", "en":
            asked = load(data / f"passages/xquad-{language}.json.gz")["questions"]
            queries = [question["text"] for question in asked]
            share = mean(map(partial(is_found, client), queries, english["questions"]))
            print(f"{language}, {system}: in the top 5, {share:.1%}", flush=True)


def time_searches(data: Path, clients: dict[str, Client], model: Client) -> None:
    """The service's own time is that of a bare call for the same, by then cached, text."""
    user = load(data / "chats/locomo.json.gz")[0]
    for client in clients.values():
        client.save("u", user["messages"])
        wait(client)
    with stopwatch() as watch:
        for query in dict.fromkeys(question["text"] for question in user["questions"]):
            call, body = {"model": ENGLISH, "input": [query]}, {"user_id": "u", "query": query}
            model.post("/v1/embeddings", call)
            watch.time("the service alone", model, "POST", "/v1/embeddings", call)
            for name, client in clients.items():
                watch.time(f"search, {name}", client, "POST", "/v1/search", body)
            watch.time("search, model, a repeated query", client, "POST", "/v1/search", body)


PARTS = {
    "context": judge_context,
    "recall": judge_recall,
    "passages": judge_passages,
    "languages": judge_languages,
    "speed": time_searches,
}
